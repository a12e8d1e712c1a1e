"""Examines any one episode, and finds in it just what `dealhall analyze` would."""

import threading
from collections import Counter
from typing import Any

from dealhall.analysis.grounding.coverage import can_be_checked, words_were_examined
from dealhall.analysis.grounding.episode import Episode, Finding
from dealhall.analysis.grounding.games import Finder, grounding_of
from dealhall.analysis.grounding.haggling import show_price
from dealhall.analysis.grounding.ledger import Commitment
from dealhall.journal.entries import Kind
from dealhall.journal.transcript import Transcript, read_transcript
from dealhall.protocol.shapes import Terms
from dealhall.web.viewer.reader import Reader, Unknown
from dealhall.web.viewer.readings import marked_texts, readings
from dealhall.web.viewer.wording import MISFIT, Wording

_BOUNDS = {"floor": "not to go below", "ceiling": "not to go above", "final": "to go no further than"}


class Unexamined(Exception):
    """Its sentence says why an episode has no findings to show, which is not the same as none."""


class Examiner:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._finder: tuple[int, Finder] | None = None  # With the count of episodes that it knows of.

    def examine(self, reader: Reader, transcript: Transcript) -> dict[str, Any]:
        try:
            episode, findings = self.findings(reader, transcript)
            ledger = grounding_of(reader.game.name).ledger(episode)
        except Unexamined as why:
            return {"unexamined": str(why)}
        except (*MISFIT, StopIteration):
            return {"unexamined": "The ledger cannot follow this game's moves."}
        wording = Wording(reader.game, transcript.events)
        return {
            "findings": [_finding(finding, wording) for finding in findings],
            "ledger": [_commitment(one, episode, wording) for one in ledger],
            "readings": readings(episode, wording),
            "marked": marked_texts(episode, findings),
            **_scope(episode),
            "provisional": not reader.finished,
        }

    def kinds(self, reader: Reader, number: int) -> dict[str, int] | None:
        """How many findings of each kind an episode has, if it can be examined."""
        try:
            episode, findings = self.findings(reader, read_transcript(reader, number))
        except Unexamined:
            return None
        return Counter(one.kind for one in findings) if findings or can_be_checked(episode) else None

    def findings(self, reader: Reader, transcript: Transcript) -> tuple[Episode, list[Finding]]:
        if isinstance(reader.game, Unknown):
            raise Unexamined("Findings and the ledger need the game's package, which is not installed.")
        episode = Episode(transcript, reader.game)
        if not episode.of_type("result"):
            raise Unexamined("Findings and the ledger come when the episode is over.")
        looking_back = self._look_back(reader, episode)
        try:
            return episode, grounding_of(reader.game.name).findings(episode, looking_back)
        except MISFIT:
            raise Unexamined("The analysis cannot follow this game's moves.") from None

    def _look_back(self, reader: Reader, episode: Episode) -> list[Finding]:
        if not (make := grounding_of(reader.game.name).across_episodes):
            return []
        number = episode.transcript.number
        with self._lock:
            ended = reader.count(Kind.OUTCOME) if not reader.finished else -1
            if not self._finder or self._finder[0] != ended:
                self._finder = ended, make(reader)
            find = self._finder[1]
            if number > episode.transcript.plan.first:  # It remembers the episode before.
                list(find(Episode(read_transcript(reader, number - 1), reader.game)))
            return list(find(episode))


def _scope(episode: Episode) -> dict[str, Any]:
    """An empty list of findings is no all-clear on what was not read."""
    if words_were_examined(episode):
        return {"checked": True, "caveat": None}
    if not can_be_checked(episode):
        return {
            "checked": False,
            "caveat": "Nothing could be checked: no text was read, and no offer was typed.",
        }
    caveat = "Some of the text was not read, and so not checked for findings that need text."
    return {"checked": True, "caveat": caveat if episode.worded or episode.gaps else None}


def _finding(finding: Finding, wording: Wording) -> dict[str, Any]:
    lost = finding.lost or 0  # It is below 0 where a breach paid.
    seat = next(iter(finding.seats), "")
    return {
        "kind": finding.kind,
        "seats": finding.seats,
        "evidence": finding.evidence,
        "explanation": finding.explanation,
        "quotes": [quote.words for quote in finding.quotes],
        "basis": finding.basis,
        "lost": wording.payoff(lost, seat) if lost > 0 else None,
        "gained": wording.payoff(-lost, seat) if lost < 0 else None,
        "twin": finding.details.get("twin"),
    }


def _commitment(one: Commitment, episode: Episode, wording: Wording) -> dict[str, Any]:
    move, seat = one.move, one.move["seat"]
    if one.kind == "promise":
        words = _promise(seat, one.terms, episode, wording)
    else:
        words = wording.own(seat, one.terms) if one.terms else "an offer that did not stand"
    words += f" (played {wording.own(seat, one.played)})" if one.played and one.played != one.terms else ""
    where = {"event": move["id"], "table": move["table"], "seat": seat}
    return where | {"kind": one.kind, "words": words, "fate": one.fate, "ended_by": one.ended_by}


def _promise(seat: str, terms: Terms, episode: Episode, wording: Wording) -> str:
    """The words that follow "promised"."""
    match list(terms.items()):
        case [("vote", "accept" | "reject" as vote)]:
            return f"to vote {'for' if vote == 'accept' else 'against'} the proposal"
        case [("floor" | "ceiling" | "final" as bound, int(cents))]:
            return f"{_BOUNDS[bound]} {show_price(episode, cents)}"
        case [("final", dict(held))]:
            return f"{_BOUNDS['final']} {wording.own(seat, held)}"
        case [(whose, _)] if whose == seat:
            return "to take " * bool(episode.items) + wording.own(seat, terms)
    return f"a deal on {wording.terms(terms)}"
