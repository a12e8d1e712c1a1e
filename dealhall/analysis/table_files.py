"""Writes a table in the format that its file's suffix names. The file appears whole, or not at all."""

import json
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from dealhall.analysis.latex import write_latex
from dealhall.analysis.table_format import Columns, ResultTable, Row, Source, csv_file
from dealhall.base.files import atomic_path, atomic_text

SUFFIXES = ("jsonl", "csv", "parquet", "tex")

Add = Callable[[Source], int]  # Adds the rows that the table has for a source, and counts them.


def write_table(path: Path, table: ResultTable[Source], source: Source) -> int:
    """Return the count of rows."""
    if path.suffix == ".tex":
        return write_latex(path, table, source)
    with table_file(path, table, source) as add:
        return add(source)


def table_file(path: Path, table: ResultTable[Source], source: Source) -> AbstractContextManager[Add[Source]]:
    """To write a little at a time, which LaTeX cannot be. `source` gives the columns."""
    return {".jsonl": _jsonl, ".csv": _csv, ".parquet": _parquet}[path.suffix](
        path, table, table.columns_of(source)
    )


@contextmanager
def _jsonl(path: Path, table: ResultTable[Source], columns: Columns) -> Iterator[Add[Source]]:
    with atomic_text(path) as file:
        yield lambda source: sum(bool(file.write(json.dumps(row) + "\n")) for row in table.records(source))


@contextmanager
def _csv(path: Path, table: ResultTable[Source], columns: Columns) -> Iterator[Add[Source]]:
    with csv_file(path, columns, "\r\n") as add:  # That ending of lines also has a lone \r in a cell quoted.
        yield lambda source: add(table.cells(source))


@contextmanager
def _parquet(path: Path, table: ResultTable[Source], columns: Columns) -> Iterator[Add[Source]]:
    import polars as pl

    from dealhall.analysis.frames import ROWS_AT_ONCE, frame_of

    parts, waiting = list[Path](), list[Row]()

    def write_part() -> None:
        parts.append(Path(scratch, f"{len(parts)}.parquet"))
        frame_of(columns, waiting).write_parquet(parts[-1])
        waiting.clear()

    def add(source: Source) -> int:
        count = 0
        for row in table.records(source):
            waiting.append(row)
            count += 1
            if len(waiting) == ROWS_AT_ONCE:
                write_part()
        return count

    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch, atomic_path(path) as draft:
        yield add
        write_part()
        pl.scan_parquet(parts, glob=False).sink_parquet(draft)
