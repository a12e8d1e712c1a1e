"""The frames that an agent sends, and their validation."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import AfterValidator, FailFast, Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from dealhall.protocol import PROTOCOL, limits
from dealhall.protocol.codec import check_record
from dealhall.protocol.errors import Code, Refusal
from dealhall.protocol.moves import Number, TypedMove
from dealhall.protocol.shapes import Move, strict

Word = Annotated[str, Field(min_length=1, max_length=200)]


@strict
class Hello(TypedDict):
    """Opens every connection. With `stream` and `after`, it resumes an earlier one."""

    type: Literal["hello"]
    protocol: Number
    token: Word
    capacity: NotRequired[Annotated[int, Field(ge=1, le=limits.CAPACITY)]]
    queue: NotRequired[Annotated[int, Field(ge=1, le=limits.CAPACITY)]]
    confirms: NotRequired[bool]
    lean: NotRequired[bool]
    live: NotRequired[bool]
    stream: NotRequired[Number | None]
    after: NotRequired[Number | None]


@strict
class Forfeit(TypedDict):
    """Says that the agent cannot move at a table, so that the default applies without a wait."""

    table: Number
    reason: Annotated[str, Field(max_length=limits.REASON_CHARS)]


@strict
class Reply(TypedDict):
    """Some or all of the moves that one request asked for."""

    request: Word
    key: NotRequired[Word]  # Identical replies count once. This tells apart two that are both meant.
    moves: Annotated[list[TypedMove], FailFast()]
    forfeits: NotRequired[Annotated[list[Forfeit], FailFast()]]


@strict
class Record(TypedDict):
    """Private data for the journal, such as a model call or a snapshot of memory."""

    id: Word
    episode: Number
    kind: Word
    data: Annotated[Any, AfterValidator(check_record)]


@strict
class Replies(TypedDict):
    """Replies to any number of requests, and any number of records."""

    type: Literal["replies"]
    replies: Annotated[list[Reply], FailFast()]
    records: NotRequired[Annotated[list[Record], FailFast()]]


@strict
class Ping(TypedDict):
    """Asks whether the hub is there, and whether anything has gone missing."""

    type: Literal["ping"]


AgentFrame = Annotated[Hello | Replies | Ping, Field(discriminator="type")]

_frame = TypeAdapter[Any](AgentFrame).validator.validate_python
_move = TypeAdapter[Any](TypedMove).validator.validate_python

MALFORMED = "malformed"
_MOST_MALFORMED = 1000


def read_move(value: object) -> Move:
    try:
        move: Move = _move(value)
    except ValidationError as error:
        raise Refusal.invalid(Code.BAD_MOVE, "move", error) from None
    return move


def read_frame(value: Any) -> dict[str, Any]:
    """Validate a decoded frame.

    A malformed move costs only itself: its place in the reply is taken by
    `{"type": MALFORMED, "table": its table or None, "message": why}`.
    """
    if type(value) is not dict:
        raise Refusal(Code.BAD_FRAME, "A frame must be a map with a 'type'.")
    if value.get("type") == "hello" and value.get("protocol", PROTOCOL) != PROTOCOL:
        raise Refusal(Code.BAD_VERSION, f"This hub speaks protocol {PROTOCOL}, as an integer.")
    try:
        frame: dict[str, Any] = _frame(value)
    except ValidationError:
        return _salvage(value)
    return frame


def _salvage(value: dict[str, Any]) -> dict[str, Any]:
    replies = value.get("replies")
    moves: list[list[Any]] = []
    for reply in replies if type(replies) is list else ():
        if type(reply) is dict and type(reply.get("moves")) is list:
            moves.append(reply["moves"])
            reply["moves"] = []
    try:
        frame: dict[str, Any] = _frame(value)
    except ValidationError as error:
        raise Refusal.invalid(Code.BAD_FRAME, "frame", error) from None
    malformed = 0
    for reply, candidates in zip(frame["replies"], moves, strict=True):
        for candidate in candidates:
            try:
                reply["moves"].append(read_move(candidate))
            except Refusal as refusal:
                if (malformed := malformed + 1) > _MOST_MALFORMED:
                    raise Refusal(Code.BAD_FRAME, f"Over {_MOST_MALFORMED} malformed moves.") from None
                table = candidate.get("table") if type(candidate) is dict else None
                known = type(table) is int and 0 <= table <= limits.INTEGER
                reply["moves"].append(
                    {"type": MALFORMED, "table": table if known else None, "message": refusal.message}
                )
    return frame
