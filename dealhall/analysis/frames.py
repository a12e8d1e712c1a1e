"""A run as Polars data frames."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import cast

import polars as pl

from dealhall.analysis.csv_cells import as_json
from dealhall.analysis.levels import with_levels
from dealhall.analysis.methods import methods
from dealhall.analysis.registry import listings, tables_of
from dealhall.analysis.results import Results
from dealhall.analysis.table_format import NESTED, Columns, ResultTable, Row, Source
from dealhall.base.errors import UserError, suggest
from dealhall.journal.outcomes import header_as_played
from dealhall.journal.store import Journal

ROWS_AT_ONCE = 20_000


def frame_of(columns: Columns, rows: Sequence[Row]) -> pl.DataFrame:
    schema = {
        key: float if isinstance(kind, str) else str if kind is NESTED else kind
        for key, kind in columns.items()
    }
    data = {key: [row[key] for row in rows] for key in columns}
    for key in (key for key, kind in columns.items() if kind is NESTED):
        data[key] = [None if cell is None else as_json(cell) for cell in data[key]]
    return pl.DataFrame(data, schema, strict=False)


def batches(table: ResultTable[Source], source: Source) -> Iterator[pl.DataFrame]:
    """At least one, even if it is empty."""
    columns, rows = table.columns_of(source), table.records(source)
    while True:
        yield frame_of(columns, batch := list(islice(rows, ROWS_AT_ONCE)))
        if len(batch) < ROWS_AT_ONCE:
            return


class RunData:
    """Each frame is read from the journal when it is first asked for."""

    def __init__(self, folder: str | PathLike[str], *, private: bool = False) -> None:
        self._private = private
        with Journal(Path(folder)) as journal:
            self._path, self.study = journal.path.resolve(), header_as_played(journal).study.as_stored()

    @contextmanager
    def _results(self) -> Iterator[Results]:
        with Journal(self._path) as journal:
            journal.hold_still()
            yield Results(journal)

    @property
    def tables(self) -> dict[str, str]:
        """The name of each frame that this run has, with what it holds."""
        with self._results() as results:
            return {name: one.about for name, one in tables_of(results, private=self._private).items()}

    @property
    def methods(self) -> str:
        """The report's paragraph on how the run was made and analysed."""
        with self._results() as results:
            if not results.is_ranked:
                raise UserError("A run that is unfinished, imported or a fork has no methods paragraph.")
            return methods(results)

    def table(self, name: str) -> pl.DataFrame:
        """Any frame by its name. Each is also an attribute."""
        game = self.study["game"]
        if not (one := (listed := listings(game, private=self._private)).get(name)):
            if name in listings(game, private=True):
                raise UserError(f"A run's {name} are private. Open it with private=True.")
            raise UserError(f"A run of {game} has no table {name!r}. {suggest(name, listed)}")
        with self._results() as results:
            if one.is_score and not results.is_ranked:
                raise UserError(f"A run that is unfinished, imported or a fork has no {name}.")
            return pl.concat(batches(with_levels(one.table, results.journal.header.study), results))

    def __getattr__(self, name: str) -> pl.DataFrame:
        known = {} if name.startswith("_") or name == "study" else listings(self.study["game"], private=True)
        if name not in known:
            raise AttributeError(f"A run has no {name!r}. {suggest(name, known)}")
        return cast(pl.DataFrame, vars(self).setdefault(name, self.table(name)))

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *listings(self.study["game"], private=self._private)]
