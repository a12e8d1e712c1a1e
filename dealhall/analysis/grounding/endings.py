"""How each table ended. `dialogues.csv`, `deals`, the report and the viewer all ask here."""

from typing import NamedTuple

from dealhall.analysis.grounding.episode import TEXT, TYPED, Episode
from dealhall.analysis.reading.steps import Outcome, Reading, Unread
from dealhall.journal.transcript import matched_in_words
from dealhall.protocol.games import TALK, Public
from dealhall.protocol.shapes import Terms
from dealhall.protocol.tables import TableState

RELEASED, UNKNOWN, VOID, UNFINISHED = "released", "unknown", "void", "unfinished"
MATCHED, UNMATCHED, TIED = "matched", "unmatched", "tied"
_WON = "won"


class Ending(NamedTuple):
    """What the talk came to."""

    outcome: Outcome | None
    terms: Terms | None = None
    basis: str | None = None


class TableEnding(NamedTuple):
    """What the talk came to, and what then came of that."""

    ways: tuple[str, ...]  # Keys of `ways_to_end`, the main one first.
    terms: Terms | None = None
    basis: str | None = None


def ways_to_end(game: Public) -> dict[str, str]:
    """Each way in which a table of this game can end, with its words."""
    ways: dict[str, str] = {}
    if _ends_in_a_deal(game):
        ways[Outcome.DEAL.value] = "deal"
        if game.table_kind.closed_by_a_move:
            ways[RELEASED] = "deal released"
        ways[Outcome.NO_DEAL.value] = "no deal"
        if not game.table_kind.deal_is_final:
            ways[Outcome.DIFFERENT_TERMS.value] = "closed on different terms"
            ways[Outcome.UNANSWERED.value] = "last offer unanswered"
            ways[UNKNOWN] = "outcome unknown"
    if _deeds_decide(game):
        ways |= {MATCHED: game.matched_word, UNMATCHED: matched_in_words(game, False)}
        if game.matched_word == _WON:
            ways |= {UNMATCHED: "lost", TIED: "tied"}
    return ways | {VOID: "void", UNFINISHED: "unfinished"}


def _deeds_decide(game: Public) -> bool:
    """A result's `matched` tells how the seats' deeds turned out, and not whether they agreed."""
    return not game.table_kind.deal_is_final and game.name != TALK


def _ends_in_a_deal(game: Public) -> bool:
    """Partners who agree on each next move of a contest have no last deal."""
    return game.values_terms or not _deeds_decide(game)


def endings(episode: Episode) -> dict[int, TableEnding]:
    """By table."""
    return {table: _table_ending(episode, table) for table in sorted(episode.seats_at)}


def _table_ending(episode: Episode, table: int) -> TableEnding:
    game = episode.game
    if not episode.of_type("result"):
        return TableEnding((UNFINISHED,))
    if episode.is_void:
        return TableEnding((VOID,))
    deeds: tuple[str, ...] = ()
    if _deeds_decide(game):
        results = [episode.results[seat] for seat in episode.seats_at[table] if seat in episode.results]
        tied = game.matched_word == _WON and any(one.get("tied") for one in results)
        deeds = (TIED if tied else MATCHED if all(one["matched"] for one in results) else UNMATCHED,)
    if not _ends_in_a_deal(game):
        return TableEnding(deeds)
    outcome, terms, basis = ending_of(episode, table)
    if outcome is Outcome.DEAL and game.table_kind.closed_by_a_move and not is_kept(episode, table):
        return TableEnding((RELEASED,), terms, basis)
    return TableEnding((outcome.value if outcome else UNKNOWN, *deeds), terms, basis)


def is_kept(episode: Episode, table: int) -> bool:
    """A match keeps a table's deal. In a game that announces none, its seats' being matched does."""
    if episode.matches:
        return table in episode.matches
    return all(episode.results.get(seat, {}).get("matched") for seat in episode.seats_at[table])


def ending_of(episode: Episode, table: int) -> Ending:
    """What was typed or recorded comes first, and the words fill in what it leaves open."""
    state = TableState(episode.game.table_kind)
    for event in episode.tables.get(table, ()):
        state.see(event)
    recorded = {result["matched"] for result in episode.of_type("result")} if episode.is_imported else {None}
    if state.deal and recorded != {False}:
        return Ending(Outcome.DEAL, state.deal["terms"], TYPED)
    if state.kind.deal_is_final:  # The game knows no other way to make one.
        match = episode.matches.get(table)
        return Ending(Outcome.DEAL, match["terms"], TYPED) if match else Ending(Outcome.NO_DEAL, None, TYPED)
    entered = {commit["seat"]: commit["terms"].get(commit["seat"]) for commit in episode.commits()}
    all_entered = entered.keys() == episode.briefs.keys()
    if recorded == {False}:
        return Ending(Outcome.DIFFERENT_TERMS if all_entered else Outcome.NO_DEAL, None, TYPED)
    if recorded == {True} and all_entered:
        return Ending(Outcome.DEAL, entered, TYPED)
    dialogue = episode.dialogues.get(table)  # Only now, since reading takes time.
    reading = dialogue.reading if dialogue else Reading(unread=Unread.NO_TEXT)
    if recorded == {True}:
        return Ending(Outcome.DEAL, reading.spoken, TEXT if reading.spoken else TYPED)
    if reading.unread:  # Typed offers that nobody accepted may yet have been agreed to, in words unread.
        is_silent = reading.unread is Unread.NO_TEXT and not episode.is_imported
        return Ending(Outcome.NO_DEAL, None, TYPED) if is_silent else Ending(None)
    return Ending(reading.outcome, reading.spoken if reading.outcome is Outcome.DEAL else None, TEXT)
