"""Tells what will serve as a participant id, and when two are one, spelt differently."""

import re
import unicodedata
from functools import lru_cache
from urllib.parse import unquote

# Letters and a symbol by their category, though they draw nothing.
_BLANKS = "\u115f\u1160\u2800"
_KEPT = 2**14  # Each new id is compared with every earlier one, and an event may have 10,000.
_PAYABLE = re.compile(r"[A-Za-z0-9][\w.@-]*", re.ASCII)  # Any other could break its line, or be a formula.
# As recruiting and survey sites write them, as the host's own link has it, and as a script writes a value
# that it lacks.
_PLACEHOLDER = re.compile(
    r".*(\{\{|\}\}|\$\{|\{%).*|[\[<{%]+[a-z_ ]+[\]>}%]+|id|prolific_pid|study_id|session_id|undefined|null",
    re.IGNORECASE | re.DOTALL,
)
_PROLIFIC_MAIL = re.compile(r"@email\.prolific\.(com|co|ac)$")


def is_payable(id: str) -> bool:
    return bool(_PAYABLE.fullmatch(id))


def is_placeholder(id: str) -> bool:
    """Also if it was escaped once too often on its way."""
    return any(_PLACEHOLDER.fullmatch(one.strip()) for one in (id, unquote(id)))


@lru_cache(maxsize=_KEPT)
def plain_id(id: str) -> str:
    """Without differences of case or width, spaces, or characters that cannot be seen."""
    return _visible(unicodedata.normalize("NFKC", id)).casefold()


@lru_cache(maxsize=_KEPT)
def canonical_id(id: str) -> str:
    """As `plain_id`, and without a stop after it, zeros before a number, or Prolific's mail domain."""
    bare = _PROLIFIC_MAIL.sub("", plain_id(id).rstrip(".,;_@-"))
    return bare.lstrip("0") or "0" if bare.isdecimal() else bare


def looks_like(id: str, other: str) -> bool:
    """As `plain_id`, and also whatever the accents, and with any letter for one that it resembles."""
    return not outlines(id).isdisjoint(outlines(other))


def _visible(text: str) -> str:
    return "".join(c for c in text if unicodedata.category(c)[0] not in "CZ" and c not in _BLANKS)


@lru_cache(maxsize=_KEPT)
def outlines(id: str) -> frozenset[str]:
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
