"""Finds the agent in one entry of a folder, without running any of its code."""

import ast
import codecs
import os
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

from dealhall.base.errors import UserError
from dealhall.protocol import URL_VARIABLE, WS_URL_VARIABLE
from dealhall.protocol.games import listed
from dealhall.study.agent_files.installations import MARKS_OF_AN_ENVIRONMENT

SCRIPTS = (".mjs", ".js", ".cjs")
_LITTER = {"__macosx", "__pycache__", "node_modules", "thumbs.db", "desktop.ini"}
_USUAL_FILE, _USUAL_CLASS = "agent", "Negotiator"  # As `dealhall new` writes them.
_MOST_BYTES = 2**24


class NoAgent(UserError):
    """The entry's code is sound, and has no agent in it."""


def is_litter(path: Path) -> bool:
    return path.name.casefold() in _LITTER or path.name.startswith((".", "~$"))


def code_files(entry: Path) -> Iterator[Path]:
    """Links are left out, since one could lead to a rival's code."""
    if entry.is_file():
        yield entry
    elif not any(os.path.exists(entry / mark) for mark in MARKS_OF_AN_ENVIRONMENT):
        for path in sorted(entry.iterdir()):
            wanted = path.is_dir() or path.suffix.casefold() in (".py", *SCRIPTS)
            if wanted and not is_litter(path) and not path.is_symlink():
                yield from code_files(path)


def find_agent_in(entry: Path) -> tuple[Path, str | None]:
    """Its file, and its class if that is Python. The words of a UserError name nothing outside the entry."""
    files = list(code_files(entry))
    classes: dict[Path, list[ast.ClassDef]] = {}
    agents = {"Agent"}
    for file in (file for file in files if file.suffix.casefold() == ".py"):
        try:
            tree = _parsed(file)
        except UserError:
            # Playing some other class in place of the one that was meant would be worse than not playing.
            if file == entry or _is_usual(file) or not any(map(_is_usual, files)):
                raise
            continue
        classes[file] = [node for node in tree.body if isinstance(node, ast.ClassDef) and node.bases]
        agents |= set(_imported_agents(tree))
    found: list[tuple[Path, str | None]] = [*_agent_classes(classes, agents)]
    scripts = [file for file in files if file.suffix.casefold() in SCRIPTS]
    found += [(file, None) for file in scripts if _is_usual(file) or _seeks_a_hub(file)]
    if not found:
        raise NoAgent(
            "It has no agent: neither a subclass of dealhall.Agent nor a JavaScript program for a hub."
        )
    if usual := [one for one in found if _is_usual(one[0])]:
        found = [one for one in usual if len(one[0].parts) == min(len(file.parts) for file, _ in usual)]
    if len({file for file, _ in found}) == 1:
        found = [one for one in found if one[1] == _USUAL_CLASS] or found
    if len(found) > 1:
        top = entry if entry.is_dir() else entry.parent
        names = [f"{file.relative_to(top)}{f':{name}' if name else ''}" for file, name in found[:5]]
        raise UserError(
            f"It has several agents: {listed(names)}. Keep one, or call it {_USUAL_CLASS} in agent.py."
        )
    return found[0]


def _is_usual(file: Path) -> bool:
    return file.stem.casefold() == _USUAL_FILE


def _source(file: Path) -> bytes:
    if file.stat().st_size > _MOST_BYTES:
        raise UserError(f"{file.name} is over {_MOST_BYTES // 2**20} MiB. Put its data in a file beside it.")
    return file.read_bytes()


def _seeks_a_hub(script: Path) -> bool:
    source = _source(script)
    return any(name.encode() in source for name in (URL_VARIABLE, WS_URL_VARIABLE))


def _parsed(file: Path) -> ast.Module:
    if (source := _source(file)).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise UserError(f"{file.name} is in UTF-16, which Python cannot run. Save it in UTF-8.")
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except SyntaxError as error:
        where = f" on line {error.lineno}" if error.lineno else ""
        raise UserError(f"{file.name} has a syntax error{where}: {error.msg}.") from None
    except (ValueError, RecursionError, MemoryError):
        raise UserError(f"{file.name} cannot be read as Python.") from None


def _imported_agents(tree: ast.Module) -> Iterator[str]:
    """What it calls the SDK's class, and any built-in agent that it builds on."""
    for node in tree.body:
        if isinstance(node, ast.ImportFrom) and (parts := (node.module or "").split("."))[0] == "dealhall":
            yield from (a.asname or a.name for a in node.names if a.name == "Agent" or "agents" in parts)


def _bases(node: ast.ClassDef) -> set[str]:
    return {ast.unparse(base).partition("[")[0].rpartition(".")[2] for base in node.bases}


def _agent_classes(classes: dict[Path, list[ast.ClassDef]], agents: set[str]) -> Sequence[tuple[Path, str]]:
    """Less those that only serve as another's base."""
    nodes = [(file, node) for file, some in classes.items() for node in some]
    found: list[tuple[Path, ast.ClassDef]] = []
    while len(more := [(f, n) for f, n in nodes if _bases(n) & agents or _decides(n)]) > len(found):
        found, agents = more, agents | {node.name for _, node in more}
    bases = {base for _, node in found for base in _bases(node) - {node.name}}
    # A variant in another file does not displace the agent in the usual one.
    own = {base for file, node in found if _is_usual(file) for base in _bases(node) - {node.name}}
    leaves = ((f, n.name) for f, n in found if n.name not in (own if _is_usual(f) else bases))
    return list(dict.fromkeys(leaves))


def _decides(node: ast.ClassDef) -> bool:
    return any(isinstance(one, ast.FunctionDef) and one.name == "decide" for one in node.body)
