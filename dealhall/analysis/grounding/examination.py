"""Examines a run's finished episodes, one at a time, and gives each one's rows."""

from collections.abc import Iterator

from dealhall.analysis.grounding import statements
from dealhall.analysis.grounding.case import TEXT, TYPED, Case, Finding
from dealhall.analysis.grounding.games import grounding_of
from dealhall.analysis.grounding.ledger import Commitment
from dealhall.analysis.table_format import NESTED, WHERE, Row, typed
from dealhall.journal.store import Journal
from dealhall.journal.transcript import transcripts
from dealhall.protocol.games import public_half

COMMITMENTS = WHERE | typed(int, "event table") | typed(str, "seat agent kind basis")  # The columns.
COMMITMENTS |= {"terms": NESTED, "fate": str, "ended_by": int, "played": NESTED}


def cases(journal: Journal) -> Iterator[Case]:
    game = public_half(journal.header.study.game)
    return (case for transcript in transcripts(journal) if (case := Case(transcript, game)).of_type("result"))


def examine(journal: Journal) -> Iterator[tuple[Case, list[Finding]]]:
    grounding = grounding_of(journal.header.study.game)
    look_back = grounding.across_episodes(journal) if grounding.across_episodes else None
    for case in cases(journal):
        yield case, grounding.findings(case, look_back(case) if look_back else ())


def finding_row(case: Case, finding: Finding) -> Row:
    plan, scale = case.transcript.plan, 10**case.game.decimals
    return {
        "episode": case.transcript.number,
        "kind": finding.kind,
        "seats": finding.seats,
        "evidence": finding.evidence,
        "explanation": finding.explanation,
        "basis": finding.basis,
        "lost": finding.lost / scale if finding.lost and scale > 1 else finding.lost,
        "condition": plan.condition,
        "block": plan.block,
        "agents": [plan.place(seat).agent for seat in finding.seats],
        **finding.details,
    }


def commitment_rows(case: Case, commitments: list[Commitment]) -> Iterator[Row]:
    where, agents = case.transcript.where, case.transcript.agents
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


def agreement_row(case: Case) -> Row | None:
    """From the text alone, for an episode of two parties whose talk is whole."""
    if len(case.briefs) != 2 or case.gaps:
        return None
    spoken, risk = case.reading
    if not case.items:
        spoken = _spoken_price(case) if grounding_of(case.game.name).speaks_prices else None
    source = next((truth.get("source") for truth in case.of_type("truth")), None)
    return {"episode": case.transcript.number, "source": source, "spoken": spoken, "risk": risk}


def _spoken_price(case: Case) -> dict[str, dict[str, int]] | None:
    """The last price that one side named, if the other then named it too or said that it accepts."""
    price, maker, agreed = None, None, False
    for seat, text in case.talk:
        named, stance = statements.read_price(text), statements.read_stance(text)
        if seat != maker and price is not None and (named == price or (named is None and stance)):
            agreed = True
        elif named not in (None, price) or stance is False:
            price, maker, agreed = named, seat, False
    return {seat: {"price": price} for seat in case.briefs} if agreed and price is not None else None
