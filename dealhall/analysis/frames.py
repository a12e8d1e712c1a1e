"""A run as Polars data frames."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from dealhall.analysis import tables
from dealhall.analysis.csv_cells import as_json
from dealhall.base.errors import UserError
from dealhall.journal.outcomes import header_as_played
from dealhall.journal.store import Journal

_ROWS_AT_ONCE = 20_000
_TYPES: dict[type, Any] = {
    str: pl.String,
    int: pl.Int64,
    float: pl.Float64,
    bool: pl.Boolean,
    tables.NESTED: pl.String,
}


def batches(rows: Iterable[dict[str, Any]], columns: dict[str, type]) -> Iterator[pl.DataFrame]:
    """At least one, even if it is empty."""
    schema, rows = {key: _TYPES[kind] for key, kind in columns.items()}, iter(rows)
    while True:
        batch = list(islice(rows, _ROWS_AT_ONCE))
        data = {key: [row[key] for row in batch] for key in columns}
        for key in (key for key, kind in columns.items() if kind is tables.NESTED):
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

    def _frame(self, name: str) -> pl.DataFrame:
        if name in tables.PRIVATE_TABLES and not self._private:
            raise UserError(f"A run's {name} are private. Open it with private=True.")
        with Journal(self._path) as journal:
            journal.hold_still()
            rows = tables.rows(journal, name, private=self._private)
            return pl.concat(batches(rows, tables.columns(name, private=self._private)))

    moves = cached_property(lambda self: self._frame("moves"))
    outcomes = cached_property(lambda self: self._frame("outcomes"))
    commitments = cached_property(lambda self: self._frame("commitments"))
    findings = cached_property(lambda self: self._frame("findings"))
    briefs = cached_property(lambda self: self._frame("briefs"))
    records = cached_property(lambda self: self._frame("records"))


def open_run(folder: str | PathLike[str], *, private: bool = False) -> RunData:
    return RunData(folder, private=private)
