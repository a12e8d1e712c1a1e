"""A fork: a new journal that holds one block up to a turn, which a hub then resumes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from dealhall.analysis.fork_comparison import ForkComparison
from dealhall.broker.halting import tokens_in
from dealhall.broker.hub import Hub
from dealhall.broker.server import Appender, Server
from dealhall.journal.entries import Entry, Kind
from dealhall.journal.header import ForkOrigin, Header
from dealhall.journal.plan import Plan
from dealhall.journal.store import Journal
from dealhall.journal.study import Study
from dealhall.journal.transcript import FORK_MARK
from dealhall.runtime.forks.consent import needs_consent
from dealhall.runtime.forks.floor import QuickFloor
from dealhall.runtime.forks.point import ForkPoint
from dealhall.runtime.forks.say import said_on_floor, says
from dealhall.runtime.forks.seats import ForkSeats, Holder, Options
from dealhall.runtime.host_options import HostOptions
from dealhall.runtime.run import Run
from dealhall.runtime.workload import Workload, resume_state
from dealhall.study.loading import LoadedStudy
from dealhall.study.preflight import prepared

_LONGEST_FLOOR = 7 * 86_400.0  # As in a study.


@dataclass(frozen=True)
class Changes:
    """Seats are named by alias."""

    seat: str
    uses: Mapping[str, str] = field(default_factory=dict)
    options: Mapping[str, Options] = field(default_factory=dict)
    say: str | None = None
    table: int | None = None
    token_budget: int | None = None


class Fork(Run):
    """Building one finds every mistake, and writes nothing.

    Its journal numbers episodes from 1, as every journal does. The hub, and so the agents, keep the
    original's numbers, on which their prompts and their play may depend.
    """

    def __init__(
        self, point: ForkPoint, changes: Changes, agents_folder: Path, out: Path | None, options: HostOptions
    ) -> None:
        self._point = point
        self._changes = changes
        self._offset = point.plan.first - 1
        self._says = says(point, changes.seat, changes.say, changes.table)
        fork_seats, holders, self._seated = ForkSeats(point, agents_folder), {}, {}
        taken = {place.who for place in point.plan.places}
        self.to_consent_to: dict[str, list[str]] = {}  # What the journal names, for each agent.
        for place in point.plan.places:
            holder = fork_seats.holder(
                place, changes.uses.get(place.seat), changes.options.get(place.seat, {})
            )
            typed = changes.options.get(place.seat, {})
            if holder.from_journal and (acts := list(needs_consent(holder.entrant, holder.options, typed))):
                self.to_consent_to[f"{holder.entrant.name} at {place.seat}"] = acts
            if holder.new:
                # A block has one name for each seat, so that name must cover the moves before the fork too.
                name = f"{place.agent} then {holder.entrant.name}"
                name += f" at {place.seat}" * ((name, place.role) in taken)
                self._seated[place.seat] = {
                    "before": place.agent,
                    "after": holder.entrant.name,
                    "label": name,
                }
                holder = holder._replace(entrant=holder.entrant.model_copy(update={"name": name}))
                taken.add(holder.entrant.who)
            holders[place.seat] = holder
        places = (
            replace(p, agent=holders[p.seat].entrant.name, options=holders[p.seat].options, person=0)
            for p in point.plan.places
        )
        self._plan = replace(point.plan, places=tuple(places))
        title = f"{point.title}, forked at turn {point.turn} of episode {point.episode}"
        super().__init__(LoadedStudy(self._study(holders), title, "fork", agents_folder), out, options)

    def _study(self, holders: dict[str, Holder]) -> Study:
        study, condition, plan = self._point.study, self._point.condition, self._plan
        places = sorted(plan.places, key=lambda place: place.listed)
        roster = {role: {p.agent: p.options for p in places if p.role == role} for role in condition.roster}
        one_block = {"blocks": 1, "episodes": plan.length, "lineups": 1, "after": None, "roster": roster}
        kinds = (prepared(holder.entrant.use) for holder in holders.values() if holder.new)
        needed = float(max((kind.move_seconds for kind in kinds if kind), default=0))
        turns_on_floor = self._point.block.play.turns * self._point.block.open_floor
        hub = {
            "move_seconds": max(study.hub.move_seconds, needed),
            "floor_seconds": max(study.hub.floor_seconds, min(needed * turns_on_floor, _LONGEST_FLOOR)),
            "break_seconds": 0.0,
            "token_budget": self._changes.token_budget or study.hub.token_budget,
        }
        return study.model_copy(
            update={
                "hub": study.hub.model_copy(update=hub),
                "agents": [holder.entrant for holder in holders.values()],
                "conditions": [condition.model_copy(update=one_block)],
                "questions": [],
                "people": None,
                "stand_ins": [],
            }
        )

    def _header(self) -> Header:
        point, changes = self._point, self._changes
        said = {"text": changes.say, "tables": [move["table"] for move in self._says]}
        origin = {
            "episode": self._plan.length,
            "turn": point.turn,
            "seat": changes.seat,
            "seated": self._seated,
            "said": said if self._says else None,
            "original": {
                "title": point.title,
                "episode": point.episode,
                "block": point.plan.block,
                "digest": point.digest,
            },
        }
        return super()._header().model_copy(update={"fork": ForkOrigin.model_validate(origin)})

    def _history(self) -> list[Entry]:
        """The entries that the journal begins with. The records of a replaced agent are left behind."""
        point, plan = self._point, replace(self._plan, block=1, first=1, replicate=1)
        kept = (e for e in point.history if e.kind != Kind.RECORD or e.body["seat"] not in self._seated)
        said = said_on_floor(point, self._changes.seat, self._says) if point.block.open_floor else []
        entries = [Entry(Kind.BLOCK, 1, plan.to_body()), *_shifted([*kept, *said], -self._offset)]
        for seat, change in self._seated.items():
            words = (
                f"{change['after']} plays from turn {point.turn}. All earlier moves are {change['before']}'s."
            )
            entries.append(
                Entry(
                    Kind.RECORD,
                    plan.length,
                    {"seat": seat, "id": FORK_MARK, "kind": FORK_MARK, "data": words},
                )
            )
        return entries

    def compare(self) -> ForkComparison:
        """Once it is played: write its ending beside the original's."""
        with Journal(self.folder) as journal:
            comparison = ForkComparison(self._point.original, journal)
        comparison.write(self.folder, self.loaded.title)
        return comparison

    def _make_server(self, hub: Hub, writer: Appender, after_each: Callable[[], None]) -> Server:
        writer = _Renumbering(writer, -self._offset)
        # Only the SDK is known to say when it has no more to add.
        if not self._point.block.open_floor or any(entrant.command for entrant in self.study.agents):
            return Server(hub, writer, after_each)

        def review() -> None:
            floor.review(server)
            after_each()

        server = Server(hub, floor := QuickFloor(writer), review)
        return server

    def _workload(self, journal: Journal) -> Workload:
        point, plan, past = self._point, self._plan, resume_state(journal, self.study)

        def recall(episodes: range) -> list[Entry]:
            if episodes != plan.episodes:
                return point.handed
            entries = journal.of_episodes(range(1, plan.length + 1))
            return _shifted((entry for entry in entries if not _is_mark(entry)), self._offset)

        built_in = self.study.built_in
        records = (entry.body for entry in self._history() if entry.kind == Kind.RECORD)
        paid_before = sum(tokens_in(body) for body in records if plan.place(body["seat"]).who in built_in)
        closed: list[Plan | None] = [plan.after, plan if past.closed else None]
        past = replace(
            past,
            recall=recall,
            opened={plan.first},
            closed={one.first for one in closed if one},
            tokens_spent=max(0, past.tokens_spent - paid_before),
        )
        injected = {(point.episode, point.turn, self._changes.seat): self._says}
        return Workload([plan], past, None if point.block.open_floor else injected)


class _Renumbering(NamedTuple):
    writer: Appender
    by: int

    def append(self, entries: Sequence[Entry]) -> None:
        self.writer.append(_shifted(entries, self.by))


def _shifted(entries: Iterable[Entry], by: int) -> list[Entry]:
    return [entry._replace(episode=entry.episode + by) if entry.episode else entry for entry in entries]


def _is_mark(entry: Entry) -> bool:
    return entry.kind == Kind.RECORD and entry.body["id"] == entry.body["kind"] == FORK_MARK
