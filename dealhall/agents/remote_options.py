"""An agent at somebody else's hub, with its owner's options set over the host's."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from dealhall.agents.agent import Agent
from dealhall.agents.preflight import Options, Prepared, Setting
from dealhall.base.errors import UserError


def with_own_options(kind: type[Agent], pairs: Iterable[str]) -> type[Agent]:
    """A host must never choose where an owner's key is sent, so `local_options` come from the owner alone."""
    own, capacity, local = dict(map(_option, pairs)), kind.capacity, tuple[str, ...]()
    if issubclass(kind, Prepared):
        own, local = kind.resolve_options(own, Setting(None, Path())), kind.local_options
        kind.preflight(own)
        capacity = kind.capacity_for(own)

    def __init__(self: Agent, **hosts: Any) -> None:
        options: Options = {key: value for key, value in hosts.items() if key not in local}
        kind.__init__(self, **options | own)

    return (
        type(kind.__name__, (kind,), {"__init__": __init__, "capacity": capacity}) if own or local else kind
    )


def _option(pair: str) -> tuple[str, Any]:
    """A value is read as TOML where it can be, and is otherwise text."""
    key, equals, value = (part.strip() for part in pair.partition("="))
    if not (key and equals):
        raise UserError("Write an option as --option KEY=VALUE.")
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key, value
