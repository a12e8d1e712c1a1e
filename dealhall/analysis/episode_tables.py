"""The tables that list what happened in each episode. The manual explains each column."""

from collections.abc import Container, Iterable, Iterator
from functools import partial
from itertools import chain

from dealhall.analysis.grounding.dialogues import COLUMNS, PRIVATE_COLUMNS
from dealhall.analysis.grounding.examination import COMMITMENTS, commitment_rows, finding_row
from dealhall.analysis.grounding.games import grounding_of
from dealhall.analysis.one_pass import ByEpisode, Visit
from dealhall.analysis.results import Results
from dealhall.analysis.table_format import NESTED, WHERE, Columns, ResultTable, Row, typed
from dealhall.journal.outcomes import outcomes
from dealhall.journal.transcript import Transcript
from dealhall.protocol.shapes import MOVE_TYPES


def _outcomes(results: Results) -> Iterator[Row]:
    scale = 10**results.game.decimals
    for outcome in outcomes(results.journal, with_idle=True):
        yield outcome._asdict() | {"payoff": outcome.payoff and outcome.payoff / scale}


def _more_of_file(results: Results) -> Columns:
    person = {"person": int} if results.study.people else {}
    payoff = ".15g" if results.game.fractional else f".{results.game.decimals}f"
    return {"payoff": payoff, "seat": str, "defaults": int, **person}


def _findings(visit: Visit, *, private: bool) -> Iterator[Row]:
    if episode := visit.episode:
        for finding in visit.findings:
            if finding.private and not private:  # How far past a limit would give the limit away.
                lost = None if finding.kind == "past_limit" else finding.lost
                meaning = grounding_of(episode.game.name).meanings[finding.kind]
                finding = finding._replace(explanation=meaning, lost=lost, quotes=())
            yield finding_row(episode, finding)


def _dialogues(visit: Visit, *, private: bool) -> Iterator[Row]:
    return (part.row if private else part.public_row for part in chain.from_iterable(visit.parts))


def _commitments(visit: Visit) -> Iterable[Row]:
    return commitment_rows(visit.episode, visit.ledger) if visit.episode else ()


def _seats(transcript: Transcript) -> dict[str, Row]:
    return {
        place.seat: transcript.where
        | {"agent": place.agent, "role": place.role, "person": place.person or None}
        for place in transcript.plan.places
    }


def _events(visit: Visit, types: Container[str]) -> Iterator[Row]:
    if transcript := visit.transcript:
        seats = _seats(transcript)
        for id, event in enumerate(transcript.events, start=1):
            if event["type"] in types:
                row = {"event": id, "default": False, **event, **seats[event["seat"]]}
                if event["type"] in MOVE_TYPES and event["seat"] in transcript.stood_in:
                    row["agent"] = transcript.agent_of(event)
                yield row


def _records(visit: Visit) -> Iterator[Row]:
    if transcript := visit.transcript:
        seats = _seats(transcript)
        yield from (record | seats[record["seat"]] for record in transcript.records)


def exported_tables(*, private: bool) -> dict[str, ResultTable[Results]]:
    moves = WHERE | typed(int, "event table turn") | typed(str, "seat agent role type")
    moves |= {"offer": int, "terms": NESTED, "text": str, "default": bool}
    moves |= {"note": str, "belief": NESTED} if private else {}
    ends = WHERE | typed(str, "role agent seat") | {"matched": bool, "payoff": float}
    findings = WHERE | typed(str, "kind basis") | typed(NESTED, "seats agents evidence") | {"lost": float}
    findings |= {"explanation": str, "since": int, "mended": bool, "by": str, "moves": int, "twin": int}
    findings |= {"quotes": NESTED}
    found: dict[str, ResultTable[Results]] = {
        "moves": ResultTable(moves | {"person": int}, ByEpisode(partial(_events, types=MOVE_TYPES))),
        "outcomes": ResultTable(ends | typed(int, "moves defaults missed refused failed person"), _outcomes),
        "commitments": ResultTable(COMMITMENTS, ByEpisode(_commitments)),
        "findings": ResultTable(findings, ByEpisode(partial(_findings, private=private))),
        "dialogues": ResultTable(
            PRIVATE_COLUMNS if private else COLUMNS, ByEpisode(partial(_dialogues, private=private))
        ),
    }
    if private:
        briefs = WHERE | typed(str, "seat agent role") | typed(NESTED, "facts tables")
        found["briefs"] = ResultTable(briefs, ByEpisode(partial(_events, types={"brief"})))
        found["records"] = ResultTable(
            WHERE | typed(str, "seat agent kind") | {"data": NESTED}, ByEpisode(_records)
        )
    return found


OUTCOMES_FILE = ResultTable(WHERE | typed(str, "role agent") | {"matched": bool}, _outcomes, _more_of_file)
