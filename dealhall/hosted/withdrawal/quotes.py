"""Finds a withdrawn person's words and names inside what others wrote."""

import json
import re
from collections.abc import Collection, Iterable
from typing import Any

GONE = "[withdrawn]"
_WORD = re.compile(r"[^\W_]+")
_RUN = 5  # So many words in a row are a quotation, even from the middle of a message.
_TELLING = 20  # Characters. Two people may well come up with the same shorter message,
_TELLING_WORD = 12  # unless it has so long a word, or is in a script without spaces.
_IN_QUOTES = 4  # Below this, as with "ok" or "5", not even quotation marks show whose it is.


def _words(text: str) -> list[str]:
    return [word.casefold() for word in _WORD.findall(text)]


def _whole(name: str, *, any_case: bool) -> str:
    return rf"(?<![^\W_])(?{'i' * any_case}:{re.escape(name)})(?![^\W_])"


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    """An earlier withdrawal's mark comes first, so that no name is found inside it."""
    return re.compile("|".join([re.escape(GONE), *sorted(patterns, key=len, reverse=True)]))


class Quotes:
    """It is told what was written in the journal's order, since only what comes later can be a quotation."""

    def __init__(self, names: list[str], ids: list[str]) -> None:
        sure = [_whole(id, any_case=True) for id in ids if len(id) >= 6]
        for name in (name for name in names if len(name) >= 3 and not name.isdecimal()):
            if (rare := len(name) >= 8) or not name.islower():  # "Will" is a name, and "will" is not.
                sure.append(_whole(name, any_case=rare))
        parts = (part for name in names for part in _WORD.findall(name) if len(part) >= 3)
        likely = [_whole(name, any_case=True) for name in (*names, *parts, *ids) if not name.isdecimal()]
        self._names, self._addresses = _any_of(sure), _any_of([*sure, *likely])
        self._messages: set[str] = set()
        self._short: set[str] = set()
        self._runs: set[tuple[str, ...]] = set()
        self._others: set[str] = set()

    def note_others(self, text: str) -> None:
        """What somebody else wrote first stays theirs, though the person repeats it."""
        self._others.add(f" {' '.join(_words(text))} ")

    def note_theirs(self, text: str) -> None:
        for part in filter(None, map(str.strip, text.split(GONE))):
            if _words(part) and not self._is_new(_words(part)):
                continue
            escaped = (json.dumps(part, ensure_ascii=plain)[1:-1] for plain in (True, False))
            telling = len(part) >= _TELLING or any(len(word) >= _TELLING_WORD for word in _words(part))
            for form in {part, *escaped}:
                if telling:
                    self._messages.add(form)
                    size = min(_RUN, len(words := _words(form)))
                    runs = (words[at : at + size] for at in range(len(words) - size + 1))
                    self._runs |= {
                        tuple(r) for r in runs if len("".join(r)) >= _TELLING_WORD and self._is_new(r)
                    }
                elif len(part) >= _IN_QUOTES:
                    self._short.add(form)

    def _is_new(self, words: list[str]) -> bool:
        run = f" {' '.join(words)} "
        return not any(run in text for text in self._others)

    def without(self, text: str, *, by_host: bool = False) -> str:
        """A host knows people's names, so there a part of one counts too, in any case."""
        for message in sorted((one for one in self._messages if one in text), key=len, reverse=True):
            text = text.replace(message, GONE)
        for message in (one for one in self._short if one in text):
            text = re.sub(rf"(?<=[\"'\u201c\u2018]){re.escape(message)}(?=\\?[\"'\u201d\u2019])", GONE, text)
        return (self._addresses if by_host else self._names).sub(GONE, self._without_runs(text))

    def _without_runs(self, text: str) -> str:
        if not self._runs:
            return text
        found, words, spans = list(_WORD.finditer(text)), _words(text), list[list[int]]()
        for at in range(len(words)):
            for stop in range(at + 1, min(at + _RUN, len(words)) + 1):
                if tuple(words[at:stop]) not in self._runs:
                    continue
                if spans and at <= spans[-1][1]:
                    spans[-1][1] = max(stop, spans[-1][1])
                else:
                    spans.append([at, stop])
        for at, stop in reversed(spans):
            text = text[: found[at].start()] + GONE + text[found[stop - 1].end() :]
        return text

    def throughout(self, data: Any, spared: Collection[str] = ()) -> Any:
        if isinstance(data, dict):
            return {
                self.throughout(key, spared): self.throughout(value, spared) for key, value in data.items()
            }
        if isinstance(data, list):
            return [self.throughout(part, spared) for part in data]
        return self.without(data) if isinstance(data, str) and data not in spared else data
