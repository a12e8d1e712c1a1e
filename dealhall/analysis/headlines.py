"""Says in a sentence what a leaderboard shows, and no more than its tests support."""

from dealhall.analysis.results import Board
from dealhall.protocol import games


def headline(board: Board) -> str:
    """The words that follow the name of the agent with the highest mean payoff."""
    leader, *rivals = (score.agent for score in board.scores)
    if not rivals:
        return "had no rival."
    beaten = board.beaten_by(leader)
    others = [rival for rival in rivals if rival not in beaten]
    if not others:
        return "beats every rival."
    if all(board.comparisons[leader, rival].verdict == "too_few" for rival in rivals):
        return "has the highest mean, on too few shared blocks to test."
    if not beaten:
        return "has the highest mean, but is not shown to beat anyone."
    return f"beats {listed(beaten, 'and')}, and is not shown to beat {listed(others, 'or')}."


def listed(names: list[str], word: str) -> str:
    return f"{len(names)} rivals" if len(names) > 6 else games.listed(names, word)
