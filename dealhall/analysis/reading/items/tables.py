"""Puts a Markdown table of who gets what into the words that would say the same."""

import re
from collections.abc import Callable, Iterator

from dealhall.analysis.reading.items.lexicon import Tag, Word

TABLE = re.compile(r"(?:^ {0,8}\|[^\n]*(?:\n|\Z)){2,}", re.MULTILINE)
_ROW = re.compile(r"[^\n]+")
_CELL = re.compile(r"(?<=\|)[^|\n]*")
_SIDES = (Tag.SELF, Tag.ME, Tag.MINE, Tag.YOU, Tag.YOURS, Tag.SEAT)
_PRONOUNS = {Tag.MINE: Tag.ME, Tag.YOURS: Tag.YOU}
_QUANTITIES = frozenset({"quantity", "qty", "amount", "count", "number", "units"})


def in_words(table: re.Match[str], words_at: Callable[[int, int], list[Word]]) -> Iterator[Word]:
    """Sides may head the rows or the columns. A cell counts only if it holds one number, and no worth."""
    text = table.string
    rows = (
        [words_at(*cell.span()) for cell in _CELL.finditer(text, *row.span())]
        for row in _ROW.finditer(text, *table.span())
    )
    heads = [_telling(head) for head in next(rows)[1:]]
    for first, *cells in rows:
        label = _telling(first)
        for head, cell in zip(heads, cells, strict=False):
            if len(cell) == 1 and cell[0].tag is Tag.NUMBER and head and label:
                yield from _phrase(cell[0], *((head, label) if head.tag is Tag.ITEM else (label, head)))
    yield Word(Tag.STOP)


def _telling(heading: list[Word]) -> Word | None:
    if any(word.tag is Tag.VALUE for word in heading):
        return None
    return next((w for w in heading if w.tag in (Tag.ITEM, *_SIDES) or w.text in _QUANTITIES), None)


def _phrase(number: Word, item: Word, side: Word) -> list[Word]:
    amount = [number, item._replace(start=number.start, end=number.end)]
    if item.tag is not Tag.ITEM or side.tag is Tag.ITEM:
        return []
    if side.tag not in _SIDES:  # It goes on from the words before it: "I would take:".
        return [*amount, Word(Tag.AND)]
    return [side._replace(tag=_PRONOUNS.get(side.tag, side.tag)), Word(Tag.TAKE), *amount, Word(Tag.COMMA)]
