"""Settles a study's [[agents]], and finds what is wrong with them before any is started."""

import ast
import inspect
from pathlib import Path
from typing import Any, NamedTuple

from dealhall.agents.loading import AGENTS, load_agent, registered, split_file
from dealhall.mistake import Mistake, suggest
from dealhall.protocol import REFEREE
from dealhall.protocol.games import Public
from dealhall.tournament.confinement.installations import find_program
from dealhall.tournament.confinement.packages import digest
from dealhall.tournament.preparation import prepared
from dealhall.tournament.study import Entrant, Grants
from dealhall.tournament.study_format import AgentTable
from dealhall.tournament.toml_source import Place, TomlSource

_FOR_A_SERVER = ("temperature", "top_p", "top_k", "seed", "stop", "reasoning_effort")


class Entered(NamedTuple):
    entrant: Entrant
    options: dict[str, Any]
    family: str  # The name that all its copies answer to.
    place: Place  # Of its table.


Field = list[Entered]


def read_field(source: TomlSource, tables: list[dict[str, Any]], game: Public, folder: Path) -> Field:
    field: Field = []
    taken: set[tuple[str, str]] = set()
    entries = [source.validate(AgentTable, raw, ("agents", index)) for index, raw in enumerate(tables)]
    owners = {table.name.casefold(): table.owner for table in entries if table.name and table.owner}
    for index, table in enumerate(entries):
        place = ("agents", index)
        name, how = _identify(source, place, table, game, folder)
        if (agent := Entrant(name=name, role="", **how)).outside:
            how["owner"] = (table.owner or owners.get(name.casefold(), name)).casefold()
        if given := table.model_dump(include=set(Grants.model_fields), exclude_unset=True):
            if agent.remote or agent.human:
                raise source.mistake(
                    (*place, next(iter(given))), "It is only for an agent that the run starts."
                )
            how["grants"] = Grants(**given)
        check_options(source, (*place, "options"), how.get("use"), table.options, folder)
        for options in table.replicates:
            check_options(source, (*place, "replicates"), how.get("use"), options, folder)
        if table.replicates:
            how["replicates"] = table.replicates
            if others := {len(entrant.replicates) for entrant, *_ in field} - {0, len(table.replicates)}:
                raise source.mistake(
                    (*place, "replicates"),
                    f"An earlier agent has {others.pop()} replicates, so this needs as many.",
                )
        if table.transport:
            how["transport"] = source.choose(
                (*place, "transport"), table.transport, ("zmq", "ws", "mqtt"), "transport"
            )
        usual = (kind.roles if (kind := prepared(how.get("use"))) else ()) or game.roles
        roles = [source.choose((*place, "roles"), role, game.roles, "role") for role in table.roles or usual]
        copies = 1 if table.human else table.copies  # People share one name in the results.
        for copy in range(1, copies + 1):
            label = name if copies == 1 else f"{name}-{copy}"
            for role in dict.fromkeys(roles):
                if (label.casefold(), role) in taken:
                    raise source.mistake((*place, "name"), f"There is already a {role} named {label!r}.")
                taken.add((label.casefold(), role))
                field.append(Entered(Entrant(name=label, role=role, **how), table.options, name, place))
    return field


def referee_of(game: Public) -> list[Entrant]:
    """It is launched like any agent, and is in no roster."""
    return (
        [Entrant(name=REFEREE, role=REFEREE, use=registered(game.referee), scripted=True)]
        if game.referee
        else []
    )


def _identify(
    source: TomlSource, place: Place, table: AgentTable, game: Public, folder: Path
) -> tuple[str, dict[str, Any]]:
    ways = [way for way in ("use", "command", "remote", "human") if getattr(table, way)]
    if len(ways) > 1:
        raise source.mistake((*place, ways[1]), f"Give only one of {' and '.join(ways)}.")
    if table.human:
        for key in table.model_fields_set & {"transport", "options", "replicates"}:
            raise source.mistake((*place, key), "It has no meaning for people.")
        return table.name or "people", {"human": table.copies}
    if table.name is None and ways != ["use"]:
        raise source.mistake(place, 'An agent needs a name, as in name = "opt2".')
    try:
        if table.remote:
            return table.name or "", {"remote": True}
        if table.command:
            _check_command(table.command, folder)
            return table.name or "", {"command": table.command}
        use = (table.use or table.name or "").strip()
        if parts := split_file(use):
            file = parts[0].replace("\\", "/")
            _check_class(folder / file, parts[1])
            return table.name or parts[1], {"use": f"{file}:{parts[1]}"}
        use = registered(use)
        if use == game.referee or (
            use in AGENTS.built_in and game.name not in (load_agent(use).games or [game.name])
        ):
            raise Mistake(f"The agent {use!r} does not play {game.name}.")
        return table.name if table.name and table.name.casefold() != use.casefold() else use, {"use": use}
    except Mistake as mistake:
        raise source.mistake((*place, *(ways or ["name"])), str(mistake)) from None


def check_options(
    source: TomlSource, place: Place, use: str | None, options: dict[str, Any], folder: Path
) -> None:
    known = options_of(use, folder) if use and options else None
    for key in options:
        if known is not None and key not in known:
            advice = suggest(key, known) if known else "It takes none."
            if "request" in known and key in _FOR_A_SERVER:
                advice = f"Put it in the request: request = {{ {key} = ... }}."
            raise source.mistake((*place, key), f"The agent {use!r} has no option {key!r}. {advice}")


def with_weights(
    source: TomlSource, entrant: Entrant, options: list[dict[str, Any]], folder: Path
) -> Entrant:
    """Loads a built-in trained agent with each of its sets of options, and notes the files that it read."""
    from dealhall.agents.trained.agent import Trained  # It loads NumPy.

    kind = load_agent(entrant.use) if entrant.use and entrant.use in AGENTS.built_in else None
    if not (kind and issubclass(kind, Trained)):
        return entrant
    digests = {}
    for given in (base | replicate for base in options for replicate in entrant.replicates or [{}]):
        try:
            path = kind(**given).load(entrant.role, folder)
        except Mistake as mistake:
            raise Mistake(
                f"{source.path}: the agent {entrant.name!r} cannot play as a {entrant.role}. {mistake}"
            ) from None
        where = given.get("weights") or f"{entrant.use}/{path.parent.name}"
        digests[f"{where}/{path.name}"] = digest(path)
    return entrant.model_copy(update={"sources": digests})


def options_of(use: str, folder: Path) -> list[str] | None:
    """None where the source does not make it plain: a user's code never runs in the hub's process."""
    if use in AGENTS.built_in:
        named = kind.option_names() if (kind := prepared(use)) else None
        return named or list(inspect.signature(load_agent(use)).parameters)
    if not (parts := split_file(use)):
        return None
    for node in reversed(ast.parse((folder / parts[0]).read_bytes()).body):
        if isinstance(node, ast.ClassDef) and node.name == parts[1] and not node.decorator_list:
            for method in node.body:
                if isinstance(method, ast.FunctionDef) and method.name == "__init__":
                    given = method.args
                    plain = not given.kwarg and not method.decorator_list
                    return (
                        [argument.arg for argument in (*given.args[1:], *given.kwonlyargs)] if plain else None
                    )
            return (
                [] if [ast.unparse(base) for base in node.bases] in (["Agent"], ["dealhall.Agent"]) else None
            )
    return None


def _check_class(path: Path, name: str) -> None:
    if not path.is_file():
        neighbours = [file.name for file in path.parent.glob("*.py")]
        raise Mistake(
            f"There is no file {path}. {suggest(path.name, neighbours) if neighbours else ''}".strip()
        )
    try:
        nodes = list(ast.walk(ast.parse(path.read_bytes(), str(path))))
    except OSError as error:
        raise Mistake(f"Cannot read {path}: {error.strerror}.") from None
    except (SyntaxError, ValueError) as error:
        raise Mistake(f"{path} is not valid Python in UTF-8: {error}.") from None
    classes = [node.name for node in nodes if isinstance(node, ast.ClassDef)]
    imported = [node.asname or node.name for node in nodes if isinstance(node, ast.alias)]
    assigned = [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    if not {name, "*"} & {*classes, *imported, *assigned}:
        raise Mistake(f"{path} has no class {name!r}. {suggest(name, classes)}")


def _check_command(command: list[str], folder: Path) -> None:
    program = command[0]
    if any("\0" in word for word in command):
        raise Mistake("A command cannot hold a NUL character.")
    if not find_program(program, folder):
        advice = " Give each word as its own item of the list." if " " in program else ""
        if ".py:" in program or AGENTS.find(program):
            advice = f" An SDK agent is started by: dealhall agent {program}"
        elif interpreter := {".py": "python", ".js": "node", ".mjs": "node"}.get(Path(program).suffix):
            advice = advice or f" Put {interpreter!r} before it."
        raise Mistake(f"There is no program {program!r} that can be run.{advice}")
