"""Tells an agent's author which key of its entry would mend a failure that confinement caused."""

import os
import re
from collections.abc import Collection, Sequence

from dealhall.broker.server import Appender
from dealhall.journal.entries import Entry, Kind
from dealhall.journal.plan import AgentId
from dealhall.journal.study import Entrant
from dealhall.runtime.confinement.sandbox import Sandboxes, environment, obstacle

FAILURES = ("crashed", "failed", "error")  # Kinds of incident.
GRANTS = "Outside agents run confined. If one lacked something, grant it with files, env or network."

_HINTS = {
    r"Read-only file system|EROFS|No space left|ENOSPC": (
        "may write only in $TMPDIR, up to a quarter of its memory_gib. To keep data, print it or record it"
    ),
    r"MemoryError|[Oo]ut of memory|Cannot allocate|ENOMEM|bad_alloc|[Aa]llocation failed": (
        "has a limit on memory. Raise it with memory_gib in its entry"
    ),
    r"can't start new thread|Resource temporarily unavailable|EAGAIN|[Cc]an(no|')t fork": (
        "has a limit on processes and threads. Raise it with processes in its entry"
    ),
    r"unreachable|ENETUNREACH|Connection refused|ECONNREFUSED|name resolution|gaierror|EAI_AGAIN|ENOTFOUND"
    r"|Connect(ion)? ?[Ee]rror|URLError|fetch failed": (
        "has no network but the hub. Grant it with network = true in its entry"
    ),
    r"FileNotFound|No such file|ENOENT|No module named|Cannot find (module|package)|not found|cannot open": (
        'reads only its own files. Grant others with files = ["PATH"] in its entry'
    ),
}
_GRANT = re.compile(
    r" A confined agent is given few variables\.| (Grant|Raise) \w+ with [^.]{1,400} in its entry\."
)


class ConfinedWriter:
    """Journals only while agents' files are unchanged, and adds hints to incidents."""

    def __init__(self, writer: Appender, sandboxes: Sandboxes, entrants: Sequence[Entrant]) -> None:
        self._writer = writer
        self._sandboxes = sandboxes
        self._given = {
            one.who: environment(one.grants) for one in entrants if one.confined and not obstacle()
        }

    def append(self, entries: Sequence[Entry]) -> None:
        self._sandboxes.check_files()
        for body in (entry.body for entry in entries if entry.kind is Kind.INCIDENT):
            given = self._given.get(AgentId(body["agent"], body["role"]))
            if given is not None and body["kind"] in FAILURES and (advice := hint(body["detail"], given)):
                body["detail"] = f"{body['detail'].rstrip('.')}.{advice}"
        self._writer.append(entries)


def hint(failure: str, given: Collection[str]) -> str:
    """A sentence to add to the words of a failure, or nothing. `given` are the variables that it had."""
    words = re.findall(r"\b[A-Z][A-Z0-9_]{2,}\b", failure) + re.findall(r"KeyError: '(\w+)'", failure)
    if name := next((word for word in words if word in os.environ and word not in given), None):
        return f' A confined agent is given few variables. Grant it with env = ["{name}"] in its entry.'
    return next((f" A confined agent {why}." for sign, why in _HINTS.items() if re.search(sign, failure)), "")


def without_grants(failure: str) -> str:
    """For an author who cannot edit the study. Nor is it their business which variables the host has."""
    return _GRANT.sub("", failure).replace("its memory_gib", "its memory")
