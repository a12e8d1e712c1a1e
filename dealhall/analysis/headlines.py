"""Says in words what a leaderboard shows, and no more than its tests support."""

import math
from collections.abc import Iterable, Iterator

from dealhall.analysis.boards import Board
from dealhall.analysis.intervals import Interval
from dealhall.analysis.labels import USUAL_PLACES
from dealhall.analysis.overall import Overall, Standing
from dealhall.analysis.pairs import Comparison
from dealhall.analysis.results import Results
from dealhall.protocol import games

# The files' `tie` is only a lack of evidence, and no words for people may make more of it.
VERDICTS = {
    "better": "better",
    "worse": "worse",
    "tie": "not shown to differ",
    "too_few": "too few to test",
}
_MOST_NAMED = 6


def headline(board: Board) -> str:
    """The words that follow the names of those with the highest mean payoff."""
    leader, *rivals = (score.agent for score in board.scores)
    if not rivals:
        return "had no rival."
    if len(board.leaders) > 1:
        return "share the highest mean, so there is no winner."
    if board.winner:
        return f"wins: it beats every rival ({certainty(board.comparisons[leader, r] for r in rivals)})."
    beaten = board.beaten_by(leader)
    others = [rival for rival in rivals if rival not in beaten]
    if victors := [rival for rival in others if board.comparisons[leader, rival].verdict == "worse"]:
        return f"has the highest mean, but where both played it is beaten by {listed(victors, 'and')}."
    if board.unlinked and not beaten:
        words = "has the highest mean, but met other opponents than its rivals."
    elif board.is_untested:
        words = "has the highest mean, on too few shared blocks to test."
    elif not beaten:
        words = "has the highest mean, but is not shown to beat anyone."
    else:
        words = f"beats {listed(beaten, 'and')}, and is not shown to beat {listed(others, 'or')}."
    nearest = board.comparisons[leader, others[0]]
    if nearest.difference is None:
        return words
    difference = signed(nearest.difference, nearest.interval, board.places)
    alike = ", with the same opponents" * board.uneven_opponents
    return f"{words} Against {others[0]}{alike}, the difference is {difference}."


def standing(board: Board) -> str:
    """As `headline`, for one cell of a table."""
    leader, *rivals = (score.agent for score in board.scores)
    if not rivals:
        return "had no rival"
    if len(board.leaders) > 1:
        return "equal means: no winner"
    if board.winner:
        return "beats every rival"
    if beaten := len(board.beaten_by(leader)):
        return f"beats {beaten} of {len(rivals)} rivals"
    if board.unlinked:
        return "met other opponents: no rank"
    return "too few blocks to test" if board.is_untested else "not shown to beat anyone"


def certainty(comparisons: Iterable[Comparison]) -> str:
    """A bound on their corrected p-values, which rounding never makes stronger."""
    p = max(1.0 if one.p_holm is None else one.p_holm for one in comparisons)
    return "p < 0.001" if p < 0.001 else f"p ≤ {math.ceil(round(1000 * p, 9)) / 1000:g}"


def leaders(results: Results) -> Iterator[str]:
    """For each role, who leads in the most conditions. A mean that another shares is no lead."""
    for role in results.study.roles:
        boards = [b for b in results.boards if b.role == role and len(b.scores) > 1 and not b.unlinked]
        among, led = f"Among {results.labels.players(role)}", dict[str, list[Board]]()
        for board in (b for b in boards if len(b.leaders) == 1):
            led.setdefault(board.scores[0].agent, []).append(board)
        if led:
            agent = max(led, key=lambda agent: len(led[agent]))
            won = sum(board.winner == agent for board in led[agent])
            yield (
                f"{among}, {agent} has the highest mean in {len(led[agent])} of "
                f"{len(boards)} condition{'s' * (len(boards) > 1)}, "
                f"and is shown to beat every rival in {won or 'none'}."
            )
        elif boards:
            yield f"{among}, no agent alone has the highest mean in any condition."


def signed(difference: float, interval: Interval = None, places: int = USUAL_PLACES) -> str:
    value, *ends = (f"{one:+z,.{places}f}" for one in (difference, *(interval or ())))
    return value + (f" ({' to '.join(ends)})" if ends else "")


def overall_scope(results: Results) -> str:
    """What its intervals and tests speak of."""
    if not results.scale:
        return f"Intervals and tests count each {'market' if results.study.people else 'block'} once."
    if results.overall.unit == "case":
        return "Intervals and tests count each case once, and so speak of other cases like these."
    return "Intervals and tests count blocks of this one case, and say nothing of any other."


def overall_meaning(results: Results) -> str:
    if results.scale:
        return f"A score runs from {results.scale.what}. All cases count alike, as do their sides."
    return (
        "A score of 1 is par for a role, about what its better agents earn. 0 is earning nothing, or less "
        "where losses are usual. All conditions count alike, as do their roles."
    )


def rank_range(standing: Standing) -> str:
    best, worst = standing.rank_interval
    return str(best) if best == worst else f"{best} to {worst}"


def overall_caveats(overall: Overall) -> Iterator[str]:
    if overall.groups > 1:
        yield "The groups did not play the same sides in the same conditions, and so are ranked apart."
    if partial := [one.agent for one in overall.standings if one.stayed_out]:
        yield f"A role that an agent did not enter scores 0. That holds back {_some(partial, 'agents')}."
    if adjusted := [agent for agent in overall.adjusted if agent not in partial]:
        yield (
            f"The scores of {_some(adjusted, 'agents')} allow for the conditions that they did "
            "not play, by how the other agents did there."
        )


def caveats(results: Results) -> list[str]:
    """Where the agents did not meet the same luck, and what the scores do about it."""
    found, luck = [], results.luck
    boards = [board for board in results.boards if luck and board.role == luck.role and len(board.scores) > 1]
    if luck and any(board.is_adjusted and board.condition in results.net_of_luck for board in boards):
        found.append(
            f"{luck.role.capitalize()}s were dealt different {luck.what}, so their payoffs are net of that "
            f"luck: what each would earn on its condition's average {luck.what}."
        )
    if luck and (raw := [board.condition for board in boards if board.condition not in results.net_of_luck]):
        found.append(
            f"In {games.listed(raw)}, {luck.role}s are scored as published, with the luck of their own "
            f"{luck.what} left in. Their order is largely that luck."
        )
    if apart := results.on_other_markets:
        found.append(
            f"In {_some(apart, 'conditions')}, line-ups played different markets, so that no outside agent "
            "met one twice. The tests hold, but need more blocks."
        )
    if results.conditions_differ_in_markets:
        found.append(
            "The conditions did not all play the same markets, so that no outside agent met one twice. "
            "Part of any difference between two conditions is luck."
        )
    if closed := results.with_closed_tables:
        found.append(
            f"In {_some(closed, 'conditions')}, an outside agent had no table with itself or its owner's "
            "others. Its rivals lost tables by lot, to match."
        )
    if uneven := _conditions(b for b in results.boards if b.uneven_opponents and not b.unlinked):
        found.append(
            f"In {uneven}, no outside agent faced itself or its owner's others. A pair is compared against "
            "the opponents that both faced, and mean payoffs allow for the rest."
        )
    if unlinked := _conditions(board for board in results.boards if board.unlinked):
        found.append(
            f"In {unlinked}, the agents faced different opponents, with too few in common to allow for "
            "that. Their mean payoffs do not rank them. Add an agent that all can face."
        )
    return found


def _conditions(boards: Iterable[Board]) -> str:
    names = list(dict.fromkeys(board.condition for board in boards))
    return _some(names, "conditions") if names else ""


def _some(names: list[str], plural: str) -> str:
    return f"{len(names):,} {plural}" if len(names) > _MOST_NAMED else games.listed(names)


def listed(names: list[str], word: str) -> str:
    return f"{len(names)} rivals" if len(names) > _MOST_NAMED else games.listed(names, word)
