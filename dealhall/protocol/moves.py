"""The six moves.

They are TypedDicts that pydantic validates, not models: a batch of dictionaries validates more than
twice as fast, and the hub passes the same dictionary on as the event.
"""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

from dealhall.protocol import limits

# A misspelt `note` must be an error, never a field that is quietly dropped or passed on.
STRICT = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)

Number = Annotated[int, Field(ge=0, le=limits.INTEGER)]
Text = Annotated[str, Field(max_length=limits.TEXT_CHARS)]
Note = Annotated[str, Field(max_length=limits.NOTE_CHARS)]
Terms = dict[str, Any]  # The envelope knows no game's terms. Each game's public half types them.


class _AnyMove(TypedDict):
    table: Number
    note: NotRequired[Note | None]
    belief: NotRequired[Terms | None]


class _Worded(_AnyMove):
    text: NotRequired[Text | None]


@with_config(STRICT)
class Offer(_Worded):
    """Proposes terms, replacing the sender's earlier offer at this table."""

    type: Literal["offer"]
    terms: Terms


@with_config(STRICT)
class Accept(_Worded):
    """Accepts an offer that still stands."""

    type: Literal["accept"]
    offer: Number


@with_config(STRICT)
class Reject(_Worded):
    """Declines an offer that still stands. The table stays open."""

    type: Literal["reject"]
    offer: Number


@with_config(STRICT)
class Say(_AnyMove):
    """Free text. It binds nobody, and no move is ever read out of it."""

    type: Literal["say"]
    text: Text


@with_config(STRICT)
class Commit(_Worded):
    """A binding action, in games where agreeing and doing are separate steps."""

    type: Literal["commit"]
    terms: Terms


@with_config(STRICT)
class Leave(_Worded):
    """Walks away from the table."""

    type: Literal["leave"]


TypedMove = Annotated[Offer | Accept | Reject | Say | Commit | Leave, Field(discriminator="type")]
MOVE_TYPES = frozenset({"offer", "accept", "reject", "say", "commit", "leave"})

# Once validated, moves and events cross the hub's hot loop as they are, gaining keys on the way.
Move = dict[str, Any]
Event = dict[str, Any]
