"""Recognises a game's item names in plurals, compounds, synonyms and slips of the keyboard."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from dealhall.analysis.reading.text import readable

_WORD = re.compile(
    r"""(?P<list_number>^[ ]{0,8}\d{1,2}[.)](?=[ ]))
    | (?P<colon>(?<=[a-z])-(?=\d) | \((?=\d{1,4}\)))  # "Hats-2" and "hats (2)" are "hats: 2".
    | \((?=(?:i|you)\b) | \)
    | [^\W\d_](?:'?[^\W_]){0,40}
    | \d{1,4}(?:st|nd|rd|th)\b
    | \d{1,3}(?:,\d{3}\b){1,4} | \d{1,40}
    | [.!?;,:&+=/\n]""",
    re.VERBOSE | re.MULTILINE,
)
_KEPT_WHOLE = (",", "we'll", "we're")  # The last two would turn into other words.
_SYNONYMS = {
    "hat": ("cap",),
    "book": ("novel",),
    "food": ("ration", "meal"),
    "firewood": ("log",),
    "water": ("h2o",),
    "money": ("cash", "dollar"),
    "bicycle": ("bike",),
    "sofa": ("couch",),
    "television": ("tv",),
}
_EVERYDAY = """that thats what whats chat eat hate hates hit hot call calls fall bill tell well look looks
    took cook cooks good mood foot fool flood later matter rather wanted waste after would word woods"""
EVERYDAY = frozenset(_EVERYDAY.split())
"""Common words that are never taken for a slip of the keyboard."""


class Name(NamedTuple):
    item: int
    plural: bool


class Token(NamedTuple):
    text: str
    start: int
    end: int


def tokens(text: str, start: int, end: int) -> Iterator[Token]:
    """Of readable text. Words lose their apostrophes, and numbers their commas."""
    for found in _WORD.finditer(text, start, end):
        if found["list_number"]:
            continue
        word = ":" if found["colon"] else found[0]
        yield Token(word if word in _KEPT_WHOLE else word.replace("'", "").replace(",", ""), *found.span())


def words_of(name: str) -> list[str]:
    return [token.text for token in tokens(readable(name), 0, len(name))]


def _forms(word: str) -> dict[str, bool]:
    """A noun's spellings, each with whether it is plural, from either its singular or its plural."""
    if word.endswith("s") and not word.endswith(("ss", "us")) and len(word) > 3:
        stems = [word[:-1], re.sub("ies$", "y", word), re.sub("(?<=[sxho])es$", "", word)]
        return dict.fromkeys(stems, False) | {word: True}
    plurals = [word + "s", word + "es", re.sub("y$", "ies", word), re.sub("fe?$", "ves", word)]
    return dict.fromkeys(plurals, True) | {word: False}


def _ends(compound: str, part: str) -> bool:
    return len(part) > 3 and len(compound) > len(part) + 2 and compound.endswith(part)


def _starts(a: str, b: str) -> bool:
    """As "fire" does "firewood", and "firewood" does "firewoodand"."""
    return a.startswith(b) or b.startswith(a)


def one_slip(a: str, b: str) -> bool:
    if abs(len(a) - len(b)) > 1:
        return False
    n = next((n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    swapped = a[n : n + 2] == b[n : n + 2][::-1] and a[n + 2 :] == b[n + 2 :]
    return swapped or a[n + 1 :] in (b[n + 1 :], b[n:]) or a[n:] == b[n + 1 :]


class Names:
    def __init__(self, items: tuple[str, ...]) -> None:
        self.exact: dict[tuple[str, ...], Name] = {}
        parts: dict[str, list[Name]] = {}
        synonyms: set[str] = set()
        for item, name in enumerate(items):
            if not (words := words_of(name)):
                continue
            for form, plural in _forms(words[-1]).items():
                self.exact.setdefault((*words[:-1], form), Name(item, plural))
            self.exact[tuple(words)] = Name(item, _forms(words[-1])[words[-1]])
            own = [word for word in words if len(word) > 2 and word.isalpha()] + ["".join(words)]
            alike = [word for form in _forms(words[-1]) for word in _SYNONYMS.get(form, ())]
            synonyms.update(form for word in alike for form in _forms(word))
            for word in own + alike:
                for form, plural in _forms(word).items():
                    parts.setdefault(form, []).append(Name(item, plural))
        self.longest = max(map(len, self.exact), default=0)
        self.openers = {words[0] for words in self.exact}
        self._parts = {form: found[0] for form, found in parts.items() if len({n.item for n in found}) == 1}
        self._spellings = {
            form: name.item
            for form, name in self._parts.items()
            if len(form) > 2 and form.isalpha() and form not in synonyms
        }
        self.near = lru_cache(maxsize=4096)(self._near)

    def _near(self, word: str, counted: bool) -> Name | None:
        """A short name is allowed a slip only after a quantity, where a noun is expected."""
        if word in self._parts:
            return self._parts[word]
        if not word.isalpha() or not 3 <= len(word) <= 40 or (word in EVERYDAY and not counted):
            return None
        forms = self._spellings
        found = {item for form, item in forms.items() if _ends(word, form) or _ends(form, word)}
        if not found and counted and len(word) > 3:
            found = {item for form, item in forms.items() if len(form) > 6 and _starts(form, word)}
        if not found and word not in EVERYDAY:
            found = {i for form, i in forms.items() if (counted or len(form) > 4) and one_slip(word, form)}
        return Name(found.pop(), word.endswith(("s", "z"))) if len(found) == 1 else None


@lru_cache(maxsize=32)
def names_for(items: tuple[str, ...]) -> Names:
    return Names(items)
