"""Measures each table's deal, and adds up each side's results, by agent."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from statistics import fmean
from typing import Any, ClassVar, NamedTuple

from dealhall.analysis.kit import GameResults, Remark, ResultTable, Row, Transcript
from dealhall.analysis.table_format import FIGURE, FINE, NESTED, WHERE, WHO, typed
from dealhall.games.bargain.analysis.scale import paid_range, range_of, share_of
from dealhall.games.bargain.analysis.tables import Ending, ending_of
from dealhall.games.bargain.public import rounds_gone
from dealhall.games.bargain.public.points import score
from dealhall.journal.outcomes import IDLE
from dealhall.journal.store import Journal
from dealhall.protocol.shapes import Event

ALL = "(all)"  # In place of an agent: the side as a whole.
MOST_STAGES = 50  # Of a concession path. A longer talk has several rounds to a stage.
_SAMPLED = 8  # Of a condition whose tables differ, those whose frontiers the report draws.

Who = tuple[str, str, str]  # Condition, role and agent.


class Deal(NamedTuple):
    """One that was kept. Its lists are in the order of the sides."""

    episode: int
    agents: tuple[str, ...]
    payoffs: tuple[float, ...]
    shares: tuple[float, ...]
    efficient: bool
    worse_than_no_deal: bool


_OF_DEAL = "frontier_distance nash_distance"
_SEATS = WHERE | typed(str, "role side agent seat") | typed(bool, "agreed")
_SEATS |= typed(FINE, "payoff score no_deal first_offer deal_payoff could_add") | typed(FIGURE, _OF_DEAL)
_SEATS |= typed(bool, "worse_than_no_deal exact") | typed(NESTED, "missed_interests")
_FROM_BRIEF = "score", "no_deal", "first_offer", "could_add", "worse_than_no_deal", "missed_interests"
_SIDES = (
    typed(str, "condition role side agent unit") | typed(int, "n deals") | typed(FIGURE, "agreement_rate")
)
_SIDES |= typed(FINE, "mean_payoff score first_offer could_add") | typed(FIGURE, _OF_DEAL)
_SIDES |= typed(int, "worse_than_no_deal") | typed(bool, "exact")
_PATHS = WHO | typed(int, "round offers") | {"payoff": FINE, "share": FIGURE}


class BargainResults(GameResults):
    shares = ("agreed", "efficient", "worse_than_no_deal", "missed_interest")
    means = ("frontier_distance", "nash_distance", "left_on_table", "rounds")
    headline = ("agreed", "efficient", "worse_than_no_deal")
    summaries: ClassVar[dict[str, ResultTable["BargainResults"]]] = {
        "seats": ResultTable(_SEATS, lambda own: own.seats, private=_FROM_BRIEF),
        "sides": ResultTable(_SIDES, lambda own: own.sides.values(), private=()),
        "concessions": ResultTable(_PATHS, lambda own: own.concessions(), private=()),
    }

    def __init__(self, journal: Journal) -> None:
        self.seats: list[Row] = []
        self.deals: dict[str, list[Deal]] = defaultdict(list)  # By condition.
        self.samples: dict[str, list[Ending]] = defaultdict(list)  # Likewise: tables that differ in points.
        self.inexact: dict[str, None] = {}  # The conditions with a frontier that is only the best known.
        # By round: the count of offers, and the sums of their payoffs and shares to their maker.
        self.paths: dict[Who, dict[int, list[float]]] = defaultdict(lambda: defaultdict(lambda: [0, 0, 0]))
        super().__init__(journal)

    def read(self, transcript: Transcript, previous: Row | None) -> Row:
        briefs = {brief["seat"]: brief for brief in transcript.of_type("brief")}
        results = {result["seat"]: result for result in transcript.of_type("result")}
        if any(result["payoff"] is None for result in results.values()):
            return dict.fromkeys((*self.shares, *self.means))
        kept = {match["table"] for match in transcript.of_type("match")}
        endings = self._endings(transcript, briefs, kept)
        deals = [ending for number, ending in endings.items() if number in kept]
        self._keep_samples(transcript.plan.condition, deals or list(endings.values()))
        self._keep_seats(transcript, briefs, results, deals)
        if transcript.number not in self.left_out:
            self._keep_deals(transcript, deals)
            self._keep_paths(transcript, briefs)
        rules, roles = next(iter(briefs.values()))["rules"], [brief["role"] for brief in briefs.values()]
        return {
            "agreed": len(deals) / min(map(roles.count, set(roles))),
            "efficient": _mean([not one.frontier_distance for one in deals]),
            "worse_than_no_deal": _mean([any(one.worse_than_no_deal) for one in deals]),
            "missed_interest": _mean([bool(one.missed_interests) for one in deals if one.shared_interests]),
            "frontier_distance": _mean([one.frontier_distance for one in deals]),
            "nash_distance": _mean([one.nash_distance for one in deals]),
            "left_on_table": _mean([one.left_on_table for one in deals]),
            "rounds": _mean([rounds_gone(rules, one.turn or 0) + 1 for one in deals]),
        }

    @staticmethod
    def _endings(transcript: Transcript, briefs: dict[str, Event], kept: set[int]) -> dict[int, Ending]:
        """By table: of those whose deals were kept, or else of the first."""
        seats = {table["table"]: table["seats"] for brief in briefs.values() for table in brief["tables"]}
        events: dict[Any, list[Event]] = {number: [] for number in sorted(kept) or list(seats)[:1]}
        for event in transcript.events:
            if event.get("table") in events:
                events[event["table"]].append(event)
        return {n: ending_of({seat: briefs[seat]["facts"] for seat in seats[n]}, events[n]) for n in events}

    def _keep_samples(self, condition: str, endings: list[Ending]) -> None:
        known = self.samples[condition]
        for ending in endings:
            if len(known) < _SAMPLED and all(one.facts != ending.facts for one in known):
                known.append(Ending(ending.seats, ending.facts, None, None, {}))

    def _keep_deals(self, transcript: Transcript, deals: list[Ending]) -> None:
        condition, agents = transcript.plan.condition, transcript.agents
        for one in deals:
            who, shares = (
                tuple(map(agents.__getitem__, one.seats)),
                tuple(map(share_of, one.payoffs, one.ranges)),
            )
            marks = not one.frontier_distance, any(one.worse_than_no_deal)
            self.deals[condition].append(Deal(transcript.number, who, tuple(one.payoffs), shares, *marks))
            if not one.frontier.exact:
                self.inexact[condition] = None

    def _keep_seats(
        self, transcript: Transcript, briefs: dict[str, Event], results: dict[str, Event], deals: list[Ending]
    ) -> None:
        of_deals = {seat: row for deal in deals for seat, row in zip(deal.seats, _by_side(deal), strict=True)}
        openings = {offer["seat"]: offer["terms"] for offer in reversed(transcript.of_type("offer"))}
        for place in transcript.plan.places:
            seat, facts, payoff = place.seat, briefs[place.seat]["facts"], results[place.seat]["payoff"]
            row = {"role": place.role, "side": facts["side"], "agent": place.agent, "seat": seat}
            row |= {"agreed": seat in of_deals, "payoff": payoff, "no_deal": facts["no_deal"]}
            row["score"] = min(max(share_of(payoff, paid_range(briefs[seat])), 0), 1)
            row["first_offer"] = score(facts, openings[seat]) if seat in openings else None
            self.seats.append(transcript.where | row | {"unit": facts["unit"]} | of_deals.get(seat, {}))

    def _keep_paths(self, transcript: Transcript, briefs: dict[str, Event]) -> None:
        plan, rules = transcript.plan, next(iter(briefs.values()))["rules"]
        stage, last = -(-rules["turns"] // MOST_STAGES), rules["turns"] - 1
        own = {
            p.seat: (self.paths[plan.condition, p.role, p.agent], facts, range_of(facts))
            for p in plan.places
            if (facts := briefs[p.seat]["facts"])
        }
        for offer in transcript.of_type("offer"):
            path, facts, span = own[offer["seat"]]
            sums = path[min(rounds_gone(rules, offer["turn"]), last) // stage * stage + 1]
            payoff = score(facts, offer["terms"])
            sums[0] += 1
            sums[1] += payoff
            sums[2] += share_of(payoff, span)

    @cached_property
    def sides(self) -> dict[Who, Row]:
        """Each side as a whole, and then each of its agents, in the study's order."""
        groups: dict[Who, list[Row]] = {
            (condition.name, role, agent): []
            for condition in self.conditions.values()
            for role, agents in condition.roster.items()
            for agent in (ALL, *agents)
        }
        for seat in (seat for seat in self.seats if seat["episode"] not in self.left_out):
            for agent in (ALL,) if seat["agent"] == IDLE else (ALL, seat["agent"]):
                groups.setdefault((seat["condition"], seat["role"], agent), []).append(seat)
        return {who: _summed(who[2], seats) for who, seats in groups.items() if seats}

    def concessions(self) -> Iterator[tuple[Any, ...]]:
        for who in (who for who in self.sides if who in self.paths):
            for round, (offers, payoff, share) in sorted(self.paths[who].items()):
                yield *who, round, offers, payoff / offers, share / offers

    def remarks(self) -> Iterator[Remark]:
        if count := len(self.inexact):
            where = f"{count:,} conditions" if count > 1 else next(iter(self.inexact))
            yield Remark(
                f"In {where}, the frontier is not exact. It is the best that a search found, so deals may "
                "be further from the true one, and the Nash point may lie elsewhere."
            )


def _mean(values: list[Any]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _by_side(deal: Ending) -> Iterator[Row]:
    alike = {"frontier_distance": deal.frontier_distance, "nash_distance": deal.nash_distance}
    of_table: Row = alike | {"missed_interests": deal.missed_interests, "exact": deal.frontier.exact}
    for payoff, more, worse in zip(deal.payoffs, deal.could_add, deal.worse_than_no_deal, strict=True):
        yield of_table | {"deal_payoff": payoff, "could_add": more, "worse_than_no_deal": worse}


def _summed(agent: str, seats: list[Row]) -> Row:
    deals = [seat for seat in seats if seat["agreed"]]
    means = ("score", "first_offer", "could_add", *_OF_DEAL.split())
    return {
        **{key: seats[0][key] for key in ("condition", "role", "side", "unit")},
        "agent": agent,
        "n": len(seats),
        "deals": len(deals),
        "agreement_rate": len(deals) / len(seats),
        "mean_payoff": _mean([seat["payoff"] for seat in seats]),
        **{key: _mean([seat.get(key) for seat in seats]) for key in means},
        "worse_than_no_deal": sum(deal["worse_than_no_deal"] for deal in deals),
        "exact": all(deal["exact"] for deal in deals) if deals else None,
    }
