"""Counts the dialogues whose terms were read, and says in plain words why the rest were not."""

from collections import Counter
from typing import NamedTuple

from dealhall.analysis.grounding.episode import Episode
from dealhall.analysis.reading.steps import Outcome, Unread
from dealhall.base.words import counted

OUTCOMES = {
    Outcome.DEAL: "a deal",
    Outcome.DIFFERENT_TERMS: "closed on different terms",
    Outcome.UNANSWERED: "last offer unanswered",
    Outcome.NO_DEAL: "no deal",
}
_REASONS = {
    Unread.NO_TEXT: "nothing was said",
    Unread.NO_TERMS: "no terms were found",
    Unread.OTHER_LANGUAGE: "not in English",
    Unread.MORE_SPEAKERS: "more than two speakers",
    Unread.WORDS_WITHDRAWN: "somebody withdrew their words",
}
_ADVICE = {
    Unread.OTHER_LANGUAGE: "Translate the talk, or add a language model's reading with --model.",
    Unread.MORE_SPEAKERS: "A language model can try to follow them, with --model.",
    Unread.WORDS_WITHDRAWN: "Half of a talk is no evidence, so none of it is read.",
}
_NOT_A_PRICE = (
    "A price was looked for. If the talk is about something else, import it with --items or --case."
)
_OTHER_NAMES = "Check that the items or options were imported under the names that the speakers use."


class Gap(NamedTuple):
    """The dialogues that went unread for one reason."""

    dialogues: int
    reason: str
    advice: str
    first: int  # An episode to look at.


def why_unread(episode: Episode, unread: Unread) -> tuple[str, str]:
    """The reason, and what to do about it, if anything."""
    advice = _ADVICE.get(unread, "")
    if unread is Unread.NO_TERMS and episode.is_imported:
        known = next(iter(episode.briefs.values()))["facts"].keys()
        if not known & {"side", "values", "resources"}:  # A corpus's own format knows what it is about.
            advice = _OTHER_NAMES if known & {"items", "issues", "scores"} else _NOT_A_PRICE
    return _REASONS[unread], advice


def has_typed_moves(episode: Episode) -> bool:
    return any(map(episode.of_type, ("offer", "accept", "commit")))


def words_were_examined(episode: Episode, seat: str | None = None) -> bool:
    """Whether a finding that needs text could have been made: at each table with talk, or each of a seat's.

    In a game, words are also held against the move that they come with, and that takes no terms.
    """
    enough = (None,) if episode.is_imported else (None, Unread.NO_TERMS)
    own = [one for one in episode.dialogues.values() if seat is None or seat in episode.seats_at[one.table]]
    return bool(own) and all(one.reading.unread in enough for one in own)


def can_be_checked(episode: Episode) -> bool:
    """For findings of any kind at all."""
    return not episode.is_imported or has_typed_moves(episode) or words_were_examined(episode)


class Coverage:
    """An episode with many tables and no words at all counts as one dialogue, in which nothing was said."""

    def __init__(self) -> None:
        self.outcomes = Counter[Outcome]()  # Of those that were read.
        self.typed = 0  # Episodes with typed moves, which are examined whatever the text.
        self.examined = 0  # Episodes in which the words were.
        self._unread = Counter[tuple[str, str]]()
        self._first: dict[tuple[str, str], int] = {}

    def add(self, episode: Episode) -> None:
        self.typed += not episode.is_imported or has_typed_moves(episode)
        self.examined += words_were_examined(episode)
        for _, _, reading in episode.dialogues.values():
            if reading.unread:
                self._add_unread(episode, reading.unread)
            elif reading.outcome:
                self.outcomes[reading.outcome] += 1
        if not episode.dialogues:
            self._add_unread(episode, Unread.NO_TEXT)

    def _add_unread(self, episode: Episode, unread: Unread) -> None:
        self._unread[why := why_unread(episode, unread)] += 1
        self._first.setdefault(why, episode.transcript.number)

    @property
    def read(self) -> int:
        return self.outcomes.total()

    @property
    def total(self) -> int:
        return self.read + self._unread.total()

    @property
    def gaps(self) -> list[Gap]:
        return [Gap(count, *why, self._first[why]) for why, count in self._unread.most_common()]

    @property
    def headline(self) -> str:
        return f"Terms were read from the text of {self.read:,} of {counted(self.total, 'dialogue')}."

    def scope(self, findings: int, episodes: int) -> str:
        """A count of findings, with what it does and does not cover."""
        if not (findings or self.typed or self.examined):
            return "Nothing could be checked for findings: no text was read, and no offer was typed."
        words = f"{counted(findings, 'finding')} in {counted(episodes, 'episode')}"
        if self.examined == episodes:
            return f"{words}."
        if not self.examined:
            return f"{words}. No text was read, so this says nothing of findings that need text."
        unchecked = "was not checked" + " for findings that need text" * bool(self.typed)
        return f"{words}. The text of {episodes - self.examined:,} of them {unchecked}."
