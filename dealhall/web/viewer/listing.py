"""Lists the episodes that pass a filter, a moment's work at a time, and says how far it has got."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from dealhall.analysis.grounding.games import grounding_of
from dealhall.base.errors import UserError
from dealhall.journal.entries import Kind
from dealhall.journal.outcomes import IDLE
from dealhall.journal.plan import STAND_IN, Plan
from dealhall.journal.transcript import read_transcript
from dealhall.web.viewer.findings import Examiner, Unexamined
from dealhall.web.viewer.reader import Reader, label
from dealhall.web.viewer.search import Search

ANY = "any"
PAGE = 40
_SECONDS = 0.2


@dataclass(frozen=True)
class Filter:
    agent: str
    condition: str
    finding: str
    search: Search

    def seats_agent(self, plan: Plan) -> bool:
        return not self.agent or any(self.agent in (place.agent, label(place)) for place in plan.places)

    def may_pass(self, block: Plan) -> bool:
        """A stand-in, or an idle person, may be named in an episode's plan, though not in its block's."""
        seated = self.agent.startswith((STAND_IN, IDLE)) or self.seats_agent(block)
        return seated and self.condition in ("", block.condition)


def choices(reader: Reader) -> dict[str, Any]:
    """What there is to filter by."""
    agents: set[tuple[str, int, str]] = set()
    conditions: dict[str, None] = {}
    for entry in reader.of_kind(Kind.BLOCK):
        plan = Plan.from_body(entry.body)
        conditions[plan.condition] = None
        for place in plan.places:
            agents |= {(place.agent, 0, place.agent), (place.agent, len(label(place)), label(place))}
    marks = {STAND_IN: Kind.STAND_IN, IDLE: Kind.IDLE}
    agents |= {(name, 0, name) for name, kind in marks.items() if reader.count(kind)}
    names = dict.fromkeys(name for *_, name in sorted(agents))
    kinds = grounding_of(reader.header.study.game).meanings
    return {"agents": list(names), "conditions": list(conditions), "findings": kinds}


def page(reader: Reader, examiner: Examiner, wanted: Filter, after: int, limit: int = PAGE) -> dict[str, Any]:
    """Ask again with `after` as it is returned, until `done`."""
    if wanted.finding and wanted.finding not in (ANY, *grounding_of(reader.header.study.game).meanings):
        raise UserError(f"This game has no kind of finding called {wanted.finding}.")
    rows: list[dict[str, Any]] = []
    read = unexamined = 0
    stop = time.monotonic() + _SECONDS
    for after, block in _episodes(reader, after):  # noqa: B020
        read += 1
        try:
            if wanted.may_pass(block) and (row := _row(reader, examiner, wanted, after)):
                rows.append(row)
        except Unexamined:
            unexamined += 1
        if len(rows) >= limit or time.monotonic() > stop:
            break
    done = not reader.after(after)
    return {"rows": rows, "after": after, "read": read, "unexamined": unexamined, "done": done}


def _episodes(reader: Reader, after: int) -> Iterator[tuple[int, Plan]]:
    block = None
    while numbers := reader.after(after, 100):
        for number in numbers:
            if block is None or number not in block.episodes:
                opening = reader.last_before(Kind.BLOCK, number)
                block = Plan.from_body(opening.body) if opening else None
            if block:
                yield number, block
        after = numbers[-1]


def _row(reader: Reader, examiner: Examiner, wanted: Filter, number: int) -> dict[str, Any] | None:
    transcript = read_transcript(reader, number)
    plan, search = transcript.plan, wanted.search
    if not wanted.seats_agent(plan):
        return None
    row: dict[str, Any] = {}
    if search.wanted:
        hits = [(id, text) for id, e in enumerate(transcript.events, start=1) if (text := search.hit(e))]
        if not hits:
            return None
        row = {"move": hits[0][0], "hits": len(hits), "excerpt": search.excerpt(hits[0][1])}
    if wanted.finding:
        findings = examiner.findings(reader, transcript)[1]
        index = next((i for i, one in enumerate(findings) if wanted.finding in (ANY, one.kind)), None)
        if index is None:
            return None
        moves = [id for id in findings[index].evidence if transcript.events[id - 1]["type"] != "brief"]
        row = {"move": next(iter(moves), None), "evidence": index + 1} | row
    return row | {
        "episode": number,
        "condition": plan.condition,
        "agents": list(dict.fromkeys(map(label, plan.places))),
        "finished": bool(transcript.of_type("result")),
    }
