"""The tables of a run's scores. The manual explains their columns."""

from collections.abc import Callable, Iterator, Sequence
from itertools import repeat
from typing import Any

from dealhall.analysis import groups
from dealhall.analysis.model_usage import COUNTS
from dealhall.analysis.questions import answers
from dealhall.analysis.results import Results
from dealhall.analysis.table_format import (
    FIGURE,
    FINE,
    INTERVAL,
    P_VALUE,
    WHERE,
    WHO,
    OncePerSource,
    ResultTable,
    ends,
    type_of,
    typed,
)

_Rows = Iterator[Sequence[Any]]


def _summary(results: Results) -> _Rows:
    for board in results.boards:
        for s in board.scores:
            figures = s.match_rate, s.mean_payoff, *ends(s.payoff_interval), *ends(s.match_interval)
            conduct = s.blocks, s.moves, s.missed, s.refused, s.failed
            yield board.condition, board.role, s.agent, s.episodes, *figures, *conduct, s.raw_mean_payoff


def _comparisons(results: Results) -> _Rows:
    for board in results.boards:
        for agent in board.comparisons.names:
            who = map(repeat, (board.condition, board.role, agent))
            yield from zip(*who, *board.comparisons.columns_of(agent), strict=False)


def _payoffs(names: str) -> Callable[[Results], dict[str, type | str]]:
    return lambda results: typed(FINE, names) if results.game.fractional else {}


def _answers(results: Results) -> _Rows:
    for question, found in answers(results):
        for a in found:
            who = a.condition, a.role, question.agent, question.rival
            test = a.difference, *ends(a.interval), a.p_holm, a.verdict
            yield *who, *test, a.unit, len(a.differences), a.blocks


def _conditions(results: Results) -> _Rows:
    if between := results.between_conditions:
        yield from between.sizes


def _condition_comparisons(results: Results) -> Iterator[dict[str, Any]]:
    if between := results.between_conditions:
        yield from (one.row for one in between.comparisons)


def _inputs(results: Results) -> _Rows:
    for u in results.unfamiliar:
        yield u.condition, u.role, u.agent, u.input, u.moves, u.share, *u.trained, *u.met


def _episodes(results: Results) -> Iterator[dict[str, Any]]:
    return (row for rows in (results.of_game.rows.values() if results.of_game else ()) for row in rows)


@OncePerSource
def _episode_columns(results: Results) -> dict[str, type | str]:
    """They are whatever the game's measures read."""
    samples: dict[str, dict[type, Any]] = {}
    for row in _episodes(results):
        for name, value in row.items():
            samples.setdefault(name, {})[type(value)] = value
    kinds = {name: type_of(found.values()) for name, found in samples.items()}
    return {name: FIGURE if kind is float else kind for name, kind in kinds.items()}


def _unmeasured(results: Results) -> list[str]:
    """A game's other columns can hold anything, such as a side's limit."""
    own = results.of_game
    measured = {*WHERE, "position", "left_out", *(own.shares if own else ()), *(own.means if own else ())}
    return [name for name in _episode_columns(results) if name not in measured]


def _measures(results: Results) -> _Rows:
    for m in results.of_game.measures.values() if results.of_game else ():
        yield m.condition, m.name, m.against or None, m.value, *ends(m.interval), m.n, m.blocks


def _models(results: Results) -> _Rows:
    for u in results.usages:
        who = u.condition, u.role, u.agent, u.asked_for
        figures = u.compliance, *(u.counts[key] for key in COUNTS), u.latency
        yield *who, *figures, u.served_as, bool(u.changes), u.self_reported


_PAIR: dict[str, type | str] = WHO | {"rival": str, "difference": FIGURE}
_TEST: dict[str, type | str] = {"p_holm": P_VALUE, "verdict": str}
SUMMARY = ResultTable(
    {**WHO, "n": int, **typed(FIGURE, "match_rate mean_payoff ci_low ci_high match_ci_low match_ci_high")}
    | {**typed(int, "blocks moves missed refused failed"), "raw_mean_payoff": FIGURE},
    _summary,
    _payoffs("mean_payoff ci_low ci_high raw_mean_payoff"),
)
COMPARISONS = ResultTable(
    {**_PAIR, **_TEST, **INTERVAL, "shared": int, "raw_difference": FIGURE},
    _comparisons,
    _payoffs("difference ci_low ci_high raw_difference"),
)
ANSWERS = ResultTable(
    {**_PAIR, **INTERVAL, **_TEST, "unit": str, **typed(int, "units blocks")},
    _answers,
    _payoffs("difference ci_low ci_high"),
)
CONDITIONS = ResultTable({"condition": str, **typed(int, "groups people episodes")}, _conditions)
CONDITION_COMPARISONS = ResultTable(groups.COLUMNS, _condition_comparisons)
INPUTS = ResultTable(
    {
        **WHO,
        "input": str,
        "moves": int,
        **typed(FIGURE, "share trained_low trained_high met_low met_high"),
    },
    _inputs,
)
EPISODES = ResultTable(WHERE, _episodes, _episode_columns, private=_unmeasured)
MEASURES = ResultTable(
    {**typed(str, "condition measure against"), "value": FIGURE, **INTERVAL, **typed(int, "n blocks")},
    _measures,
)
MODELS = ResultTable(
    {**WHO, "model": str, "first_try_rate": FIGURE, **dict.fromkeys(COUNTS, int)}
    | {"median_seconds": FIGURE, "served": str, **typed(bool, "model_changed self_reported")},
    _models,
)
