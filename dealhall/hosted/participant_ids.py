"""Tells when two participant ids are one, spelt differently."""

import unicodedata
from functools import lru_cache

# Letters and a symbol by their category, though they draw nothing.
_BLANKS = "\u115f\u1160\u2800"
_KEPT = 2**14  # Each new id is compared with every earlier one, and an event may have 10,000.


@lru_cache(maxsize=_KEPT)
def plain_id(id: str) -> str:
    """Without differences of case or width, spaces, or characters that cannot be seen."""
    return _visible(unicodedata.normalize("NFKC", id)).casefold()


def looks_like(id: str, other: str) -> bool:
    """As `plain_id`, and also whatever the accents, and with any letter for one that it resembles."""
    return not _outlines(id).isdisjoint(_outlines(other))


def _visible(text: str) -> str:
    return "".join(c for c in text if unicodedata.category(c)[0] not in "CZ" and c not in _BLANKS)


@lru_cache(maxsize=_KEPT)
def _outlines(id: str) -> frozenset[str]:
    """Letters may resemble each other in one case alone, as a Latin B and a Cyrillic Ve do."""
    letters = _visible(unicodedata.normalize("NFKD", id))
    bare = "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Me"))
    return frozenset(_outline(_outline(one).casefold()) for one in (bare, bare.upper(), bare.casefold()))


def _outline(text: str) -> str:
    return "".join(map(_prototype, text))


def _prototype(letter: str) -> str:
    """Unicode's table of confusables joins each to its prototype, and the library gives both directions."""
    if len(alike := _look_alikes(letter)) != 1:
        return letter
    (other,) = alike
    return other if len(other) > 1 or len(_look_alikes(other)) > 1 else min(letter, other)


def _look_alikes(letter: str) -> list[str]:
    from confusable_homoglyphs.confusables import is_confusable  # Most events remove nobody.

    return [glyph["c"] for found in is_confusable(letter) or () for glyph in found["homoglyphs"]]
