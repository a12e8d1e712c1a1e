"""What was read from an episode's words, and where in them.

The page gets text already cut at its marks. A span counts Python's characters, which are not JavaScript's.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from dealhall.analysis.grounding.coverage import OUTCOMES, why_unread
from dealhall.analysis.grounding.episode import Dialogue, Episode, Finding
from dealhall.analysis.reading.steps import Act, Step, Unread
from dealhall.web.viewer.wording import Wording

Json = dict[str, Any]
_ACTS = {
    Act.PROPOSES: "proposes",
    Act.ACCEPTS: "accepts",
    Act.REFUSES: "refuses",
    Act.RETRACTS: "takes back",
    Act.QUITS: "ends the talk",
}


def readings(episode: Episode, wording: Wording) -> list[Json]:
    """One for each dialogue."""
    if not episode.dialogues:
        return [{"table": None, "unread": why_unread(episode, Unread.NO_TEXT)}]
    return [_reading(episode, dialogue, wording) for dialogue in episode.dialogues.values()]


def _reading(episode: Episode, dialogue: Dialogue, wording: Wording) -> Json:
    table, moves, reading = dialogue
    if reading.unread:
        return {"table": table, "unread": why_unread(episode, reading.unread)}
    return {
        "table": table,
        "outcome": reading.outcome,
        "words": reading.outcome and OUTCOMES[reading.outcome],
        "spoken": reading.spoken and wording.terms(reading.spoken),
        "risk": reading.risk,
        "closings": [moves[step.line]["id"] for step in reading.closings or ()],
        "steps": [_step(step, dialogue, wording) for step in reading.steps],
    }


def _step(step: Step, dialogue: Dialogue, wording: Wording) -> Json:
    terms = f" {wording.terms(step.terms)}" if step.terms else ""
    return {
        "event": dialogue.moves[step.line]["id"],
        "seat": step.seat,
        "words": _ACTS[step.act] + terms,
        "answers": None if step.answers is None else dialogue.moves[step.answers]["id"],
        "terms": [wording.terms(mark.terms) for mark in step.marks],
    }


def marked_texts(episode: Episode, findings: Sequence[Finding]) -> dict[int, list[Json]]:
    """By event: its text in pieces, each with the `terms` and the `findings` that it is part of, by index."""
    spans: dict[int, list[tuple[int, int, str, int]]] = {}
    for _, moves, reading in episode.dialogues.values():
        for step in reading.steps:
            for index, mark in enumerate(step.marks):
                spans.setdefault(moves[step.line]["id"], []).append((mark.start, mark.end, "terms", index))
    for index, finding in enumerate(findings):
        for quote in finding.quotes:
            spans.setdefault(quote.event, []).append((quote.start, quote.end, "findings", index))
    return {id: _cut(episode.transcript.events[id - 1]["text"], own) for id, own in spans.items()}


def _cut(text: str, spans: Iterable[tuple[int, int, str, int]]) -> list[Json]:
    """Spans may overlap."""
    edges: dict[int, list[tuple[str, int]]] = {0: [], len(text): []}
    for start, end, kind, index in spans:
        for edge in (start, end):
            edges.setdefault(min(edge, len(text)), []).append((kind, index))
    within: dict[str, set[int]] = {"terms": set(), "findings": set()}
    pieces = []
    for start, end in pairwise(sorted(edges)):
        for kind, index in edges[start]:
            within[kind] ^= {index}
        pieces.append({"text": text[start:end]} | {kind: sorted(own) for kind, own in within.items()})
    return pieces
