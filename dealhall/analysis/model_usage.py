"""Adds up agents' calls to language models: their cost, their speed, and how often the first try counted."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Annotated, Any, NotRequired

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from dealhall.analysis.one_pass import Reader, read_once
from dealhall.journal.entries import Kind
from dealhall.journal.outcomes import in_blocks
from dealhall.journal.plan import STAND_IN, AgentId
from dealhall.journal.store import Journal
from dealhall.journal.study import Study
from dealhall.journal.transcript import Transcript
from dealhall.protocol import CALL_RECORD
from dealhall.protocol.model_records import BILLED_RECORDS, CHECK_RECORD
from dealhall.protocol.shapes import MOVE_TYPES

COUNTS = (
    "moves",
    "first_try",
    "calls",
    "timed_out",
    "cut_off",
    "unclear",
    "prompt_tokens",
    "completion_tokens",
    "estimated",
    "filtered",
    "refusals",
    "outages",
    "checks",
)
_BY_FINISH = {
    "timeout": "timed_out",
    "length": "cut_off",
    "content_filter": "filtered",
    "refusal": "refusals",
}
_MOST_NAMES = 5  # Of models, in one cell or sentence.

_Count = Annotated[int, Field(ge=0, le=2**34)]
_Name = Annotated[str, Field(max_length=500)]


@with_config(ConfigDict(strict=True))
class _Request(TypedDict):
    model: _Name
    prompt_tokens: _Count
    completion_tokens: _Count
    seconds: Annotated[float, Field(ge=0, le=10**6)]
    served: NotRequired[_Name]
    table: NotRequired[_Count]
    turn: NotRequired[_Count]
    afresh: NotRequired[bool]
    finish: NotRequired[str]
    problem: NotRequired[str | None]
    estimated: NotRequired[bool]


_RECORD = TypeAdapter(_Request)


@dataclass
class Usage:
    """Of one agent in one role and condition."""

    condition: str
    role: str
    agent: str
    self_reported: bool  # The records are an outside agent's, which can claim what it likes.
    models: set[str] = field(default_factory=set)
    # The first episode of each pair of names: the one asked for, and the one that the server gave.
    served: dict[tuple[str, str], int] = field(default_factory=dict)
    changes: list[str] = field(default_factory=list)  # Of its model, anywhere in the run. In words.
    counts: Counter[str] = field(default_factory=Counter)
    seconds: list[float] = field(default_factory=list)

    @property
    def compliance(self) -> float | None:
        return self.counts["first_try"] / self.counts["moves"] if self.counts["moves"] else None

    @property
    def latency(self) -> float | None:
        return median(self.seconds) if self.seconds else None

    @property
    def asked_for(self) -> str:
        return _some(sorted(self.models))

    @property
    def served_as(self) -> str:
        return _some(sorted({name for _, name in self.served}))

    def add(self, kind: str, request: _Request, episode: int) -> None:
        self.models.add(request["model"])
        self.counts.update(
            prompt_tokens=request["prompt_tokens"],
            completion_tokens=request["completion_tokens"],
            estimated=int(request.get("estimated", False)),
        )
        if kind != CALL_RECORD:
            self.counts["checks" if kind == CHECK_RECORD else "outages"] += 1
            return
        self.seconds.append(request["seconds"])
        self.counts["calls"] += 1
        if failure := _BY_FINISH.get(request.get("finish", ""), "unclear" if request.get("problem") else ""):
            self.counts[failure] += 1
        if name := request.get("served"):
            names = request["model"], name
            self.served[names] = min(episode, self.served.get(names, episode))


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + (f" and {more:,} more" if more > 0 else "")


def _read(record: dict[str, Any], kinds: Collection[str] = BILLED_RECORDS) -> _Request | None:
    try:
        return _RECORD.validate_python(record["data"]) if record["kind"] in kinds else None
    except ValidationError:  # Any agent may send anything, and its record stays in the journal.
        return None


def read_call(record: dict[str, Any]) -> _Request | None:
    return _read(record, [CALL_RECORD])


def _believed(study: Study) -> set[AgentId]:
    """`llm`, launched by the run, is the one built-in agent that calls a model."""
    stand_ins = {AgentId(STAND_IN, one.agent.role) for one in study.stand_ins if one.agent.use == "llm"}
    return {agent.who for agent in study.agents if agent.use == "llm"} | stand_ins


def measured_tokens(study: Study, transcript: Transcript, seats: Collection[str]) -> int | None:
    """What these seats' models used in an episode. None if they used none, or if some is a mere claim."""
    billed = [(r["seat"], found) for r in transcript.records if r["seat"] in seats and (found := _read(r))]
    if not billed or not {transcript.plan.place(seat).who for seat, _ in billed} <= _believed(study):
        return None
    return sum(request["prompt_tokens"] + request["completion_tokens"] for _, request in billed)


def usages(journal: Journal) -> list[Usage]:
    found: list[Usage] = read_once(journal, usage_reader(journal))[0]
    return found


def usage_reader(journal: Journal) -> Reader[list[Usage]]:
    found: dict[tuple[str, str, str], Usage] = {}
    for plan, entry in in_blocks(journal, Kind.RECORD):
        if request := _read(entry.body):
            place = plan.place(entry.body["seat"])
            who = AgentId(STAND_IN, place.role) if "stand_in" in entry.body else place.who
            if (key := (plan.condition, who.role, who.agent)) not in found:
                found[key] = Usage(*key, who not in _believed(journal.header.study))
            found[key].add(entry.body["kind"], request, entry.episode)
    while found and (visit := (yield)):
        if not (transcript := visit.transcript):
            continue
        for place in transcript.plan.places:
            if usage := found.get((transcript.plan.condition, place.role, place.agent)):
                tries = _first_tries(transcript, place.seat)
                usage.counts.update(moves=len(tries), first_try=sum(tries))
    _note_changes([usage for usage in found.values() if not usage.self_reported])
    order = [condition.name for condition in journal.header.study.conditions]
    return sorted(found.values(), key=lambda usage: (order.index(usage.condition), usage.role, usage.agent))


def _first_tries(transcript: Transcript, seat: str) -> list[bool]:
    """For each move that was the model's to make, whether its first reply was carried out.

    A move that the agent made without asking is left out. One that it missed counts against it. What a
    filter withheld is no reply, and a move that was begun afresh counts from there.
    """
    calls: dict[tuple[int, int], list[_Request]] = defaultdict(list)
    for record in transcript.records:
        if record["seat"] == seat and (call := read_call(record)) and "table" in call and "turn" in call:
            calls[call["table"], call["turn"]].append(call)
    own = [event for event in transcript.events if event.get("seat") == seat and "turn" in event]
    failed = {
        (e["table"], e["turn"]) for e in own if e["type"] in ("refused", "defaulted") and "void" not in e
    }
    moves = {(e["table"], e["turn"]) for e in own if e["type"] in MOVE_TYPES}
    return [move not in failed and _at_once(calls[move]) for move in moves if move in failed or calls[move]]


def _at_once(calls: list[_Request]) -> bool:
    counted = [call for call in calls if call.get("afresh")] or calls
    replies = [call for call in counted if call.get("finish") != "content_filter"]
    return len(replies) == 1 and not replies[0].get("problem")


def _note_changes(found: Collection[Usage]) -> None:
    firsts: dict[str, dict[str, int]] = defaultdict(dict)
    for usage in found:
        for (asked, served), episode in usage.served.items():
            firsts[asked][served] = min(episode, firsts[asked].get(served, episode))
    for usage in found:
        for asked in sorted(asked for asked in usage.models if len(firsts[asked]) > 1):
            in_order = sorted(firsts[asked].items(), key=lambda named: named[::-1])
            names = _some([f"{name} (first in episode {episode:,})" for name, episode in in_order])
            usage.changes.append(
                f"The model changed within the run. Calls for {asked} were answered by {names}."
            )


def in_short(found: Sequence[Usage]) -> Iterator[str]:
    """A line for each agent and role, over all conditions, and then any change of model."""
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for usage in found:
        totals[f"{usage.agent} ({usage.role}){', by its own account' * usage.self_reported}"].update(
            usage.counts
        )
    for who, n in totals.items():
        tokens = f"{'about ' * bool(n['estimated'])}{n['prompt_tokens'] + n['completion_tokens']:,} tokens"
        first = f"{n['first_try']:,} of {n['moves']:,} moves at the first try"
        troubles = ", ".join(f"{key} {n[key]:,}" for key in ("filtered", "refusals", "outages") if n[key])
        yield f"{who}: {first}; {n['calls']:,} calls, {tokens}{f'; {troubles}' if troubles else ''}"
    yield from dict.fromkeys(change for usage in found for change in usage.changes)
