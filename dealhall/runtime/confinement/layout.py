"""What a sandbox is to hold. The hub writes it, and the process that makes the sandbox reads it."""

from typing import NamedTuple

SCRATCH = "/tmp"
# The status with which `enter` says that it failed. No agent's own is passed on as this.
CANNOT_CONFINE = 125


class Layout(NamedTuple):
    command: list[str]
    folder: str  # Where it starts.
    shown: list[str]  # Paths that it may read, as they are outside.
    hidden: list[str]  # Paths that are covered, should they lie in one of those.
    copies: dict[str, str]  # Its own files, each with the path of what is put in its place.
    ports: list[int] | None  # The hub's. With None, it has the whole network.
    memory: int  # In bytes.
    processes: int
    empty: str  # A folder to build its root on.
