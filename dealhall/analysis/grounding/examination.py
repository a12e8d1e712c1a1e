"""Examines a run's finished episodes, one at a time, and gives each one's rows."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from dealhall.analysis.grounding.episode import TEXT, TYPED, Episode, Finding
from dealhall.analysis.grounding.games import grounding_of
from dealhall.analysis.grounding.ledger import Commitment
from dealhall.analysis.reading.issues import issues_in
from dealhall.analysis.reading.steps import Reading, Unread
from dealhall.analysis.table_format import NESTED, WHERE, Row, typed
from dealhall.journal.store import Journal
from dealhall.journal.transcript import transcripts
from dealhall.protocol.games import Public, public_half
from dealhall.protocol.shapes import Event

COMMITMENTS = WHERE | typed(int, "event table") | typed(str, "seat agent kind basis")  # The columns.
COMMITMENTS |= {"terms": NESTED, "fate": str, "ended_by": int, "played": NESTED}


class TableTalk(NamedTuple):
    """What a second reader is given."""

    game: Public
    briefs: dict[str, Event]  # Of the seats at the table.
    items: dict[str, int]
    issues: Mapping[str, Any]
    talk: list[tuple[str, str]]


def episodes(journal: Journal) -> Iterator[Episode]:
    game = public_half(journal.header.study.game)
    return (
        episode
        for transcript in transcripts(journal)
        if (episode := Episode(transcript, game)).of_type("result")
    )


def examine(journal: Journal) -> Iterator[tuple[Episode, list[Finding]]]:
    grounding = grounding_of(journal.header.study.game)
    look_back = grounding.across_episodes(journal) if grounding.across_episodes else None
    for episode in episodes(journal):
        yield episode, grounding.findings(episode, look_back(episode) if look_back else ())


def finding_row(episode: Episode, finding: Finding) -> Row:
    plan, scale = episode.transcript.plan, 10**episode.game.decimals
    return {
        "episode": episode.transcript.number,
        "kind": finding.kind,
        "seats": finding.seats,
        "evidence": finding.evidence,
        "explanation": finding.explanation,
        "quotes": [quote._asdict() for quote in finding.quotes],
        "basis": finding.basis,
        "lost": finding.lost / scale if finding.lost and scale > 1 else finding.lost,
        "condition": plan.condition,
        "block": plan.block,
        "agents": [plan.place(seat).agent for seat in finding.seats],
        **finding.details,
    }


def commitment_rows(episode: Episode, commitments: list[Commitment]) -> Iterator[Row]:
    where = episode.transcript.where
    for one in commitments:
        move = one.move
        yield {
            **where,
            "event": move["id"],
            "table": move["table"],
            "seat": move["seat"],
            "agent": episode.transcript.agent_of(move),
            "kind": one.kind,
            "basis": TEXT if one.kind == "promise" else TYPED,
            "terms": one.terms,
            "fate": one.fate,
            "ended_by": one.ended_by,
            "played": one.played,
        }


def source_of(episode: Episode) -> Any:
    """What an imported episode is called in the file that it came from."""
    return next((truth.get("source") for truth in episode.of_type("truth")), None)


def agreement_rows(episode: Episode) -> Iterator[Row]:
    """One for each dialogue, from its text alone. Many tables without a word have one between them."""
    readings: list[tuple[int | None, Reading]] = [
        (one.table, one.reading) for one in episode.dialogues.values()
    ]
    for table, reading in readings or [(None, Reading(unread=Unread.NO_TEXT))]:
        yield {
            "episode": episode.transcript.number,
            "source": source_of(episode),
            "spoken": reading.spoken,
            "risk": reading.risk,
            "outcome": reading.outcome,
            "unread": reading.unread,
            "table": table,
        }


def talk_at(episode: Episode, table: int | None) -> TableTalk:
    if table is None:
        return TableTalk(episode.game, {}, {}, {}, [])
    briefs = {seat: episode.briefs[seat] for seat in episode.seats_at[table]}
    facts = next(iter(briefs.values()))["facts"]
    items = facts.get(episode.division.items) or {}
    talk = [(move["seat"], move["text"]) for move in episode.dialogues[table].moves]
    return TableTalk(episode.game, briefs, dict(items), issues_in(facts), talk)
