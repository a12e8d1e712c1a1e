"""Lists the episodes that pass a filter, a moment's work at a time, and says how far it has got."""

import time
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import Any

from dealhall.analysis.grounding.endings import UNFINISHED
from dealhall.analysis.grounding.episode import TEXT, Episode
from dealhall.analysis.grounding.games import grounding_of
from dealhall.journal.entries import Kind
from dealhall.journal.outcomes import IDLE
from dealhall.journal.plan import STAND_IN, Plan
from dealhall.journal.transcript import read_transcript
from dealhall.web.viewer.filters import ANY, Filter
from dealhall.web.viewer.findings import Examiner, Unexamined
from dealhall.web.viewer.outcomes import endings_of, ways_of
from dealhall.web.viewer.reader import Reader, label, source_in
from dealhall.web.viewer.search import plain_name
from dealhall.web.viewer.skimming import may_match

PAGE = 40
_SECONDS = 0.2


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
    return {
        "agents": list(names),
        "conditions": list(conditions),
        "findings": kinds,
        "outcomes": ways_of(reader.game),
    }


def page(reader: Reader, examiner: Examiner, wanted: Filter, after: int, limit: int = PAGE) -> dict[str, Any]:
    """Ask again with `after` as it is returned, until `done`. An id that was searched for comes first."""
    wanted.check(reader)
    named = (
        _sources(reader.path).get(wanted.search.name, [])
        if wanted.search.name and reader.header.imported
        else []
    )
    rows: list[dict[str, Any]] = []
    read = unexamined = 0

    # The name of an outcome also finds episodes in which nobody wrote it.
    needs_words = wanted.search.wanted and not wanted.searched_way(reader.game)
    imported = bool(reader.header.imported)
    blocks = _Blocks(reader)

    def consider(number: int, stored: list[bytes]) -> None:
        nonlocal unexamined
        if needs_words and not may_match(wanted.search, stored, imported=imported):
            return
        try:
            block = blocks.of(number)
            if block and wanted.may_pass(block) and (row := _row(reader, examiner, wanted, number)):
                rows.append(row)
        except Unexamined:
            unexamined += 1

    for number in named if not after else ():
        consider(*next(reader.stored_after(number - 1)))
    stop = time.monotonic() + _SECONDS
    for after, stored in reader.stored_after(after):  # noqa: B020
        read += 1
        if after not in named:
            consider(after, stored)
        if len(rows) >= limit or time.monotonic() > stop:
            break
    done = not reader.after(after)
    return {"rows": rows, "after": after, "read": read, "unexamined": unexamined, "done": done}


@lru_cache(maxsize=1)
def _sources(imported: Path) -> dict[str, list[int]]:
    """Episodes by the id that their file gave them. An imported journal never changes."""
    found: dict[str, list[int]] = {}
    with Reader(imported) as reader:
        for entry in reader.of_kind(Kind.BRIEF):
            for event in entry.body:
                if "source" in event:
                    found.setdefault(plain_name(str(event["source"])), []).append(entry.episode)
    return found


class _Blocks:
    """Finds an episode's block, and keeps the last."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._last: Plan | None = None

    def of(self, number: int) -> Plan | None:
        if self._last is None or number not in self._last.episodes:
            opening = self._reader.last_before(Kind.BLOCK, number)
            self._last = Plan.from_body(opening.body) if opening else None
        return self._last


def _row(reader: Reader, examiner: Examiner, wanted: Filter, number: int) -> dict[str, Any] | None:
    transcript = read_transcript(reader, number)
    if not wanted.seats_agent(plan := transcript.plan):
        return None
    search, source, way = wanted.search, source_in(transcript), wanted.outcome
    row: dict[str, Any] = {}
    if search.wanted:
        hits = [(id, text) for id, e in enumerate(transcript.events, start=1) if (text := search.hit(e))]
        named = wanted.searched_way(reader.game)
        if named and wanted.tables(Episode(transcript, reader.game), named):
            way = way or named
        elif hits and not (source and search.is_just(source)):
            row = {"move": hits[0][0], "hits": len(hits), "excerpt": search.excerpt(hits[0][1])}
        elif not (source and search.is_in(source)):
            return None
    episode = Episode(transcript, reader.game)
    if way:
        if not (tables := wanted.tables(episode, way)):
            return None
        if len(episode.seats_at) > 1:
            row["tables"] = {
                "way": way,
                "first": tables[0],
                "count": len(tables),
                "of": len(episode.seats_at),
            }
    if wanted.finding:
        findings = examiner.findings(reader, transcript)[1]
        index = next((i for i, one in enumerate(findings) if wanted.finding in (ANY, one.kind)), None)
        if index is None:
            return None
        moves = [id for id in findings[index].evidence if transcript.events[id - 1]["type"] != "brief"]
        row = {"move": next(iter(moves), None), "evidence": index + 1} | row
    return row | {
        "episode": number,
        "source": source and search.pieces(source),
        "condition": plan.condition,
        "agents": list(dict.fromkeys(label(place, transcript) for place in plan.places)),
        "finished": bool(transcript.of_type("result")),
        **_outcomes(episode),
    }


def _outcomes(episode: Episode) -> dict[str, Any]:
    """How many tables ended in each way. Each contest has one of each, so it names its winners."""
    ended, words = endings_of(episode).values(), ways_of(episode.game)
    counts = Counter(way for ending in ended for way in ending.ways if way != UNFINISHED)
    transcript = episode.transcript
    won = (one["seat"] for one in episode.of_type("result") if "tied" in one and one["matched"])
    return {
        "winners": list(dict.fromkeys(label(transcript.plan.place(seat), transcript) for seat in won))
        or None,
        "outcomes": [
            [way, words[way], counts[way] if len(ended) > 1 else None] for way in words if counts[way]
        ],
        "from_text": any(ending.basis == TEXT for ending in ended),
    }
