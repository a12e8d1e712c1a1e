"""Keeps a study's scenarios in the header alone. Blocks and briefs store the path to what they repeat."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from dealhall.journal.entries import Kind
from dealhall.journal.header import Header
from dealhall.protocol.codec import MSGPACK

_KEY = "in_header"
_HOLDERS = {Kind.BLOCK: "rules", Kind.BRIEF: "facts"}
SHARED_KINDS = frozenset(_HOLDERS)
_DEPTH = 4  # From a list of scenarios to what one side of one has.
_SMALLEST_BYTES = 32

HeaderPath = list[int | str]  # A condition's index, and then keys and indices from its scenarios down.


def _parts(value: Any, path: HeaderPath) -> Iterator[tuple[bytes, HeaderPath]]:
    if len(packed := MSGPACK.encode(value)) >= _SMALLEST_BYTES:
        yield packed, path
        if len(path) <= _DEPTH and isinstance(value, dict | list):
            for key, part in value.items() if isinstance(value, dict) else enumerate(value):
                yield from _parts(part, [*path, key])


class Sharing:
    def __init__(self, header: Header) -> None:
        self._scenarios = [condition.rules.get("scenarios") for condition in header.study.conditions]
        self.kinds = SHARED_KINDS if header.versions.journal > 1 else ()

    @cached_property
    def _paths(self) -> dict[bytes, HeaderPath]:
        return dict(part for index, one in enumerate(self._scenarios) for part in _parts(one, [index]))

    def as_stored(self, kind: Kind, body: Any) -> Any:
        if isinstance(body, list):
            return [self.as_stored(kind, event) for event in body]
        values = body.get(holder := _HOLDERS[kind], {})
        paths = {key: path for key, one in values.items() if (path := self._paths.get(MSGPACK.encode(one)))}
        return body | {holder: values | dict.fromkeys(paths), _KEY: paths} if paths else body

    def restore(self, kind: Kind, body: Any) -> None:
        """The parts are the header's own objects, so a reader must not change them."""
        for one in body if isinstance(body, list) else [body]:
            for key, path in one.pop(_KEY, {}).items():
                value: Any = self._scenarios
                try:
                    for step in path:
                        value = value[step]
                    one[_HOLDERS[kind]][key] = value
                except LookupError:
                    raise ValueError(f"a {kind} refers to a scenario that the header lacks") from None
