"""The tables of a run's result files, by name. The manual explains their columns."""

from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import Any

from dealhall.analysis import groups
from dealhall.analysis.episode_tables import OUTCOMES_FILE
from dealhall.analysis.model_usage import COUNTS
from dealhall.analysis.parts import part_of
from dealhall.analysis.questions import answers
from dealhall.analysis.results import Results
from dealhall.analysis.table_format import (
    FIGURE,
    FINE,
    INTERVAL,
    P_VALUE,
    WHERE,
    WHO,
    ResultTable,
    ends,
    typed,
)
from dealhall.journal.transcript import Transcript, transcripts

Tables = dict[str, ResultTable[Results]]
_Rows = Iterator[Sequence[Any]]


def _summary(results: Results) -> _Rows:
    for board in results.boards:
        for s in board.scores:
            figures = s.match_rate, s.mean_payoff, *ends(s.payoff_interval), *ends(s.match_interval)
            conduct = s.blocks, s.moves, s.missed, s.refused, s.failed
            yield board.condition, board.role, s.agent, s.episodes, *figures, *conduct, s.raw_mean_payoff


def _comparisons(results: Results) -> _Rows:
    for board in results.boards:
        for pair, c in board.comparisons.items():
            test = c.difference, c.p_holm, c.verdict, *ends(c.interval)
            yield board.condition, board.role, *pair, *test, c.shared, c.raw_difference


def _overall(results: Results) -> _Rows:
    if not (overall := results.overall):
        return
    for s in overall.standings:
        plain = s.mean_payoff if results.labels.unit else None
        standing = s.rank, s.group, len(overall.beaten_by(s.agent)), s.raw_score
        yield s.agent, s.score, *s.interval, *standing, plain, s.match_rate, s.episodes, overall.unit, s.units


def _overall_comparisons(results: Results) -> _Rows:
    for pair, c in results.overall.comparisons.items() if results.overall else ():
        yield *pair, c.difference, c.p_holm, c.verdict, *ends(c.interval), c.shared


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


def _episode_columns(results: Results) -> dict[str, type | str]:
    """They are whatever the game's measures read."""
    columns = dict(WHERE)
    for row in _episodes(results):
        for name, value in row.items():
            columns[name] = FIGURE if isinstance(value, float) else columns.get(name, object)
    return columns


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
# Only a run that has leaderboards has these.
SCORES: Tables = {
    "summary": ResultTable(
        {**WHO, "n": int, **typed(FIGURE, "match_rate mean_payoff ci_low ci_high match_ci_low match_ci_high")}
        | {**typed(int, "blocks moves missed refused failed"), "raw_mean_payoff": FIGURE},
        _summary,
        _payoffs("mean_payoff ci_low ci_high raw_mean_payoff"),
    ),
    "comparisons": ResultTable(
        {**_PAIR, **_TEST, **INTERVAL, "shared": int, "raw_difference": FIGURE},
        _comparisons,
        _payoffs("difference ci_low ci_high raw_difference"),
    ),
    "overall": ResultTable(
        {"agent": str, "score": FIGURE, **INTERVAL, **typed(int, "rank group beats"), "raw_score": FIGURE}
        | {"mean_payoff": FINE, "match_rate": FIGURE, "n": int, "unit": str, "units": int},
        _overall,
    ),
    "overall_comparisons": ResultTable(
        {**typed(str, "agent rival"), "difference": FIGURE, **_TEST, **INTERVAL, "shared": int},
        _overall_comparisons,
    ),
    "answers": ResultTable(
        {**_PAIR, **INTERVAL, **_TEST, "unit": str, **typed(int, "units blocks")},
        _answers,
        _payoffs("difference ci_low ci_high"),
    ),
    "conditions": ResultTable({"condition": str, **typed(int, "groups people episodes")}, _conditions),
    "condition_comparisons": ResultTable(groups.COLUMNS, _condition_comparisons),
    "inputs": ResultTable(
        {
            **WHO,
            "input": str,
            "moves": int,
            **typed(FIGURE, "share trained_low trained_high met_low met_high"),
        },
        _inputs,
    ),
    "episodes": ResultTable(WHERE, _episodes, _episode_columns),
    "measures": ResultTable(
        {**typed(str, "condition measure against"), "value": FIGURE, **INTERVAL, **typed(int, "n blocks")},
        _measures,
    ),
    "models": ResultTable(
        {**WHO, "model": str, "first_try_rate": FIGURE, **dict.fromkeys(COUNTS, int)}
        | {"median_seconds": FIGURE, "served": str, **typed(bool, "model_changed self_reported")},
        _models,
    ),
    "incidents": ResultTable(
        {**typed(str, "agent role kind"), "times": int, "detail": str}, attrgetter("incidents")
    ),
}


def own_tables(game: str) -> Tables:
    measures = part_of(game, "measures")
    own = {name: _over_episodes(table) for name, table in (measures.tables if measures else {}).items()}
    return own | {name: _summed_up(table) for name, table in (measures.summaries if measures else {}).items()}


def possible_files(game: str) -> Tables:
    """By file name, all that a run of this game may have."""
    tables = {"outcomes": OUTCOMES_FILE} | SCORES | own_tables(game)
    lacking = () if part_of(game, "scale") else ("overall", "overall_comparisons")
    return {f"{name}.csv": table for name, table in tables.items() if name not in lacking}


def file_tables(results: Results) -> Tables:
    """By file name, those that this run has."""
    lacking = ["episodes.csv", "measures.csv"] * (not results.of_game) + ["models.csv"] * (not results.usages)
    lacking += ["conditions.csv", "condition_comparisons.csv"] * (not results.between_conditions)
    return {name: table for name, table in possible_files(results.study.game).items() if name not in lacking}


def _summed_up(table: ResultTable[Any]) -> ResultTable[Results]:
    return ResultTable(table.columns, lambda results: table.rows(results.of_game))


def _over_episodes(table: ResultTable[Transcript]) -> ResultTable[Results]:
    return ResultTable(
        table.columns,
        lambda results: (row for one in transcripts(results.journal) for row in table.rows(one)),
    )
