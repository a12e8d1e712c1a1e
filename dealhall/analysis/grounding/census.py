"""Counts a run's tables by how they ended, and keeps the first few of each sort for the report's list."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from dealhall.analysis.grounding.endings import UNKNOWN, TableEnding, endings
from dealhall.analysis.grounding.episode import TEXT, Episode
from dealhall.analysis.grounding.examination import source_of
from dealhall.analysis.one_pass import Reader

MOST_LISTED = 300
# What `quick_census` reads of one condition, in events: a third of a second's work.
_EFFORT, _EFFORT_OF_A_LINE = 60_000, 20

Ways = tuple[str, ...]


class Share(NamedTuple):
    """What a seat got from the whole episode."""

    who: str
    payoff: str
    remark: str  # Where that came from, if not from this table.


class Listed(NamedTuple):
    episode: int
    table: int | None  # If the episode has several.
    move: int | None  # Its last.
    source: str | None
    condition: str
    ways: Ways
    terms: str
    is_read: bool  # From the text.
    shares: list[Share]


class Census:
    def __init__(self) -> None:
        self.episodes = 0
        self.counts: dict[str, Counter[Ways]] = defaultdict(Counter)  # By condition.
        self.read = 0  # The tables whose ending was read from their text.
        self._kept: dict[tuple[Ways, str], list[Listed]] = defaultdict(list)

    def add(self, episode: Episode) -> dict[int, TableEnding]:
        self.episodes += 1
        condition, found = episode.transcript.plan.condition, endings(episode)
        for table, ending in found.items():
            self.counts[condition][ending.ways] += 1
            self.read += ending.basis == TEXT
            kept = self._kept[ending.ways, condition]
            if len(kept) < min(MOST_LISTED, 1 + 4 * MOST_LISTED // len(self._kept)):
                kept.append(_listed(episode, table, ending))
        return found

    @property
    def listed(self) -> list[Listed]:
        """Taken from each ending and condition in turn, so that a rare one is not crowded out."""
        by_ways: dict[Ways, list[list[Listed]]] = {}
        for (ways, _), kept in self._kept.items():
            by_ways.setdefault(ways, []).append(kept)
        chosen = islice(_in_turn(map(_in_turn, by_ways.values())), MOST_LISTED)
        return sorted(chosen, key=lambda one: (one.episode, one.table or 0))


def quick_census() -> Reader[Census]:
    """Of each condition's first episodes, so that a long run's report does not take long too."""
    census, spent = Census(), Counter[str]()
    while visit := (yield):
        if spent[condition := visit.plan.condition] < _EFFORT and (episode := visit.episode):
            was_read = any(one.basis == TEXT or UNKNOWN in one.ways for one in census.add(episode).values())
            spent[condition] += len(episode.transcript.events)
            spent[condition] += _EFFORT_OF_A_LINE * len(episode.worded) * was_read
    return census


def by_way(counts: Counter[Ways]) -> Counter[str]:
    """A table that ended in two ways counts under both."""
    return sum((Counter(dict.fromkeys(ways, count)) for ways, count in counts.items()), Counter[str]())


def _in_turn(groups: Iterable[Iterable[Listed]]) -> Iterator[Listed]:
    return filter(None, chain.from_iterable(zip_longest(*groups)))


def _listed(episode: Episode, table: int, ending: TableEnding) -> Listed:
    source, events = source_of(episode), episode.tables.get(table)
    return Listed(
        episode.transcript.number,
        table if len(episode.seats_at) > 1 else None,
        events[-1]["id"] if events else None,
        None if source is None else str(source),
        episode.transcript.plan.condition,
        ending.ways,
        episode.game.show_terms(ending.terms) if ending.terms else "",
        ending.basis == TEXT,
        [_share(episode, table, seat) for seat in episode.seats_at[table]],
    )


def _share(episode: Episode, table: int, seat: str) -> Share:
    place, brief = episode.transcript.plan.place(seat), episode.briefs[seat]
    who = seat if episode.is_imported else f"{seat} ({place.agent}{f' #{place.person}' * bool(place.person)})"
    result = episode.results.get(seat)
    if not result or result["payoff"] is None:
        return Share(who, "", "")
    matches = [one["table"] for one in episode.of_type("match") if seat in episode.seats_at[one["table"]]]
    if any(one.get("passed") and seat in one.get("against", ()) for one in episode.tables.get(table, ())):
        remark = "outvoted"
    elif len(brief["tables"]) == 1 or matches == [table]:
        remark = ""
    elif matches:
        remark = f"from table{'s' * (len(matches) > 1)} {', '.join(map(str, matches))}"
    else:
        remark = "over all its tables" if result["matched"] else "with no match at any table"
    return Share(who, episode.game.payoff_in_words(brief, result["payoff"]), remark)
