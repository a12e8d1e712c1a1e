"""Makes a line fit to read, keeping every word in its place, and tells whether talk is in English."""

import re
from collections.abc import Iterable

_TERMINAL_CODES = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]{0,40}[ -/]{0,4}[@-~]|\x1b\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\)"
)
_PLAIN = str.maketrans(
    dict.fromkeys("\u2018\u2019\u00b4`", "'")
    | dict.fromkeys("\u2010\u2011\u2013\u2014\u2212", "-")
    | dict.fromkeys("\xa0\u2009\u202f\t\r*", " ")
    | {"\u0130": "i", "\uff04": "$"}  # The first is the one letter whose small form is longer.
)
_WORD = re.compile(r"[^\W\d_]+")
_COMMON = """the you your for and that this it is can have how about what would will with take get give
    deal ok okay yes thanks thank of if my we be not good great hi hello there offer need want are rest
    sounds works sure then i it its buy sell pay price agree agreed accept sold fine hey they them all
    one two three just like any does out at from much too here alright yeah sorry please both
    isn doesn don won but to do by from has was"""
_ENGLISH = frozenset(_COMMON.split())
_SAMPLE = 2000
_SURE = 10  # The log odds against English. A few English words reach 9.


def readable(text: str) -> str:
    """In small letters, with plain punctuation and no terminal codes, and just as long."""
    return _TERMINAL_CODES.sub(lambda code: " " * len(code[0]), text).translate(_PLAIN).lower()


def is_english(lines: Iterable[str]) -> bool:
    """True in doubt. The classifier takes a second to load, and is not asked about what is plainly so."""
    sample = " ".join(lines)[:_SAMPLE]
    words = _WORD.findall(sample)
    if 6 * sum(word in _ENGLISH for word in words) >= len(words):
        return True
    import py3langid

    scores = dict(py3langid.rank(sample))
    return bool(max(scores.values()) - scores["en"] < _SURE)
