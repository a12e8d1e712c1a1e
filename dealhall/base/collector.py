"""How often Python searches for cycles: seldom in a run, which makes few, and more often in a service."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000  # Events are short-lived, and hold no cycles.
_IN_A_SERVICE = 20_000  # Its requests do, and would pile up for many minutes.

_lock = threading.Lock()
_earlier: list[int] = []  # A threshold for each caller, of which the first is the process's own.


@contextmanager
def rare_collections() -> Iterator[None]:
    """The process has its own setting back once the last thread has left."""
    with _lock:
        _earlier.append(gc.get_threshold()[0])
        gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        with _lock:
            gc.set_threshold(_earlier.pop())


def settle_as_service() -> None:
    """For a process that has loaded all that it needs, and now runs for good."""
    gc.freeze()
    gc.set_threshold(_IN_A_SERVICE)
