"""dealhall bundle"""

from pathlib import Path
from typing import Annotated

import typer

from dealhall.base.errors import UserError

_MOST_LISTED = 40


def bundle(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A finished run's folder.")],
    agent: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Whose to write. Repeat it for more. By default, every entrant's."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write. [default: DIR/bundles]")
    ] = None,
) -> None:
    """Write a zip file for each entrant, with their own games, logs and results, and nobody else's."""
    from dealhall.analysis.bundles.writing import write_bundles
    from dealhall.journal.store import Journal
    from dealhall.journal.transcript import harmless

    with Journal(folder) as journal:
        out = out or journal.path.parent / "bundles"
        try:
            paths = write_bundles(journal, out, agent or ())
        except OSError as error:
            raise UserError(f"Cannot write the bundles in {out}: {error}.") from None
    for name, path in list(paths.items())[:_MOST_LISTED]:
        print(f"{harmless(name)}: {path}")
    if len(paths) > 1:
        print(
            f"{len(paths):,} bundles are in {out}. Give each entrant their own, and no other file of the run."
        )
