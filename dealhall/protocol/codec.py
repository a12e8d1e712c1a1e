"""The two encodings of a frame: msgpack and JSON."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgpack
import msgspec.msgpack

from dealhall.protocol import limits
from dealhall.protocol.counting import json_exceeds, msgpack_exceeds
from dealhall.protocol.errors import Code, Refusal, printable

_TOO_DEEP = f"Data may nest {limits.NESTING} levels deep at most."


@dataclass(frozen=True)
class Codec:
    name: str
    encode: Callable[[Any], bytes]
    parse: Callable[[bytes], Any]  # For what the hub sent, or wrote.
    _parse_warily: Callable[[bytes], Any]
    _exceeds: Callable[[bytes, int], bool]

    def check_size(self, frame: bytes) -> None:
        if len(frame) > limits.FRAME_BYTES:
            raise Refusal(Code.TOO_BIG, f"A frame of {len(frame)} bytes is over {limits.FRAME_BYTES}.")
        if self._exceeds(frame, limits.FRAME_VALUES):
            raise Refusal(Code.TOO_BIG, f"A frame may hold {limits.FRAME_VALUES} values at most.")

    def decode(self, data: bytes) -> Any:
        """Parse a frame from somebody who is not trusted."""
        self.check_size(data)
        try:
            return self._parse_warily(data)
        except (RecursionError, msgpack.StackError):
            raise Refusal(Code.BAD_FRAME, _TOO_DEEP) from None
        except (ValueError, TypeError, OverflowError, msgpack.UnpackException) as error:
            cause = printable(str(error)[:200]) or "it has bytes that mean nothing there"
            raise Refusal(Code.BAD_FRAME, f"The frame is not {self.name}: {cause}.") from None


def _native(value: Any) -> Any:
    """NumPy's numbers and arrays as Python's, without importing NumPy."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"A {type(value).__name__} cannot be sent.")


def _parse_json(data: bytes) -> Any:
    return json.loads(data.decode())


_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_native)

# msgspec is two to three times as fast. But it takes numbers as keys, which a stranger could make collide.
MSGPACK = Codec(
    "msgpack",
    msgspec.msgpack.Encoder(enc_hook=_native).encode,
    msgspec.msgpack.decode,
    msgpack.unpackb,
    msgpack_exceeds,
)
JSON = Codec("JSON", lambda value: _json.encode(value).encode(), _parse_json, _parse_json, json_exceeds)


def pack_strictly(value: Any) -> bytes:
    """`MSGPACK.encode` would also take a set, in an order that differs from one process to the next."""
    packed: bytes = msgpack.packb(value, default=_native)
    return packed


def codec_of(data: bytes) -> Codec:
    """A frame is a map, and no msgpack map starts with a brace or with white space."""
    return JSON if data[:1] in b"{ \t\r\n" else MSGPACK


def check_plain(value: Any, depth: int = limits.NESTING) -> Any:
    """Return the value if both encodings carry it unchanged in every language, or raise ValueError."""
    kind = type(value)
    if kind is dict or kind is list:
        if depth == 0:
            raise ValueError(_TOO_DEEP)
        for item in value:
            if kind is dict:
                if type(item) is not str:
                    raise ValueError("The keys of a map must be text.")
                check_plain(value[item], depth - 1)
            check_plain(item, depth - 1)
    elif kind is str:
        if not value.isascii() and printable(value) != value:
            raise ValueError("Text may not hold a lone surrogate.")
    elif kind is int:
        if abs(value) > limits.INTEGER:
            raise ValueError("No integer may exceed 2^53.")
    elif kind is float:
        if not math.isfinite(value):
            raise ValueError("NaN and infinity are not allowed.")
    elif value is not None and kind is not bool:
        raise ValueError(f"Only maps, lists, text, numbers, booleans and null are allowed: {kind.__name__}.")
    return value


def check_record(data: Any) -> Any:
    """It is measured in JSON, the longer encoding, so that it fits a frame whichever brings it back."""
    if len(encoded := JSON.encode(check_plain(data))) > limits.RECORD_BYTES:
        raise ValueError(f"A record's data may be {limits.RECORD_BYTES} bytes at most, as JSON.")
    if json_exceeds(encoded, limits.RECORD_VALUES):
        raise ValueError(f"A record's data may hold {limits.RECORD_VALUES} values at most.")
    return data
