"""Turns a study's `use` into an agent class: a built-in name, an entry point, or "file.py:Class"."""

import importlib.util
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from dealhall.agents.agent import Agent
from dealhall.base.errors import UserError, suggest
from dealhall.protocol import limits
from dealhall.protocol.registry import agent_names, agent_target, find_agent, short_name


def split_file(use: str) -> tuple[str, str] | None:
    """The file and the class that `use` names, or None if it is a registered name."""
    file, colon, name = use.rpartition(":")
    if colon and file.casefold().endswith(".py"):
        return file, name
    if use.casefold().endswith(".py"):
        raise UserError(f'Name the class as well as the file, as in "{use}:MyAgent".')
    return None


def registered(use: str, game: str | None = None) -> str:
    if name := find_agent(use, game):
        return name
    advice = suggest(use, list(dict.fromkeys(map(short_name, agent_names()))))
    raise UserError(f'There is no agent called {use!r}. {advice} Your own is named as "file.py:Class".')


def load_agent(use: str) -> type[Agent]:
    if parts := split_file(use):
        found = _from_file(Path(parts[0]), parts[1])
    else:
        found = resolve_name(agent_target(registered(use)))
    if not (isinstance(found, type) and issubclass(found, Agent)):
        raise UserError(f"{use} is not a subclass of dealhall.Agent.")
    if type(found.capacity) is not int or not 1 <= found.capacity <= limits.CAPACITY:
        raise UserError(f"The capacity of {use} must be a whole number from 1 to {limits.CAPACITY}.")
    return found


def _from_file(path: Path, name: str) -> Any:
    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    # The file can import its neighbours, but neither it nor they can shadow a module that is needed here.
    sys.path.append(str(path.resolve().parent))
    taken = path.stem in sys.modules or path.stem in sys.stdlib_module_names
    module_name = f"agent_{path.stem}" if taken else path.stem
    loader = SourceFileLoader(module_name, str(path.resolve()))  # Python itself knows no .PY.
    spec = importlib.util.spec_from_file_location(module_name, loader.path, loader=loader)
    assert spec and spec.loader
    sys.modules[module_name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    if not hasattr(module, name):
        classes = [
            key for key, value in vars(module).items() if isinstance(value, type) and value is not Agent
        ]
        raise UserError(f"{path} has no class {name!r}. {suggest(name, classes)}")
    return getattr(module, name)
