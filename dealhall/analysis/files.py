"""The result files of a run folder. Each is derived from the journal, and can be made again from it."""

import json
import os
from contextlib import suppress
from pathlib import Path

from dealhall.analysis.grounding.files import analysis_files
from dealhall.analysis.methods import methods
from dealhall.analysis.registry import file_tables, possible_files
from dealhall.analysis.results import Results
from dealhall.analysis.table_format import write_csv
from dealhall.base.files import atomic_text
from dealhall.journal.entries import Kind
from dealhall.protocol.games import TALK

# Files without these columns were written when scores still had the luck of the draw in them.
_BESIDE_NET_SCORES = {"summary.csv": "raw_mean_payoff", "comparisons.csv": "raw_difference"}


def _facts(results: Results) -> str:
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
    return json.dumps(facts, indent=2, ensure_ascii=False) + "\n"


def _methods(results: Results) -> str:
    return methods(results) + "\n"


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
    from dealhall.analysis.report import render  # Jinja is needed for this alone.

    folder, written = results.journal.path.parent, []
    # What `analyze` wrote is from mid-run, and would pass for the whole.
    for name in analysis_files(results.study.game) if replace else ():
        (folder / name).unlink(missing_ok=True)
    # Where the folder is read-only, the older files stay, and the results can still be shown.
    replace = replace or (has_raw_scores(folder) and os.access(folder, os.W_OK))
    for name, table in file_tables(results).items():
        if replace or not (folder / name).exists():
            write_csv(folder / name, table, results)
            written.append(name)
    for name, text_of in (("run.json", _facts), ("methods.txt", _methods), ("report.html", render)):
        if replace or not (folder / name).exists():
            with atomic_text(folder / name) as file:
                file.write(text_of(results))
            written.append(name)
    return written
