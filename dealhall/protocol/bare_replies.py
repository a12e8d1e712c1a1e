"""A short cut for the frames that fast agents send: replies with offers, accepts and leaves, and no words.

Parsing and validating these in one pass is several times as fast. The types are made from those of
`from_agent`, less whatever is optional or needs Python to check it, so they admit only what that module
would, with the same result. Every other frame, and every error, is left to it.
"""

from dataclasses import asdict, is_dataclass
from functools import reduce
from operator import or_
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

import msgspec
from pydantic import FailFast
from typing_extensions import is_typeddict

from dealhall.protocol import limits
from dealhall.protocol.codec import MSGPACK, Codec
from dealhall.protocol.from_agent import Replies
from dealhall.protocol.moves import Commit, Plain, Reject, Say

_LEFT_OUT = (Say, Reject, Commit)  # Of any union.
# The part of `Plain` that needs no check: msgspec refuses a lone surrogate, and NaN is within no bounds.
_SIMPLE = str | Annotated[float, msgspec.Meta(ge=-limits.INTEGER, le=limits.INTEGER)]


def _bare(hint: Any, *more: tuple[str, Any, Any]) -> Any:
    """A pydantic type as msgspec's. One with a validator cannot be made so, and fails on import."""
    origin, parts = get_origin(hint), get_args(hint)
    if hint is Plain:
        return _SIMPLE
    if is_typeddict(hint):
        hints = get_type_hints(hint, include_extras=True)
        fields = {key: _bare(one) for key, one in hints.items() if key in hint.__required_keys__}
        tag: dict[str, Any] = (
            {"tag_field": "type", "tag": get_args(fields.pop("type"))[0]} if "table" in fields else {}
        )
        return msgspec.defstruct(
            hint.__name__, [*fields.items(), *more], forbid_unknown_fields=True, gc=False, **tag
        )
    if origin is Annotated:
        bounds: list[Any] = [
            one for field in parts[1:] if not isinstance(field, FailFast) for one in field.metadata
        ]
        named = {
            key: value for one in bounds if is_dataclass(type(one)) for key, value in asdict(one).items()
        }
        return Annotated[_bare(parts[0]), msgspec.Meta(**named)]
    if origin in (Union, UnionType):
        return reduce(or_, (_bare(part) for part in parts if part not in _LEFT_OUT))
    return origin[tuple(map(_bare, parts))] if origin in (list, dict) else hint


_NO_RECORDS = Annotated[list[None], msgspec.Meta(max_length=0)] | msgspec.UnsetType
_Replies = _bare(Replies, ("records", _NO_RECORDS, msgspec.UNSET))
_from_msgpack, _from_json = msgspec.msgpack.Decoder(_Replies).decode, msgspec.json.Decoder(_Replies).decode


def read_bare_replies(codec: Codec, data: bytes) -> dict[str, Any] | None:
    if len(data) > limits.FRAME_VALUES:  # It could hold too many, and must be counted first.
        return None
    try:
        frame: dict[str, Any] = msgspec.to_builtins((_from_msgpack if codec is MSGPACK else _from_json)(data))
    except (msgspec.MsgspecError, ValueError, RecursionError):
        return None
    return frame
