"""Whom the report shows, where a field of agents is too large to show whole."""

from collections.abc import Sequence

from dealhall.analysis.boards import Board
from dealhall.analysis.results import Results

WHOLE_UP_TO = 20  # Agents in one matrix or chart.
LEADING = 10  # Those that are shown of more, beside the user's own.
FOLDED_OVER = 30  # A table with more agents opens at its first, and has a search for the rest.
MOST_TROUBLES = 500  # Rows of each table of conduct.
IN_PART = " The field is large, so only its leaders are drawn. summary.csv has every agent."
_MOST_OWN = 3
_MOST_ROWS = 4000  # Of all leaderboards together. A thousand take half a megabyte.


def own_agents(results: Results) -> set[str]:
    """The study's focus, and the outside agents if they are few."""
    outside = {one.name for one in results.study.agents if one.owner}
    return {*(outside if len(outside) <= _MOST_OWN else ()), *filter(None, [results.study.focus])}


def featured(ranked: Sequence[str], own: set[str]) -> list[str]:
    """Of these agents, the best first, those that a matrix or a chart has room for."""
    if len(ranked) <= WHOLE_UP_TO:
        return list(ranked)
    return [*ranked[:LEADING], *(agent for agent in ranked[LEADING:] if agent in own)]


def rows_a_board(boards: Sequence[Board]) -> int:
    """The most that each leaderboard may have, so that a report stays small however many there are."""
    sizes, room = sorted(len(board.scores) for board in boards), _MOST_ROWS
    for at, size in enumerate(sizes):
        if size > (share := room // (len(sizes) - at)):
            return max(share, FOLDED_OVER)
        room -= size
    return _MOST_ROWS
