"""Loads each entry of a field in its sandbox before play, and leaves out those that cannot even start."""

import asyncio
import json
import re
import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from dealhall.base.errors import UserError
from dealhall.journal.study import Entrant, Study
from dealhall.runtime.confinement.hints import hint
from dealhall.runtime.confinement.layout import CANNOT_CONFINE
from dealhall.runtime.confinement.sandbox import Sandboxes, check_confinement, obstacle
from dealhall.runtime.folder import study_in
from dealhall.runtime.machine import Machine
from dealhall.runtime.processes import Processes
from dealhall.study.field_design import check_design
from dealhall.study.loading import LoadedStudy, load_study

_PROCESS_BYTES = 60 * 2**20  # Of a small confined agent, with its sandbox.
_SCRIPT_SECONDS = 5  # A script that is still running by then has loaded.
# Without a hub, a sound script ends too, so only these count against one.
_BROKEN_SCRIPT = re.compile(r"It printed: (SyntaxError|ReferenceError|Error.*Cannot find (module|package))")
_SCRIPT_PLACE = re.compile(r"/([^/\n]{1,600}\.[cm]?js):(\d{1,9})")
_REPORT_CHARS = 8000


def load_for_play(
    study: str | PathLike[str] | Mapping[str, Any], out: Path | None, *, trusted: bool, **overrides: Any
) -> LoadedStudy:
    """As `load_study`, for a run in `out`. The field of a run that has begun is not tried again."""
    loaded = load_study(study, begun=(begun := study_in(out)), **overrides)
    if begun or not any(one.entry for one in loaded.study.agents):
        return loaded
    notes = check_design(loaded.study)
    _check_memory(loaded.study)
    if not trusted:
        check_confinement(loaded.study.agents)
    if unfit := unfit_entries(loaded):
        loaded = load_study(study, unfit=unfit, **overrides)
    return replace(loaded, notes=(*loaded.notes, *notes))


def unfit_entries(loaded: LoadedStudy) -> dict[str, str]:
    """By name, why each entry that does not load does not."""
    with ThreadPoolExecutor(1) as thread:  # A notebook's own thread is running an event loop already.
        return thread.submit(asyncio.run, _unfit(loaded)).result()


def most_programs() -> int:
    """The confined agents that this machine has the memory for."""
    return _memory() // _PROCESS_BYTES


def _memory() -> int:
    return Machine().total_bytes


def _check_memory(study: Study) -> None:
    """An agent that the system ended for want of memory would be graded as if it had crashed."""
    memory, processes = _memory(), len(study.programs)
    if (needed := processes * _PROCESS_BYTES) > memory:
        raise UserError(
            f"Each role of each entrant is a process, and these {processes:,} need {needed / 2**30:.1f} GiB. "
            f"This machine has {memory / 2**30:.1f}. Use a larger one, or enter the field in fewer roles."
        )


async def _unfit(loaded: LoadedStudy) -> dict[str, str]:
    entrants = list({one.name: one for one in loaded.study.agents if one.entry}.values())
    processes, room = Processes(), asyncio.Semaphore(min(Machine().cores, 8))
    try:
        sandboxes = Sandboxes(loaded, processes.temporary, processes)

        async def in_turn(entrant: Entrant) -> str | None:
            async with room:
                return await _try(entrant, loaded.study, sandboxes, processes)

        reasons = await asyncio.gather(*map(in_turn, entrants))
    finally:
        await processes.close()
    return {one.name: reason for one, reason in zip(entrants, reasons, strict=True) if reason}


async def _try(entrant: Entrant, study: Study, sandboxes: Sandboxes, processes: Processes) -> str | None:
    options = next(one.options_of(entrant) for one in study.conditions if one.has(entrant))
    given = json.dumps(options | next(iter(entrant.replicates), {}))
    command = entrant.command or [
        sys.executable,
        "-P",
        "-m",
        "dealhall.agents.trial",
        entrant.use or "",
        given,
    ]
    launch = sandboxes.start(entrant, command, {})
    log = processes.temporary / f"{entrant.who.slug}.log"
    child = await processes.start(*launch, log, inherit=False)
    seconds = _SCRIPT_SECONDS if entrant.command else study.hub.join_seconds
    if not (await asyncio.wait([child.exited], timeout=seconds))[0]:
        child.kill()
        return None if entrant.command else f"It had not loaded after {seconds:g} seconds."
    ending = await child.ending()
    if child.exited.result() == CANNOT_CONFINE and not obstacle():
        raise UserError(f"The sandbox of {entrant.name} could not be made. {ending}")
    if _BROKEN_SCRIPT.search(ending) if entrant.command else not ending.endswith("It printed: loaded"):
        cause = ending.partition("It printed: ")[2] or ending
        # A missing module is seldom the sandbox's doing.
        advice = "" if obstacle() or "module" in cause else hint(cause, launch.environment)
        place = place_in_script(log.read_text(errors="replace")) if entrant.command else ""
        return f"It does not load: {cause.rstrip('.')}{place}.{advice}"
    return None


def place_in_script(printed: str) -> str:
    """Such as " (agent.mjs, line 3)", from Node's last report of an error that nothing caught."""
    report = printed[-_REPORT_CHARS:].rpartition("\nNode.js v")[0].rpartition("\nNode.js v")[2]
    place = _SCRIPT_PLACE.search(report)
    return f" ({unquote(place[1])}, line {place[2]})" if place else ""
