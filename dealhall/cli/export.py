"""dealhall export"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from dealhall.base.errors import UserError


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    PARQUET = "parquet"
    LATEX = "latex"


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder.")],
    format: Annotated[Format, typer.Option(case_sensitive=False, help="Of the files.")] = Format.CSV,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write. [default: DIR/export-FORMAT]")
    ] = None,
    private: Annotated[
        bool, typer.Option("--private", help="Add notes, beliefs, briefs and records.")
    ] = False,
    agent: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Write only what this agent was sent, and what it wrote itself."),
    ] = None,
) -> None:
    """Write a run's tables, from scores to single moves, also in mid-run."""
    from dealhall.analysis.bundles.export import export_view
    from dealhall.analysis.bundles.names import file_stems
    from dealhall.analysis.export import export as write
    from dealhall.journal.store import Journal

    if agent is not None and format == "latex":
        raise UserError("--agent lists moves, which are no table for a paper. Choose another --format.")
    with Journal(folder) as journal:
        whose = "" if agent is None else f"-{file_stems(journal.header.study).get(agent, '')}"
        out = out or journal.path.parent / f"export-{format}{whose}"
        try:
            if agent is None:
                counts = write(journal, out, format, private=private)
            else:
                counts = export_view(journal, out, format, agent)
        except OSError as error:
            raise UserError(
                f"Cannot write in {out}: {error.strerror or error}. Name another with --out."
            ) from None
        for name, count in counts.items():
            print(f"{out / name}: {count:,} rows")
        if not journal.finished:
            print("The run is unfinished, so this is what it holds so far.")
