"""Rules an episode out of a search from its stored bytes, which is far quicker than reading its events."""

from collections.abc import Iterable
from typing import Any

import msgspec

from dealhall.journal.packing import NotZlib, small_as_msgpack
from dealhall.web.viewer.search import Search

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
            if (plain := small_as_msgpack(body)) is None:
                return True
            # A rare byte is found far faster than a word, and among these keys a word is faster backwards.
            has_words = plain.rfind(_NOTE) >= 0 or (_X in plain and plain.rfind(_TEXT) >= 0)
            if (has_words or imported) and _holds(search, _words_in(plain)):
                return True
    except (NotZlib, ValueError, TypeError, RecursionError):
        return True
    return False


def _holds(search: Search, events: list[_Words]) -> bool:
    said = "\n".join([text for event in events for text in (event.text, event.note) if type(text) is str])
    return search.is_in_text(said) or any(
        search.is_in(str(event.source)) for event in events if event.source is not None
    )
