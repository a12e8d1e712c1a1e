"""What a table of any game came to, from its events alone."""

from dealhall.protocol.shapes import Event, Terms
from dealhall.protocol.tables import TableKind, TableState


class TableTerms:
    """Where a game starts its talk anew, as each turn of a battle does, these are of the last talk."""

    def __init__(self, kind: TableKind) -> None:
        self.agreed: Terms | None = None
        self.done: Terms = {}  # The seats' commits, together.
        self.match: Terms | None = None
        self._state = TableState(kind)
        self._outdated = False
        self._unseen: set[str] = set()  # "agreed" or "done", while not all of the table were told of it.

    @property
    def known_to_its_seats(self) -> bool:
        return not self._unseen

    def see(self, event: Event) -> None:
        kind, was = event["type"], self._state.deal
        self._state.see(event)
        if (deal := self._state.deal) and deal is not was:
            self._renew()
            self.agreed = deal["terms"]
            self._note_audience("agreed", deal, event)
        elif kind == "commit":
            self._renew()
            self.done = self.done | event["terms"]
            self._note_audience("done", event)
        elif kind == "match":
            self.match = event["terms"]
            self._note_audience("agreed", event)
        elif "to" not in event and kind != "offer" and _covers(event.get("terms"), self.done):
            self._unseen.discard("done")
        self._outdated |= bool(event.get("anew"))

    def _renew(self) -> None:
        if self._outdated:
            self.agreed, self.done, self._unseen, self._outdated = None, {}, set(), False

    def _note_audience(self, part: str, *events: Event) -> None:
        if any("to" in event for event in events):
            self._unseen.add(part)


def _covers(announced: Terms | None, done: Terms) -> bool:
    """A game that announces what was done may spell it otherwise than the commits did."""
    return isinstance(announced, dict) and announced.keys() >= done.keys()
