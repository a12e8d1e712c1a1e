"""Reads the records of a JSON array or of JSON Lines, and loses only the broken ones."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from dealhall.analysis.importers.corpus import Corpus

_DECODER = json.JSONDecoder(strict=False)
_BETWEEN = re.compile(r"[\s,\ufeff]*")
_INDENTED = re.compile(r"^\{ *\n[ \t]", re.MULTILINE)
_WINDOW, _LONGEST_TOKEN = 2**13, 16  # Characters. The longest that a window can cut is an escaped emoji.
_OPENING = re.compile(r'\s*(\[\s*){0,2}\{\s*["}]')


def is_json(text: str) -> bool:
    return bool(_OPENING.match(text))


def with_keys(*keys: str) -> Callable[[str], bool]:
    """A test for JSON that has all these keys, at any depth. Words inside a string do not pass for one."""
    patterns = [re.compile(rf'"{re.escape(key)}"\s*:') for key in keys]
    return lambda text: is_json(text) and all(pattern.search(text) for pattern in patterns)


def json_records(text: str, corpus: Corpus) -> Iterator[tuple[str, Any]]:
    """Each record with its place."""
    return ((place, record) for _, place, record in records_by_array(text, corpus))


def records_by_array(text: str, corpus: Corpus) -> Iterator[tuple[int, str, Any]]:
    """Also with a number for the array that holds it, since a file may have several."""
    text = text.rstrip()
    return _array(text, corpus) if text.lstrip().startswith("[") else _lines(text, corpus)


def _array(text: str, corpus: Corpus) -> Iterator[tuple[int, str, Any]]:
    at, number, array, lines = text.index("[") + 1, 0, 0, _LineCounter(text)
    while (at := _past_gap(text, at)) < len(text):
        if text[at] in "[]":  # Arrays may have been joined end to end, or stand in another.
            array += text[at] == "["
            at += 1
            continue
        number += 1
        try:
            record, at = _decode(text, at, len(text))
        except (ValueError, RecursionError) as error:
            # The next record is taken to begin as this one does.
            opening = re.match(r'\{\s*"[^"]*"', text[at : at + 200])
            following = text.find(opening[0], at + 1) if opening else -1
            rest, detail = ", and nothing after it could be read" * (following < 0), lines.of(error, at)
            corpus.skip(f"record {number}", f"{_fault(error, detail)}{rest}", text[at : at + 200])
            at = len(text) if following < 0 else following
        else:
            yield array, f"record {number}", record


def _lines(text: str, corpus: Corpus) -> Iterator[tuple[int, str, Any]]:
    at, end, runs_on, lines = 0, 0, False, _LineCounter(text)
    while (at := _past_gap(text, at)) < len(text):
        place = f"line {lines.at(at)}"
        if at >= end:
            end = found if (found := text.find("\n", at)) >= 0 else len(text)
            runs_on = text[at:end].rstrip().endswith(("{", "[", ","))  # A record set over several lines.
        try:
            record, at = _decode(text, at, len(text) if runs_on else end)
        except (ValueError, RecursionError) as error:
            corpus.skip(place, _fault(error, lines.of(error, at) * runs_on), text[at:end])
            if _INDENTED.match(text, at):  # Its parts must not pass for records.
                end = found if (found := text.find("\n{", at)) >= 0 else len(text)
            at = end
        else:
            yield 0, place, record


def _decode(text: str, at: int, end: int) -> tuple[Any, int]:
    """A value, and where it ends. From a window that grows, since an error counts every line that it sees."""
    size = _WINDOW
    while True:
        try:
            value, length = _DECODER.raw_decode(text[at : min(at + size, end)])
        except json.JSONDecodeError as error:
            cut = error.pos > size - _LONGEST_TOKEN or error.msg.startswith("Unterminated string")
            if at + size >= end or not cut:
                raise
            size *= 8
        else:
            return value, at + length


class _LineCounter:
    def __init__(self, text: str) -> None:
        self._text, self._line, self._counted = text, 1, 0

    def at(self, place: int) -> int:
        """Places must be asked for in order."""
        self._line += self._text.count("\n", self._counted, place)
        self._counted = place
        return self._line

    def of(self, error: Exception, start: int) -> str:
        """What is wrong with the value that begins at `start`, and where."""
        if not isinstance(error, json.JSONDecodeError):
            return ""
        return f" ({error.msg}: line {self.at(start) + error.lineno - 1})"


def _fault(error: Exception, detail: str = "") -> str:
    deep = isinstance(error, RecursionError)
    return "its lists or maps are nested hundreds deep" if deep else f"it is not valid JSON{detail}"


def _past_gap(text: str, at: int) -> int:
    return gap.end() if (gap := _BETWEEN.match(text, at)) else at
