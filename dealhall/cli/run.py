"""dealhall run"""

from pathlib import Path
from typing import Annotated

import typer

Study = Annotated[
    str, typer.Argument(metavar="STUDY", help="A TOML file, or a built-in study such as freight.")
]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The run's folder. By default, a new one under runs/.")
]
Seed = Annotated[
    int | None, typer.Option(metavar="N", min=0, max=2**53, help="In place of the study's seed.")
]
Blocks = Annotated[
    int | None, typer.Option(metavar="N", min=1, max=10**7, help="In place of every condition's count.")
]


def run(study: Study, out: Out = None, seed: Seed = None, blocks: Blocks = None) -> None:
    """Play a study and write its results. On an unfinished DIR, resume it."""
    from dealhall.cli.tournament import carry_out
    from dealhall.tournament.study_file import load_study

    carry_out(load_study(study, seed=seed, blocks=blocks), out)
