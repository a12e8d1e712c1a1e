"""The result files of a run folder. Each is derived from the journal, and can be made again from it."""

import dataclasses
import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from dealhall.analysis.grounding.files import analysis_files
from dealhall.analysis.levels import with_levels
from dealhall.analysis.methods import methods
from dealhall.analysis.one_pass import ByEpisode, Reader, Visit, gather
from dealhall.analysis.registry import file_tables, possible_files
from dealhall.analysis.results import GAME_MEASURES, USAGES, Results
from dealhall.analysis.table_format import ResultTable, csv_file, write_csv
from dealhall.base.files import atomic_text
from dealhall.journal.entries import Kind
from dealhall.protocol.games import TALK

# Files without these columns were written when scores still had the luck of the draw in them.
_BESIDE_NET_SCORES = {"summary.csv": "raw_mean_payoff", "comparisons.csv": "raw_difference"}


def _facts(results: Results) -> Iterable[str]:
    header = results.header
    facts = {
        "title": header.title,
        "game": results.game.name,
        "seed": results.study.seed,
        "episodes": header.episodes,
        "finished": results.journal.finished,
        "moves": results.moves,
        "starts": results.journal.count(Kind.START),
        "versions": header.versions.as_stored(),
        "incidents": [incident._asdict() for incident in results.incidents],
        "study": results.study.as_stored(),
    }
    return json.dumps(facts, indent=2, ensure_ascii=False), "\n"


def _methods(results: Results) -> Iterable[str]:
    return methods(results), "\n"


def result_files(game: str) -> list[str]:
    """All that a run of this game may have."""
    return [*possible_files(game), "run.json", "methods.txt", "report.html"]


RESULT_FILES = result_files(TALK)  # Those that are no game's own.


def has_raw_scores(folder: Path) -> bool:
    """Whether the folder's tables were written by a dealhall that left luck in."""
    for name, column in _BESIDE_NET_SCORES.items():
        with suppress(FileNotFoundError), (folder / name).open("rb") as file:
            if b"ci_low" in (header := file.readline(4096)) and column.encode() not in header:
                return True
    return False


def write_results(results: Results, *, replace: bool) -> list[str]:
    """Write the result files beside the journal, each whole or not at all. Return their names."""
    from dealhall.analysis.report import in_pieces, read_for_report  # Jinja is needed for this alone.

    folder = results.journal.path.parent
    # What `analyze` wrote is from mid-run, and would pass for the whole.
    for name in analysis_files(results.study.game) if replace else ():
        (folder / name).unlink(missing_ok=True)
    # Where the folder is read-only, the older files stay, and the results can still be shown.
    replace = replace or (has_raw_scores(folder) and os.access(folder, os.W_OK))
    due = {name for name in result_files(results.study.game) if replace or not (folder / name).exists()}
    by_episode = {
        name: _written_by_episode(folder / name, table, table.rows, results)
        for name, table in possible_files(results.study.game).items()
        if name in due and isinstance(table.rows, ByEpisode) and not table.more_columns
    }
    wanted = read_for_report(results) if "report.html" in due else []
    gather(results, GAME_MEASURES, USAGES, *wanted, also=by_episode.values())
    tables = {name: table for name, table in file_tables(results).items() if name in due}
    for name in (name for name in tables if name not in by_episode):
        write_csv(folder / name, tables[name], results)
    texts: dict[str, Callable[[Results], Iterable[str]]]
    texts = {"run.json": _facts, "methods.txt": _methods, "report.html": in_pieces}
    for name in (name for name in texts if name in due):
        with atomic_text(folder / name) as file:
            file.writelines(texts[name](results))
    return [name for name in (*tables, *texts) if name in due]


def _written_by_episode(
    path: Path, table: ResultTable[Results], rows: ByEpisode[Any], results: Results
) -> Reader[None]:
    visit: Visit | None = None
    of_visit = dataclasses.replace(table, rows=lambda _: rows.of_visit(visit) if visit else ())
    of_visit = with_levels(of_visit, results.journal.header.study)
    with csv_file(path, of_visit.columns_of(results)) as add:
        while visit := (yield):
            add(of_visit.cells(results))
