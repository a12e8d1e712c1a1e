"""dealhall new"""

import json
import shlex
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from dealhall.base.errors import UserError
from dealhall.protocol.registry import manifest_of


class Language(StrEnum):
    PYTHON = "python"
    JS = "js"


# For each language: its file, its line in a study, its command for `check`, and its name for `benchmark`.
_STARTERS = {
    Language.PYTHON: (
        "agent.py",
        'use = "agent.py:Negotiator"',
        "dealhall agent agent.py:Negotiator",
        "agent.py:Negotiator",
    ),
    Language.JS: ("agent.mjs", 'command = ["node", "agent.mjs"]', "node agent.mjs", "-- node agent.mjs"),
}
_STUDY = """\
game = "freight"

[[agents]]
name = {name}
{how}

[[agents]]
name = "opt2"

[[agents]]
name = "rv"

[[conditions]]
name = "balanced"
blocks = 20
episodes = 12
"""


def new(
    folder: Annotated[Path, typer.Argument(metavar="NAME", help="The agent's name, and the folder to make.")],
    lang: Annotated[Language, typer.Option(case_sensitive=False, help="Its language.")] = Language.PYTHON,
) -> None:
    """Write a working starter agent, with a study that plays it."""
    from dealhall.journal.settings import check_label

    file, how, command, benchmarked = _STARTERS[lang]
    try:
        name = check_label(folder.resolve().name)
    except ValueError as error:
        raise UserError(str(error)) from None
    name = f"my-{name}" if name.casefold() in ("opt2", "rv") else name
    texts = {
        folder / file: (manifest_of("freight").folder / "starter" / file).read_text(encoding="utf-8"),
        folder / "study.toml": _STUDY.format(name=json.dumps(name, ensure_ascii=False), how=how),
    }
    if taken := next((path for path in texts if path.exists()), None):
        raise UserError(f"{taken} already exists. Choose another name.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in texts.items():
            path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UserError(f"Cannot write in {folder}: {error.strerror}.") from None
    print(f"Wrote {' and '.join(map(str, texts))}. Next:\n\n  cd {shlex.quote(str(folder))}")
    print(f"  dealhall run study.toml\n  dealhall check -- {command}\n  dealhall benchmark {benchmarked}")
