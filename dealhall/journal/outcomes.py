"""Reads what each agent got, and what each did wrong, from a journal."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from dealhall.journal.entries import Entry, Kind, Moment
from dealhall.journal.header import Header, RunKind
from dealhall.journal.plan import STAND_IN, Plan
from dealhall.journal.store import Damaged, Journal
from dealhall.journal.study import Roster
from dealhall.protocol import REFEREE

# The agent that results name for a seat in which neither its person nor a stand-in moved.
IDLE = "idle-person"


class Outcome(NamedTuple):
    condition: str
    block: int
    episode: int
    role: str
    agent: str
    seat: str
    matched: Any  # Like the payoff, it is None if the episode is void, or an imported one does not say.
    payoff: Any  # In the wire's unit, such as cents.
    moves: int
    defaults: int
    missed: int
    refused: int
    failed: int
    person: int | None = None  # In a live event, whoever was given the seat.


class Incident(NamedTuple):
    agent: str
    role: str
    kind: str
    times: int
    detail: str  # Of the first time, as is all that follows.
    episode: int | None = None
    table: int | None = None
    turn: int | None = None

    @property
    def moment(self) -> Moment:
        return Moment(self.episode, self.table, self.turn)

    @property
    def when(self) -> str:
        """Such as "episode 3, table 2, turn 10"."""
        parts = self.moment._asdict().items()
        return ", ".join(f"{name} {number}" for name, number in parts if number is not None)


def players_only(plan: Plan) -> Plan:
    """A referee's answers are inputs to the rules. They are in no transcript, and in no result."""
    return replace(plan, places=plan.places[:-1]) if plan.places[-1].role == REFEREE else plan


def header_as_played(journal: Journal) -> Header:
    """A live event's size is known only from its entries. Its markets count as blocks, and their rounds
    as the line-ups of those. A condition is left out until one of its episodes is over.
    """
    header = journal.header
    if header.kind is not RunKind.LIVE_EVENT:
        return header
    played, markets = set(journal.episodes_with(Kind.OUTCOME)), dict[str, int]()
    for market in (entry.body for entry in journal.of_kind(Kind.MARKET)):
        if market["first"] in played:
            markets[market["condition"]] = market["block"]
    conditions = []
    for one in (one for one in header.study.conditions if one.name in markets):
        roster: Roster = {role: agents | {STAND_IN: {}} for role, agents in one.roster.items()}
        size = {"blocks": markets[one.name], "lineups": one.blocks}
        conditions.append(one.model_copy(update=size | {"roster": roster}))
    study = header.study.model_copy(update={"conditions": conditions})
    return header.model_copy(update={"study": study, "episodes": len(played)})


def in_blocks(journal: Journal, kind: Kind) -> Iterator[tuple[Plan, Entry]]:
    """The entries of one kind by episode, each with the plan of its block."""
    blocks = (Plan.from_body(entry.body) for entry in journal.of_kind(Kind.BLOCK))
    plan = None
    for entry in journal.of_kind(kind):
        while plan is None or entry.episode not in plan.episodes:
            if (plan := next(blocks, None)) is None:
                raise Damaged(journal.path, f"episode {entry.episode} is in no block")
        yield plan, entry


def seats_stood_in(journal: Journal) -> set[tuple[int, str]]:
    """Each episode and seat that counts as a stand-in's, though its block's plan names a person."""
    return {(entry.episode, entry.body["seat"]) for entry in journal.of_kind(Kind.STAND_IN)}


def idle_seats(entries: Iterable[Entry]) -> set[tuple[int, str]]:
    """Each episode and seat whose person was idle. An entry with no cause takes an earlier one back."""
    causes = {(e.episode, e.body["seat"]): e.body["cause"] for e in entries if e.kind == Kind.IDLE}
    return {seat for seat, cause in causes.items() if cause}


def as_played(plan: Plan, entries: list[Entry]) -> Plan:
    """A block's plan, with the agent for which each seat counts in the episode of these entries."""
    agents = {seat: IDLE for _, seat in idle_seats(entries)}
    agents |= {entry.body["seat"]: STAND_IN for entry in entries if entry.kind == Kind.STAND_IN}
    if not agents:
        return plan
    return replace(plan, places=tuple(replace(p, agent=agents.get(p.seat, p.agent)) for p in plan.places))


def outcomes(journal: Journal, *, with_idle: bool = False) -> Iterator[Outcome]:
    """By episode, then in the study's order of roles and agents. Idle people's are for listings alone."""
    rosters = {c.name: c.roster for c in header_as_played(journal).study.conditions}
    others = dict.fromkeys(idle_seats(journal.of_kind(Kind.IDLE)), IDLE)
    others |= dict.fromkeys(seats_stood_in(journal), STAND_IN)
    ordered = None
    for plan, (_, episode, seats, *_) in in_blocks(journal, Kind.OUTCOME):
        if plan is not ordered:
            listed = [(agent, role) for role, agents in rosters[plan.condition].items() for agent in agents]
            rank = {who: index for index, who in enumerate(listed)}
            ordered, places = (
                plan,
                sorted(players_only(plan).places, key=lambda place: (rank[place.who], place.person)),
            )
        by_seat = {seat["seat"]: seat for seat in seats}
        for place in places:
            if (other := others.get((episode, place.seat))) == IDLE and not with_idle:
                continue
            where = plan.condition, plan.block, episode, place.role, other or place.agent
            yield Outcome(*where, **by_seat[place.seat], person=place.person or None)


def incidents(journal: Journal) -> list[Incident]:
    """One line for each kind of trouble that each agent had."""
    found: dict[tuple[str, str, str], Incident] = {}
    for entry in journal.of_kind(Kind.INCIDENT):
        body = entry.body
        key = (body["agent"], body["role"], body["kind"])
        at = Moment(*map(body.get, Moment._fields))
        this = Incident(*key, 0, body["detail"], *at)
        so_far = found.get(key, this)
        first = this if at.is_before(so_far.moment) else so_far
        found[key] = first._replace(times=so_far.times + body["count"])
    # The hub counts deadlines, each of which may be for many moves. Everywhere else, `missed` counts moves.
    if any(kind == "missed" for *_, kind in found):
        moves = Counter[tuple[str, str, str]]()
        for one in outcomes(journal):
            moves[one.agent, one.role, "missed"] += one.missed
        found |= {key: one._replace(times=moves[key]) for key, one in found.items() if moves[key]}
    return sorted(found.values(), key=lambda incident: incident[:2])
