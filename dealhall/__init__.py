"""dealhall: a messaging platform for negotiators."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dealhall.base.errors import Halted, UserError
from dealhall.base.version import VERSION as __version__

if TYPE_CHECKING:
    from dealhall.agents import Agent, Episode, Forfeit, Offer, Table
    from dealhall.hosted.frames import open_run
    from dealhall.runtime.library import run_study

__all__ = [
    "Agent",
    "Episode",
    "Forfeit",
    "Halted",
    "Offer",
    "Table",
    "UserError",
    "__version__",
    "open_run",
    "run_study",
]
_MODULES = {"open_run": "dealhall.hosted.frames", "run_study": "dealhall.runtime.library"}


def __getattr__(name: str) -> Any:
    """Each is imported on first use, so that an agent does not pay for the hub, nor `--help` for either."""
    if name not in __all__:
        raise AttributeError(f"module 'dealhall' has no attribute {name!r}")
    return getattr(import_module(_MODULES.get(name, "dealhall.agents")), name)
