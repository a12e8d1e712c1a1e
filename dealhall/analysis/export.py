"""Writes a run's tables as JSONL, CSV, Parquet or LaTeX, from one pass over its episodes."""

import json
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from dealhall.analysis.csv_cells import as_json
from dealhall.analysis.deals import TERM_COLUMNS
from dealhall.analysis.diagnosis.tables import DIAGNOSES
from dealhall.analysis.grounding_tables import TALLY
from dealhall.analysis.levels import with_levels
from dealhall.analysis.one_pass import ByEpisode, Gathered, Reader, Visit, gather
from dealhall.analysis.registry import Listing, listings, tables_of
from dealhall.analysis.results import GAME_MEASURES, USAGES, Results
from dealhall.analysis.table_files import SUFFIXES, table_file, write_table
from dealhall.analysis.table_format import ResultTable
from dealhall.base.errors import UserError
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
    results = Results(journal)
    counts = _Export(results, folder, "tex" if format == "latex" else format, private=private).write()
    known = listings(results.study.game, private=True)
    for name in {*earlier, *(f"{table}.{ending}" for table in known for ending in SUFFIXES)}:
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


class _Export:
    def __init__(self, results: Results, folder: Path, suffix: str, *, private: bool) -> None:
        self._results, self._folder, self._suffix, self._private = results, folder, suffix, private
        has_outcomes = bool(results.journal.count(Kind.OUTCOME))  # A live event may have none yet.
        self._has_scores = results.is_ranked and has_outcomes

    def write(self) -> dict[str, int]:
        """Tables with rows for each episode are written during the pass, and the rest from what it found."""
        results, counts = self._results, dict[str, int]()
        listed = listings(results.study.game, private=self._private)
        wanted = {name: one.table for name, one in listed.items() if self._wants(one)}
        with ExitStack() as stack:
            readers: dict[str, Reader[int]] = {}
            for name, table in wanted.items():
                if not isinstance(table.rows, ByEpisode):
                    continue
                if table.more_columns or callable(table.private) or self._suffix == "tex":
                    # Its header, or its layout, is known only after the last episode.
                    spool = _Spool(stack.enter_context(tempfile.TemporaryFile(dir=self._folder)))
                    readers[name], wanted[name] = spool.reader(table.rows), replace(table, rows=spool.rows)
                else:
                    readers[name] = self._writer(name, table, table.rows)
            read = dict(
                zip(readers, gather(results, *self._summaries(wanted), also=readers.values()), strict=True)
            )
            for name in (name for name in tables_of(results, private=self._private) if name in wanted):
                path, table = self._path(name), wanted[name]
                is_written = isinstance(table.rows, ByEpisode)
                counts[path.name] = (
                    read[name] if is_written else write_table(path, self._shown(table), results)
                )
        return counts

    def _wants(self, one: Listing) -> bool:
        if (one.is_private and not self._private) or (one.is_score and not self._has_scores):
            return False
        return not (one.is_long and self._suffix == "tex")

    def _summaries(self, wanted: Iterable[str]) -> Iterator[Gathered[Any]]:
        yield TALLY
        yield from [TERM_COLUMNS] * ("deals" in wanted)
        yield from [GAME_MEASURES] * self._results.is_ranked
        yield from [USAGES] * self._results.is_ranked
        yield from [DIAGNOSES] * self._has_scores

    def _path(self, name: str) -> Path:
        return self._folder / f"{name}.{self._suffix}"

    def _shown(self, table: ResultTable[Results]) -> ResultTable[Results]:
        table = with_levels(table, self._results.journal.header.study)
        return table if self._private else table.without_private(self._results)

    def _writer(self, name: str, table: ResultTable[Results], rows: ByEpisode[Any]) -> Reader[int]:
        visit: Visit | None = None
        of_visit = self._shown(replace(table, rows=lambda _: rows.of_visit(visit) if visit else ()))
        count = 0
        with table_file(self._path(name), of_visit, self._results) as add:
            while visit := (yield):
                count += add(self._results)
        return count


class _Spool:
    """Keeps rows on the disk, in a file with no name."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._batches = file, 0

    def reader(self, rows: ByEpisode[Any]) -> Reader[int]:
        count = 0
        while visit := (yield):
            if batch := list(rows.of_visit(visit)):
                pickle.dump(batch, self._file)
                self._batches, count = self._batches + 1, count + len(batch)
        return count

    def rows(self, _: Results) -> Iterator[Any]:
        self._file.seek(0)
        return (row for _ in range(self._batches) for row in pickle.load(self._file))
