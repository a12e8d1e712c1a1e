"""The tables of the overall ranking, and the grade sheet. The manual explains their columns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from dealhall.analysis.results import Results
from dealhall.analysis.table_format import FIGURE, FINE, INTERVAL, P_VALUE, WHO, ResultTable, Row, ends, typed
from dealhall.protocol import REFEREE

_ALL_PAIRS_UP_TO, _NEIGHBOURS = 100, 5
_MOST_CONDITIONS = 50  # With a column each in the grade sheet.
_ERRORS = ("missed", "refused", "failed")


def _overall(results: Results) -> Iterator[Row]:
    for one in (overall := results.overall).standings:
        episodes, payoff, match_rate = results.plain_means[one.agent]
        yield {
            "agent": one.agent,
            "score": one.score,
            **dict(zip(INTERVAL, ends(one.interval), strict=True)),
            "rank": one.rank,
            "rank_low": one.rank_interval[0],
            "rank_high": one.rank_interval[1],
            "group": one.group,
            "beats": one.beats,
            "raw_score": one.raw_score,
            "mean_payoff": payoff if results.labels.unit else None,
            "match_rate": match_rate,
            "n": episodes,
            "unit": overall.unit,
            "units": one.units,
        }


def _comparisons(results: Results) -> Iterator[Sequence[Any]]:
    names = [one.agent for one in results.overall.standings]
    reach = len(names) if len(names) <= _ALL_PAIRS_UP_TO else _NEIGHBOURS
    for at, agent in enumerate(names):
        for rival in dict.fromkeys([names[0], *names[max(at - reach, 0) : at + reach + 1]]) if at else names:
            if c := results.overall.compare(agent, rival):
                yield agent, rival, c.difference, c.p_holm, c.verdict, *ends(c.interval), c.shared


def _parts(results: Results) -> Iterator[Sequence[Any]]:
    for cell in results.overall.cells:
        for agent, score in zip(cell.agents, cell.scores.mean(axis=1).tolist(), strict=True):
            yield cell.condition, cell.role, agent, score, *ends(cell.ends)


def _conditions(results: Results) -> list[str]:
    names = [condition.name for condition in results.study.conditions]
    return names if 1 < len(names) <= _MOST_CONDITIONS else []


def _part_columns(results: Results) -> dict[str, type | str]:
    roles = (f"as_{role}" for role in results.study.roles)
    return dict.fromkeys([*roles, *(f"in_{name}" for name in _conditions(results))], FIGURE)


def _grades(results: Results) -> Iterator[Row]:
    entries = {one.name: one.entry for one in results.study.agents if one.role != REFEREE}
    errors: dict[str, Counter[str]] = {}
    for score in (score for board in results.boards for score in board.scores):
        errors.setdefault(score.agent, Counter()).update({kind: getattr(score, kind) for kind in _ERRORS})
    crashes, causes, dropped = Counter[str](), dict[str, str](), set[str]()
    for incident in results.incidents:
        crashes[incident.agent] += incident.times * (incident.kind == "crashed")
        causes.setdefault(incident.agent, f"As {incident.role}: {incident.detail}")
        if incident.kind in ("gave_up", "never_joined", "expelled"):
            dropped.add(incident.agent)
    parts: dict[str, dict[str, list[float]]] = {}
    for condition, _, agent, part, *_ in _parts(results):
        parts.setdefault(agent, {}).setdefault(condition, []).append(part)
    for row, one in zip(_overall(results), results.overall.standings, strict=True):
        troubled = errors[one.agent].total() or crashes[one.agent]
        status = "dropped_out" if one.agent in dropped else "had_errors" if troubled else "played"
        row |= {"entry": entries.pop(one.agent, None), "status": status, "reason": causes.get(one.agent)}
        row |= {**errors[one.agent], "crashes": crashes[one.agent]}
        row |= {f"as_{role}": score for role, score in one.roles.items()}
        yield row | {f"in_{name}": sum(some) / len(some) for name, some in parts[one.agent].items()}
    for agent, entry in entries.items():
        reason = "It had no seat in any episode with an outcome."
        yield {"agent": agent, "entry": entry, "status": "not_seated", "reason": reason}
    for out in results.study.left_out:
        yield {"agent": out.name, "entry": out.entry, "status": "left_out", "reason": out.reason}


def has_entrants(results: Results) -> bool:
    return any(one.outside for one in results.study.agents)


_SCORE: dict[str, type | str] = {"score": FIGURE, **INTERVAL, **typed(int, "rank rank_low rank_high group")}
OVERALL = ResultTable(
    {"agent": str, **_SCORE, "beats": int, "raw_score": FIGURE, "mean_payoff": FINE, "match_rate": FIGURE}
    | {"n": int, "unit": str, "units": int},
    _overall,
)
COMPARISONS = ResultTable(
    {**typed(str, "agent rival"), "difference": FIGURE, "p_holm": P_VALUE, "verdict": str, **INTERVAL}
    | {"shared": int},
    _comparisons,
)
PARTS = ResultTable({**WHO, "score": FIGURE, **typed(FINE, "zero par")}, _parts)
GRADES = ResultTable(
    {**typed(str, "agent status"), **_SCORE, **typed(int, "n missed refused failed crashes")}
    | typed(str, "entry reason"),
    _grades,
    _part_columns,
    private=["reason"],
)
