"""Makes patterns from lists of phrases, so that the lists can be read."""

import re
import sys
from collections.abc import Callable, Iterator
from functools import cached_property

CANT = r"(?:can ?'?t|can ?not|won'?t|will not|couldn'?t|could not|unable to|not (?:able|willing|going) to)"


class Phrases:
    """A pattern that is compiled when first used. Most runs have no talk, and should not wait for it."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern)

    def search(self, text: str, start: int = 0, end: int = sys.maxsize) -> re.Match[str] | None:
        return self._compiled.search(text, start, end)

    def match(self, text: str, start: int = 0, end: int = sys.maxsize) -> re.Match[str] | None:
        return self._compiled.match(text, start, end)

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self._compiled.finditer(text)

    def sub(self, replacement: str | Callable[[re.Match[str]], str], text: str) -> str:
        return self._compiled.sub(replacement, text)


def either(phrases: str) -> str:
    """Each line is an alternative, or several with bars between them."""
    return f"(?:{'|'.join(line.strip() for line in phrases.strip().splitlines())})"


def anywhere(phrases: str) -> Phrases:
    return Phrases(rf"\b{either(phrases)}\b")


def leading(phrases: str) -> Phrases:
    """For `search`, in the words before something."""
    return Phrases(rf"\b{either(phrases)}[ :~]+$")


def following(phrases: str) -> Phrases:
    """For `match`, in the words after something."""
    return Phrases(rf" *{either(phrases)}(?!\w)")
