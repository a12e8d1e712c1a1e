"""Words for how each table ended, and for what its seats got there and elsewhere."""

from contextlib import suppress
from typing import Any

from dealhall.analysis.grounding.endings import (
    MATCHED,
    RELEASED,
    UNFINISHED,
    UNKNOWN,
    UNMATCHED,
    TableEnding,
    endings,
    ways_to_end,
)
from dealhall.analysis.grounding.episode import TEXT, Episode
from dealhall.protocol.games import Public, listed
from dealhall.protocol.shapes import Event
from dealhall.web.viewer.reader import Unknown
from dealhall.web.viewer.wording import MISFIT, Wording

Json = dict[str, Any]
_TALK = ("say", "offer", "accept", "reject", "leave")


def ways_of(game: Public) -> dict[str, str]:
    """Without a game's package, nothing says what its moves came to."""
    return {} if isinstance(game, Unknown) else ways_to_end(game)


def endings_of(episode: Episode) -> dict[int, TableEnding]:
    with suppress(*MISFIT):
        return endings(episode) if ways_of(episode.game) else {}
    return {}


class Outcomes:
    """Of the tables and seats whose events are in view."""

    def __init__(self, episode: Episode, seen: dict[int, Event], wording: Wording) -> None:
        self._episode, self._wording, self._words = episode, wording, ways_of(episode.game)
        self._results = {event["seat"]: event for event in seen.values() if event["type"] == "result"}
        self._endings = {
            table: ending
            for table, ending in endings_of(episode).items()
            if all(one["id"] in seen for one in episode.tables.get(table, ()) if one["type"] in _TALK)
        }
        self._kept: dict[str, list[int]] = {}
        for match in (event for event in seen.values() if event["type"] == "match"):
            for seat in episode.seats_at.get(match.get("table", 0), ()):
                self._kept.setdefault(seat, []).append(match["table"])
        self._is_market = any(len(brief["tables"]) > 1 for brief in episode.briefs.values())

    def of_table(self, table: int) -> Json | None:
        if not (ending := self._endings.get(table)) or ending.ways == (UNFINISHED,):
            return None
        seats = [seat for seat in self._episode.seats_at[table] if self._was_paid(seat) and self._is_market]
        ways = [way for way in ending.ways if not (way == UNKNOWN and self._episode.is_veiled)] or [UNKNOWN]
        return {
            "ways": [[way, self._words[way]] for way in ways],
            "terms": self._wording.terms(ending.terms) if ending.terms else None,
            "from_text": ending.basis == TEXT,
            "why": self._why(table, ending),
            "seats": {seat: self._beside(table, seat) for seat in seats},
        }

    def _why(self, table: int, ending: TableEnding) -> str:
        if RELEASED in ending.ways:
            return "The clearinghouse did not keep it, so it paid nothing."
        if {MATCHED, UNMATCHED}.intersection(ending.ways):
            return self._episode.game.matched_meaning
        passed = next((one for one in self._episode.tables.get(table, ()) if one.get("passed")), {})
        return f"It passed without the vote of {listed(passed['against'])}." if passed.get("against") else ""

    def of_seat(self, result: Event) -> str:
        """A few words to follow its payoff."""
        kept = self._kept.get(result["seat"]) if self._is_market else None
        if kept:
            return f"{self._wording.outcome(result)} at {_tables(kept)}"
        return self._wording.outcome(result)

    def sentence(self, result: Event) -> str:
        if "void" in result:
            return f"has no outcome, since the episode is void. {result['void']}"
        if result["payoff"] is None:
            return f"ends with no recorded payoff ({self.of_seat(result)})."
        words = f"ends with {self._wording.payoff(result['payoff'], result['seat'])}"
        words += "." if result["matched"] is None else f" ({self.of_seat(result)})."
        return words + (f" Released: {_tables(result['released'])}." if result.get("released") else "")

    def _was_paid(self, seat: str) -> bool:
        return self._results.get(seat, {}).get("payoff") is not None

    def _beside(self, table: int, seat: str) -> str:
        """What a seat ended with, told from one table of a market."""
        result, kept = self._results[seat], self._kept.get(seat, [])
        total = f"ends with {self._wording.payoff(result['payoff'], result['seat'])}"
        others = [self._deal_at(other, seat) for other in kept if other != table]
        if table in kept:
            return (
                f"{total} in all, from its deal here and {listed(others)}."
                if others
                else f"{total} from this deal."
            )
        if others:
            return f"{total} from elsewhere: {listed(others)}."
        return (
            f"{total} over all its tables."
            if result["matched"]
            else f"{total}, and no deal kept at any table."
        )

    def _deal_at(self, table: int, seat: str) -> str:
        partners = [other for other in self._episode.seats_at[table] if other != seat]
        return f"its deal with {listed(partners)} at table {table}"


def _tables(numbers: list[int]) -> str:
    return f"table{'s' * (len(numbers) > 1)} {listed([str(number) for number in numbers])}"
