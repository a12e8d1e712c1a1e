"""The result files of a run folder. Each is derived from the journal, and can be made again from it."""

import csv
import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from dealhall.analysis.result_tables import TABLES, Row, has_file, incident_rows
from dealhall.journal.entries import Kind

if TYPE_CHECKING:
    from dealhall.analysis.results import Results

ANALYSED = ("findings.jsonl", "agreements.jsonl", "commitments.csv", "failures.csv", "reliability.csv")
CLAIMS = "claims.csv"  # Analysis adds it, in a game whose claims can be checked.

# Files without these columns were written when scores still had the luck of the draw in them.
_BESIDE_NET_SCORES = {"summary.csv": "raw_mean_payoff", "comparisons.csv": "raw_difference"}


def _table(rows: Callable[["Results"], Iterable[Row]]) -> Callable[["Results", TextIO], None]:
    return lambda results, file: csv.writer(file, lineterminator="\n").writerows(rows(results))


def _write_facts(results: "Results", file: TextIO) -> None:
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
    file.write(json.dumps(facts, indent=2, ensure_ascii=False) + "\n")


def _write_report(results: "Results", file: TextIO) -> None:
    from dealhall.analysis.report import render  # Jinja and Plotly are needed for this alone.

    file.write(render(results))


RESULT_FILES: dict[str, Callable[["Results", TextIO], None]] = {
    **{name: _table(rows) for name, rows in TABLES.items()},
    "incidents.csv": _table(incident_rows),
    "run.json": _write_facts,
    "report.html": _write_report,
}


@contextmanager
def drafted(path: Path) -> Iterator[TextIO]:
    """A file that appears whole, or not at all."""
    draft = path.with_name(f".{path.name}.new")
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def has_raw_scores(folder: Path) -> bool:
    """Whether the folder's tables were written by a dealhall that left luck in."""
    for name, column in _BESIDE_NET_SCORES.items():
        with suppress(FileNotFoundError), (folder / name).open("rb") as file:
            if b"ci_low" in (header := file.readline(4096)) and column.encode() not in header:
                return True
    return False


def write_results(results: "Results", *, replace: bool) -> list[str]:
    """Write the result files beside the journal, each whole or not at all. Return their names."""
    folder, written = results.journal.path.parent, []
    stale = (*ANALYSED, CLAIMS) if replace else ()  # They are from mid-run, and would pass for the whole.
    for name in stale:
        (folder / name).unlink(missing_ok=True)
    # Where the folder is read-only, the older files stay, and the results can still be shown.
    replace = replace or (has_raw_scores(folder) and os.access(folder, os.W_OK))
    for name, write in RESULT_FILES.items():
        if (replace or not (folder / name).exists()) and has_file(results, name):
            with drafted(folder / name) as file:
                write(results, file)
            written.append(name)
    return written
