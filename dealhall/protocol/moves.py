"""The six moves.

They are TypedDicts that pydantic validates, not models: a batch of dictionaries validates more than
twice as fast, and the hub passes the same dictionary on as the event.
"""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import AfterValidator, Field
from typing_extensions import TypedDict

from dealhall.protocol import limits
from dealhall.protocol.codec import check_plain
from dealhall.protocol.shapes import strict

Number = Annotated[int, Field(ge=0, le=limits.INTEGER)]
Text = Annotated[str, Field(max_length=limits.TEXT_CHARS)]
Note = Annotated[str, Field(max_length=limits.NOTE_CHARS)]
Plain = Annotated[Any, AfterValidator(check_plain)]
# Integers, which most terms are, are checked without a call into Python.
Term = Annotated[
    Annotated[int, Field(ge=-limits.INTEGER, le=limits.INTEGER)] | Plain, Field(union_mode="left_to_right")
]
Terms = Annotated[dict[Annotated[str, Field(max_length=200)], Term], Field(max_length=1000)]


class _AnyMove(TypedDict):
    table: Number
    note: NotRequired[Note | None]
    belief: NotRequired[Terms | None]


class _Worded(_AnyMove):
    text: NotRequired[Text | None]


@strict
class Offer(_Worded):
    """Proposes terms, replacing the sender's earlier offer at this table."""

    type: Literal["offer"]
    terms: Terms


@strict
class Accept(_Worded):
    """Accepts an offer that still stands."""

    type: Literal["accept"]
    offer: Number


@strict
class Reject(_Worded):
    """Declines an offer that still stands. The table stays open."""

    type: Literal["reject"]
    offer: Number


@strict
class Say(_AnyMove):
    """Free text. It binds nobody, and no move is ever read out of it."""

    type: Literal["say"]
    text: Text


@strict
class Commit(_Worded):
    """A binding action, in games where agreeing and doing are separate steps."""

    type: Literal["commit"]
    terms: Terms


@strict
class Leave(_Worded):
    """Walks away from the table."""

    type: Literal["leave"]


TypedMove = Annotated[Offer | Accept | Reject | Say | Commit | Leave, Field(discriminator="type")]
