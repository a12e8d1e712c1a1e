"""`export`, held to one agent's view."""

import json
from contextlib import ExitStack, suppress
from itertools import product
from pathlib import Path
from typing import Any, cast

from dealhall.analysis import incidents
from dealhall.analysis.bundles.tables import view_tables
from dealhall.analysis.bundles.views import SeatView, Viewpoint
from dealhall.analysis.csv_cells import as_json
from dealhall.analysis.export import MARK
from dealhall.analysis.results import Results
from dealhall.analysis.table_files import SUFFIXES, table_file, write_table
from dealhall.analysis.table_format import ResultTable
from dealhall.base.errors import UserError
from dealhall.journal.store import Journal


def export_view(journal: Journal, folder: Path, format: str, agent: str) -> dict[str, int]:
    """Return each file's count of rows."""
    viewpoint = Viewpoint(journal.header, [agent])
    if folder.is_dir() and any(folder.iterdir()) and _agent_of(folder) != agent:
        raise UserError(
            f"{folder} holds files that may not be for {agent} to see. Name an empty folder with --out."
        )
    journal.hold_still()
    folder.mkdir(parents=True, exist_ok=True)
    facts: dict[str, Any] = {"agent": agent, "finished": journal.finished}
    (folder / MARK).write_text(as_json(facts) + "\n", encoding="utf-8")
    results = Results(journal)
    tables = {f"{name}.{format}": table for name, table in view_tables(results.game).items()}
    counts = dict.fromkeys([*tables, last := f"incidents.{format}"], 0)
    for name, suffix in product(counts, SUFFIXES):
        (folder / name).with_suffix(f".{suffix}").unlink(missing_ok=True)
    with ExitStack() as stack:
        files = {
            name: stack.enter_context(table_file(folder / name, table, cast(SeatView, None)))
            for name, table in tables.items()
        }
        for view in viewpoint.of_run(journal):
            for name, add in files.items():
                counts[name] += add(view)
    counts[last] = write_table(
        folder / last, ResultTable(incidents.COLUMNS, viewpoint.incidents), results.incidents
    )
    (folder / MARK).write_text(as_json(facts | {"rows": counts}) + "\n", encoding="utf-8")
    return counts


def _agent_of(folder: Path) -> object:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return json.loads((folder / MARK).read_bytes())["agent"]
    return None
