"""Turns an agent's bytes into a valid frame.

Replies, with any moves, words and beliefs, are parsed and validated in one pass, which is several times as
fast. Its types are made from those of `from_agent`, so they admit only what that module would, with the same
result. That module puts every error into words, and reads what is rare or needs Python to check it: hellos,
records, very long frames and very deep terms.
"""

from dataclasses import asdict, is_dataclass
from functools import reduce
from operator import or_
from types import UnionType
from typing import Annotated, Any, NotRequired, Union, get_args, get_origin, get_type_hints

import msgspec
from pydantic import FailFast
from typing_extensions import is_typeddict

from dealhall.protocol import limits
from dealhall.protocol.codec import MSGPACK, Codec
from dealhall.protocol.from_agent import Ping, Record, Replies, read_frame
from dealhall.protocol.moves import Term

_LEVELS = 3  # Of lists and maps within a term. Each doubles the size of the decoder.
_EXACT = msgspec.Meta(ge=-limits.INTEGER, le=limits.INTEGER)


def _plain(levels: int) -> Any:
    """What `check_plain` admits. msgspec refuses a lone surrogate, and NaN is within no bounds."""
    scalar: Any = Annotated[int, _EXACT] | Annotated[float, _EXACT] | str | bool | None
    if not levels:
        return scalar
    inner = _plain(levels - 1)
    return scalar | list[inner] | dict[str, inner]  # type: ignore[valid-type]


def _converted(hint: Any) -> Any:
    """A pydantic type as msgspec's. One with a validator cannot be made so, and fails on import."""
    origin, parts = get_origin(hint), get_args(hint)
    if hint is Term:
        return _plain(_LEVELS)
    if hint == list[Record]:
        return Annotated[list[None], msgspec.Meta(max_length=0)]
    if is_typeddict(hint):
        return _struct(hint)
    if origin is Annotated:
        bounds: list[Any] = [
            one for field in parts[1:] if not isinstance(field, FailFast) for one in field.metadata
        ]
        named = {
            key: value for one in bounds if is_dataclass(type(one)) for key, value in asdict(one).items()
        }
        return Annotated[_converted(parts[0]), msgspec.Meta(**named)]
    if origin is NotRequired:
        return _converted(parts[0]) | msgspec.UnsetType
    if origin in (Union, UnionType):
        return reduce(or_, map(_converted, parts))
    return origin[tuple(map(_converted, parts))] if origin in (list, dict) else hint


def _struct(typed_dict: Any) -> Any:
    """Unlike a TypedDict, a struct can refuse unknown keys, and be told apart by its `type`."""
    hints = get_type_hints(typed_dict, include_extras=True)
    tag: dict[str, Any] = (
        {"tag_field": "type", "tag": get_args(hints.pop("type"))[0]} if "type" in hints else {}
    )
    required = typed_dict.__required_keys__
    fields: list[Any] = [(key, _converted(hint)) for key, hint in hints.items() if key in required]
    fields += [(key, _converted(hint), msgspec.UNSET) for key, hint in hints.items() if key not in required]
    return msgspec.defstruct(typed_dict.__name__, fields, forbid_unknown_fields=True, gc=False, **tag)


# In a union, a struct must have its tag.
_Frame = _struct(Replies) | _struct(Ping)
_from_msgpack, _from_json = msgspec.msgpack.Decoder(_Frame).decode, msgspec.json.Decoder(_Frame).decode


def in_one_pass(codec: Codec, data: bytes) -> dict[str, Any] | None:
    if len(data) > limits.FRAME_VALUES:  # It could hold too many, and must be counted first.
        return None
    try:
        frame: dict[str, Any] = msgspec.to_builtins((_from_msgpack if codec is MSGPACK else _from_json)(data))
    except (msgspec.MsgspecError, ValueError, RecursionError):
        return None
    return frame


def decode_frame(codec: Codec, data: bytes) -> dict[str, Any]:
    """Raise Refusal, or return the frame as `read_frame` does."""
    return in_one_pass(codec, data) or read_frame(codec.decode(data))
