"""Says who won a run, and how surely. The report and the terminal print the same sentences."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from dealhall.analysis.boards import Board
from dealhall.analysis.headlines import certainty, listed
from dealhall.analysis.overall import Overall, Standing
from dealhall.analysis.results import Results

_MOST_NAMED = 3  # Winners, and the leaderboards of one winner.


def who_won(results: Results, *, in_full: bool = False) -> list[str]:
    """`in_full` names the winners of single leaderboards even where there is an overall one."""
    overall = list(_overall(results.overall)) if results.shows_overall else []
    if overall and results.leads_with_overall:
        return overall
    if results.of_game and results.of_game.of_teams:
        return ["Partners score alike, so no agent is named the winner."]
    if not any(board.scores for board in results.boards):
        return ["No episode has an outcome."]
    if not (boards := [board for board in results.boards if len(board.scores) > 1]):
        return ["No agent had a rival in the same role and condition, so there is no winner."]
    has_won = any(one.rank_interval == (1, 1) and one.beats for one in results.overall.standings)
    if not overall or (not has_won and all(board.is_untested for board in boards)):
        return list(_by_board(results, boards))
    more = (in_full or not has_won) and any(board.winner for board in boards)
    return [*overall, *(_by_board(results, boards) if more else ())]


def _by_board(results: Results, boards: Sequence[Board]) -> Iterator[str]:
    wins: dict[str, list[Board]] = {}
    for board in boards:
        if board.winner:
            wins.setdefault(board.winner, []).append(board)
    winners = sorted(wins, key=lambda agent: -len(wins[agent]))
    for agent in winners[:_MOST_NAMED]:
        tests = (board.comparisons[agent, one.agent] for board in wins[agent] for one in board.scores[1:])
        where = _where(results, wins[agent])
        yield f"{agent} wins {where}: it significantly beats every rival there ({certainty(tests)})."
    if more := winners[_MOST_NAMED:]:
        yield f"{more[0] if len(more) == 1 else f'Each of {len(more)} more agents'} also wins somewhere."
    if undecided := [board for board in boards if not board.winner]:
        if all(len(board.leaders) > 1 for board in undecided):
            why = "the highest mean is shared"
        elif all(board.is_untested for board in undecided):
            why = f"there are too few {results.method.unit}s for any result to count"
        else:
            why = "no agent significantly beats every rival"
        yield f"No winner is shown{' elsewhere' * bool(wins)}: {why}."


def _where(results: Results, boards: Sequence[Board]) -> str:
    if len(boards) > _MOST_NAMED:
        return f"{len(boards):,} of the leaderboards"
    roles: dict[str, list[str]] = {}
    for board in boards:
        roles.setdefault(board.condition, []).append(results.labels.players(board.role, board.condition))
    return ", and ".join(f"in {name}, among {listed(players, 'and')}" for name, players in roles.items())


def _overall(overall: Overall) -> Iterator[str]:
    groups = [list(group) for _, group in groupby(overall.standings, key=lambda one: one.group)]
    if not (contested := [group for group in groups if len(group) > 1]):
        yield "No agent had a rival on the same side and in the same condition, so there is no winner."
    for group in contested[:_MOST_NAMED]:
        roles = list(dict.fromkeys(role for one in group for role in one.roles))
        yield _of_group(overall, group, f"as {listed(roles, 'or')}" if len(groups) > 1 else "overall")


def _of_group(overall: Overall, group: Sequence[Standing], where: str) -> str:
    leader, *rivals = (one.agent for one in group)
    tests = [test for rival in rivals if (test := overall.compare(leader, rival))]
    beaten = group[0].beats
    if len(level := [one.agent for one in group if one.rank == 1]) > 1:
        tied = group[0].score == group[len(level) - 1].score
        why = f"{listed(level, 'and')} " + (
            "share the highest score" if tied else "each lead their own roles"
        )
    elif beaten == len(rivals):
        return f"{leader} wins {where}: it significantly beats every rival ({certainty(tests)})."
    elif all(test.verdict == "too_few" for test in tests):
        why = f"{leader} has the highest score, but there are too few {overall.unit}s to test"
    elif beaten:
        why = f"{leader} has the highest score, but significantly beats only {beaten} of {len(rivals)} rivals"
    else:
        why = f"{leader} has the highest score, but is not shown to beat anyone"
    return f"No winner is shown {where}: {why}."
