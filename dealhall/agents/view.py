"""An episode as one seat knows it, built from the events that it is sent."""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from random import Random
from typing import Any

from dealhall.protocol.games import Facts, Public
from dealhall.protocol.shapes import Event, Move, Terms
from dealhall.protocol.tables import TableState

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
    """One conversation. The manual lists what it offers."""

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
        # What the hub has confirmed. The attributes above also show the seat's pending move.
        self._confirmed = TableState(episode.table_kind)
        self._pending_offer: Offer | None = None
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
        game, mine, theirs = self.episode.game, self.my_offer, self.offer
        if not game.lean:
            return list(self._ask["legal"])
        brief, turn = self.episode.brief, self.episode.turn
        return list(
            game.what_is_legal(
                brief, self.facts, mine.terms if mine else None, theirs.terms if theirs else None, turn
            )[0]
        )

    @property
    def limits(self) -> Any:
        game, mine, theirs = (episode := self.episode).game, self.my_offer, self.offer
        if not game.lean:
            return game.read_limits(episode.role, self._ask["limits"])
        return game.what_is_legal(
            episode.brief,
            self.facts,
            mine.terms if mine else None,
            theirs.terms if theirs else None,
            episode.turn,
        )[1]

    @property
    def points(self) -> Any:
        return self.episode._points or self.episode.points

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

    def payoff(self, offer: Offer | Terms | None = None, /, **terms: Any) -> Any:
        """What the seat earns if an offer, or some terms, are agreed now and carried out."""
        episode = self.episode
        if offer is not None:
            terms = offer.terms if isinstance(offer, Offer) else offer
        elif not terms:
            raise ValueError("There is no offer to value. Check `table.offer` first.")
        if episode.game.delay_costs:
            return episode.game.payoff_on_turn(episode.brief, self.facts, terms, episode.turn)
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
        move = {"type": "offer", "table": self.id, "terms": terms}
        if text is not None:
            move["text"] = text
        return move if note is None and belief is None else self._worded(move, None, note, belief)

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

    def _follow(self, event: Event) -> None:
        """Show what any event but an offer has changed, and leave the rest of a pending move in view."""
        confirmed = self._confirmed
        deal = confirmed.deal
        confirmed.kind.step(confirmed, event)
        if not confirmed.open or confirmed.deal is not deal:
            self._show_outcome()
        if not confirmed.kind.closed_by_a_move:  # No move is ever pending here.
            if self.episode.seat not in confirmed.latest:
                self.my_offer = None
        elif event["type"] in ("refused", "defaulted") and event.get("code") != "not_due":
            self.episode.rollback(self)
            return
        elif not confirmed.open:  # The last offer stays in view, to tell how the table ended.
            return
        if self.offer and self.offer.seat not in confirmed.standing:
            self.offer = None

    def _show_outcome(self) -> None:
        deal = self._confirmed.deal
        self.status = "open" if self._confirmed.open else "closed" if deal else "left"
        self.deal = None
        if deal:  # The very object that the agent was shown, which is nearly always the last.
            for offer in reversed(self.my_offers if deal["seat"] == self.episode.seat else self.their_offers):
                if offer.id == deal["offer"]:
                    self.deal = offer
                    break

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
        self.table_kind = game.table_kind
        self.number = number
        self.brief = brief
        self.seat: str = brief["seat"]
        self.role: str = brief["role"]
        self.seed: int = brief["seed"]
        self.turns: int = brief["turns"]
        self.rules: Facts = brief["rules"]
        self.facts: Facts = brief["facts"]
        self.tables = {t["table"]: Table(self, t["table"], t["seats"], t["facts"]) for t in brief["tables"]}
        self.for_person = False  # It stands in for a person: its text is dropped, and it may not harm them.
        self.turn = 0
        self.deadline = math.inf  # Of the present request, by `time.monotonic`.
        self.payoff: float | None = None
        self.matched: bool | None = None
        self.records: Sequence[dict[str, Any]] = ()  # Its own from this block, given back on a restart.
        self.handed: Sequence[dict[str, Any]] = ()  # Its records from the block that this one comes `after`.
        # `async with episode.paying():` around a paid call and its record lets a halting run wait for it.
        self.paying: Callable[[], AbstractAsyncContextManager[None]] = nullcontext
        self._record = record
        self._points: Any = None
        self._closes = self.table_kind.closed_by_a_move

    @property
    def points(self) -> Any:
        """In a game with issues and points: the best terms, and terms near any payoff."""
        if self._points is None:
            self._points = self.game.points(self.facts)
        return self._points

    def record(self, kind: str, data: Any) -> None:
        """Put private data in the journal."""
        self._record(self.number, kind, data)

    def see(self, events: Sequence[Event]) -> None:
        me, tables = self.seat, self.tables
        for event in events:
            kind = event["type"]
            try:
                table = tables[event["table"]]
            except KeyError:
                if kind == "result":
                    self.payoff, self.matched = event["payoff"], event["matched"]
                elif kind == "tick":
                    self.turn = event["turn"]
                continue
            table.history.append(event)
            if kind != "offer":
                table._follow(event)
                continue
            seat, confirmed = event["seat"], table._confirmed
            confirmed.latest[seat] = confirmed.standing[seat] = event  # `confirmed.see`, without the call.
            if seat != me:
                table.offer = offer = Offer(event["offer"], seat, event["terms"])
                table.their_offers.append(offer)
            elif pending := table._pending_offer:  # Making another costs more than all the rest here.
                pending.id, pending.terms, table._pending_offer = event["offer"], event["terms"], None
                table.my_offer = pending
                table.my_offers.append(pending)
            else:
                table.my_offer = offer = Offer(event["offer"], seat, event["terms"])
                table.my_offers.append(offer)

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
            table.my_offer = table._pending_offer = Offer(0, self.seat, move["terms"])
        elif kind == "accept" and len(table.seats) == 2:  # Among more, others may have yet to accept.
            table.status, table.deal = "closed", table.offer
        elif kind == "leave":
            table.status = "left"
        elif kind == "reject":
            table.offer = None

    def rollback(self, table: Table) -> None:
        if not self._closes:
            return
        table._show_outcome()
        table._pending_offer = None
        table.my_offer = table.my_offers[-1] if table.my_offers else None
        theirs = table.their_offers[-1] if table.their_offers else None
        if table._confirmed.open:
            table.offer = theirs if theirs and theirs.seat in table._confirmed.standing else None
