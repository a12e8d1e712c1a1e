"""A run as Polars data frames."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from os import PathLike
from pathlib import Path

import polars as pl

from dealhall.analysis.csv_cells import as_json
from dealhall.analysis.deals import DEALS
from dealhall.analysis.episode_tables import exported_tables
from dealhall.analysis.results import Results
from dealhall.analysis.table_format import NESTED, ResultTable, Source
from dealhall.analysis.tables import SCORES, own_tables
from dealhall.base.errors import UserError, suggest
from dealhall.journal.outcomes import header_as_played
from dealhall.journal.store import Journal

_ROWS_AT_ONCE = 20_000


def batches(table: ResultTable[Source], source: Source) -> Iterator[pl.DataFrame]:
    """At least one, even if it is empty."""
    columns, rows = table.columns_of(source), table.records(source)
    schema = {
        key: float if isinstance(kind, str) else str if kind is NESTED else kind
        for key, kind in columns.items()
    }
    while True:
        batch = list(islice(rows, _ROWS_AT_ONCE))
        data = {key: [row[key] for row in batch] for key in columns}
        for key in (key for key, kind in columns.items() if kind is NESTED):
            data[key] = [None if cell is None else as_json(cell) for cell in data[key]]
        yield pl.DataFrame(data, schema, strict=False)
        if len(batch) < _ROWS_AT_ONCE:
            return


class RunData:
    """Each frame is read from the journal when it is first asked for."""

    def __init__(self, folder: str | PathLike[str], *, private: bool = False) -> None:
        self._private = private
        with Journal(Path(folder)) as journal:
            self._path, self.study = journal.path.resolve(), header_as_played(journal).study.as_stored()

    def table(self, name: str) -> pl.DataFrame:
        """Any frame by its name, such as one of a game's own result files."""
        scores = SCORES | own_tables(self.study["game"])
        tables = exported_tables(private=self._private) | scores | {"deals": DEALS}
        if name in exported_tables(private=True) and name not in tables:
            raise UserError(f"A run's {name} are private. Open it with private=True.")
        if not (table := tables.get(name)):
            raise UserError(f"A run of {self.study['game']} has no table {name!r}. {suggest(name, tables)}")
        with Journal(self._path) as journal:
            journal.hold_still()
            results = Results(journal)
            if name in scores and not results.is_ranked:
                raise UserError(f"A run that is unfinished, imported or a fork has no {name}.")
            return pl.concat(batches(table, results))

    summary = cached_property(lambda self: self.table("summary"))
    comparisons = cached_property(lambda self: self.table("comparisons"))
    overall = cached_property(lambda self: self.table("overall"))
    measures = cached_property(lambda self: self.table("measures"))
    deals = cached_property(lambda self: self.table("deals"))
    moves = cached_property(lambda self: self.table("moves"))
    outcomes = cached_property(lambda self: self.table("outcomes"))
    commitments = cached_property(lambda self: self.table("commitments"))
    findings = cached_property(lambda self: self.table("findings"))
    dialogues = cached_property(lambda self: self.table("dialogues"))
    briefs = cached_property(lambda self: self.table("briefs"))
    records = cached_property(lambda self: self.table("records"))
