"""Finds the numbers in a line, in figures or in words, and any sign that they are money."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: n for n, word in enumerate(_SMALL.split())}
_VALUES |= {word: 10 * n for n, word in enumerate(_TENS.split(), start=2)}
_SCALES = {"hundred": 100, "k": 10**3, "thousand": 10**3, "grand": 10**3}
_SCALES |= dict.fromkeys(("m", "mm", "mil", "million"), 10**6) | dict.fromkeys(("bn", "billion"), 10**9)

_UNIT = "|".join(sorted(_VALUES, key=len, reverse=True))
_SCALE = "hundred|thousand|grand|million|billion"
_WORDS = (
    rf"(?:half a |a )?(?:{_UNIT}|{_SCALE})"
    rf"(?:[ -](?:{_UNIT}|{_SCALE}|k|and a half)|(?:(?<=hundred)|(?<=thousand)),? and (?:{_UNIT})){{0,9}}\b"
)
_FIGURES = (
    r"(?P<whole>\d{1,3}(?:,\d{3}){1,4}|\d\d?(?:,\d\d){1,3},\d{3}"
    r"|\d{1,3}(?:\.\d{3}){1,4}(?!\d| ?[km])"
    r"|\d{1,3}(?: (?(sign)\d{3}|000)){1,3}|\d{1,13})(?!\d)"
    r"(?:(?:\.|,(?=\d\d\b(?!,)))(?P<part>\d{1,3}))?(?!\d)"
    rf"(?: ?(?P<scale>k|{_SCALE}|mil|bn)\b|(?P<short>mm?)\b)?"
)
_CURRENCIES = "dollars?|dollers?|bucks?|usd|eur|euros?|gbp|pounds|quid|cad|aud|inr|rupees|yen|yuan"


class Number(NamedTuple):
    start: int
    end: int
    cents: int
    money: bool  # It has a currency's sign or name.
    spelt: bool


@lru_cache(64)
def _pattern(currency: str) -> re.Pattern[str]:
    names = _CURRENCIES + (f"|{re.escape(currency.lower())}s?" if currency else "")
    return re.compile(
        rf"(?P<sign>[$€£¥₹] ?|\b(?:usd|eur|gbp|rs\.?) ?)?(?(sign)|(?:(?<![\w.#])|(?<=\D\.)))"
        rf"(?:{_FIGURES}|(?P<words>{_WORDS}))"
        rf"(?P<name> ?[$€£](?! ?\d)| ?(?:{names})\b| ?(?P<cents>cents?)\b)?"
    )


def numbers(text: str, currency: str = "") -> Iterator[Number]:
    """In readable text. `currency` is the name of one that is not in common use."""
    for found in _pattern(currency).finditer(text):
        money = bool(found["sign"] or found["name"])
        if found["words"]:
            value = _spelt(found["words"])
        else:
            value = Decimal(re.sub(r"\D", "", found["whole"]) + "." + (found["part"] or "0"))
            value *= _SCALES.get(found["scale"] or (found["short"] if money else ""), 1)
        end = found.start("short") if found["short"] and not money else found.end()
        yield Number(
            found.start(), end, int(value * (1 if found["cents"] else 100)), money, bool(found["words"])
        )


def _spelt(words: str) -> Decimal:
    """As in "fifteen hundred", "two and a half grand" and "three fifty"."""
    total = group = Decimal(0)
    last = 0
    for word in re.split("[ -]", words.replace(",", "").replace("and a half", "half")):
        if word == "half":
            group += Decimal(last if last > 99 else 1) / 2
        elif word == "hundred":
            group, last = (group or Decimal(1)) * 100, 100
        elif word in _SCALES:
            total, group, last = total + (group or Decimal(1)) * _SCALES[word], Decimal(0), _SCALES[word]
        elif word in _VALUES:
            value = _VALUES[word]
            group, last = (group * 100 if 0 < last < 100 and value >= 10 else group) + value, value
    return total + group
