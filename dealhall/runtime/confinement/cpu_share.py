"""Holds a whole sandbox, from inside it, to about one process's share of a busy machine.

The kernel shares the processors among threads, so an agent that started many could make its rivals miss
their deadlines. On a machine with time to spare, nothing is taken from it.
"""

import math
import os
from contextlib import suppress
from pathlib import Path

_WEIGHT_A_STEP = 1.25  # Of niceness.
_LEAST_WEIGHT = 19
_USUAL_THREADS = 2


def share_fairly() -> None:
    """No agent can raise its priority again, and its new threads inherit it."""
    states = {}
    for process in (name for name in os.listdir("/proc") if name.isdigit() and name != "1"):
        with suppress(OSError, IndexError):  # It has ended.
            for thread in Path("/proc", process, "task").iterdir():
                states[int(thread.name)] = (thread / "stat").read_bytes().rpartition(b")")[2].split()[0]
    if (running := list(states.values()).count(b"R")) > _USUAL_THREADS:
        niceness = min(os.nice(0) + round(math.log(running, _WEIGHT_A_STEP)), _LEAST_WEIGHT)
        for id in states:
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, id, max(niceness, os.getpriority(os.PRIO_PROCESS, id)))
