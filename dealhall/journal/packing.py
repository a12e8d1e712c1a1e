"""The body of a journal entry as it is stored, and the limits on what one may unpack to.

A journal may be a stranger's, and a few kilobytes of zlib can hold gigabytes. So an entry may always unpack
to the first limits below, and beyond them only in proportion to its stored size, up to the last.
"""

import struct
from typing import Any

from dealhall.protocol.codec import MSGPACK
from dealhall.protocol.counting import msgpack_exceeds

try:  # It takes a third less time, and is installed wherever it needs no compiler.
    from zlib_ng import zlib_ng as zlib
except ImportError:
    import zlib  # type: ignore[no-redef, unused-ignore]

FREE_BYTES = 128 * 2**20
FREE_VALUES = 2_500_000
BYTES_A_STORED_BYTE = 32
VALUES_A_STORED_BYTE = 8
MOST_BYTES = 512 * 2**20
MOST_VALUES = 50_000_000

_PIECE = 2**22
_SAFE_BYTES = FREE_BYTES // 1032  # No zlib stream unpacks to more than that many times its size.
# Bytes, as of a turn with one move. Compressing it saves little, and costs as much as playing it.
_SMALL = 256
# What comes before data of each length in a zlib stream that stores it whole (RFC 1950 and 1951).
_WHOLE = [struct.pack("<3BHH", 0x78, 0x01, 0x01, size, size ^ 0xFFFF) for size in range(_SMALL + 1)]


class Oversized(ValueError):
    pass


NotZlib: Any = zlib.error  # The stubs of zlib-ng take that class for an instance.


def small_as_msgpack(stored: bytes) -> bytes | None:
    """None if it is large enough to need the care that `unpack` takes."""
    return zlib.decompress(stored) if len(stored) <= _SAFE_BYTES else None


def _limits(stored: bytes) -> tuple[int, int]:
    return (
        min(max(FREE_BYTES, BYTES_A_STORED_BYTE * len(stored)), MOST_BYTES),
        min(max(FREE_VALUES, VALUES_A_STORED_BYTE * len(stored)), MOST_VALUES),
    )


def _fits(plain: bytes, stored: bytes) -> bool:
    most_bytes, most_values = _limits(stored)
    return len(plain) <= most_bytes and not msgpack_exceeds(plain, most_values)


def pack(body: Any) -> bytes:
    """What this returns, `unpack` accepts. Tiny bodies, and huge ones that shrink too far, stay whole."""
    plain = MSGPACK.encode(body)
    if len(plain) <= _SMALL:
        return _WHOLE[len(plain)] + plain + zlib.adler32(plain).to_bytes(4)
    stored = zlib.compress(plain, 2)  # The first level of zlib-ng is a tenth larger.
    if len(plain) <= FREE_VALUES or _fits(plain, stored) or _fits(plain, stored := zlib.compress(plain, 0)):
        return stored
    raise Oversized(f"a journal entry may hold {MOST_BYTES // 2**20} MiB and {MOST_VALUES:,} values at most")


def unpack(stored: bytes) -> tuple[Any, int]:
    """The body, and its size as msgpack."""
    stream = zlib.decompressobj()
    plain = stream.decompress(stored, FREE_VALUES)
    if not stream.eof:
        most_bytes, most_values = _limits(stored)
        size = len(plain)
        while size <= most_bytes and (piece := stream.decompress(stream.unconsumed_tail, _PIECE)):
            size += len(piece)  # Measured before any room is set aside for it.
        if size > most_bytes:
            raise Oversized(f"an entry of {len(stored):,} bytes unpacks to over {most_bytes:,}, its limit")
        plain = zlib.decompress(stored, bufsize=size + 1)
        if msgpack_exceeds(plain, most_values):
            raise Oversized(f"an entry of {len(stored):,} bytes holds over {most_values:,} values, its limit")
    return MSGPACK.parse(plain), len(plain)
