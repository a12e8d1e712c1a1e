"""However many tables are made, each turn is read from the journal once."""

from collections import Counter

import pytest

from dealhall.analysis.bundles.export import export_view
from dealhall.analysis.export import export
from dealhall.analysis.one_pass import read_once
from dealhall.journal.entries import Kind
from dealhall.journal.store import Journal
from tests.support.commands import ROOT

KEPT = ROOT / "tests/journals"


class Counting(Journal):
    """Counts, by episode, the turns that it hands out."""

    def __init__(self, path):
        self.turns = Counter()
        super().__init__(path)
        self.stored = Counter(self.episodes_with(Kind.TURN))

    def _select(self, *query):
        for entry in super()._select(*query):
            self.turns[entry.episode] += entry.kind == Kind.TURN
            yield entry


@pytest.mark.parametrize(
    ("run", "format"),
    [
        ("format-1/freight", "csv"),
        ("format-1/allocation", "jsonl"),
        ("format-1/committee", "latex"),
        ("format-1/duo", "csv"),
        ("format-1/event", "csv"),
        ("format-1/imported", "parquet"),
        ("format-2/bargain", "csv"),
    ],
)
def test_an_export_of_all_tables_reads_each_turn_once(run, format, tmp_path):
    with Counting(KEPT / run) as journal:
        counts = export(journal, tmp_path, format, private=True)
    assert +journal.turns == journal.stored != {}
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted([*counts, "export.json"])


def test_an_export_for_one_agent_reads_no_turn_twice(tmp_path):
    with Counting(KEPT / "format-1/freight") as journal:
        assert export_view(journal, tmp_path, "csv", journal.header.study.agents[0].name)["moves.csv"]
    assert {} != +journal.turns <= journal.stored


def test_an_episode_that_no_reader_asks_for_is_not_read():
    def first_only():
        visit = yield
        return len(visit.transcript.events)

    def numbers():
        seen = []
        while visit := (yield):
            seen.append(visit.number)
        return seen

    with Counting(KEPT / "format-1/freight") as journal:
        events, seen = read_once(journal, first_only(), numbers())
    assert events and seen == sorted(journal.stored) and list(+journal.turns) == [1]


def test_an_export_that_fails_midway_leaves_no_part_of_a_table(tmp_path):
    class Failing(Journal):
        def of_episodes(self, episodes):
            if episodes.start == 2:
                raise OSError("The disk is gone")
            return super().of_episodes(episodes)

    with Failing(KEPT / "format-1/freight") as journal, pytest.raises(OSError, match="disk is gone"):
        export(journal, tmp_path, "parquet", private=False)
    assert [path.name for path in tmp_path.iterdir()] == ["export.json"]
