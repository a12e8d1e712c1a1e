"""What `dealhall solve` says of a case."""

from typing import Any

import numpy as np

from dealhall.games.bargain.analysis.frontier import Frontier, frontier_of
from dealhall.games.bargain.public.words import number_in_words, terms_in_words
from dealhall.games.bargain.rules.case import Case
from dealhall.journal.transcript import harmless
from dealhall.protocol.games import listed

MOST_IN_JSON = 1000
MOST_IN_WORDS = 20
_NAMES = {"nash": "Nash", "kalai": "Kalai-Smorodinsky", "welfare": "Largest sum"}


def solve_case(case: Case) -> tuple[dict[str, Any], str]:
    """The figures for `--json`, and some lines for a terminal."""
    frontier = frontier_of(case.facts())
    figures = {
        "deals": frontier.deals,
        "pareto": len(frontier.payoffs),
        **{name: _point(frontier, getattr(frontier, name)) for name in _NAMES},
        "exact": frontier.exact,
        "sides": [side.name for side in case.sides],
        "no_deal": [side.no_deal for side in case.sides],
        "frontier": [_point(frontier, index) for index in _spread(frontier, MOST_IN_JSON)],
    }
    return figures, "\n".join(map(harmless, _lines(figures, frontier)))


def _spread(frontier: Frontier, most: int) -> list[int]:
    count = len(frontier.payoffs)
    rows: list[int] = np.linspace(0, count - 1, min(count, most)).round().astype(int).tolist()
    return rows


def _point(frontier: Frontier, index: int | None) -> dict[str, Any] | None:
    if index is None:
        return None
    payoffs = [int(one) if one % 1 == 0 else one for one in frontier.payoffs[index].tolist()]
    return {"terms": frontier.terms(index), "payoffs": payoffs}


def _lines(figures: dict[str, Any], frontier: Frontier) -> list[str]:
    def row(point: dict[str, Any]) -> str:
        return f"{' / '.join(map(number_in_words, point['payoffs']))}  ({terms_in_words(point['terms'])})"

    count, shown = figures["pareto"], _spread(frontier, MOST_IN_WORDS)
    lines = [f"{frontier.deals:,} deals between {listed(figures['sides'])}, {count:,} points on the frontier"]
    if not frontier.exact:
        lines.append("Not exact: the case is too large, so these are the best deals that a search found.")
    lines += [f"{name}: {row(figures[key])}" for key, name in _NAMES.items() if figures[key]]
    lines.append("Frontier:" if count == len(shown) else f"Frontier, {len(shown)} of its points:")
    return lines + [f"  {row(_point(frontier, index) or {})}" for index in shown]
