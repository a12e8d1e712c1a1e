"""A small process that outlives the run by a moment, to end its processes and remove its temporary folder.

It reads "+PID" and "-PID" lines, naming process groups, until its input closes. That happens however the
run ends, SIGKILL included. It is run as a script, and imports nothing of ours so that it starts at once.
"""

import os
import shutil
import signal
import sys
from contextlib import suppress

MARK_VARIABLE = "DEALHALL_RUN"


def kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def _kill_marked(mark: str) -> bool:
    """Where there is a /proc, find by their inherited mark the descendants that left their group."""
    wanted, found = f"{MARK_VARIABLE}={mark}".encode(), False
    for name in os.listdir("/proc") if os.path.isdir("/proc") else ():
        if name.isdigit():
            with suppress(OSError), open(f"/proc/{name}/environ", "rb") as file:
                if wanted in file.read().split(b"\0"):
                    os.kill(int(name), signal.SIGKILL)
                    found = True
    return found


def watch(mark: str) -> None:
    groups: set[int] = set()
    for line in sys.stdin:
        (groups.add if line[0] == "+" else groups.discard)(int(line[1:]))
    for leader in groups:
        kill_group(leader)
    for _ in range(100):  # One may have been starting another just as it was found.
        if not _kill_marked(mark):
            break


if __name__ == "__main__":
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    watch(sys.argv[1])
    shutil.rmtree(sys.argv[2], ignore_errors=True)
