"""Reads how each seat played one episode, in any game."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from dealhall.analysis.diagnosis.traits import ERRORS, Diagnosis, Span
from dealhall.journal.plan import AgentId
from dealhall.journal.transcript import Transcript
from dealhall.protocol.errors import Code
from dealhall.protocol.games import Public
from dealhall.protocol.shapes import Event
from dealhall.protocol.tables import TableKind, TableState

# A trait's name, or one with an opponent. With None for the opponent, it is of all together.
Key = str | tuple[str, AgentId | None]
PAYOFF, DEALS = "payoff", "deals"
_ERROR_CAUSES = ("failed", "missed", "absent")  # Of a default. Each is also the name of a trait.
_OF_TERMS = "first_offer", "last_offer", "terms"
_OF_A_SEAT = frozenset({"brief", "result", "refused", "defaulted"})


@lru_cache(maxsize=4096)
def _keys_of(opponent: AgentId) -> tuple[Key, Key]:
    """Thousands of `Totals` share them."""
    return (PAYOFF, opponent), (DEALS, opponent)


class Totals(dict[Key, list[float]]):
    """Each key's total and count."""

    def add(self, key: Key, total: float, count: float = 1) -> None:
        if (sums := self.get(key)) is None:
            self[key] = [total, count]
        else:
            sums[0] += total
            sums[1] += count

    def add_each(self, key: Key, totals: Sequence[float], counts: Iterable[float] | None = None) -> None:
        if totals:
            sums = self.setdefault(key, [0, 0])
            sums[0] = sum(totals, sums[0])
            sums[1] = sums[1] + len(totals) if counts is None else sum(counts, sums[1])

    def mean(self, key: Key) -> float | None:
        total, count = self.get(key, (0, 0))
        return total / count if count else None


@dataclass(slots=True)
class _Talk:
    state: TableState
    first: dict[str, Event] = field(default_factory=dict)  # Each seat's offer.
    last: dict[str, Event] = field(default_factory=dict)  # Or the one that it accepted.
    closed_on: int | None = None
    ended_at: int = 0  # The id of the event that made its deal, or else of its last.
    left_by: str | None = None
    kept: bool = False

    def see(self, id: int, event: Event) -> None:
        state, kind = self.state, event["type"]
        before, was_open = state.deal, state.open
        state.see(event)
        if kind == "offer":
            self.first.setdefault(event["seat"], event)
            self.last[event["seat"]], self.ended_at = event, id
            return
        if kind == "match":
            self.kept = True
            state.deal = state.deal or event  # The rules may make a match with no offer.
        if state.deal is not before or not before:
            self.closed_on, self.ended_at = event.get("turn"), id
        if kind == "accept" and state.deal and state.deal is not before:
            self.last[event["seat"]] = state.deal
        if kind == "leave" and was_open and not state.open and "default" not in event:
            self.left_by = event["seat"]


class _Talks(dict[int, _Talk]):
    """By table. Each is followed when first asked for, since a page needs few of a large market's."""

    def __init__(self, kind: TableKind) -> None:
        self._kind = kind
        self.events: dict[int, list[tuple[int, Event]]] = defaultdict(list)  # With their ids.

    def __missing__(self, table: int) -> _Talk:
        talk = self[table] = _Talk(TableState(self._kind))
        for id, event in self.events[table]:
            talk.see(id, event)
        return talk


class EpisodeReader:
    def __init__(self, transcript: Transcript, game: Public, part: Diagnosis) -> None:
        self._game, self._part = game, part
        self._who = {place.seat: place.who for place in transcript.plan.places}
        self._talks = _Talks(game.table_kind)
        self._own: dict[str, Totals] = defaultdict(Totals)
        self._payoffs: dict[str, list[float]] = {}  # By role, in order.
        self.briefs: dict[str, Event] = {}
        self.results: dict[str, Event] = {}
        self.errors: dict[str, dict[str, tuple[int, Event]]] = defaultdict(dict)  # The first of each kind.
        self._read(transcript.events)
        # An episode that is unfinished or void counts for nobody.
        self.counts = bool(self.results) and all(one["payoff"] is not None for one in self.results.values())
        for seat, name, total, count in part.read(transcript) if self.counts else ():
            self._own[seat].add(name, total, count)

    def _read(self, events: list[Event]) -> None:
        for id, event in enumerate(events, start=1):
            if event["type"] in _OF_A_SEAT:
                self._see(id, event)
            elif "table" in event:
                self._talks.events[event["table"]].append((id, event))

    def _see(self, id: int, event: Event) -> None:
        kind = event["type"]
        if kind == "brief":
            self.briefs[event["seat"]] = event
        elif kind == "result":
            self.results[event["seat"]] = event
        elif kind == "refused":
            if "void" not in event and event["code"] != Code.CROSSED:
                self.errors[event["seat"]].setdefault("refused", (id, event))
        elif event["cause"] in _ERROR_CAUSES:
            self.errors[event["seat"]].setdefault(event["cause"], (id, event))

    def crashed(self, seat: str, words: str) -> None:
        """Its process ended here, of which the events say nothing."""
        errors = self.errors[seat]
        move = errors["absent"][0] if "absent" in errors else self.moment(seat) or 1
        errors.setdefault("failed", (move, {"reason": words}))

    def was_absent(self, seat: str) -> bool:
        """Then the hub moved for it, so the episode says nothing of how it plays."""
        return "absent" in self.errors[seat]

    def typical_payoff(self, seat: str) -> float | None:
        """In a market, the middle one of the others in its role. Of two, it is the lower."""
        if "released" not in self.results[seat]:
            return None
        if (role := self._who[seat].role) not in self._payoffs:
            seats = (one for one, who in self._who.items() if who.role == role and not self.was_absent(one))
            self._payoffs[role] = sorted(self.results[one]["payoff"] for one in seats)
        payoffs, own = self._payoffs[role], float(self.results[seat]["payoff"])
        if len(payoffs) < 2:
            return None
        middle = (len(payoffs) - 2) // 2
        return payoffs[middle + (own <= payoffs[middle])]

    def moment_of(self, seat: str, key: Key, sign: int) -> int | None:
        """The end of the table that shows most of a trait, or least for a `sign` of -1."""
        found = []
        for table in (brief := self.briefs[seat])["tables"]:
            self._add_tables(brief, [table], totals := Totals())
            is_theirs = isinstance(key, tuple) and key[1] in map(self._who.get, table["seats"])
            if (value := 0 if is_theirs else totals.mean(key)) is not None:
                found.append((sign * value, self._talks[table["table"]].ended_at))
        return (found and max(found)[1]) or self.moment(seat)

    def moment(self, seat: str) -> int | None:
        """Where to start reading: the seat's first error, or else the end of its most telling table."""
        if errors := self.errors[seat]:
            return min(id for id, _ in errors.values())
        talks = [self._talks[table["table"]] for table in self.briefs[seat]["tables"]]
        best = max(talks, key=lambda talk: (talk.kept, bool(talk.state.deal)), default=None)
        return (best and best.ended_at) or None

    def ending(self, seat: str) -> str:
        """In words, from nothing that the seat was not told."""
        result, errors = self.results[seat], self.errors[seat]
        words = [one.more.removeprefix("It ") for one in ERRORS if one.name in errors]
        talks = [self._talks[table["table"]] for table in self.briefs[seat]["tables"]]
        deals = [talk for talk in talks if talk.state.deal]
        if DEALS in self._part.without:
            return ", ".join(words)
        if not deals:
            words.append("no deal")
        elif not result["matched"]:
            words.append("its deal came to nothing" if len(deals) == 1 else f"all {len(deals)} deals dropped")
        elif turn := max(deals, key=lambda talk: talk.kept).closed_on:
            words.append(f"deal on turn {turn}")
        return ", ".join(words)

    def add(self, seat: str, totals: Totals, low: float, room: float) -> None:
        """Payoffs count from `low`, in units of `room`."""
        brief, result = self.briefs[seat], self.results[seat]
        totals.add(PAYOFF, (result["payoff"] - low) / room)
        for error in ERRORS:
            totals.add(error.name, error.name in self.errors[seat])
        if self.was_absent(seat):
            return
        totals.add("matched", bool(result["matched"]))
        for name, (total, count) in self._own[seat].items():
            totals.add(name, total, count)
        deals = self._add_tables(brief, brief["tables"], totals)
        if "released" in result:
            totals.add("dropped", len(result["released"]), deals)
            totals.add("all_dropped", bool(result["released"]) and not result["matched"])
        scores, has_deals = [], []
        for opponents, payoff, talk in self._by_opponent(brief, result):
            scores.append(score := (payoff - low) / room)
            has_deals.append(has_deal := bool(talk.state.deal))
            for of_payoff, of_deals in map(_keys_of, opponents):
                totals.add(of_payoff, score)
                totals.add(of_deals, has_deal)
        totals.add_each((PAYOFF, None), scores)
        totals.add_each((DEALS, None), has_deals)

    def _add_tables(self, brief: Event, tables: list[Event], totals: Totals) -> int:
        """Return how many have a deal."""
        seat, talks = brief["seat"], [self._talks[table["table"]] for table in tables]
        totals.add_each(DEALS, deals := [bool(talk.state.deal) for talk in talks])
        totals.add_each("left", [talk.left_by == seat for talk in talks])
        totals.add_each("closing_turn", [one.closed_on for one in talks if one.state.deal and one.closed_on])
        if self._game.values_terms:
            self._add_terms(brief, zip(tables, talks, strict=True), totals)
        return sum(deals)

    def _add_terms(self, brief: Event, tables: Iterable[tuple[Event, _Talk]], totals: Totals) -> None:
        seat, span_of, unit = brief["seat"], self._part.span, 10**self._game.decimals
        found: list[tuple[list[float], list[float]]] = [([], []) for _ in _OF_TERMS]
        losses = []
        for table, talk in tables:
            span: Span | None = span_of(self.briefs, seat, table) if span_of else None
            low, room = (span[0], span[1] - span[0]) if span else (0, unit)
            valued, gain = None, 0.0
            for at, offer in enumerate((talk.first.get(seat), talk.last.get(seat), talk.state.deal)):
                if offer and offer is not valued:  # A deal is often the seat's last offer.
                    valued, gain = offer, self._worth(brief, table, offer) - low
                if offer and room > 0:
                    found[at][0].append(gain)
                    found[at][1].append(room)
            if span and talk.state.deal:
                losses.append(gain < -1e-9)
        for name, (gains, rooms) in zip(_OF_TERMS, found, strict=True):
            totals.add_each(name, gains, rooms)
        totals.add_each("at_a_loss", losses)

    def _worth(self, brief: Event, table: Event, offer: Event) -> float:
        """Before any cost of delay, since closing late is a trait of its own."""
        return self._game.payoff_on_turn(brief, table["facts"], offer["terms"], 1)

    def _by_opponent(self, brief: Event, result: Event) -> Iterator[tuple[list[AgentId], float, _Talk]]:
        """In a market, what each table brought. Otherwise the payoff counts against all who played."""
        seat, tables = brief["seat"], brief["tables"]
        if len(tables) == 1 and "released" not in result:
            everyone = dict.fromkeys(who for other, who in self._who.items() if other != seat)
            yield list(everyone), result["payoff"], self._talks[tables[0]["table"]]
            return
        kept = [table for table in tables if self._talks[table["table"]].kept]
        for table in tables:
            talk, payoff = self._talks[table["table"]], 0.0
            if len(tables) == 1 or (talk.kept and len(kept) == 1):
                payoff = result["payoff"]
            elif talk.kept and talk.state.deal:
                payoff = self._worth(brief, table, talk.state.deal)
            yield [self._who[other] for other in table["seats"] if other != seat], payoff, talk
