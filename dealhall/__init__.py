"""dealhall: a messaging platform for negotiators."""

from typing import TYPE_CHECKING, Any

from dealhall.base.version import VERSION as __version__

if TYPE_CHECKING:
    from dealhall.agents import Agent, Episode, Forfeit, Offer, Table
    from dealhall.analysis.frames import open_run

__all__ = ["Agent", "Episode", "Forfeit", "Offer", "Table", "__version__", "open_run"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `dealhall --help` does not pay for the SDK.
    if name == "open_run":
        from dealhall.analysis.frames import open_run

        return open_run
    if name in __all__:
        from dealhall import agents

        return getattr(agents, name)
    raise AttributeError(f"module 'dealhall' has no attribute {name!r}")
