"""Reads a study's [[agents]], and finds what is wrong with them before any is started."""

import ast
import inspect
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dealhall.agents.loading import load_agent, registered, split_file
from dealhall.agents.preflight import Prepared
from dealhall.base.errors import UserError, suggest
from dealhall.base.sources import KeyPath, Source
from dealhall.journal.study import Entrant, Grants
from dealhall.protocol import REFEREE
from dealhall.protocol.games import Public
from dealhall.protocol.registry import find_agent, is_built_in, manifest_of, short_name
from dealhall.study.agent_files.installations import find_program
from dealhall.study.agent_files.packages import digest
from dealhall.study.file_format import AgentTable
from dealhall.study.preflight import prepared

_FOR_A_SERVER = ("temperature", "top_p", "top_k", "seed", "stop", "reasoning_effort")


class AgentEntry(NamedTuple):
    entrant: Entrant
    options: dict[str, Any]
    family: str  # The name that all its copies answer to.
    key_path: KeyPath  # Of its table.
    stands_in: bool = False  # It takes no seat of its own.


AgentEntries = list[AgentEntry]


def read_agents(
    source: Source,
    tables: list[dict[str, Any]],
    game: Public,
    roles: Sequence[str],
    folder: Path,
    field: Mapping[int, list[Entrant]] | None = None,
) -> AgentEntries:
    """`field` has the entrants of each table that names a folder of entries."""
    entries: AgentEntries = []
    taken: set[tuple[str, str]] = set()
    checked = [source.validate(AgentTable, raw, ("agents", index)) for index, raw in enumerate(tables)]
    owners = {table.name.casefold(): table.owner for table in checked if table.name and table.owner}
    for key_path, table, name, how in _identified(source, checked, game, folder, field or {}):
        if (agent := Entrant(name=name, role="", **how)).outside:
            how["owner"] = (table.owner or owners.get(name.casefold(), name)).casefold()
        family = name if table.entries is None else table.name or Path(table.entries).name
        # An entry that lacks an option fails its trial, and so does not stop the others.
        use = None if agent.entry else agent.use
        if given := table.model_dump(include=set(Grants.model_fields), exclude_unset=True):
            if agent.remote or agent.human:
                raise source.error(
                    (*key_path, next(iter(given))), "It is only for an agent that the run starts."
                )
            how["grants"] = Grants(**given)
        check_options(source, (*key_path, "options"), use, table.options, folder)
        for options in table.replicates:
            check_options(source, (*key_path, "replicates"), use, options, folder)
        if table.replicates:
            how["replicates"] = table.replicates
            if others := {len(entrant.replicates) for entrant, *_ in entries} - {0, len(table.replicates)}:
                raise source.error(
                    (*key_path, "replicates"),
                    f"An earlier agent has {others.pop()} replicates, so this needs as many.",
                )
        if table.transport:
            how["transport"] = source.choose(
                (*key_path, "transport"), table.transport, ("zmq", "ws", "mqtt"), "transport"
            )
        usual = (kind.roles if (kind := prepared(how.get("use"))) else ()) or roles
        played = [source.choose((*key_path, "roles"), role, roles, "role") for role in table.roles or usual]
        copies = 1 if table.human else table.copies  # People share one name in the results.
        for copy in range(1, copies + 1):
            label = name if copies == 1 else f"{name}-{copy}"
            for role in dict.fromkeys(played):
                if (label.casefold(), role) in taken:
                    raise source.error((*key_path, "name"), f"There is already a {role} named {label!r}.")
                taken.add((label.casefold(), role))
                entries.append(
                    AgentEntry(
                        Entrant(name=label, role=role, **how), table.options, family, key_path, table.stand_in
                    )
                )
    return entries


def own_agents(game: Public, role: str | None = None) -> list[str]:
    """The players that a game's manifest lists, less any that are made for other roles or need a model."""
    kinds = {name: prepared(name) or Prepared for name in manifest_of(game.name).agents}
    players = [name for name, kind in kinds.items() if kind.scripted and name != game.referee]
    return [name for name in players if not role or role in (kinds[name].roles or [role])]


def referee_of(game: Public) -> list[Entrant]:
    """It is launched like any agent, and is in no roster."""
    return (
        [Entrant(name=REFEREE, role=REFEREE, use=registered(game.referee), scripted=True)]
        if game.referee
        else []
    )


def _identified(
    source: Source, tables: list[AgentTable], game: Public, folder: Path, field: Mapping[int, list[Entrant]]
) -> Iterator[tuple[KeyPath, AgentTable, str, dict[str, Any]]]:
    for index, table in enumerate(tables):
        key_path = ("agents", index)
        if table.entries is None:
            yield key_path, table, *_identify(source, key_path, table, game, folder)
        for one in field.get(index, ()):
            yield key_path, table, one.name, one.model_dump(include={"use", "command", "entry"})


def _identify(
    source: Source, key_path: KeyPath, table: AgentTable, game: Public, folder: Path
) -> tuple[str, dict[str, Any]]:
    ways = [way for way in ("use", "command", "remote", "human") if getattr(table, way)]
    if len(ways) > 1:
        raise source.error((*key_path, ways[1]), f"Give only one of {' and '.join(ways)}.")
    if table.human:
        for key in table.model_fields_set & {"transport", "options", "replicates", "stand_in"}:
            raise source.error((*key_path, key), "It has no meaning for people.")
        return table.name or "people", {"human": table.copies}
    if table.name is None and ways != ["use"]:
        raise source.error(key_path, 'An agent needs a name, as in name = "mine".')
    try:
        if table.remote:
            return table.name or "", {"remote": True}
        if table.command:
            _check_command(table.command, folder)
            return table.name or "", {"command": table.command}
        name, use = read_use(table.use or table.name or "", game, folder)
        respelt = table.name and not split_file(use) and table.name.casefold() == name.casefold()
        return name if respelt else table.name or name, {"use": use}
    except UserError as mistake:
        raise source.error((*key_path, *(ways or ["name"])), str(mistake)) from None


def read_use(use: str, game: Public, folder: Path) -> tuple[str, str]:
    """The name that it goes by unless it is given one, and the `use` as the journal keeps it."""
    if parts := split_file(use := use.strip()):
        file = parts[0].replace("\\", "/")
        _check_class(folder / file, parts[1])
        return parts[1], f"{file}:{parts[1]}"
    use = registered(use, game.name)
    if use == game.referee or (is_built_in(use) and game.name not in (load_agent(use).games or [game.name])):
        raise UserError(f"The agent {use!r} does not play {game.name}.")
    return short_name(use), use


def check_options(
    source: Source, key_path: KeyPath, use: str | None, options: dict[str, Any], folder: Path
) -> None:
    known = options_of(use, folder) if use and options else None
    for key in options:
        if known is not None and key not in known:
            advice = suggest(key, known) if known else "It takes none."
            if "request" in known and key in _FOR_A_SERVER:
                advice = f"Put it in the request: request = {{ {key} = ... }}."
            raise source.error((*key_path, key), f"The agent {use!r} has no option {key!r}. {advice}")


def with_weights(source: Source, entrant: Entrant, options: list[dict[str, Any]], folder: Path) -> Entrant:
    """Loads a built-in trained agent with each of its sets of options, and notes the files that it read."""
    from dealhall.agents.trained.agent import Trained  # It loads NumPy.

    kind = load_agent(entrant.use) if is_built_in(entrant.use) else None
    if not (kind and issubclass(kind, Trained)):
        return entrant
    digests = {}
    for given in (base | replicate for base in options for replicate in entrant.replicates or [{}]):
        try:
            path = kind(**given).load(entrant.role, folder)
        except UserError as mistake:
            raise UserError(
                f"{source.path}: the agent {entrant.name!r} cannot play as a {entrant.role}. {mistake}"
            ) from None
        where = given.get("weights") or f"{entrant.use}/{path.parent.name}"
        digests[f"{where}/{path.name}"] = digest(path)
    return entrant.model_copy(update={"sources": digests})


def options_of(use: str, folder: Path) -> list[str] | None:
    """None where the source does not make it plain: a user's code never runs in the hub's process."""
    if is_built_in(use):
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
        raise UserError(
            f"There is no file {path}. {suggest(path.name, neighbours) if neighbours else ''}".strip()
        )
    try:
        nodes = list(ast.walk(ast.parse(path.read_bytes(), str(path))))
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    except (SyntaxError, ValueError) as error:
        raise UserError(f"{path} is not valid Python in UTF-8: {error}.") from None
    classes = [node.name for node in nodes if isinstance(node, ast.ClassDef)]
    imported = [node.asname or node.name for node in nodes if isinstance(node, ast.alias)]
    assigned = [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    if not {name, "*"} & {*classes, *imported, *assigned}:
        raise UserError(f"{path} has no class {name!r}. {suggest(name, classes)}")


def _check_command(command: list[str], folder: Path) -> None:
    program = command[0]
    if any("\0" in word for word in command):
        raise UserError("A command cannot hold a NUL character.")
    if not find_program(program, folder):
        advice = " Give each word as its own item of the list." if " " in program else ""
        if ".py:" in program or find_agent(program):
            advice = f" An SDK agent is started by: dealhall agent {program}"
        elif interpreter := {".py": "python", ".js": "node", ".mjs": "node"}.get(Path(program).suffix):
            advice = advice or f" Put {interpreter!r} before it."
        raise UserError(f"There is no program {program!r} that can be run.{advice}")
