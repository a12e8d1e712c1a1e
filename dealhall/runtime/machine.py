"""The cores and the memory that this process may use, by its affinity and its control groups."""

import math
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


class Machine:
    def __init__(self, root: Path = Path("/")) -> None:
        self._root = root

    @property
    def cores(self) -> int:
        allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        quotas = [_numbers(group / "cpu.max") for group in self._groups("")]
        quotas += (
            _numbers(group / "cpu.cfs_quota_us") + _numbers(group / "cpu.cfs_period_us")
            for group in self._groups("cpu")
        )
        return min([allowed, *(math.ceil(one[0] / one[1]) for one in quotas if len(one) == 2)])

    @property
    def total_bytes(self) -> int:
        physical = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        return min([physical, *(limit for limit, _ in self._memory_limits())])

    @property
    def free_bytes(self) -> int:
        """With what the system could take back from its caches. Where that is not told, half of all."""
        available = 1024 * _field(self._root / "proc/meminfo", "MemAvailable:") or self.total_bytes // 2
        return min([available, *(limit - used for limit, used in self._memory_limits())])

    def _memory_limits(self) -> Iterator[tuple[int, int]]:
        """Each with how much of it is in use."""
        versions = ("", "memory.max", "anon", "shmem"), ("memory", "memory.limit_in_bytes", "total_rss")
        for controller, file, *uses in versions:
            for group in self._groups(controller):
                for limit in _numbers(group / file):
                    yield limit, sum(_field(group / "memory.stat", use) for use in uses)

    def _groups(self, controller: str) -> list[Path]:
        """This process's, and those above it. Version 2 has one tree, which names no controller."""
        for line in _text(self._root / "proc/self/cgroup").splitlines():
            _, controllers, name = line.split(":", 2)
            if controller in controllers.split(","):
                own = Path(name.lstrip("/"))
                return [self._root / "sys/fs/cgroup" / controller / one for one in (own, *own.parents)]
        return []


def _text(file: Path) -> str:
    with suppress(OSError):
        return file.read_text(errors="replace")
    return ""


def _numbers(file: Path) -> list[int]:
    """No limit is written as "max" or -1, and so is left out."""
    return [int(word) for word in _text(file).split() if word.isdigit()]


def _field(file: Path, name: str) -> int:
    found = re.search(rf"(?m)^{name}\s+(\d+)", _text(file))
    return int(found[1]) if found else 0
