"""Cuts a line, or a name from a case, into words and numbers that can be compared."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from dealhall.analysis.reading.prices.numbers import numbers

Key = str | Decimal  # A word's stem, or a number's value.

_WORD = re.compile(r"[^\W\d_](?:[^\W_]|'(?=t\b))*|%|(?<=\d)(?:\"|'')")
_ORDINAL = re.compile(r"(?:st|nd|rd|th)\b")
_FRACTION = re.compile(r"(?<![\d.,])(\d{1,6})\.\d{3,6}(?![.,]?\d)")
_DOTTED_HOUR = re.compile(r"(?<![a-z])([ap])\.m\b")
_MINUS = re.compile(r"(?<![\w%])-")
_ON_THE_HOUR = re.compile(r":00\b")
_MONTHS = "january february march april may june july august september october november december"
_SAME = {month[:3]: month for month in _MONTHS.split()} | {"sept": "september"}
_SAME |= {"percent": "%", "pct": "%", "yr": "year", "wk": "week", "hr": "hour", "mo": "month"}
_SAME |= {'"': "inch", "''": "inch", "inche": "inch", "without": "no"}
# The verb, and not the month.
_MAY = re.compile(
    r"(?<!\bin )(?<!\bof )(?<!\d )may "
    r"(?!(?:start|or|and|is|was|works?|would|instead|first|then|with|it is)\b)[a-z]"
)
_FILLERS = frozenset(("a", "an", "the", "of", "s"))


class Word(NamedTuple):
    start: int
    end: int
    key: Key
    money: bool = False
    spelt: bool = False


@lru_cache(4096)
def stem(word: str) -> str:
    """Rough, but the same for "relocation", "relocate" and "relocating"."""
    if len(word) > 2 and word not in ("yes", "has", "was", "his", "its"):
        word = re.sub(r"ies$", "y", word) if len(word) > 4 and word.endswith("ies") else word
        word = word if word.endswith(("ss", "us")) else word.removesuffix("s")
    word = _SAME.get(word, word)
    return re.sub(r"(?<=\w{4})(?:ing|ed|ely|ly|ion|ity|e)$", "", word)


def stems(listed: str) -> frozenset[str]:
    return frozenset(map(stem, listed.split()))


MONTHS = stems(_MONTHS)


def words(text: str, *, fine: bool = False, signed: bool = False) -> list[Word]:
    """With `fine`, "2.125" is a fraction and no count of thousands. With `signed`, "-5" is below 0."""
    text = _DOTTED_HOUR.sub(lambda hour: f"{hour[1]}m".ljust(len(hour[0])), text)
    found: list[Word] = []
    at = 0
    for number in _numbers(text, fine):
        if number.start >= at:
            if (
                signed
                and number.start
                and isinstance(number.key, Decimal)
                and _MINUS.match(text, number.start - 1)
            ):
                number = number._replace(start=number.start - 1, key=-number.key)
            found += [*_plain(text, at, number.start), number]
            at = number.end
    return [*found, *_plain(text, at, len(text))]


def _plain(text: str, start: int, end: int) -> Iterator[Word]:
    for word in _WORD.finditer(text, start, end):
        if word[0] not in _FILLERS and not _MAY.match(text, word.start()):
            yield Word(*word.span(), stem(word[0][:60]))


def _numbers(text: str, fine: bool) -> Iterator[Word]:
    for number in numbers(text):
        end, value = number.end, Decimal(number.cents) / 100
        fraction = _FRACTION.search(text, number.start, end + 8)
        if fraction and fraction.start() < end and (fine or fraction[1] == "0"):
            end, value = max(end, fraction.end()), Decimal(fraction[0])
        if tail := _ORDINAL.match(text, end) or _ON_THE_HOUR.match(text, end):
            end = tail.end()
        yield Word(number.start, end, value, number.money, number.spelt)
