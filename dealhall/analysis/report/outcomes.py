"""The report's part on how tables ended, which is not the same as what their seats got."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from dealhall.analysis.grounding.census import Census, Ways, by_way
from dealhall.analysis.grounding.endings import MATCHED, RELEASED, TIED, UNMATCHED, ways_to_end
from dealhall.analysis.reading.steps import Outcome
from dealhall.analysis.report.charts import BLUE, GREEN, GREY, ORANGE, RED, VIOLET
from dealhall.analysis.report.page import Part, cut, parts_with
from dealhall.base.words import counted
from dealhall.journal.entries import Kind
from dealhall.journal.store import Journal
from dealhall.protocol.games import listed, public_half

WAY_COLOURS: dict[str, str] = {
    Outcome.DEAL: GREEN,
    RELEASED: VIOLET,
    Outcome.NO_DEAL: BLUE,
    Outcome.DIFFERENT_TERMS: RED,
    Outcome.UNANSWERED: ORANGE,
    MATCHED: GREEN,
    UNMATCHED: RED,
    TIED: BLUE,
}
_MOST_CONDITIONS, _MOST_SEATS, _LONGEST = 60, 8, 200


class Row(NamedTuple):
    condition: str
    tables: int
    counts: Counter[str]  # By way. A table that ended in two ways counts under both.
    bar: list[tuple[str, int]]  # The colour and the count of each main way.


def outcome_parts(journal: Journal, census: Census) -> Iterator[Part]:
    whole = sum(census.counts.values(), Counter[Ways]())
    if not whole:
        return
    every, main = by_way(whole), _by_main_way(whole)
    known = ways_to_end(public_half(journal.header.study.game))
    ways = {way: words for way, words in known.items() if every[way]}
    rows = {name: _row(name, counts, ways) for name, counts in census.counts.items()}
    shown = census.listed
    choices = list(dict.fromkeys(one.condition for one in shown))
    totals = {name: {"": rows[name].tables, **rows[name].counts} for name in choices}
    shares = [f"{main[way]:,} as “{words}”" for way, words in ways.items() if main[way]]
    yield parts_with({"header": journal.header, "cut": partial(cut, most=_LONGEST)})(
        "outcomes",
        "How tables ended",
        headline=f"Of {counted(whole.total(), 'table')} in {counted(census.episodes, 'episode')}, "
        f"{listed(shares).replace(' as ', ' ended as ', 1)}.",
        remarks=list(_remarks(journal, census, ways, [way for way in ways if not main[way]])),
        ways=ways,
        key={words: WAY_COLOURS.get(way, GREY) for way, words in ways.items() if main[way]},
        rows=list(rows.values())[:_MOST_CONDITIONS],
        more_conditions=max(0, len(rows) - _MOST_CONDITIONS),
        tables=whole.total(),
        listed=shown,
        choices=choices,
        totals=totals | {"": {"": whole.total(), **every}},
        most_seats=_MOST_SEATS,
    )


def _by_main_way(counts: Counter[Ways]) -> Counter[str]:
    return sum((Counter({ways[0]: count}) for ways, count in counts.items()), Counter[str]())


def _row(condition: str, counts: Counter[Ways], ways: Mapping[str, str]) -> Row:
    main = _by_main_way(counts)
    bar = [(WAY_COLOURS.get(way, GREY), main[way]) for way in ways if main[way]]
    return Row(condition, counts.total(), by_way(counts), bar)


def _remarks(journal: Journal, census: Census, ways: Mapping[str, str], second: list[str]) -> Iterator[str]:
    if census.episodes < (ended := journal.count(Kind.OUTCOME)):
        yield (
            f"These counts are cut: they are of each condition's first episodes, and the run has {ended:,}. "
            "dealhall analyze counts them all."
        )
    if RELEASED in ways:
        yield (
            "A released deal was struck, and then dropped at clearing, where each seat keeps only one. So a "
            "table can end with no deal, or a released one, while its seats are paid for deals elsewhere."
        )
    if MATCHED in ways and MATCHED not in second:
        yield "Each team has its own table, and every team is counted. So these are not one side's win rates."
    if second:
        words = listed([f"“{ways[way]}”" for way in second], "or")
        yield f"By what its seats then did, each table also counts as {words}."
    if census.read:
        yield f"The ending of {counted(census.read, 'table')} was read from text, and may be a misreading."
