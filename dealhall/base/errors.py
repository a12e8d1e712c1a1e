"""The error for something that the user can put right, and the words that help them to."""

import difflib
from collections.abc import Iterable


class UserError(Exception):
    """The command line prints the message without a traceback and exits with status 2."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that points from an unknown word to the nearest valid one, or lists them all."""
    known = {choice.casefold(): choice for choice in choices}
    if nearest := difflib.get_close_matches(word.casefold(), known, n=1, cutoff=0.5):
        return f"Did you mean {known[nearest[0]]!r}?"
    return f"Choose from: {', '.join(known.values())}." if known else "There is nothing to choose from."
