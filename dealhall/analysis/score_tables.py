"""The tables that add a run up: scores, comparisons, measures and trouble. The manual has their columns."""

from collections.abc import Iterator, Sequence
from typing import Any

from dealhall.analysis.model_usage import COUNTS
from dealhall.analysis.questions import answers
from dealhall.analysis.results import Results
from dealhall.analysis.table_format import (
    FIGURE,
    INTERVAL,
    NESTED,
    P_VALUE,
    WHERE,
    Columns,
    ResultTable,
    Row,
    ends,
)

_Rows = Iterator[Sequence[Any]]
_WHO: dict[str, type | str] = {"condition": str, "role": str, "agent": str}


def _summary(results: Results) -> _Rows:
    for board in results.boards:
        for s in board.scores:
            figures = s.match_rate, s.mean_payoff, *ends(s.payoff_interval), *ends(s.match_interval)
            conduct = s.blocks, s.moves, s.missed, s.refused, s.failed
            yield board.condition, board.role, s.agent, s.episodes, *figures, *conduct, s.raw_mean_payoff


SUMMARY = ResultTable(
    _WHO
    | {"n": int, "match_rate": FIGURE, "mean_payoff": FIGURE, **INTERVAL}
    | {"match_ci_low": FIGURE, "match_ci_high": FIGURE}
    | dict.fromkeys(("blocks", "moves", "missed", "refused", "failed"), int)
    | {"raw_mean_payoff": FIGURE},
    _summary,
)


def _comparisons(results: Results) -> _Rows:
    for board in results.boards:
        for pair, c in board.comparisons.items():
            test = c.difference, c.p_holm, c.verdict, *ends(c.interval)
            yield board.condition, board.role, *pair, *test, c.shared, c.raw_difference


COMPARISONS = ResultTable(
    _WHO
    | {"rival": str, "difference": FIGURE, "p_holm": P_VALUE, "verdict": str, **INTERVAL}
    | {"shared": int, "raw_difference": FIGURE},
    _comparisons,
)


def _answers(results: Results) -> _Rows:
    for question, found in answers(results):
        for a in found:
            test = a.difference, *ends(a.interval), a.p_holm, a.verdict
            yield (
                a.condition,
                a.role,
                question.agent,
                question.rival,
                *test,
                a.unit,
                len(a.differences),
                a.blocks,
            )


ANSWERS = ResultTable(
    _WHO
    | {"rival": str, "difference": FIGURE, **INTERVAL, "p_holm": P_VALUE, "verdict": str}
    | {"unit": str, "units": int, "blocks": int},
    _answers,
)


def _inputs(results: Results) -> _Rows:
    return (
        (u.condition, u.role, u.agent, u.input, u.moves, u.share, *u.trained, *u.met)
        for u in results.unfamiliar
    )


INPUTS = ResultTable(
    _WHO
    | {"input": str, "moves": int}
    | dict.fromkeys(("share", "trained_low", "trained_high", "met_low", "met_high"), FIGURE),
    _inputs,
)


def _episodes(results: Results) -> Iterator[Row]:
    return (row for rows in (results.of_game.rows.values() if results.of_game else ()) for row in rows)


def _episode_columns(results: Results) -> Columns:
    """They are whatever the game's measures read."""
    columns = dict(WHERE)
    for row in _episodes(results):
        for name, value in row.items():
            columns[name] = FIGURE if isinstance(value, float) else columns.get(name, NESTED)
    return columns


EPISODES = ResultTable(WHERE, _episodes, _episode_columns)


def _measures(results: Results) -> _Rows:
    for m in results.of_game.measures.values() if results.of_game else ():
        yield m.condition, m.name, m.against or None, m.value, *ends(m.interval), m.n, m.blocks


MEASURES = ResultTable(
    {"condition": str, "measure": str, "against": str, "value": FIGURE, **INTERVAL, "n": int, "blocks": int},
    _measures,
)


def _models(results: Results) -> _Rows:
    for u in results.usages:
        figures = u.compliance, *(u.counts[key] for key in COUNTS), u.latency
        yield (
            u.condition,
            u.role,
            u.agent,
            u.asked_for,
            *figures,
            u.served_as,
            bool(u.changes),
            u.self_reported,
        )


_MODEL: dict[str, type | str] = {"model": str, "first_try_rate": FIGURE}
MODELS = ResultTable(
    _WHO
    | _MODEL
    | dict.fromkeys(COUNTS, int)
    | {"median_seconds": FIGURE, "served": str, "model_changed": bool, "self_reported": bool},
    _models,
)

INCIDENTS = ResultTable[Results](
    {"agent": str, "role": str, "kind": str, "times": int, "detail": str}, lambda results: results.incidents
)
