"""Finds plain text in what was said or noted, whatever its letter case and the script of its digits."""

import re
import unicodedata

from dealhall.protocol.shapes import Event

FIELDS = ("text", "note")
_BEFORE, _AFTER = 30, 70  # Characters of an excerpt, around its match.


_OTHER_DIGIT = re.compile(r"[^\D0-9]")


def _fold(text: str) -> str:
    folded = unicodedata.normalize("NFC", text).replace("İ", "i").casefold()
    return folded if folded.isascii() else _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), folded)


def plain_name(name: str) -> str:
    """The same for each way to type a name, such as in full-width letters."""
    return _fold(unicodedata.normalize("NFKC", name).strip())


class Search:
    def __init__(self, wanted: str) -> None:
        self.wanted = _fold(wanted.strip())
        self.name = plain_name(wanted)

    def is_just(self, name: str) -> bool:
        return self.name == plain_name(name)

    def is_in(self, name: str) -> bool:
        return self.name in plain_name(name)

    def is_in_text(self, text: str) -> bool:
        return self.wanted in _fold(text)

    def hit(self, event: Event) -> str | None:
        """The first of an event's texts that holds it."""
        for key in FIELDS:
            if type(text := event.get(key)) is str and self.is_in_text(text):
                return text
        return None

    def pieces(self, text: str) -> list[str]:
        """The text, cut so that every second piece is a match."""
        if not self.wanted or self.wanted not in (folded := _fold(text)):
            return [text]
        text = unicodedata.normalize("NFC", text)
        # One letter may fold to several, as ß does.
        origin = [at for at, letter in enumerate(text.replace("İ", "i")) for _ in letter.casefold()]
        pieces, done, found = [], 0, folded.find(self.wanted)
        while found >= 0:
            stop = found + len(self.wanted)
            start, end = max(done, origin[found]), origin[stop - 1] + 1
            pieces += [text[done:start], text[start:end]]
            done, found = end, folded.find(self.wanted, stop)
        return [*pieces, text[done:]]

    def excerpt(self, text: str) -> list[str]:
        before, match, *rest = self.pieces(text)
        after = "".join(rest)
        return [
            "…" * (len(before) > _BEFORE) + before[-_BEFORE:],
            match,
            after[:_AFTER] + "…" * (len(after) > _AFTER),
        ]
