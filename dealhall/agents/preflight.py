"""A built-in agent whose options are checked, and whose needs are met, before a run begins."""

from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from dealhall.agents.agent import Agent
from dealhall.base.errors import UserError

LAPSE_RECORD = "lapse"  # A scripted agent's own word on a fault that it planted. Analysis never reads it.

Options = dict[str, Any]


class Setting(NamedTuple):
    game: str | None  # None where only the hub knows.
    folder: Path  # Files are found from here.
    earlier: Options | None = None  # Its options in the condition that this one repeats `after`, if it does.


class Prepared(Agent):
    roles: ClassVar[tuple[str, ...]] = ()  # That it plays unless the study says. Empty means all.
    scripted: ClassVar[bool] = True
    move_seconds: ClassVar[float] = 0  # That it needs, unless the study says.
    # These cannot change its play, so a run may resume with others. They are not taken from another's hub.
    local_options: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def option_names(cls) -> list[str] | None:
        """Where the constructor's parameters do not say."""
        return None

    @classmethod
    def resolve_options(cls, options: Options, setting: Setting) -> Options:
        """The options as the journal is to keep them. Raise a UserError if they will not do."""
        cls(**options)
        return options

    @classmethod
    def capacity_for(cls, options: Options) -> int:
        return cls.capacity

    @classmethod
    def preflight(cls, options: Options) -> None:
        """Raise a UserError if something that it needs in play is out of reach now."""


def share(name: str, value: Any) -> float:
    if type(value) not in (int, float) or not 0 <= value <= 1:
        raise UserError(f"{name} must be a number from 0 to 1, not {value!r:.80}.")
    return float(value)
