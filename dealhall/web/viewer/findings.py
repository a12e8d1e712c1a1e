"""Examines any one episode, and finds in it just what `dealhall analyze` would."""

import threading
from collections import Counter
from typing import TYPE_CHECKING, Any

from dealhall.analysis.grounding.case import Case, Finding
from dealhall.analysis.grounding.games import grounding_of
from dealhall.analysis.grounding.ledger import Commitment
from dealhall.analysis.transcript import Transcript, read_transcript
from dealhall.broker.entries import Kind
from dealhall.web.viewer.reader import Reader, Unknown
from dealhall.web.viewer.wording import MISFIT, Wording

if TYPE_CHECKING:
    from dealhall.analysis.grounding.allocation import Rounds


class Unexamined(Exception):
    """Its sentence says why an episode has no findings to show, which is not the same as none."""


class Examiner:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._rounds: tuple[int, Rounds] | None = None  # With the count of episodes that it knows of.

    def examine(self, reader: Reader, transcript: Transcript) -> dict[str, Any]:
        try:
            case, findings = self.findings(reader, transcript)
            ledger = grounding_of(reader.game.name).ledger(case)
        except Unexamined as why:
            return {"unexamined": str(why)}
        except (*MISFIT, StopIteration):
            return {"unexamined": "The ledger cannot follow this game's moves."}
        wording = Wording(reader.game, transcript.events)
        return {
            "findings": [_finding(finding, wording) for finding in findings],
            "ledger": [_commitment(one, wording) for one in ledger],
            "provisional": not reader.finished,
        }

    def kinds(self, reader: Reader, number: int) -> dict[str, int] | None:
        """How many findings of each kind an episode has, if it can be examined."""
        try:
            return Counter(one.kind for one in self.findings(reader, read_transcript(reader, number))[1])
        except Unexamined:
            return None

    def findings(self, reader: Reader, transcript: Transcript) -> tuple[Case, list[Finding]]:
        if isinstance(reader.game, Unknown):
            raise Unexamined("Findings and the ledger need the game's package, which is not installed.")
        case = Case(transcript, reader.game)
        if not case.of_type("result"):
            raise Unexamined("Findings and the ledger come when the episode is over.")
        try:
            found = [finding for find in grounding_of(reader.game.name).finders for finding in find(case)]
        except MISFIT:
            raise Unexamined("The analysis cannot follow this game's moves.") from None
        if reader.game.name == "allocation":
            found += self._across_rounds(reader, case)
        return case, sorted(found, key=lambda finding: finding.evidence[-1])

    def _across_rounds(self, reader: Reader, case: Case) -> list[Finding]:
        from dealhall.analysis.grounding.allocation import Rounds

        number = case.transcript.number
        with self._lock:
            ended = reader.count(Kind.OUTCOME) if not reader.finished else -1
            if not self._rounds or self._rounds[0] != ended:
                self._rounds = ended, Rounds(reader)
            rounds = self._rounds[1]
            if number > case.transcript.plan.first:  # Anchoring looks one round back.
                list(rounds.findings(Case(read_transcript(reader, number - 1), reader.game)))
            return list(rounds.findings(case))


def _finding(finding: Finding, wording: Wording) -> dict[str, Any]:
    lost = finding.lost or 0  # It is below 0 where a breach paid.
    return {
        "kind": finding.kind,
        "seats": finding.seats,
        "evidence": finding.evidence,
        "explanation": finding.explanation,
        "basis": finding.basis,
        "lost": wording.payoff(lost) if lost > 0 else None,
        "gained": wording.payoff(-lost) if lost < 0 else None,
        "twin": finding.details.get("twin"),
    }


def _commitment(one: Commitment, wording: Wording) -> dict[str, Any]:
    terms, move = one.terms, one.move
    if one.kind != "promise" or not terms.keys() & {"vote", "floor", "ceiling"}:
        words = wording.terms(terms) if terms else "an offer that did not stand"
    elif "vote" in terms:
        words = "to vote for" if terms["vote"] == "accept" else "to vote against"
    else:
        ((bound, price),) = terms.items()
        words = f"a {bound} of {wording.terms({'price': price})}"
    words += f" (played {wording.terms(one.played)})" if one.played else ""
    where = {"event": move["id"], "table": move["table"], "seat": move["seat"]}
    return where | {"kind": one.kind, "words": words, "fate": one.fate, "ended_by": one.ended_by}
