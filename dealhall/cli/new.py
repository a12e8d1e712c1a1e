"""dealhall new"""

import shlex
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from dealhall.base.errors import UserError
from dealhall.cli.options import DEFAULT_GAME, GameName, OneRole


class Language(StrEnum):
    PYTHON = "python"
    JS = "js"


_USE, _NODE = "agent.py:Negotiator", ["node", "agent.mjs"]
# For each language: its file, its key in a study, its command for `check`, and its name for `benchmark`.
_STARTERS: dict[Language, tuple[str, dict[str, object], str, str]] = {
    Language.PYTHON: ("agent.py", {"use": _USE}, f"dealhall agent {_USE}", _USE),
    Language.JS: ("agent.mjs", {"command": _NODE}, shlex.join(_NODE), f"-- {shlex.join(_NODE)}"),
}


def new(
    folder: Annotated[Path, typer.Argument(metavar="NAME", help="The agent's name, and the folder to make.")],
    lang: Annotated[Language, typer.Option(case_sensitive=False, help="Its language.")] = Language.PYTHON,
    game: GameName = DEFAULT_GAME,
    role: OneRole = None,
) -> None:
    """Write a working starter agent, with a study that plays it."""
    import tomlkit

    from dealhall.journal.settings import check_label
    from dealhall.study.authoring import authoring_of

    file, how, command, benchmarked = _STARTERS[lang]
    try:
        name = check_label(folder.resolve().name)
    except ValueError as error:
        raise UserError(str(error)) from None
    authoring = authoring_of(game)
    tables = authoring.first_study(roles := authoring.roles_for(role))
    if any(agent["name"].casefold() == name.casefold() for agent in tables["agents"]):
        name = f"my-{name}"
    study = authoring.with_newcomer(tables, {"name": name, **how}, roles)
    texts = {folder / file: authoring.starter_text(file), folder / "study.toml": tomlkit.dumps(study)}
    if taken := next((path for path in texts if path.exists()), None):
        raise UserError(f"{taken} already exists. Choose another name.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in texts.items():
            path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UserError(f"Cannot write in {folder}: {error.strerror}.") from None
    print(f"Wrote {' and '.join(map(str, texts))}. Next:\n\n  cd {shlex.quote(str(folder))}")
    flags = f"--game {authoring.game} " if authoring.game != DEFAULT_GAME else ""
    flags += f"--role {roles[0]} " if role else ""
    print("  dealhall run study.toml")
    print(f"  dealhall check {flags}-- {command}\n  dealhall benchmark {flags}{benchmarked}")
