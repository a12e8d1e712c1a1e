"""An episode as one seat knows it, built from the events that it is sent."""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from random import Random
from typing import Any

from dealhall.protocol.games import Facts, Public
from dealhall.protocol.shapes import Event, Move, Terms

_NOT_ASKED: dict[str, Any] = {"legal": [], "limits": {}}


class Offer:
    """Its terms can be read as attributes: `offer.price`."""

    __slots__ = ("id", "seat", "terms")

    def __init__(self, id: int, seat: str, terms: Terms) -> None:
        self.id = id
        self.seat = seat
        self.terms = terms

    def __getattr__(self, name: str) -> Any:
        if name == "terms" or name not in self.terms:  # A copy is asked for attributes before it has any.
            raise AttributeError(f"An offer has no {name!r}.")
        return self.terms[name]

    def __repr__(self) -> str:
        return f"Offer({self.id}, {self.seat!r}, {self.terms})"


class Table:
    """One conversation. docs/agents.md lists what it offers."""

    def __init__(self, episode: "Episode", id: int, seats: list[str], facts: Facts) -> None:
        self.episode = episode
        self.id = id
        self.seats = seats
        self.facts = facts
        self.status = "open"  # Or "closed", on a deal, or "left".
        self.offer: Offer | None = None  # A counterpart's, while it stands.
        self.my_offer: Offer | None = None  # The seat's own latest.
        self.deal: Offer | None = None
        self.their_offers: list[Offer] = []
        self.my_offers: list[Offer] = []
        self.history: list[Event] = []
        self._ask = _NOT_ASKED
        self._their_standing: Offer | None = None  # As the hub last confirmed it.
        self._ending: tuple[str, Offer | None] = ("open", None)  # Likewise its status and deal.
        self._rng: Random | None = None

    @property
    def role(self) -> str:
        return self.episode.role

    @property
    def counterpart(self) -> str:
        """The other seat's alias. It stays the same through a block."""
        return next(seat for seat in self.seats if seat != self.episode.seat)

    @property
    def turn(self) -> int:
        return self.episode.turn

    @property
    def turns_left(self) -> int:
        """Everybody's turns after this one."""
        return self.episode.turns - self.episode.turn

    @property
    def others(self) -> "list[Table]":
        return [table for table in self.episode.tables.values() if table is not self]

    @property
    def legal(self) -> list[str]:
        return list(self._what_is_legal()[0])

    @property
    def limits(self) -> Any:
        return self._what_is_legal()[1]

    def _what_is_legal(self) -> tuple[list[str], Any]:
        game, mine, theirs = self.episode.game, self.my_offer, self.offer
        if game.lean:
            return game.what_is_legal(
                self.episode.brief, self.facts, mine.terms if mine else None, theirs.terms if theirs else None
            )
        return self._ask["legal"], game.read_limits(self.episode.role, self._ask["limits"])

    @property
    def error(self) -> str | None:
        """Why the last move here was refused, when this is another try."""
        return self._ask["error"]["message"] if "error" in self._ask else None

    @property
    def rng(self) -> Random:
        """Draws that depend on the seat's seed, the table and the turn, and on nothing else."""
        if self._rng is None:
            self._rng = Random((self.episode.seed << 64) + (self.id << 32) + self.episode.turn)
        return self._rng

    def payoff(self, offer: Offer | Terms | None = None, /, **terms: Any) -> int:
        """What the seat earns if an offer, or some terms, are carried out."""
        episode = self.episode
        if offer is not None:
            terms = offer.terms if isinstance(offer, Offer) else offer
        elif not terms:
            raise ValueError("There is no offer to value. Check `table.offer` first.")
        return episode.game.payoff(episode.role, episode.facts, self.facts, terms)

    def propose(
        self,
        terms: Terms | None = None,
        /,
        *,
        text: str | None = None,
        note: str | None = None,
        belief: Terms | None = None,
        **named: Any,
    ) -> Move:
        """Terms are given as a dictionary, or by name."""
        terms = self.episode.game.make_terms({**terms, **named} if terms else named)
        return self._worded({"type": "offer", "table": self.id, "terms": terms}, text, note, belief)

    def accept(
        self, *, text: str | None = None, note: str | None = None, belief: Terms | None = None
    ) -> Move:
        return self._worded(self._answer("accept"), text, note, belief)

    def reject(
        self, *, text: str | None = None, note: str | None = None, belief: Terms | None = None
    ) -> Move:
        return self._worded(self._answer("reject"), text, note, belief)

    def say(self, text: str, *, note: str | None = None, belief: Terms | None = None) -> Move:
        return self._worded({"type": "say", "table": self.id}, text, note, belief)

    def commit(self, terms: Terms | None = None, /, **named: Any) -> Move:
        """It takes what `propose` takes."""
        return self.propose(terms, **named) | {"type": "commit"}

    def leave(self, *, text: str | None = None, note: str | None = None, belief: Terms | None = None) -> Move:
        return self._worded({"type": "leave", "table": self.id}, text, note, belief)

    def _answer(self, kind: str) -> Move:
        if self.offer is None:
            raise ValueError(f"There is no offer to {kind} at table {self.id}. Check `table.offer` first.")
        return {"type": kind, "table": self.id, "offer": self.offer.id}

    def _worded(self, move: Move, text: str | None, note: str | None, belief: Terms | None) -> Move:
        if text is not None:
            move["text"] = text
        if note is not None:
            move["note"] = note
        if belief is not None:
            move["belief"] = self.episode.game.make_terms(belief) if belief else {}
        return move

    def __repr__(self) -> str:
        return f"Table({self.id}, {self.status}, offer={self.offer}, my_offer={self.my_offer})"


class Episode:
    def __init__(
        self,
        game: Public,
        number: int,
        brief: Event,
        record: Callable[[int, str, Any], None] = lambda episode, kind, data: None,
    ) -> None:
        self.game = game
        self.number = number
        self.brief = brief
        self.seat: str = brief["seat"]
        self.role: str = brief["role"]
        self.seed: int = brief["seed"]
        self.turns: int = brief["turns"]
        self.rules: Facts = brief["rules"]
        self.facts: Facts = brief["facts"]
        self.tables = {t["table"]: Table(self, t["table"], t["seats"], t["facts"]) for t in brief["tables"]}
        self.turn = 0
        self.deadline = math.inf  # Of the present request, by `time.monotonic`.
        self.payoff: int | None = None
        self.matched: bool | None = None
        self.records: Sequence[dict[str, Any]] = ()  # Its own from this block, given back on a restart.
        self.handed: Sequence[dict[str, Any]] = ()  # Its records from the block that this one comes `after`.
        # `async with episode.paying():` around a paid call and its record lets a halting run wait for it.
        self.paying: Callable[[], AbstractAsyncContextManager[None]] = nullcontext
        self._record = record
        self._closes = game.acceptance == "closes"

    def record(self, kind: str, data: Any) -> None:
        """Put private data in the journal."""
        self._record(self.number, kind, data)

    def see(self, events: Sequence[Event]) -> None:
        me, tables = self.seat, self.tables
        for event in events:
            kind = event["type"]
            if (table := tables.get(event.get("table"))) is None:
                if kind == "result":
                    self.payoff, self.matched = event["payoff"], event["matched"]
                elif kind == "tick":
                    self.turn = event["turn"]
                continue
            table.history.append(event)
            if kind == "offer":
                offer = Offer(event["offer"], event["seat"], event["terms"])
                if event["seat"] == me:
                    table.my_offer = offer
                    table.my_offers.append(offer)
                else:
                    table.offer = table._their_standing = offer
                    table.their_offers.append(offer)
            elif not self._closes:
                self._see_talk(table, event)
            elif kind == "accept":
                offers = table.their_offers if event["seat"] == me else table.my_offers
                table.deal = next((o for o in reversed(offers) if o.id == event["offer"]), None)
                table.status = "closed"
                table._ending = "closed", table.deal
            elif kind == "leave":
                table.status, table.deal = table._ending = "left", None
            elif kind == "reject" and event["seat"] == me:
                table.offer = table._their_standing = None
            elif kind in ("refused", "defaulted") and event.get("code") != "not_due":
                self.rollback(table)

    def _see_talk(self, table: Table, event: Event) -> None:
        """At a table that no single move closes."""
        kind, votes = event["type"], self.game.acceptance == "votes"
        if event.get("anew"):  # What was offered and agreed before is no longer of this moment.
            table.offer = table._their_standing = table.my_offer = table.deal = None
        if event.get("passed") if votes else kind == "accept":
            offers = (*table.their_offers, *table.my_offers)
            table.deal = next(offer for offer in offers if offer.id == event["offer"])
            table.status = "closed" if votes else "open"
        if (
            "passed" in event
            if votes
            else kind == "accept" or (kind == "reject" and event["seat"] == self.seat)
        ):
            table.offer = table._their_standing = None

    def visit(self, turn: int, ask: dict[str, Any]) -> Table:
        """The table that a request asks about, ready to be decided."""
        self.turn = turn
        table = self.tables[ask["table"]]
        table._ask = ask
        if "error" not in ask:  # Another try goes on with the same draws, and so need not repeat the last.
            table._rng = None
        return table

    def apply_pending(self, table: Table, move: Move) -> None:
        """Show a move to the seat's later tables of this turn, before the hub has confirmed it."""
        if not self._closes:  # Such games have one table.
            return
        kind = move["type"]
        if kind == "offer":
            table.my_offer = Offer(0, self.seat, move["terms"])
        elif kind == "accept":
            table.status, table.deal = "closed", table.offer
        elif kind == "leave":
            table.status = "left"
        elif kind == "reject":
            table.offer = None

    def rollback(self, table: Table) -> None:
        if not self._closes:
            return
        table.status, table.deal = table._ending
        table.my_offer = table.my_offers[-1] if table.my_offers else None
        table.offer = table._their_standing
