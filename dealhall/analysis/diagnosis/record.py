"""Gathers each agent's play over a run, by block and line-up, so that two can be compared like with like."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from dealhall.analysis.diagnosis.seats import EpisodeReader, Totals
from dealhall.analysis.diagnosis.traits import ERRORS, GENERAL, Diagnosis
from dealhall.analysis.one_pass import Reader
from dealhall.analysis.parts import part_of
from dealhall.journal.entries import Kind
from dealhall.journal.outcomes import IDLE, players_only
from dealhall.journal.plan import AgentId
from dealhall.journal.transcript import Transcript
from dealhall.protocol.shapes import Event

if TYPE_CHECKING:
    from dealhall.analysis.results import Results

FEWEST_UNITS = 5  # For any test.
# The events of one condition after which no further block is begun, unless the whole run is asked for.
_EFFORT = 500_000


class Played(NamedTuple):
    episode: int
    position: int  # In its block.
    payoff: float  # On the wire.
    score: float  # In the unit in which results are compared.
    stake: float | None  # What it was dealt, where luck counts.
    typical: float | None  # In a market with no stake, the score of a middling rival in the same episode.
    move: int | None
    ending: str


@dataclass(slots=True)
class Cell:
    """One agent's play in one role, block and line-up."""

    block: int
    lineup: int  # With a bit for each agent in it.
    totals: Totals = field(default_factory=Totals)
    played: list[Played] = field(default_factory=list)  # Without those from which it was absent.


class FirstError(NamedTuple):
    episode: int
    move: int
    words: str


class Record:
    def __init__(self, results: "Results", agents: Collection[str] | None, *, whole: bool) -> None:
        """Of these agents, or of all. It is empty until its `reader` has run."""
        self.results, self._agents, self._whole = results, agents, whole
        self.part: Diagnosis = part_of(results.study.game, "diagnosis") or Diagnosis()
        general = [one for one in GENERAL if one.name not in self.part.without]
        self.traits = [*general, *self.part.traits, *ERRORS]
        self.cases = {name: one.case for name, one in results.labels.settings.items() if one.case}
        # With so many cases, they are also taken together, and so payoffs are put on one scale.
        self.is_pooled = len(set(self.cases.values())) >= FEWEST_UNITS
        self.cells: dict[tuple[str, AgentId], dict[tuple[int, int], Cell]] = defaultdict(dict)
        self.turns: dict[str, int] = {}  # By condition.
        self.errors: dict[tuple[str, AgentId, str], FirstError] = {}
        self.cut_short: set[str] = set()  # The conditions of which only the first blocks were read.
        self._bits: dict[AgentId, int] = {}
        self._crashes = {
            (body.get("episode"), AgentId(body["agent"], body["role"])): body["detail"]
            for body in (entry.body for entry in results.journal.of_kind(Kind.INCIDENT))
            if body["kind"] == "crashed"
        }

    def bit(self, who: AgentId) -> int:
        return self._bits.setdefault(who, 1 << len(self._bits))

    def reader(self) -> Reader[None]:
        spent, latest, lineup = Counter[str](), dict[str, int](), 0
        ended = set(self.results.journal.episodes_with(Kind.OUTCOME))
        while visit := (yield):
            plan, name = visit.plan, visit.plan.condition
            if visit.number == plan.first:
                lineup = sum(map(self.bit, {place.who for place in players_only(plan).places}))
            if visit.number not in ended:
                continue
            if not self._whole and spent[name] >= _EFFORT * (1 + (latest.get(name) == plan.block)):
                self.cut_short.add(name)
            elif visit.transcript:
                latest[name] = plan.block
                spent[name] += len(visit.transcript.events)
                self._add(visit.transcript, lineup)

    def _add(self, transcript: Transcript, lineup: int) -> None:
        results, plan = self.results, transcript.plan
        places = [p for p in plan.places if p.agent != IDLE and (not self._agents or p.agent in self._agents)]
        if not places or not (reader := EpisodeReader(transcript, results.game, self.part)).counts:
            return
        luck = results.luck if plan.condition in results.net_of_luck else None
        stakes = luck.stakes(transcript.events) if luck else {}
        for place in places:
            seat, brief = place.seat, reader.briefs[place.seat]
            low, room = self.scale(brief)
            if crash := self._crashes.get((transcript.number, place.who)):
                reader.crashed(seat, crash)
            cells, key = self.cells[plan.condition, place.who], (plan.block, lineup)
            cell = cells.get(key) or cells.setdefault(key, Cell(*key))
            reader.add(seat, cell.totals, low, room)
            if not reader.was_absent(seat):
                payoff, typical = reader.results[seat]["payoff"], reader.typical_payoff(seat)
                stake = stakes[seat] / room if luck and luck.role == place.role else None
                typical = None if typical is None or stake is not None else (typical - low) / room
                where, score = (transcript.number, transcript.position), (payoff - low) / room
                moment, ending = reader.moment(seat), reader.ending(seat)
                cell.played.append(Played(*where, payoff, score, stake, typical, moment, ending))
            self.turns[plan.condition] = brief["turns"]
            for kind, (id, event) in reader.errors[seat].items():
                if (of := (plan.condition, place.who, kind)) not in self.errors:
                    words = results.game.refusal_in_words(event) if kind == "refused" else event.get("reason")
                    self.errors[of] = FirstError(transcript.number, id, words or "")

    def scale(self, brief: Event) -> tuple[float, float]:
        """The payoff that counts as 0, and the gain on it that counts as 1."""
        if self.is_pooled and self.results.scale:
            low, high = self.results.scale.span(brief)
            return low, (high - low) or 1
        return 0, 10**self.results.game.decimals
