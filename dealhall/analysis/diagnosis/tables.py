"""The figures of the agents' pages, as tables."""

from collections import deque
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from dealhall.analysis.diagnosis.pages import Diagnoses, Page, subjects
from dealhall.analysis.one_pass import Gathered
from dealhall.analysis.table_format import FIGURE, INTERVAL, P_VALUE, WHO, ResultTable, Row, ends, typed

if TYPE_CHECKING:
    from dealhall.analysis.results import Results

DIAGNOSES = Gathered(lambda results: Diagnoses(results).reader())
# They are few, so they are kept, and an export works out each page once for both tables.
_COSTS: "WeakKeyDictionary[Results, list[Row]]" = WeakKeyDictionary()


def _pages(results: "Results") -> Iterator[Page]:
    diagnoses, costs = DIAGNOSES(results), list[Row]()
    for page in chain(filter(None, [diagnoses.versions()]), map(diagnoses.page, subjects(results))):
        costs += _costs_of(page, 10**results.game.decimals)
        yield page
    _COSTS[results] = costs


def _figures(results: "Results") -> Iterator[Row]:
    for page in _pages(results):
        named = {id(d.gap): n for n, one in enumerate(page.findings, start=1) for d in one.differences}
        for contrast in (standing.contrast for standing in page.standings):
            where: Row = {"agent": page.agent, "rival": contrast.rival}
            where |= {} if contrast.by_case else contrast.matches[0]._asdict()
            for gap in (contrast.payoff, *contrast.traits, *contrast.opponents):
                low, high = ends(gap.interval(page.alpha))
                opponent, role = gap.opponent or (None, None)
                yield where | {
                    "trait": gap.trait.name
                    if gap.trait
                    else "score"
                    if contrast.record.is_pooled
                    else "payoff",
                    "opponent": opponent,
                    "opponent_role": role,
                    "value": gap.own,
                    "rival_value": gap.rival,
                    "difference": gap.difference,
                    "ci_low": low,
                    "ci_high": high,
                    "p_holm": gap.p_holm,
                    "units": gap.units,
                    "finding": named.get(id(gap)),
                }


def _costs_of(page: Page, per_unit: int) -> Iterator[Row]:
    for amount, played, match, _ in page.costliest:
        who = {"condition": match.condition, "role": match.role, "agent": page.agent, "earlier": page.earlier}
        where = {"episode": played.episode, "event": played.move}
        yield who | where | {"payoff": played.payoff / per_unit, "shortfall": amount}


def _costs(results: "Results") -> Iterator[Row]:
    if results not in _COSTS:
        deque(_pages(results), maxlen=0)
    return iter(_COSTS[results])


DIAGNOSIS: "ResultTable[Results]" = ResultTable(
    {
        **WHO,
        **typed(str, "rival trait opponent opponent_role"),
        **typed(FIGURE, "value rival_value difference"),
    }
    | {**INTERVAL, "p_holm": P_VALUE, **typed(int, "units finding")},
    _figures,
)
COSTLIEST: "ResultTable[Results]" = ResultTable(
    {**WHO, "earlier": str, **typed(int, "episode event"), **typed(FIGURE, "payoff shortfall")}, _costs
)
