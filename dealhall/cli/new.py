"""dealhall new"""

import shlex
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from dealhall.base.errors import UserError
from dealhall.cli.options import DEFAULT_GAME, OneRole
from dealhall.protocol.games import listed
from dealhall.protocol.registry import find_game, manifests


class Language(StrEnum):
    PYTHON = "python"
    JS = "js"


_CASE_FILES = ("case.toml", "study.toml", "class.toml")
_USE, _NODE = "agent.py:Negotiator", ["node", "agent.mjs"]
# For each language: its file, its key in a study, its command for `check`, and its name for `benchmark`.
_STARTERS: dict[Language, tuple[str, dict[str, object], str, str]] = {
    Language.PYTHON: ("agent.py", {"use": _USE}, f"dealhall agent {_USE}", _USE),
    Language.JS: ("agent.mjs", {"command": _NODE}, shlex.join(_NODE), f"-- {shlex.join(_NODE)}"),
}


def new(
    folder: Annotated[Path, typer.Argument(metavar="NAME", help="Its name, and the folder to make.")],
    lang: Annotated[
        Language | None, typer.Option(case_sensitive=False, help="The agent's language. By default, python.")
    ] = None,
    game: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"Its game. By default, an agent's is {DEFAULT_GAME}.")
    ] = None,
    role: OneRole = None,
    case: Annotated[bool, typer.Option("--case", help="Write a case to negotiate, not an agent.")] = False,
) -> None:
    """Write a working starter agent, or a case, with a study that plays it."""
    if not case:
        _new_agent(folder, lang or Language.PYTHON, DEFAULT_GAME if game is None else game, role)
    elif lang or role:
        raise UserError("--lang and --role are for an agent. Leave them out with --case.")
    else:
        _new_case(folder, game)


def _new_case(folder: Path, word: str | None) -> None:
    starters = {name: one.folder / one.case_starter for name, one in manifests().items() if one.case_starter}
    game = next(iter(starters), None) if word is None else find_game(word)
    if game not in starters:
        raise UserError(f"--case is for the {listed(list(starters), 'or')} game, not {word!r}.")
    _write(
        folder, {folder / file: (starters[game] / file).read_text(encoding="utf-8") for file in _CASE_FILES}
    )
    print("  dealhall solve case.toml    # Check the case after you edit it, and see its best deals.")
    print("  dealhall run study.toml     # Let programs play it.")
    print("  dealhall serve class.toml   # Host it for a class.")


def _new_agent(folder: Path, lang: Language, game: str, role: str | None) -> None:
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
    _write(folder, texts)
    flags = f"--game {authoring.game} " if authoring.game != DEFAULT_GAME else ""
    flags += f"--role {roles[0]} " if role else ""
    print("  dealhall run study.toml")
    print(f"  dealhall check {flags}-- {command}\n  dealhall benchmark {flags}{benchmarked}")


def _write(folder: Path, texts: dict[Path, str]) -> None:
    if taken := next((path for path in texts if path.exists()), None):
        raise UserError(f"{taken} already exists. Choose another name.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in texts.items():
            path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UserError(f"Cannot write in {folder}: {error.strerror}.") from None
    print(f"Wrote {listed(list(map(str, texts)))}. Next:\n\n  cd {shlex.quote(str(folder))}")
