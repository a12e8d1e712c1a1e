"""The tables behind the report's parts on how tables ended, what was read, findings and reliability."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from dealhall.analysis.grounding.census import Census, by_way
from dealhall.analysis.grounding.coverage import OUTCOMES
from dealhall.analysis.grounding.endings import ways_to_end
from dealhall.analysis.grounding.episode import TEXT, TYPED, Episode
from dealhall.analysis.grounding.examination import episodes
from dealhall.analysis.grounding.files import OF_TALLY
from dealhall.analysis.grounding.games import grounding_of
from dealhall.analysis.grounding.tally import Tally, losses
from dealhall.analysis.one_pass import ByEpisode, Gathered, Reader
from dealhall.analysis.results import Results
from dealhall.analysis.table_format import FIGURE, FINE, ResultTable, typed

_Rows = Iterator[Sequence[Any]]


def _tally(results: Results) -> Reader[Tally]:
    """What `analyze` finds, with nothing written."""
    study = results.journal.header.study
    tally = Tally(study.statistics.alpha, grounding_of(study.game))
    while visit := (yield):
        if visit.episode:
            tally.add(visit.episode, visit.findings, visit.ledger)
            for parts in visit.parts:
                tally.trends.add(parts)
    return tally


TALLY = Gathered(_tally)


def _census(results: Results) -> Census:
    if TALLY in results.gathered:
        return TALLY(results).census
    census = Census()
    for episode in episodes(results.journal):
        census.add(episode)
    return census


def _endings(results: Results) -> _Rows:
    counts = _census(results).counts
    found = set(chain.from_iterable(ways for one in counts.values() for ways in one))
    for condition, one in counts.items():
        tables = by_way(one)
        for way in (way for way in ways_to_end(results.game) if way in found):
            yield condition, way, tables[way], one.total(), tables[way] / one.total()


def _coverage(results: Results) -> _Rows:
    coverage, unread = TALLY(results).coverage, Counter[str]()
    yield from ((True, key.value, coverage.outcomes[key]) for key in OUTCOMES if coverage.outcomes[key])
    for gap in coverage.gaps:
        unread[gap.reason] += gap.dialogues
    yield from ((False, *one) for one in unread.items())


def _finding_kinds(results: Results) -> _Rows:
    tally = TALLY(results)
    with_total = losses(results.journal, tally)
    for kind in tally.kinds:
        lost = tally.lost[kind] / 10**results.game.decimals if kind in with_total else None
        yield kind, tally.found[kind, TYPED], tally.found[kind, TEXT], lost


def _offer_changes(results: Results) -> _Rows:
    for scope, sides in TALLY(results).trends.scopes.items():
        for side in sorted(sides):
            for offer, shares in enumerate(sides[side].moved, start=1):
                spread = np.percentile(shares, (50, 25, 75)).tolist()
                yield scope.case or None, scope.unit, side, offer, len(shares), *spread


def _from_tally(table: ResultTable[Tally]) -> ResultTable[Results]:
    return ResultTable(table.columns, lambda results: table.rows(TALLY(results)))


def over_episodes(table: ResultTable[Episode]) -> ResultTable[Results]:
    return ResultTable(
        table.columns,
        ByEpisode(lambda visit: table.rows(visit.episode) if visit.episode else ()),
        private=table.private if isinstance(table.private, Collection) else None,
    )


FAILURES, RELIABILITY = _from_tally(OF_TALLY["failures.csv"]), _from_tally(OF_TALLY["reliability.csv"])
ENDINGS = ResultTable({**typed(str, "condition ending"), **typed(int, "tables n"), "share": FIGURE}, _endings)
COVERAGE = ResultTable({"read": bool, "outcome": str, "dialogues": int}, _coverage)
FINDING_KINDS = ResultTable({"kind": str, **typed(int, "typed text"), "lost": FINE}, _finding_kinds)
OFFER_CHANGES = ResultTable(
    typed(str, "case unit side") | typed(int, "offer n") | typed(FIGURE, "median quartile_1 quartile_3"),
    _offer_changes,
)
