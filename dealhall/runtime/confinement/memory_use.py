"""Measures the memory of a whole sandbox, from inside it. The kernel's own limit is for one process."""

import os
import re
from contextlib import suppress
from pathlib import Path

from dealhall.runtime.confinement.layout import SCRATCH


def memory_in_use() -> int:
    """With the scratch folder, and any other files that are held only in memory."""
    scratch = os.statvfs(SCRATCH)
    total, unnamed = (scratch.f_blocks - scratch.f_bfree) * scratch.f_frsize, {}
    for process in (Path("/proc", name) for name in os.listdir("/proc") if name.isdigit() and name != "1"):
        with suppress(OSError):  # It has ended.
            total += _size(process / "status", "RssAnon|RssShmem|VmSwap|VmPTE")
            for descriptor in (process / "fd").iterdir():
                with suppress(OSError):
                    if os.readlink(descriptor).startswith("/memfd:"):
                        status = descriptor.stat()
                        unnamed[status.st_ino] = 512 * status.st_blocks
    with suppress(OSError):
        total += sum(int(row.split()[-2]) for row in Path("/proc/sysvipc/shm").read_text().splitlines()[1:])
    return total + sum(unnamed.values())


def counted_twice() -> int:
    """How much of `memory_in_use` is pages that forked processes share. It is slow to find."""
    total = 0
    for rollup in Path("/proc").glob("[0-9]*/smaps_rollup"):
        with suppress(OSError):
            total += _size(rollup, "Anonymous") - _size(rollup, "Pss_Anon")
    return total


def _size(file: Path, fields: str) -> int:
    return 1024 * sum(map(int, re.findall(rf"^(?:{fields}):\s+(\d+) kB".encode(), file.read_bytes(), re.M)))
