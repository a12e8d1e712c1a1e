"""The tables that list what happened in each episode. The manual explains each column."""

from collections.abc import Container, Iterator
from functools import partial

from dealhall.analysis.grounding.examination import (
    COMMITMENT_COLUMNS,
    cases,
    commitment_rows,
    examine,
    finding_row,
)
from dealhall.analysis.grounding.games import grounding_of
from dealhall.analysis.results import Results
from dealhall.analysis.table_format import NESTED, WHERE, Columns, ResultTable, Row
from dealhall.journal.outcomes import outcomes
from dealhall.journal.transcript import Transcript, transcripts
from dealhall.protocol.shapes import MOVE_TYPES

_WHO = {"seat": str, "agent": str}


def _outcomes(results: Results) -> Iterator[Row]:
    scale = 10**results.game.decimals
    for outcome in outcomes(results.journal, with_idle=True):
        yield outcome._asdict() | {"payoff": outcome.payoff and outcome.payoff / scale}


def _outcome_file_columns(results: Results) -> Columns:
    person = {"person": int} if results.study.people else {}
    return {"payoff": f".{results.game.decimals}f", "seat": str, "defaults": int, **person}


def _findings(results: Results, *, private: bool) -> Iterator[Row]:
    meanings = grounding_of(results.study.game).meanings
    for case, findings in examine(results.journal):
        for finding in findings:
            if finding.private and not private:  # How far past a limit would give the limit away.
                lost = None if finding.kind == "past_limit" else finding.lost
                finding = finding._replace(explanation=meanings[finding.kind], lost=lost)
            yield finding_row(case, finding)


def _commitments(results: Results) -> Iterator[Row]:
    ledger = grounding_of(results.study.game).ledger
    return (row for case in cases(results.journal) for row in commitment_rows(case, ledger(case)))


def _seats(transcript: Transcript) -> dict[str, Row]:
    return {
        place.seat: transcript.where
        | {"agent": place.agent, "role": place.role, "person": place.person or None}
        for place in transcript.plan.places
    }


def _events(results: Results, types: Container[str]) -> Iterator[Row]:
    for transcript in transcripts(results.journal):
        seats = _seats(transcript)
        for id, event in enumerate(transcript.events, start=1):
            if event["type"] in types:
                yield {"event": id, "default": False, **event, **seats[event["seat"]]}


def _records(results: Results) -> Iterator[Row]:
    for transcript in transcripts(results.journal):
        seats = _seats(transcript)
        yield from (record | seats[record["seat"]] for record in transcript.records)


def exported_tables(*, private: bool) -> dict[str, ResultTable[Results]]:
    move = {"type": str, "offer": int, "terms": NESTED, "text": str, "default": bool}
    move |= {"note": str, "belief": NESTED} if private else {}
    conduct = dict.fromkeys(("moves", "defaults", "missed", "refused", "failed"), int)
    found: dict[str, ResultTable[Results]] = {
        "moves": ResultTable(
            WHERE | {"event": int, "table": int, "turn": int, **_WHO, "role": str, **move, "person": int},
            partial(_events, types=MOVE_TYPES),
        ),
        "outcomes": ResultTable(
            WHERE
            | {"role": str, "agent": str, "seat": str, "matched": bool, "payoff": float}
            | {**conduct, "person": int},
            _outcomes,
        ),
        "commitments": ResultTable(COMMITMENT_COLUMNS, _commitments),
        "findings": ResultTable(
            WHERE
            | {
                "kind": str,
                "basis": str,
                "seats": NESTED,
                "agents": NESTED,
                "evidence": NESTED,
                "lost": float,
            }
            | {"explanation": str, "since": int, "mended": bool, "by": str, "moves": int, "twin": int},
            partial(_findings, private=private),
        ),
    }
    if private:
        briefs = WHERE | {**_WHO, "role": str, "facts": NESTED, "tables": NESTED}
        found["briefs"] = ResultTable(briefs, partial(_events, types={"brief"}))
        found["records"] = ResultTable(WHERE | {**_WHO, "kind": str, "data": NESTED}, _records)
    return found


OUTCOMES_FILE = ResultTable(
    WHERE | {"role": str, "agent": str, "matched": bool}, _outcomes, _outcome_file_columns
)
