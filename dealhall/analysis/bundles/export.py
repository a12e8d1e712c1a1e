"""`export`, held to one agent's view."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from dealhall.analysis import incidents
from dealhall.analysis.bundles.tables import view_tables
from dealhall.analysis.bundles.views import SeatView, Viewpoint
from dealhall.analysis.csv_cells import as_json
from dealhall.analysis.export import MARK, WRITERS
from dealhall.analysis.results import Results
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

    def rows(table: ResultTable[SeatView], _: Results) -> Iterator[Any]:
        return (row for view in viewpoint.of_run(journal) for row in table.rows(view))

    results = Results(journal)
    tables = {name: ResultTable(t.columns, partial(rows, t)) for name, t in view_tables(results.game).items()}
    tables["incidents"] = ResultTable(incidents.COLUMNS, lambda _: viewpoint.incidents(results.incidents))
    counts = {}
    for name, table in tables.items():
        for suffix in WRITERS:
            (folder / f"{name}.{suffix}").unlink(missing_ok=True)
        counts[f"{name}.{format}"] = WRITERS[format](folder / f"{name}.{format}", table, results)
    (folder / MARK).write_text(as_json(facts | {"rows": counts}) + "\n", encoding="utf-8")
    return counts


def _agent_of(folder: Path) -> object:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return json.loads((folder / MARK).read_bytes())["agent"]
    return None
