"""A NegMAS negotiator at a table of the bargain game. negmas_agent.py seats it.

It plays in a real SAOMechanism, against stand-ins that repeat what the other seats did. So its callbacks,
its steps and the history that it can look up are NegMAS's own.
"""

import random
from bisect import bisect_left
from queue import SimpleQueue
from threading import Thread
from typing import Any

import numpy as np
from negmas import ResponseType, SAOMechanism, SAOResponse, make_issue
from negmas.outcomes import make_os
from negmas.preferences import LinearAdditiveUtilityFunction, MappingUtilityFunction
from negmas.preferences.discounted import ExpDiscountedUFun, LinDiscountedUFun
from negmas.sao import SAONegotiator

from dealhall import Table
from dealhall.games.bargain.public.issues import Steps
from dealhall.games.bargain.public.points import Points, on_curve, score

Outcome = tuple[str | int, ...]


class Domain:
    """One side's case as NegMAS has it. A range is an integer issue: the places of a grid of its values."""

    def __init__(self, points: Points, grid: int) -> None:
        self.points = points
        self.rows: dict[str, dict[Any, float]] = {}  # For each issue, the points of NegMAS's values.
        self.grids: dict[str, list[float]] = {}
        for name, values in points.issues.items():
            row = points.facts["points"][name]
            if isinstance(values, Steps):
                even = np.linspace(0, len(values) - 1, min(len(values), grid + 1)).round()
                places = {*map(int, even), *(values.index(corner) for corner, _ in row)}
                self.grids[name] = [values[place] for place in sorted(places)]
                self.rows[name] = dict(enumerate(on_curve(row, value) for value in self.grids[name]))
            else:
                self.rows[name] = {option: row[option] for option in values}
        self.space = make_os(
            [
                make_issue(len(row) if name in self.grids else list(row), name)
                for name, row in self.rows.items()
            ]
        )

    def terms(self, outcome: Outcome) -> dict[str, Any]:
        named = zip(self.rows, outcome, strict=True)
        return {name: self.grids[name][one] if name in self.grids else str(one) for name, one in named}

    def outcome(self, terms: dict[str, Any]) -> Outcome:
        return tuple(
            self._place(name, terms[name]) if name in self.grids else terms[name] for name in self.rows
        )

    def _place(self, issue: str, value: float) -> int:
        """A value between two of the grid's is rounded against the negotiator."""
        above = bisect_left(grid := self.grids[issue], value)
        return above if grid[above] == value else min(above - 1, above, key=self.rows[issue].__getitem__)

    def utility(self, discounted: bool = False) -> Any:
        """The best deal is worth 1. Payoffs from 0 to 1, as a Genius profile's are, keep their zero."""
        points, facts = self.points, self.points.facts
        lowest = min(points.lowest, points.no_deal)
        keeps_zero = lowest >= 0 and points.highest <= 1.001  # Some profiles' weights add up to a bit more.
        zero = 0 if keeps_zero else lowest
        span = points.highest - zero or 1
        shared = {"outcome_space": self.space, "reserved_value": (points.no_deal - zero) / span}
        if facts["bonuses"]:
            utility = MappingUtilityFunction(
                lambda one: (score(facts, self.terms(one)) - zero) / span, **shared
            )
        else:
            utility = LinearAdditiveUtilityFunction(*self._weighted(zero, keeps_zero), **shared)
        # As in Genius, a utility is before any discount, and the factor is there to be read.
        utility.discount_factor = facts["discount"]
        if discounted and facts["discount"] < 1:
            utility = ExpDiscountedUFun(utility, facts["discount"], "relative_time", **shared)
        if discounted and facts["delay_cost"]:
            utility = LinDiscountedUFun(utility, facts["delay_cost"] / span, "step", **shared)
        return utility

    def _weighted(self, zero: float, keeps_zero: bool) -> tuple[list[dict[Any, float]], list[float]]:
        """Each issue's values, of which the best is 1, and weights that add up to 1."""
        rows = list(self.rows.values())
        lows, highs = (np.array([end(row.values()) for row in rows], float) for end in (min, max))
        if keeps_zero and lows.min() >= 0:
            zeros = np.zeros(len(rows))
        else:
            spans = highs - lows if (highs > lows).any() else np.ones(len(rows))
            zeros = lows - (lows.sum() - zero) * spans / spans.sum()
        sizes = (highs - zeros).tolist()
        values = [
            {value: (number - least) / size if size else 1.0 for value, number in row.items()}
            for row, least, size in zip(rows, zeros.tolist(), sizes, strict=True)
        ]
        return values, [size / (sum(sizes) or 1) for size in sizes]


class Untimed(SAOMechanism):
    """Its time is its steps alone. NegMAS draws a random number each second, which no seed could repeat."""

    time = 0.0


class StandIn(SAONegotiator):
    def __init__(self, talk: "Talk", seat: str) -> None:
        super().__init__(id=seat, name=seat)
        self._talk = talk

    def __call__(self, state: Any, dest: str | None = None) -> SAOResponse:
        return self._talk.move_of(self.id, state)

    def on_partner_response(self, state: Any, partner_id: str, outcome: Any, response: Any) -> None:
        self._talk.answers[partner_id] = response


class Talk:
    """The mechanism plays a whole round in one call, so it has a thread to wait in. One runs at a time."""

    def __init__(self, negotiator: Any, table: Table, grid: int, discounted: bool, seed: int) -> None:
        self._table = table
        self._domain = Domain(table.points, grid)
        shift = (table.seats.index(table.episode.seat) - (table.turn - 1)) % len(table.seats)
        self._order = table.seats[shift:] + table.seats[:shift]
        self._mechanism = Untimed(outcome_space=self._domain.space, n_steps=table.episode.rules["turns"])
        self._negotiator, self._discounted, self._seed = negotiator, discounted, seed
        self._read = dict.fromkeys(self._order, 0)  # How much of the table's history each stand-in has used.
        self._generators = random.getstate(), np.random.get_state()
        self._go, self._paused = SimpleQueue[None](), SimpleQueue[None]()
        self._is_over = self._has_stopped = False
        self._error: Exception | None = None
        self.answers: dict[str, ResponseType] = {}  # Each negotiator's last.
        Thread(target=self._play, daemon=True).start()

    def respond(self, table: Table) -> Any:
        self._resume()
        state, offer = self._mechanism.state, table.offer
        if state.broken or self._negotiator.id in state.left_negotiators:
            return table.leave()
        proposes = state.current_proposer == self._negotiator.id and state.agreement is None
        accepts = not proposes and self.answers.get(self._negotiator.id) == ResponseType.ACCEPT_OFFER
        if state.current_offer is None or not (proposes or accepts):
            return table.reject() if offer else table.propose(table.points.best)
        terms = self._domain.terms(state.current_offer)
        # What it accepted was rounded to the grid, and on an open floor may since have been replaced.
        if accepts and offer and table.points.of(offer) >= table.points.of(terms):
            return table.accept()
        return table.propose(terms) if "offer" in table.legal else table.reject()

    def end(self) -> None:
        self._is_over = True
        if not self._has_stopped:
            self._resume()

    def _resume(self) -> None:
        """NegMAS draws from the global generators, so each table keeps a state of its own for them."""
        if not self._has_stopped:
            random.setstate(self._generators[0])
            np.random.set_state(self._generators[1])
            self._go.put(None)
            self._paused.get()
            self._generators = random.getstate(), np.random.get_state()
        if self._error:
            raise self._error

    def _play(self) -> None:
        self._go.get()
        try:
            self._negotiate()
        except Exception as error:
            self._error = error
        self._has_stopped = True
        self._paused.put(None)

    def _negotiate(self) -> None:
        mechanism = self._mechanism
        random.seed(self._seed)
        np.random.seed(self._seed)
        for seat in self._order:
            if seat != self._table.episode.seat:
                mechanism.add(StandIn(self, seat))
            elif not mechanism.add(self._negotiator, ufun=self._domain.utility(self._discounted)):
                raise ValueError(f"{type(self._negotiator).__name__} will not join this negotiation.")
        for _ in range(mechanism.n_steps):
            if not mechanism.step().running:
                return
        state = mechanism(mechanism.state).state  # The closing round, at a relative time of 1.
        state.running, state.timedout = False, state.agreement is None and not state.broken
        mechanism.on_negotiation_end()

    def move_of(self, seat: str, state: Any) -> SAOResponse:
        """In the mechanism's thread: what a seat did in this step, once that is known."""
        table = self._table
        turn = state.step * len(self._order) + self._order.index(seat) + 1
        while table.turn <= turn and not self._is_over:
            self._paused.put(None)
            self._go.get()
        move, until = None, table.turn if table.episode.rules["pacing"] == "open" else turn
        for event in table.history[self._read[seat] :]:
            if event.get("turn", 0) > until:
                break
            self._read[seat] += 1
            if event.get("seat") == seat and event["type"] in ("offer", "accept", "reject", "leave"):
                move = event
        return self._response(move, state)

    def _response(self, move: Any, state: Any) -> SAOResponse:
        table, kind = self._table, move and move["type"]
        if kind == "leave" or (not move and table.status != "open"):
            return SAOResponse(ResponseType.END_NEGOTIATION, None)
        if kind in ("offer", "accept"):
            offers = [*table.their_offers, *table.my_offers] if kind == "accept" else ()
            terms = next((one.terms for one in offers if one.id == move["offer"]), None) or move["terms"]
            outcome = self._domain.outcome(terms)
            if kind == "accept" and outcome == state.current_offer:
                return SAOResponse(ResponseType.ACCEPT_OFFER, outcome)
            return SAOResponse(ResponseType.REJECT_OFFER, outcome)
        # Silence must not leave the negotiator to answer its own offer.
        if not move and (state.current_proposer != self._negotiator.id or self._is_over):
            return SAOResponse(ResponseType.NO_RESPONSE, None)
        # With no data, a rejection that makes no offer would end NegMAS's negotiation.
        return SAOResponse(ResponseType.REJECT_OFFER, None, {"text": ""})
