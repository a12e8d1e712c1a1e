"""Adds up agents' calls to language models: their cost, their speed, and how often the first try counted."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from statistics import median
from typing import Annotated, Any, NotRequired

from pydantic import Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from dealhall.analysis.outcomes import in_blocks
from dealhall.analysis.transcript import Transcript, transcripts
from dealhall.broker.entries import Kind
from dealhall.broker.journal import Journal
from dealhall.protocol import CALL_RECORD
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
)

_Count = Annotated[int, Field(strict=True, ge=0)]


class _Call(TypedDict):
    model: Annotated[str, Field(max_length=500)]
    prompt_tokens: _Count
    completion_tokens: _Count
    seconds: Annotated[float, Field(ge=0, le=10**6)]
    table: NotRequired[_Count]
    turn: NotRequired[_Count]
    finish: NotRequired[str]
    problem: NotRequired[str | None]
    estimated: NotRequired[bool]


_RECORD = TypeAdapter(_Call)


@dataclass
class Usage:
    """Of one agent in one role and condition."""

    condition: str
    role: str
    agent: str
    models: set[str] = field(default_factory=set)
    counts: Counter[str] = field(default_factory=Counter)
    seconds: list[float] = field(default_factory=list)

    @property
    def compliance(self) -> float | None:
        return self.counts["first_try"] / self.counts["moves"] if self.counts["moves"] else None

    @property
    def latency(self) -> float:
        return median(self.seconds)

    def add(self, call: _Call) -> None:
        finish = call.get("finish")
        self.models.add(call["model"])
        self.seconds.append(call["seconds"])
        self.counts.update(
            calls=1,
            timed_out=int(finish == "timeout"),
            cut_off=int(finish == "length"),
            unclear=int(bool(call.get("problem")) and finish not in ("timeout", "length")),
            prompt_tokens=call["prompt_tokens"],
            completion_tokens=call["completion_tokens"],
            estimated=int(call.get("estimated", False)),
        )


def read_call(record: dict[str, Any]) -> _Call | None:
    try:
        return _RECORD.validate_python(record["data"]) if record["kind"] == CALL_RECORD else None
    except ValidationError:  # Any agent may send anything, and its record stays in the journal.
        return None


def usages(journal: Journal) -> list[Usage]:
    found: dict[tuple[str, str, str], Usage] = {}
    for plan, entry in in_blocks(journal, Kind.RECORD):
        if call := read_call(entry.body):
            place = plan.place(entry.body["seat"])
            key = plan.condition, place.role, place.agent
            found.setdefault(key, Usage(*key)).add(call)
    for transcript in transcripts(journal) if found else ():
        for place in transcript.plan.places:
            if usage := found.get((transcript.plan.condition, place.role, place.agent)):
                tries = _first_tries(transcript, place.seat)
                usage.counts.update(moves=len(tries), first_try=sum(tries))
    order = [condition["name"] for condition in journal.written["study"]["conditions"]]
    return sorted(found.values(), key=lambda usage: (order.index(usage.condition), usage.role, usage.agent))


def _first_tries(transcript: Transcript, seat: str) -> list[bool]:
    """For each move that was the model's to make, whether its first reply was carried out.

    A move that the agent made without asking is left out. One that it missed counts against it.
    """
    calls: dict[tuple[int, int], list[_Call]] = defaultdict(list)
    for record in transcript.records:
        if record["seat"] == seat and (call := read_call(record)) and "table" in call and "turn" in call:
            calls[call["table"], call["turn"]].append(call)
    own = [event for event in transcript.events if event.get("seat") == seat and "turn" in event]
    spoiled = {
        (e["table"], e["turn"]) for e in own if e["type"] in ("refused", "defaulted") and "void" not in e
    }
    moves = {(e["table"], e["turn"]) for e in own if e["type"] in MOVE_TYPES}
    return [
        move not in spoiled and len(calls[move]) == 1 and not calls[move][0].get("problem")
        for move in moves
        if move in spoiled or calls[move]
    ]
