"""A short cut for the frames that fast agents send: replies with offers, accepts and leaves, and no words.

Parsing and validating these in one pass is several times as fast. It admits only what `from_agent` would,
and gives the same result. Every other frame, and every error, is left to that module.
"""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from dealhall.protocol import limits
from dealhall.protocol.codec import MSGPACK, Codec

_Number = Annotated[int, Meta(ge=0, le=limits.INTEGER)]
_Term = Annotated[int, Meta(ge=-limits.INTEGER, le=limits.INTEGER)]
_Word = Annotated[str, Meta(min_length=1, max_length=200)]


class _Move(Struct, forbid_unknown_fields=True, tag_field="type", gc=False):
    table: _Number


class _Offer(_Move, tag="offer"):
    terms: Annotated[dict[_Word, _Term], Meta(max_length=1000)]


class _Accept(_Move, tag="accept"):
    offer: _Number


class _Leave(_Move, tag="leave"):
    pass


class _Reply(Struct, forbid_unknown_fields=True, gc=False):
    request: _Word
    moves: list[_Offer | _Accept | _Leave]


class _Replies(Struct, forbid_unknown_fields=True, gc=False):
    type: Literal["replies"]
    replies: list[_Reply]
    records: Annotated[list[None], Meta(max_length=0)] | msgspec.UnsetType = msgspec.UNSET


_from_msgpack, _from_json = msgspec.msgpack.Decoder(_Replies).decode, msgspec.json.Decoder(_Replies).decode


def read_bare_replies(codec: Codec, data: bytes) -> dict[str, Any] | None:
    if len(data) > limits.FRAME_VALUES:  # It could hold too many, and must be counted first.
        return None
    try:
        frame: dict[str, Any] = msgspec.to_builtins((_from_msgpack if codec is MSGPACK else _from_json)(data))
    except (msgspec.MsgspecError, ValueError, RecursionError):
        return None
    return frame
