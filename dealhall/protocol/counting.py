"""Counts the values in encoded data without building them. One byte can become seventy when it is parsed.

Every map, list, key, text, number, boolean and null is a value. Data that is malformed is left to the parser.
"""

import re
from contextlib import suppress
from io import BytesIO

import msgpack

_MAPS = frozenset((*range(0x80, 0x90), 0xDE, 0xDF))  # By their first byte.
_LISTS = frozenset((*range(0x90, 0xA0), 0xDC, 0xDD))
_TEXT = re.compile(rb'"[^"]*"')


def msgpack_exceeds(data: bytes, most: int) -> bool:
    """Whether it holds more than `most` values."""
    if len(data) <= most:
        return False
    reader = msgpack.Unpacker(BytesIO(data), max_buffer_size=len(data))
    found, passed = 1, 0
    with suppress(ValueError, IndexError, msgpack.UnpackException):
        while passed < found <= most:
            passed += 1
            if (first := data[reader.tell()]) in _MAPS:
                found += 2 * reader.read_map_header()
            elif first in _LISTS:
                found += reader.read_array_header()
            else:
                reader.skip()
    return found > most


def json_exceeds(data: bytes, most: int) -> bool:
    """Whether it holds more than `most` values."""
    if len(data) <= most or _marks(data) < most:
        return False
    outline, texts = _TEXT.subn(b"0", data.replace(b"\\\\", b"").replace(b'\\"', b""), count=most + 1)
    outline = outline.translate(None, b" \t\r\n")
    return texts > most or _marks(outline) - outline.count(b"[]") - outline.count(b"{}") >= most


def _marks(data: bytes) -> int:
    """One of these stands before every value but the first."""
    return sum(data.count(mark) for mark in b"[{,:")
