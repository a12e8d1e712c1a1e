"""A meeting of the committee: a proposal, a vote, and then the next proposer."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any, ClassVar

from dealhall.games.committee.public import BLOCKER, GENERAL, HARD_BARGAINER, Committee
from dealhall.games.committee.rules.deals import count_deals
from dealhall.games.committee.rules.generator import draw_scenario, party_ids
from dealhall.games.committee.rules.settings import CommitteeRules, Party, Scenario
from dealhall.market.game import Game, Play, Seat
from dealhall.market.seeds import Draws, derive
from dealhall.market.table import Table, as_asked
from dealhall.protocol.errors import Code, Refusal
from dealhall.protocol.games import Facts, listed
from dealhall.protocol.shapes import Event, Move, Terms

_MAIN_ISSUES = 2  # Of each party, which all are told.


class CommitteeGame(Game):
    public = Committee()
    rules_type = CommitteeRules
    version = 1
    stand_ins: ClassVar = {GENERAL: "general", HARD_BARGAINER: "hard-bargainer", BLOCKER: "blocker"}

    def __init__(self, rules: CommitteeRules, seats: Sequence[Seat], seed: int) -> None:
        self._rules = rules
        self._seats = seats
        self._seed = seed
        self._scenarios = enumerate(self._draw())

    def _draw(self) -> Iterator[Scenario]:
        roles = sorted((seat.role for seat in self._seats), key=self.public.roles.index)
        for index in count():
            if self._rules.scenarios:
                yield from Draws(self._seed, "scenarios", index).shuffled(self._rules.scenarios)
            else:
                yield draw_scenario(self._rules, roles, derive(self._seed, "scenario", index))

    def next_episode(self) -> "Meeting":
        index, scenario = next(self._scenarios)
        waiting = {role: iter([p for p in scenario.parties if p.role == role]) for role in self.public.roles}
        parties = {seat.name: next(waiting[seat.role]) for seat in self._seats}
        order = Draws(self._seed, "proposers", index).shuffled(parties)
        order.sort(key=lambda seat: parties[seat].id != scenario.opener)
        return Meeting(self._rules, scenario, parties, order)

    @classmethod
    def default_seats(cls, rules: CommitteeRules, agents: Mapping[str, int]) -> dict[str, int]:
        return {role: rules.scenarios[0].seats[role] for role in agents} if rules.scenarios else dict(agents)

    @classmethod
    def check_seats(cls, rules: CommitteeRules, seats: Mapping[str, int]) -> None:
        parties = sum(seats.values())
        if not 2 <= parties <= 100 or min(seats.values()) < 0 or parties == seats[BLOCKER]:
            raise ValueError("A committee has 2 to 100 parties, and one at least is no blocker.")
        if rules.quorum_of(parties) > parties:
            raise ValueError(f"A quorum of {rules.quorum} cannot be met by {parties} parties.")
        for scenario in rules.scenarios:
            if any(scenario.seats[role] != seats[role] for role in seats):
                wanted = ", ".join(f"{role} = {scenario.seats[role]}" for role in seats)
                raise ValueError(f"The scenario {scenario.id} needs seats = {{ {wanted} }}.")
        for ids in [[party.id for party in one.parties] for one in rules.scenarios] or [party_ids(parties)]:
            if unknown := set(rules.veto or ()) - set(ids):
                raise ValueError(f"The veto names {min(unknown)!r}, and the parties are {listed(ids)}.")


class Meeting(Play):
    """The proposer moves on odd turns, and all the others on even ones."""

    def __init__(
        self, rules: CommitteeRules, scenario: Scenario, parties: dict[str, Party], order: list[str]
    ) -> None:
        self._scenario = scenario
        self._parties = parties
        self._order = order
        self._quorum = rules.quorum_of(len(parties))
        self._veto = [seat for seat, party in parties.items() if party.id in rules.veto_in(scenario)]
        self._table = Table(1, tuple(parties), Committee.acceptance)
        self._votes: dict[str, bool] = {}
        self._facts = {seat: self._brief(seat) for seat in parties}
        self.tables = {1: self._table}
        self.turns = 2 * rules.rounds
        self.public_rules = {
            "rounds": rules.rounds,
            "rounds_in_view": rules.rounds_in_view,
            "quorum": self._quorum,
        }
        self.turn = 1
        self.due = {order[0]: [self._table]}

    def opening(self) -> list[Event]:
        counted = count_deals(self._scenario, self._quorum, [self._parties[seat].id for seat in self._veto])
        roles = {seat: party.role for seat, party in self._parties.items()}
        return [
            {"type": "truth", "to": [], "scenario": self._scenario.id, "roles": roles, **counted._asdict()}
        ]

    def _brief(self, seat: str) -> Facts:
        scenario, own = self._scenario, self._parties[seat]
        return {
            "you": seat,
            "background": scenario.background,
            "goal": own.goal,
            "issues": {name: issue.model_dump() for name, issue in scenario.issues.items()},
            "scores": {
                name: {option: int(own.scores[name][option]) for option in issue.options}
                for name, issue in scenario.issues.items()
            },
            "threshold": int(own.threshold),
            "parties": {
                s: {"name": p.name, "cares_about": _main_issues(p)} for s, p in self._parties.items()
            },
            "order": self._order,
            "veto": self._veto,
            "opening": scenario.opening,
        }

    def facts(self, seat: str) -> Facts:
        return self._facts[seat]

    def _score(self, seat: str, terms: Terms) -> int:
        return CommitteeGame.public.payoff(self._parties[seat].role, self._facts[seat], {}, terms)

    @property
    def _proposal(self) -> Event | None:
        return next(iter(self._table.standing.values()), None)

    def ask(self, seat: str, table: Table) -> dict[str, Any]:
        if not (proposal := self._proposal):
            return {"table": 1, "legal": ["offer", "say"], "offer": None, "limits": {}}
        offer = as_asked(proposal, self._score(seat, proposal["terms"]))
        return {"table": 1, "legal": ["accept", "reject", "say"], "offer": offer, "limits": {}}

    def check(self, seat: str, table: Table, move: Move) -> None:
        kind = move["type"]
        if move.get("belief"):
            self._check_deal(move["belief"], "belief")
        if kind == "offer" and not self._proposal:
            self._check_deal(move["terms"], "offer")
        elif kind in ("accept", "reject") and self._proposal:
            table.named_offer(seat, move)
        elif kind != "say":
            wanted = "vote, with accept or reject" if self._proposal else "offer a deal"
            raise Refusal(Code.NOT_ALLOWED, f"You cannot {kind} now. It is your turn to {wanted}.")

    def check_stand_in(self, seat: str, table: Table, move: Move) -> None:
        least = self._facts[seat]["threshold"]
        if move["type"] in ("offer", "accept") and self._score(seat, table.terms_of(seat, move)) < least:
            raise Refusal(
                Code.OUT_OF_LIMITS, f"A stand-in may not back a deal below its threshold of {least}."
            )

    def _check_deal(self, terms: Terms, what: str) -> None:
        issues = self._scenario.issues
        if terms.keys() != issues.keys():
            raise Refusal(
                Code.BAD_TERMS, f"Your {what} must choose on just these issues: {', '.join(issues)}."
            )
        for name, option in terms.items():
            if type(option) is not str or option not in issues[name].options:
                known = listed([repr(option) for option in issues[name].options], "or")
                raise Refusal(Code.BAD_TERMS, f"Issue {name} has no option {option!r:.80}. Choose {known}.")

    def default(self, seat: str, table: Table, refusal: Event | None) -> Move:
        if proposal := self._proposal:
            return {"type": "reject", "table": 1, "offer": proposal["offer"]}
        return {"type": "say", "table": 1, "text": ""}

    def apply(self, table: Table, move: Event) -> None:
        table.apply(move)
        if move["type"] != "say":
            self._votes[move["seat"]] = move["type"] != "reject"

    def end_turn(self) -> list[Event]:
        proposal, events = self._proposal, []
        if proposal and self.turn % 2:
            self.turn += 1
            self.due = {seat: [self._table] for seat in self._parties if seat != proposal["seat"]}
            return []
        if proposal:
            events.append(tally := self._tally(proposal))
            self._table.see(tally)
            if tally["passed"]:
                return events + self._results(proposal["terms"])
        rounds = (self.turn + 1) // 2
        if 2 * rounds == self.turns:
            return events + self._results(None)
        self.turn = 2 * rounds + 1
        self.due = {self._order[rounds % len(self._order)]: [self._table]}
        return events

    def _tally(self, proposal: Event) -> Event:
        votes, self._votes = self._votes, {}
        against = [seat for seat in self._parties if not votes[seat]]
        vetoed = [seat for seat in against if seat in self._veto]
        return {
            "type": "tally",
            "table": 1,
            "turn": self.turn,
            "offer": proposal["offer"],
            "terms": proposal["terms"],
            "proposer": proposal["seat"],
            "for": [seat for seat in self._parties if votes[seat]],
            "against": against,
            "vetoed": vetoed,
            "passed": len(votes) - len(against) >= self._quorum and not vetoed,
        }

    def _results(self, terms: Terms | None) -> list[Event]:
        self.due = {}
        return [
            {"type": "result", "to": [seat], "seat": seat, "matched": terms is not None}
            | {"payoff": self._score(seat, terms) if terms else int(party.threshold)}
            for seat, party in self._parties.items()
        ]


def _main_issues(party: Party) -> list[str]:
    stakes = {issue: max(points.values()) - min(points.values()) for issue, points in party.scores.items()}
    return [
        issue for issue in sorted(stakes, key=lambda issue: -stakes[issue])[:_MAIN_ISSUES] if stakes[issue]
    ]
