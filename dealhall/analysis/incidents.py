"""The table of agents' trouble, with the command that replays the first case of each kind."""

import shlex
from collections.abc import Iterator

from dealhall.analysis.results import Results
from dealhall.analysis.table_format import ResultTable, Row, typed

COLUMNS = typed(str, "agent role kind") | {"times": int, "detail": str} | typed(int, "episode table turn")


def _rows(results: Results) -> Iterator[Row]:
    folder = shlex.quote(str(results.journal.path.parent))
    for one in results.incidents:
        # A refused move may name a table that is not there.
        table = f" --table {one.table}" if one.table is not None and one.kind != "refused" else ""
        command = f"dealhall replay {folder} --episode {one.episode}{table}"
        yield one._asdict() | {"replay": command if one.episode else None}


INCIDENTS = ResultTable(COLUMNS | {"replay": str}, _rows, private=["detail", "replay"])
