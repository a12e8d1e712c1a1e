"""The frames that the hub sends. Agents ignore fields, messages and events that they do not know."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from dealhall.protocol.errors import Code
from dealhall.protocol.shapes import Terms


class TableBrief(TypedDict):
    table: int
    seats: list[str]
    facts: dict[str, Any]


class Brief(TypedDict):
    """What a seat is told privately at the start of an episode."""

    type: Literal["brief"]
    seat: str
    role: str
    seed: int
    turns: int
    rules: dict[str, Any]
    facts: dict[str, Any]
    tables: list[TableBrief]


class Moved(TypedDict):
    """A move that took effect. For an offer, `offer` is the id that the hub gave it."""

    type: Literal["offer", "accept", "reject", "say", "commit", "leave"]
    table: int
    seat: str
    turn: int
    offer: NotRequired[int]
    terms: NotRequired[Terms]
    text: NotRequired[str]
    waiting: NotRequired[list[str]]  # On an accept that is not yet a deal: the seats that must also accept.
    stand_in: NotRequired[bool]  # A stand-in made it for this seat's person. No other seat is told so.


class Refused(TypedDict):
    """One of the seat's own moves did not take effect."""

    type: Literal["refused"]
    table: int | None
    seat: str
    turn: int
    code: Code
    message: str
    tries_left: int
    move: NotRequired[dict[str, Any]]
    stand_in: NotRequired[bool]


class Defaulted(TypedDict):
    """The seat made no move. In turns, the hub made the game's default move for it."""

    type: Literal["defaulted"]
    table: int
    seat: str
    turn: int
    cause: Literal["missed", "absent", "refused", "failed"]
    reason: NotRequired[str]


class Matched(TypedDict):
    """The clearinghouse kept this table's deal."""

    type: Literal["match"]
    table: int
    terms: Terms


class Result(TypedDict):
    """The last event of an episode. `released` lists the seat's deals that clearing did not keep."""

    type: Literal["result"]
    seat: str
    matched: bool | None  # Both are null if the episode is `void`, for the reason given.
    payoff: int | float | None
    void: NotRequired[str]
    released: NotRequired[list[int]]


class GameEvent(TypedDict):
    """One of a game's own events. The game's page gives its other fields."""

    type: Literal["locked", "readback", "settlement", "tally", "chart", "field", "team", "blocked"]
    table: int
    turn: int


class Chime(TypedDict):
    """On an open floor: `turn` has begun, or the bell has ended it."""

    type: Literal["tick", "bell"]
    turn: int


TypedEvent = Annotated[
    Brief | Moved | Refused | Defaulted | Matched | Result | Chime | GameEvent, Field(discriminator="type")
]


class Begin(TypedDict):
    """A block starts, or starts over after a restart. Memory of it must be empty."""

    type: Literal["begin"]
    block: int
    game: str
    role: str
    options: dict[str, Any]
    for_person: NotRequired[bool]  # To a stand-in: the seat is a person's, and not an empty one.


class PastRecord(TypedDict):
    """One of the agent's own records: from this block, or `handed` from the block that it comes after."""

    type: Literal["past_record"]
    block: int
    episode: int
    kind: str
    data: Any
    handed: bool


class Events(TypedDict):
    type: Literal["events"]
    block: int
    episode: int
    events: list[TypedEvent]


class StandingOffer(TypedDict):
    id: int
    terms: Terms
    payoff: int | float


class Why(TypedDict):
    code: Code
    message: str


class Ask(TypedDict):
    """One table at which a move is due, and what is legal there unless the agent asked for `lean`."""

    table: int
    legal: NotRequired[list[str]]
    offer: NotRequired[StandingOffer | None]
    limits: NotRequired[dict[str, Any]]
    error: NotRequired[Why]


class _Turn(TypedDict):
    block: int
    episode: int
    role: str
    turn: int
    turns_left: int
    facts: dict[str, Any]
    tables: list[Ask]


class Request(_Turn):
    """Asks for a move at each table listed, within `ms` milliseconds."""

    type: Literal["request"]
    id: str
    ms: int


class PastRequest(_Turn):
    """A request that the agent answered before it restarted, with its moves. It wants no reply."""

    type: Literal["past_request"]
    moves: list[dict[str, Any]]


class Recorded(TypedDict):
    """A record is safe in the journal, unless its episode is in no open block of the agent's."""

    type: Literal["recorded"]
    episode: int
    id: str
    kept: bool


class End(TypedDict):
    """A block is over. With an `id`, the hub waits for last records and an empty reply."""

    type: Literal["end"]
    block: int
    id: NotRequired[str]
    ms: NotRequired[int]


class Halt(TypedDict):
    """The run is about to stop. Start no more model calls, record those under way, and reply."""

    type: Literal["halt"]
    id: str
    ms: int


class Floor(TypedDict):
    """The floor is open. Replies to `id` take effect at once, until the bell in `ms` milliseconds."""

    type: Literal["floor"]
    id: str
    block: int
    episode: int
    ms: int


class Read(TypedDict):
    """For a person: play waits up to `ms` for a reply to `id`, with no moves, that says they are ready."""

    type: Literal["read"]
    id: str
    block: int
    episode: int
    ms: int


class Clock(TypedDict):
    """For a `live` agent: `ms` are left `of` the present phase."""

    type: Literal["clock"]
    block: int
    phase: Literal["reading", "turn", "floor", "break"]
    ms: int
    of: int
    paused: bool


class Notice(TypedDict):
    """For a `live` agent: the host's announcement, or null if only its own standing has changed."""

    type: Literal["notice"]
    text: str | None


Message = Annotated[
    Begin
    | PastRecord
    | Events
    | Request
    | PastRequest
    | Recorded
    | End
    | Halt
    | Floor
    | Read
    | Clock
    | Notice,
    Field(discriminator="type"),
]


class Welcome(TypedDict):
    type: Literal["welcome"]
    protocol: int
    agent: str
    role: str
    game: str
    stream: int
    resumed: bool
    queues: NotRequired[bool]
    limits: dict[str, int]


class Update(TypedDict):
    """The next messages of the agent's stream. `seq` counts from 1 without gaps."""

    type: Literal["update"]
    stream: int
    seq: int
    messages: list[Message]


class Pong(TypedDict):
    """How far the stream has come, and which requests the hub is still waiting on."""

    type: Literal["pong"]
    stream: int
    seq: int
    waiting: list[str]
    clocks: NotRequired[list[Clock]]


class Error(TypedDict):
    type: Literal["error"]
    code: Code
    message: str
    fatal: bool


class Bye(TypedDict):
    """The run is over."""

    type: Literal["bye"]


HubFrame = Annotated[Welcome | Update | Pong | Error | Bye, Field(discriminator="type")]
