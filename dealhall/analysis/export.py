"""Writes a run's tables as JSONL, CSV or Parquet, a little at a time."""

import csv
import json
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from dealhall.analysis import tables
from dealhall.analysis.csv_cells import as_json, csv_cells
from dealhall.analysis.files import drafted
from dealhall.base.errors import UserError
from dealhall.journal.store import Journal

Rows = Iterable[dict[str, Any]]
_MARK = "export.json"


def export(journal: Journal, folder: Path, format: str, *, private: bool) -> dict[str, int]:
    """Every table is of the same moment, even in mid-run. Return each file's count of rows."""
    if folder.is_dir() and any(folder.iterdir()) and not (folder / _MARK).exists():
        raise UserError(
            f"{folder} holds other files. Name an empty folder, or an earlier export, with --out."
        )
    journal.hold_still()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARK).touch()
    counts = {}
    for name in (name for name in tables.COLUMNS if private or name not in tables.PRIVATE_TABLES):
        rows, columns = tables.rows(journal, name, private=private), tables.columns(name, private=private)
        counts[f"{name}.{format}"] = _WRITERS[format](folder / f"{name}.{format}", rows, columns)
    for name in (f"{table}.{suffix}" for table in tables.COLUMNS for suffix in _WRITERS):
        if name not in counts:  # An earlier export's, which may be stale or private.
            (folder / name).unlink(missing_ok=True)
    facts = {
        "title": journal.header.title,
        "finished": journal.finished,
        "private": private,
        "rows": counts,
    }
    (folder / _MARK).write_text(as_json(facts) + "\n", encoding="utf-8")
    return counts


def _jsonl(path: Path, rows: Rows, columns: dict[str, type]) -> int:
    with drafted(path) as file:
        return sum(bool(file.write(json.dumps(row) + "\n")) for row in rows)


def _csv(path: Path, rows: Rows, columns: dict[str, type]) -> int:
    with drafted(path) as file:
        writer = csv.writer(file, lineterminator="\r\n")  # Which also has a lone \r in a cell quoted.
        writer.writerow(columns)
        return sum(bool(writer.writerow(csv_cells(row))) for row in rows)


def _parquet(path: Path, rows: Rows, columns: dict[str, type]) -> int:
    import polars as pl

    from dealhall.analysis.frames import batches

    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        parts, count = list[Path](), 0
        for batch in batches(rows, columns):
            parts.append(Path(scratch, f"{len(parts)}.parquet"))
            batch.write_parquet(parts[-1])
            count += len(batch)
        pl.scan_parquet(parts, glob=False).sink_parquet(whole := Path(scratch, "whole"))
        whole.replace(path)
    return count


_WRITERS = {"jsonl": _jsonl, "csv": _csv, "parquet": _parquet}
