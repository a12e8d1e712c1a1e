"""Makes a line fit to read, keeping every word in its place, and tells whether talk is in English."""

import re
from collections.abc import Iterable

_TERMINAL_CODES = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]{0,40}[ -/]{0,4}[@-~]|\x1b\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\)"
)
# After "My offer:", a quotation is the writer's own.
_QUOTED = re.compile(
    r"(?m)^on .{1,200} wrote: *\n{1,2}(?:>.*\n?)+"
    r"|^-{2,9} ?original message(?s:.*)"
    r"|(?P<own>: *\n{1,2}(?:>.*\n?)+)|^>.*"
)
_PLAIN = str.maketrans(
    dict.fromkeys("\u2018\u2019\u00b4`", "'")
    | dict.fromkeys("\u2010\u2011\u2013\u2014\u2212", "-")
    | dict.fromkeys("\xa0\u2009\u202f\t\r*", " ")
    | {"\u0130": "i", "\uff04": "$"}  # The first is the one letter whose small form is longer.
)
_WORD = re.compile(r"[^\W\d_]+")
_COMMON = """the you your for and that this it is can have how about what would will with take get give
    deal yes thanks thank of if my we be not good great hi hello there offer need want are rest
    sounds works sure then i it its buy sell pay price agree agreed accept sold fine hey they them all
    one two three just like any does out at from much too here alright yeah sorry please both
    isn doesn don won but to do by from has was"""
_ENGLISH = frozenset(_COMMON.split())
_SAMPLE = 2000
_SURE = 10  # The log odds against English. A few English words reach 9.


def readable(text: str) -> str:
    """In small letters and plain punctuation, without terminal codes or quoted mail, and just as long."""
    text = _TERMINAL_CODES.sub(_blank, text).translate(_PLAIN).lower().replace(":+1:", "yes.")
    own = _QUOTED.sub(_blank, text) if ">" in text or "--" in text else text
    return own if own.strip() else text


def _blank(found: re.Match[str]) -> str:
    return found[0] if found.lastgroup == "own" else " " * len(found[0])


def is_english(lines: Iterable[str]) -> bool:
    """True in doubt. The classifier takes a second to load, and is not asked about what is plainly so."""
    sample = " ".join(lines)[:_SAMPLE]
    words = [word for word in _WORD.findall(sample) if word not in ("ok", "okay")]  # Those are anybody's.
    if 6 * sum(word in _ENGLISH for word in words) >= len(words):
        return True
    import py3langid

    scores = dict(py3langid.rank(sample))
    return bool(max(scores.values()) - scores["en"] < _SURE)
