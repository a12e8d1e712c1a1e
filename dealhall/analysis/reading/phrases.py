"""Makes patterns from lists of phrases, so that the lists can be read."""

import re

CANT = r"(?:can ?'?t|can ?not|won'?t|will not|couldn'?t|could not|unable to|not (?:able|willing|going) to)"


def either(phrases: str) -> str:
    """Each line is an alternative, or several with bars between them."""
    return f"(?:{'|'.join(line.strip() for line in phrases.strip().splitlines())})"


def anywhere(phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b{either(phrases)}\b")


def leading(phrases: str) -> re.Pattern[str]:
    """For `search`, in the words before something."""
    return re.compile(rf"\b{either(phrases)}[ :~]+$")


def following(phrases: str) -> re.Pattern[str]:
    """For `match`, in the words after something."""
    return re.compile(rf" *{either(phrases)}(?!\w)")
