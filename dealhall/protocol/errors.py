"""The stable error codes, and the exception that carries one."""

from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class Code(StrEnum):
    # About a frame or a connection: sent in an `error` frame.
    BAD_FRAME = "bad_frame"
    TOO_BIG = "too_big"
    HELLO_FIRST = "hello_first"
    BAD_TOKEN = "bad_token"
    BAD_VERSION = "bad_version"
    REPLACED = "replaced"
    EXPELLED = "expelled"
    RATE_LIMITED = "rate_limited"
    JOURNAL_FULL = "journal_full"
    UNKNOWN_REQUEST = "unknown_request"
    TOO_LATE = "too_late"
    # About one move: sent in a `refused` event.
    BAD_MOVE = "bad_move"
    BAD_TERMS = "bad_terms"
    NOT_DUE = "not_due"
    NOT_ALLOWED = "not_allowed"
    NO_SUCH_OFFER = "no_such_offer"
    OUT_OF_LIMITS = "out_of_limits"
    TOO_MUCH_TALK = "too_much_talk"
    CROSSED = "crossed"


# After one of these, saying hello again cannot help.
FATAL = frozenset({Code.BAD_TOKEN, Code.BAD_VERSION, Code.REPLACED, Code.EXPELLED})


class Refusal(Exception):
    """The peer broke the protocol or the rules. Any other exception is a fault of our own."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message

    @classmethod
    def invalid(cls, code: Code, what: str, error: "ValidationError") -> "Refusal":
        """Name the first fields that failed, without echoing more than a line of the peer's data."""
        lines = []
        for fault in error.errors(include_url=False, include_input=False, include_context=False)[:4]:
            # A term is tried as an integer first, and pydantic names each try in the path.
            path = [str(part) for part in fault["loc"] if not str(part).startswith("function-after[")]
            if "constrained-int" not in path:
                cause = fault["msg"].removeprefix("Value error, ").rstrip(".")
                lines.append(f"{'.'.join([what, *path]):.200}: {cause:.300}.")
        return cls(code, printable(" ".join(lines) or f"{what} is malformed."))


def printable(text: str) -> str:
    """The text with lone surrogates, which no encoding can carry, spelled as escapes."""
    return text.encode(errors="backslashreplace").decode()
