"""Structured logs through structlog, silent until `enable` is called or DEALHALL_LOG is set."""

import logging
from functools import cache
from typing import Any

LEVEL_VARIABLE = "DEALHALL_LOG"

_root = logging.getLogger("dealhall")
_root.addHandler(logging.NullHandler())


def enable(level: str) -> None:
    """Write every line at `level` or above to standard error. The first call decides."""
    if not _root.propagate:
        return
    _root.setLevel(logging.getLevelNamesMapping().get(level.upper(), logging.INFO))
    _root.addHandler(logging.StreamHandler())
    _root.propagate = False


@cache
def _logger() -> Any:
    # Importing structlog would be a third of an agent's start-up, so it waits for the first line.
    import structlog

    return structlog.wrap_logger(
        _root,
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.dev.ConsoleRenderer(colors=False, exception_formatter=structlog.dev.plain_traceback),
        ],
    )


def info(event: str, **fields: Any) -> None:
    if _root.isEnabledFor(logging.INFO):
        _logger().info(event, **fields)


def warning(event: str, **fields: Any) -> None:
    if _root.isEnabledFor(logging.WARNING):
        _logger().warning(event, **fields)
