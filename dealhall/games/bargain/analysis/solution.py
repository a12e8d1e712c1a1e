"""What `dealhall solve` says of a case."""

from typing import Any

import numpy as np

from dealhall.base.words import counted
from dealhall.games.bargain.analysis.frontier import Frontier, frontier_of
from dealhall.games.bargain.public.words import number_in_words, terms_in_words
from dealhall.games.bargain.rules.case import Case
from dealhall.journal.transcript import harmless
from dealhall.protocol.games import listed

MOST_IN_JSON = 1000
MOST_IN_WORDS = 20
_NAMES = {"nash": "Nash", "kalai": "Kalai-Smorodinsky", "welfare": "Welfare (the largest sum)"}


def solve_case(case: Case) -> tuple[dict[str, Any], str]:
    """The figures for `--json`, and some lines for a terminal."""
    frontier = frontier_of(case.facts())
    rows = {name: getattr(frontier, name) for name in _NAMES}
    figures = {
        "deals": frontier.deals,
        "pareto": len(frontier.payoffs),
        **{name: None if row is None else _points(frontier, [row])[0] for name, row in rows.items()},
        "exact": frontier.exact,
        "landmarks_exact": frontier.landmarks_exact,
        "sides": [side.name for side in case.sides],
        "no_deal": [side.no_deal for side in case.sides],
        "frontier": _spread(frontier, MOST_IN_JSON),
    }
    return figures, "\n".join(map(harmless, _lines(figures, _spread(frontier, MOST_IN_WORDS))))


def _spread(frontier: Frontier, most: int) -> list[dict[str, Any]]:
    count = len(frontier.payoffs)
    return _points(frontier, np.linspace(0, count - 1, min(count, most)).round().astype(int).tolist())


def _points(frontier: Frontier, rows: list[int]) -> list[dict[str, Any]]:
    return [
        {"terms": terms, "payoffs": [int(one) if one % 1 == 0 else one for one in payoffs]}
        for terms, payoffs in zip(frontier.terms_of(rows), frontier.payoffs[rows].tolist(), strict=True)
    ]


def _numbers(payoffs: list[float]) -> str:
    return " / ".join(map(number_in_words, payoffs))


def _row(point: dict[str, Any]) -> str:
    return f"{_numbers(point['payoffs'])}  ({terms_in_words(point['terms'])})"


def _lines(figures: dict[str, Any], shown: list[dict[str, Any]]) -> list[str]:
    points = counted(figures["pareto"], "point")
    lines = [f"{counted(figures['deals'], 'deal')} for {listed(figures['sides'])}."]
    if figures["exact"]:
        lines[0] += f" The frontier has {points}."
    elif figures["landmarks_exact"]:
        lines.append(
            f"The frontier is not exact: it is too large to count, and {points} on or near it stand for it. "
            "The Nash, Kalai-Smorodinsky and welfare points are exact."
        )
    else:
        lines.append(
            f"Not exact: the case is too large. A search found {points}, and there may be better deals."
        )
    lines.append(f"No deal: {_numbers(figures['no_deal'])}")
    if not figures["nash"]:
        none = "None of the deals is" if figures["landmarks_exact"] else "None of those found is"
        lines.append(
            f"{none} better than that for every side, so there is no Nash or Kalai-Smorodinsky point."
        )
    lines += [f"{name}: {_row(figures[key])}" for key, name in _NAMES.items() if figures[key]]
    lines.append("Frontier:" if figures["pareto"] == len(shown) else f"Frontier, {len(shown)} of its points:")
    return lines + [f"  {_row(point)}" for point in shown]
