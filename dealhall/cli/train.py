"""dealhall train"""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from dealhall.base.errors import UserError


class Role(StrEnum):
    SHIPPER = "shipper"
    CARRIER = "carrier"


def train(
    engine: Annotated[str, typer.Argument(metavar="ENGINE", help="ml, ml2, rl, rl2, rl2-fixed or champion.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The weights' folder. [default: weights/ENGINE-SEED]")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, max=2**53, help="Decides every draw.")] = 1,
    role: Annotated[Role | None, typer.Option(case_sensitive=False, help="Train this role alone.")] = None,
    scale: Annotated[
        float, typer.Option(metavar="X", help="Times the full amount of training. 0.01 takes seconds.")
    ] = 1.0,
) -> None:
    """Train a learned engine from a seed, and write its weights with a record of how they were made."""
    from dealhall.agents.trained.weights import arrays_file, write_weights
    from dealhall.training.job import Job
    from dealhall.training.trainers import trainable, trainer

    engine = trainable(engine)
    if not 0 < scale <= 1000:
        raise UserError(f"--scale must be above 0 and at most 1000, not {scale:g}.")
    folder, roles = out or Path("weights", f"{engine}-{seed}"), [role] if role else list(Role)
    if taken := [path for one in roles if os.path.exists(path := arrays_file(folder, one))]:
        left = [one for one in roles if arrays_file(folder, one) not in taken]
        advice = f"Train the other role with --role {left[0]}, or name" if left else "Name"
        raise UserError(f"{taken[0]} would be overwritten. {advice} another folder with --out.")
    train_role = trainer(engine)
    _claim(folder)
    for one in roles:
        with _bar(f"Training {engine} as a {one}") as progress:
            trained = train_role(job := Job(engine, str(one), seed, scale, progress))
        write_weights(folder, one, trained.arrays, trained.record(job))
        for name, scores in trained.scores.items():
            print(f"  {name}: {', '.join(f'{key} {value:g}' for key, value in scores.items())}")
    print(f"\nThe weights are in {folder}. To play them, add this to a study in this folder:\n")
    print(f'[[agents]]\nname = "my-{engine}"\nuse = "{engine}"')
    print(f"options = {{ weights = {json.dumps(str(folder), ensure_ascii=False)} }}")
    if not all(arrays_file(folder, one).exists() for one in Role):
        print(f'roles = ["{role}"]')


@contextmanager
def _bar(title: str) -> Iterator[Callable[[float], None]]:
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    from dealhall.cli.console import plain_console

    columns = TextColumn("{task.description}"), BarColumn(), TimeRemainingColumn(elapsed_when_finished=True)
    with Progress(*columns, console=plain_console(stderr=True), refresh_per_second=2) as bar:
        task = bar.add_task(title, total=1)
        yield lambda share: bar.update(task, completed=min(share, 0.999))
        bar.update(task, completed=1)


def _claim(folder: Path) -> None:
    """Fail now, and not after the training."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise UserError(f"Cannot keep the weights in {folder}: {cause}. Name another with --out.") from None
    if not os.access(folder, os.W_OK):
        raise UserError(f"{folder} cannot be written to. Name another with --out.")
