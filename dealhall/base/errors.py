"""The errors that end a command without a traceback, and the words that help a user to mend one."""

import difflib
import signal
from collections.abc import Iterable


class UserError(Exception):
    """The command line prints the message without a traceback and exits with status 2."""


class Halted(Exception):
    """The hub stopped short, for the reason given. The run can be resumed."""


class Stopped(Exception):
    """Somebody stopped the run, by the signal given. It can be resumed."""

    def __init__(self, number: int = signal.SIGINT) -> None:
        super().__init__(signal.strsignal(number))
        self.signal = number


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that points from an unknown word to the nearest valid one, or lists them all."""
    known = {choice.casefold(): choice for choice in choices}
    if nearest := difflib.get_close_matches(word.casefold(), known, n=1, cutoff=0.5):
        return f"Did you mean {known[nearest[0]]!r}?"
    return f"Choose from: {', '.join(known.values())}." if known else "There is nothing to choose from."
