"""A run as flat tables, for exports and data frames. docs/exports.md explains each column."""

from collections.abc import Iterator

from dealhall.analysis.grounding.case import KINDS
from dealhall.analysis.grounding.examination import Row, cases, commitment_rows, examine, finding_row
from dealhall.analysis.grounding.games import grounding_of
from dealhall.journal.outcomes import outcomes
from dealhall.journal.store import Journal
from dealhall.journal.transcript import transcripts
from dealhall.protocol.games import public_half
from dealhall.protocol.shapes import MOVE_TYPES

NESTED = object  # Stays nested in JSONL, and is JSON text elsewhere.

_WHERE: dict[str, type] = {"condition": str, "block": int, "episode": int}
_WHO: dict[str, type] = {"seat": str, "agent": str}
_PERSON: dict[str, type] = {"person": int}
COLUMNS: dict[str, dict[str, type]] = {
    "moves": _WHERE
    | {"event": int, "table": int, "turn": int, **_WHO, "role": str}
    | {"type": str, "offer": int, "terms": NESTED}
    | {"text": str, "default": bool, "note": str, "belief": NESTED}
    | _PERSON,
    "outcomes": _WHERE
    | {"role": str, "agent": str, "seat": str, "matched": bool, "payoff": float}
    | dict.fromkeys(("moves", "defaults", "missed", "refused", "failed"), int)
    | _PERSON,
    "commitments": _WHERE
    | {"event": int, "table": int, **_WHO, "kind": str, "basis": str, "terms": NESTED}
    | {"fate": str, "ended_by": int, "played": NESTED},
    "findings": _WHERE
    | {"kind": str, "basis": str, "seats": NESTED, "agents": NESTED, "evidence": NESTED, "lost": float}
    | {"explanation": str, "since": int, "mended": bool, "by": str, "moves": int, "twin": int},
    "briefs": _WHERE | {**_WHO, "role": str, "facts": NESTED, "tables": NESTED},
    "records": _WHERE | {**_WHO, "kind": str, "data": NESTED},
}
PRIVATE_TABLES = ("briefs", "records")
_PRIVATE_COLUMNS = ("note", "belief")


def columns(name: str, *, private: bool) -> dict[str, type]:
    return {key: kind for key, kind in COLUMNS[name].items() if private or key not in _PRIVATE_COLUMNS}


def rows(journal: Journal, name: str, *, private: bool) -> Iterator[Row]:
    """Each has just the table's columns, in their order."""
    keys = list(columns(name, private=private))
    return ({key: row.get(key) for key in keys} for row in _rows(journal, name, private))


def _rows(journal: Journal, name: str, private: bool) -> Iterator[Row]:
    if name == "outcomes":
        scale = 10 ** public_half(journal.header.study.game).decimals
        for outcome in (outcome._asdict() for outcome in outcomes(journal, with_idle=True)):
            yield outcome | {"payoff": outcome["payoff"] and outcome["payoff"] / scale}
    elif name == "findings":
        for case, findings in examine(journal):
            for finding in findings:
                if finding.private and not private:  # How far past a limit would give the limit away.
                    lost = None if finding.kind == "past_limit" else finding.lost
                    finding = finding._replace(explanation=KINDS[finding.kind], lost=lost)
                yield finding_row(case, finding)
    elif name == "commitments":
        for case in cases(journal):
            yield from commitment_rows(case, grounding_of(case.game.name).ledger(case))
    else:
        yield from _as_journalled(journal, name)


def _as_journalled(journal: Journal, name: str) -> Iterator[Row]:
    types = MOVE_TYPES if name == "moves" else {"brief"}
    for transcript in transcripts(journal):
        seats = {
            p.seat: transcript.where | {"agent": p.agent, "role": p.role, "person": p.person or None}
            for p in transcript.plan.places
        }
        if name == "records":
            yield from (record | seats[record["seat"]] for record in transcript.records)
            continue
        for id, event in enumerate(transcript.events, start=1):
            if event["type"] in types:
                yield {"event": id, "default": False, **event, **seats[event["seat"]]}
