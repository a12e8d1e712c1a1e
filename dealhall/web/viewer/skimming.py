"""Rules an episode out of a search from its stored bytes, which is far quicker than reading its events."""

from collections.abc import Iterable
from typing import Any

import msgspec

from dealhall.journal.packing import FREE_BYTES
from dealhall.web.viewer.search import Search

try:  # It takes a third less time, and is installed wherever it needs no compiler.
    from zlib_ng import zlib_ng as zlib
except ImportError:
    import zlib  # type: ignore[no-redef, unused-ignore]

_SAFE_BYTES = FREE_BYTES // 1032  # No zlib stream unpacks to more than that many times its size.
_NOTE, _TEXT, _X = msgspec.msgpack.encode("note"), msgspec.msgpack.encode("text"), ord("x")


class _Words(msgspec.Struct, gc=False):
    """What a search looks at in an event. The rest is stepped over."""

    text: Any = None
    note: Any = None
    source: Any = None


_words_in = msgspec.msgpack.Decoder(list[_Words]).decode


def may_match(search: Search, stored: Iterable[bytes], *, imported: bool) -> bool:
    """Of an episode's entries of events. One that is huge or damaged may, and is left to the full reading."""
    try:
        for body in stored:
            if len(body) > _SAFE_BYTES:
                return True
            plain = zlib.decompress(body)
            # A rare byte is found far faster than a word, and among these keys a word is faster backwards.
            has_words = plain.rfind(_NOTE) >= 0 or (_X in plain and plain.rfind(_TEXT) >= 0)
            if (has_words or imported) and _holds(search, _words_in(plain)):
                return True
    except (zlib.error, ValueError, TypeError, RecursionError):  # type: ignore[misc, unused-ignore]
        return True
    return False


def _holds(search: Search, events: list[_Words]) -> bool:
    said = "\n".join([text for event in events for text in (event.text, event.note) if type(text) is str])
    return search.is_in_text(said) or any(
        search.is_in(str(event.source)) for event in events if event.source is not None
    )
