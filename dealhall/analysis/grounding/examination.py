"""Examines a run's finished episodes, one at a time, and gives each one's rows."""

from collections.abc import Iterator

from dealhall.analysis.grounding.episode import TEXT, TYPED, Episode, Finding
from dealhall.analysis.grounding.games import grounding_of
from dealhall.analysis.grounding.ledger import Commitment
from dealhall.analysis.table_format import NESTED, WHERE, Row, typed
from dealhall.journal.store import Journal
from dealhall.journal.transcript import transcripts
from dealhall.protocol.games import public_half

COMMITMENTS = WHERE | typed(int, "event table") | typed(str, "seat agent kind basis")  # The columns.
COMMITMENTS |= {"terms": NESTED, "fate": str, "ended_by": int, "played": NESTED}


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
    where, agents = episode.transcript.where, episode.transcript.agents
    for one in commitments:
        move = one.move
        yield {
            **where,
            "event": move["id"],
            "table": move["table"],
            "seat": move["seat"],
            "agent": agents[move["seat"]],
            "kind": one.kind,
            "basis": TEXT if one.kind == "promise" else TYPED,
            "terms": one.terms,
            "fate": one.fate,
            "ended_by": one.ended_by,
            "played": one.played,
        }


def agreement_rows(episode: Episode) -> Iterator[Row]:
    """One for each dialogue, from its text alone."""
    source = next((truth.get("source") for truth in episode.of_type("truth")), None)
    for table, _, reading in episode.dialogues.values():
        yield {
            "episode": episode.transcript.number,
            "source": source,
            "spoken": reading.spoken,
            "risk": reading.risk,
            "outcome": reading.outcome,
            "unread": reading.unread,
            "table": table,
        }
