"""What a table of results is, and how it is written. Result files, exports and frames all come from one."""

import csv
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from types import NoneType
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

from dealhall.analysis.csv_cells import as_json, as_text
from dealhall.base.files import atomic_text

Row = dict[str, Any]
Columns = Mapping[str, type | str]  # Each one's type, or the format to which its numbers are rounded.
Source = TypeVar("Source")
Found = TypeVar("Found")

FIGURE, P_VALUE = "z.6f", ".6g"
FINE = "z.9f"  # For payoffs that may be any number.
NESTED = object  # Stays nested in JSONL, and is JSON text elsewhere.
WHERE: dict[str, type | str] = {"condition": str, "block": int, "episode": int}
WHO: dict[str, type | str] = {"condition": str, "role": str, "agent": str}
INTERVAL: dict[str, type | str] = {"ci_low": FIGURE, "ci_high": FIGURE}

_ROWS_AT_ONCE = 256
_CELL_BY_TYPE: dict[type, Callable[[Any], Any]] = {str: as_text, dict: as_json, list: as_json, bool: int}


@dataclass(frozen=True)
class ResultTable(Generic[Source]):
    """Its rows are read from a source, such as a run's results or one episode.

    A row is a dict, whose missing columns are empty, or else every value in the columns' order.
    """

    columns: Columns
    rows: Callable[[Source], Iterable[Row | Sequence[Any]]]
    more_columns: Callable[[Source], Columns] | None = None  # Those that depend on the run.
    # The columns that an ordinary export leaves out. It leaves out the whole of a game's table that has None.
    private: Collection[str] | Callable[[Source], Collection[str]] | None = None

    def without_private(self, source: Source) -> "ResultTable[Source]":
        hidden = self.private(source) if callable(self.private) else self.private
        if not hidden:
            return self
        columns = self.columns_of(source)
        return ResultTable(
            {name: kind for name, kind in columns.items() if name not in hidden},
            lambda source: (
                row if isinstance(row, dict) else dict(zip(columns, row, strict=True))
                for row in self.rows(source)
            ),
        )

    def columns_of(self, source: Source) -> Columns:
        return {**self.columns, **self.more_columns(source)} if self.more_columns else self.columns

    def records(self, source: Source) -> Iterator[Row]:
        """Each has just the table's columns, rounded as in its CSV file."""
        columns = self.columns_of(source)
        return (dict(zip(columns, row, strict=True)) for row in self._values(source, float, {}))

    def cells(self, source: Source) -> Iterator[Sequence[Any]]:
        """The rows of its CSV file."""
        return self._values(source, str, _CELL_BY_TYPE)

    def _values(
        self, source: Source, rounded: type, by_type: Mapping[type, Callable[[Any], Any]]
    ) -> Iterator[Sequence[Any]]:
        """A batch at a time, and column by column, since most columns are of one type or have few values."""
        columns = self.columns_of(source)
        rows = (tuple(map(row.get, columns)) if isinstance(row, dict) else row for row in self.rows(source))
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            given = zip(columns.values(), zip(*batch, strict=True), strict=True)
            yield from zip(*(_column(values, kind, rounded, by_type) for kind, values in given), strict=True)


def _column(
    values: Sequence[Any], kind: type | str, rounded: type, by_type: Mapping[type, Callable[[Any], Any]]
) -> Sequence[Any]:
    types = set(map(type, values))
    if str in by_type and types <= {str, NoneType}:
        if changed := {one: new for one in set(values) if one and (new := by_type[str](one)) != one}:
            values = [changed.get(one, one) for one in values]
    elif not types.isdisjoint(by_type):
        values = [write(one) if (write := by_type.get(type(one))) else one for one in values]
    if isinstance(kind, str) and types != {NoneType}:
        return [None if one is None else rounded(format(one, kind)) for one in values]
    return values


class OncePerSource(Generic[Source, Found]):
    """Keeps what a function finds, for as long as its source lives, so that several tables can share it."""

    def __init__(self, find: Callable[[Source], Found]) -> None:
        self._find, self.known = find, WeakKeyDictionary[Source, Found]()

    def __call__(self, source: Source) -> Found:
        if source not in self.known:
            self.known[source] = self._find(source)
        return self.known[source]


def type_of(values: Iterable[Any]) -> type:
    """For a column of these. Where they are of several sorts, it holds text."""
    kinds = {type(value) for value in values if value is not None}
    if kinds and all(issubclass(kind, int | float) for kind in kinds):
        return bool if kinds == {bool} else int if kinds <= {bool, int} else float
    return NESTED if any(issubclass(kind, list | tuple | dict) for kind in kinds) else str


def typed(kind: type | str, names: str) -> dict[str, type | str]:
    """Several columns of one kind, from their names with spaces between."""
    return dict.fromkeys(names.split(), kind)


def ends(interval: tuple[float, float] | None) -> tuple[float | None, float | None]:
    return interval or (None, None)


@contextmanager
def csv_file(path: Path, columns: Iterable[str], newline: str = "\n") -> Iterator[Callable[[Any], int]]:
    """Gives a function that adds rows of cells, and counts them. The file appears whole, or not at all."""
    with atomic_text(path) as file:
        writer = csv.writer(file, lineterminator=newline)
        writer.writerow(columns)
        yield lambda rows: sum(map(bool, map(writer.writerow, rows)))


def write_csv(path: Path, table: ResultTable[Source], source: Source, newline: str = "\n") -> int:
    """Return the count of rows."""
    with csv_file(path, table.columns_of(source), newline) as add:
        return add(table.cells(source))
