"""Writes a run's tables as JSONL, CSV or Parquet, a little at a time, or as LaTeX."""

import json
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from dealhall.analysis.csv_cells import as_json
from dealhall.analysis.latex import write_latex
from dealhall.analysis.registry import listings, tables_of
from dealhall.analysis.results import Results
from dealhall.analysis.table_format import ResultTable, write_csv
from dealhall.base.errors import UserError
from dealhall.base.files import atomic_path, atomic_text
from dealhall.journal.entries import Kind
from dealhall.journal.store import Journal

MARK = "export.json"


def export(journal: Journal, folder: Path, format: str, *, private: bool) -> dict[str, int]:
    """Every table is of the same moment, even in mid-run. Return each file's count of rows."""
    if folder.is_dir() and any(folder.iterdir()) and not (folder / MARK).exists():
        raise UserError(
            f"{folder} holds other files. Name an empty folder, or an earlier export, with --out."
        )
    journal.hold_still()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARK).touch()
    earlier = _files_of(folder)
    results, counts = Results(journal), {}
    suffix = "tex" if format == "latex" else format
    has_scores = bool(journal.count(Kind.OUTCOME))  # A live event may have none yet.
    for name, one in tables_of(results, private=private).items():
        if (one.is_private and not private) or (one.is_score and not has_scores):
            continue
        if not (one.is_long and format == "latex"):
            table = one.table if private else one.table.without_private(results)
            counts[f"{name}.{suffix}"] = WRITERS[suffix](folder / f"{name}.{suffix}", table, results)
    known = listings(results.study.game, private=True)
    for name in {*earlier, *(f"{table}.{ending}" for table in known for ending in WRITERS)}:
        if name not in counts:  # An earlier export's, which may be stale or private.
            (folder / name).unlink(missing_ok=True)
    facts = {"title": journal.header.title, "finished": journal.finished, "private": private, "rows": counts}
    (folder / MARK).write_text(as_json(facts) + "\n", encoding="utf-8")
    return counts


def _files_of(folder: Path) -> list[str]:
    """Those that an earlier export lists, which may be of another game."""
    with suppress(ValueError, KeyError, TypeError):
        listed = json.loads((folder / MARK).read_bytes())["rows"]
        return [path.name for path in folder.iterdir() if path.name in listed and path.is_file()]
    return []


def _jsonl(path: Path, table: ResultTable[Results], results: Results) -> int:
    with atomic_text(path) as file:
        return sum(bool(file.write(json.dumps(row) + "\n")) for row in table.records(results))


def _parquet(path: Path, table: ResultTable[Results], results: Results) -> int:
    import polars as pl

    from dealhall.analysis.frames import batches

    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch, atomic_path(path) as draft:
        parts, count = list[Path](), 0
        for batch in batches(table, results):
            parts.append(Path(scratch, f"{len(parts)}.parquet"))
            batch.write_parquet(parts[-1])
            count += len(batch)
        pl.scan_parquet(parts, glob=False).sink_parquet(draft)
    return count


# By suffix. That ending of lines also has a lone \r in a cell quoted.
WRITERS: dict[str, Callable[[Path, ResultTable[Results], Results], int]] = {
    "jsonl": _jsonl,
    "csv": partial(write_csv, newline="\r\n"),
    "parquet": _parquet,
    "tex": write_latex,
}
