"""Ends each turn of a fork's open floor once its programs are done. Its clock was set for people."""

from collections.abc import Sequence
from typing import Any

from dealhall.broker.active_block import ActiveBlock
from dealhall.broker.server import Appender, Server
from dealhall.journal.entries import EVENT_KINDS, Entry


class _Probe:
    """A request with no time. The SDK gives it an empty reply, once it has reacted to all before it."""

    def __init__(self, active: ActiveBlock, seat: str) -> None:
        self.block = block = active.block
        self.replies: set[bytes] = set()
        self._session = active.sessions[seat]
        self._ids = [self._session.new_id(self)]
        request = block.request(seat, []) | {"type": "request", "tables": [{"table": min(block.play.tables)}]}
        active.seats.ask(self._session, request, self._ids[0], 0)

    def owed_ids(self) -> list[str]:
        return self._ids

    def take(self, reply: dict[str, Any], now: float) -> None:
        self.close()

    def close(self) -> None:
        self._session.close_ids(self._ids)
        self._ids = []


class QuickFloor:
    """Give it the hub's entries to write, and call `review` after each step of the hub."""

    def __init__(self, writer: Appender) -> None:
        self._writer = writer
        self._probes: list[_Probe] = []  # Sent since the last event.

    def append(self, entries: Sequence[Entry]) -> None:
        self._writer.append(entries)
        if any(entry.kind in EVENT_KINDS for entry in entries):
            for probe in self._probes:
                probe.close()
            self._probes = []

    def review(self, server: Server) -> None:
        """An offer may be taken at once, out of turn, so answered prompts alone do not end a turn."""
        for active in server.hub.blocks.values():
            present = {seat: one for seat, one in active.sessions.items() if not one.status.out}
            if not active.block.in_episode or any(session.owed_ids for session in present.values()):
                continue
            if self._probes or not present:
                active.seats.ring_alarm_early(server.now())
            else:
                self._probes = [_Probe(active, seat) for seat in present]
                server.nudge()
