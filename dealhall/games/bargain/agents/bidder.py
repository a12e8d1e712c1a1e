"""What the agents that watch their opponents share: what each has shown it would sign, and how to move."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from dealhall.agents.preflight import Prepared
from dealhall.agents.view import Episode, Table
from dealhall.protocol.shapes import Move, Terms


class Shown:
    """The different deals that each seat at a table has offered or accepted, in order, with their turns.

    It follows from the table's history alone, so a restart changes nothing.
    """

    def __init__(self, table: Table) -> None:
        self.by_seat: dict[str, list[tuple[int, Terms]]] = {seat: [] for seat in table.seats}
        self.mine = self.by_seat[table.episode.seat]
        self.theirs = [deals for deals in self.by_seat.values() if deals is not self.mine]
        self._table = table
        self._read = 0
        self._offers: dict[int, Terms] = {}
        self._known: set[object] = set()

    def catch_up(self) -> None:
        for event in self._table.history[self._read :]:
            if event["type"] in ("offer", "accept"):
                terms = self._offers.setdefault(event["offer"], event.get("terms", {}))
                if (key := (event["seat"], frozenset(terms.items()))) not in self._known:
                    self._known.add(key)
                    self.by_seat[event["seat"]].append((event["turn"], terms))
        self._read = len(self._table.history)


class Plan(NamedTuple):
    """One turn's. Neither part may be worth less than no deal."""

    bid: Terms
    least: float  # The lowest payoff to accept in place of making that offer.

    @classmethod
    def offering(cls, table: Table, bid: Terms) -> "Plan":
        """Accept what is as good as the bid, or any gain once offers are over."""
        return cls(bid, table.points.of(bid) if table.limits.offers_left > 0 else table.points.no_deal)


class Bidder(Prepared, ABC):
    games = ("bargain",)
    capacity = 128
    rehearses = False

    def begin(self, episode: Episode) -> None:
        self._shown = {number: Shown(table) for number, table in episode.tables.items()}

    def shown(self, table: Table) -> Shown:
        (shown := self._shown[table.id]).catch_up()
        return shown

    @abstractmethod
    def plan(self, table: Table) -> Plan: ...

    def decide(self, table: Table) -> Move:
        points = table.points
        if points.highest < points.no_deal:
            return table.leave()
        bid, least = self.plan(table)
        if table.offer and points.of(table.offer) >= least:
            return table.accept()
        return table.propose(bid) if "offer" in table.legal else table.reject()

    def react(self, table: Table) -> Move | None:
        move = self.decide(table)
        return move if move["type"] == "accept" else None
