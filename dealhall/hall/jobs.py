"""Does slow or risky work in a process of its own, so that nobody's page or move waits for it.

`python -m dealhall.hall.jobs ANSWER MODULE:FUNCTION ARGUMENTS` calls the function with the hall and the
arguments, and writes what it returned, or the UserError that it raised, to the file ANSWER.
"""

import asyncio
import json
import os
import secrets
import sys
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Concatenate, ParamSpec, TypeVar

from dealhall.base.errors import Halted, UserError
from dealhall.hall.home import Hall
from dealhall.runtime.processes import Processes

P = ParamSpec("P")
T = TypeVar("T")

_NICENESS = 10  # People's moves come first.


class JobFailed(UserError):
    """Its process died, or ran out of time."""


class Jobs:
    def __init__(self, hall: Hall, processes: Processes) -> None:
        self._hall = hall
        self._processes = processes

    async def run(
        self,
        seconds: float | None,
        work: Callable[Concatenate[Hall, P], T],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        """Arguments and result pass as JSON. The process ends if this is cancelled, or the hall is killed."""
        answer = self._processes.temporary / secrets.token_hex(8)
        log, target = answer.with_suffix(".log"), f"{work.__module__}:{work.__name__}"
        command = sys.executable, "-P", "-m", __name__, str(answer), target, json.dumps([args, kwargs])
        child = await self._processes.start(command, self._hall.folder, self._hall.variables, log)
        try:
            if not (await asyncio.wait([child.exited], timeout=seconds))[0]:
                raise JobFailed(f"It took over {seconds:g} seconds.")
            if child.exited.result():
                raise JobFailed(await child.ending())
            outcome = json.loads(answer.read_bytes())
        finally:
            child.kill()
            for file in (answer, log):
                file.unlink(missing_ok=True)
        if "error" in outcome:
            raise UserError(outcome["error"])
        result: T = outcome["result"]
        return result


def _main(answer: str, target: str, arguments: str) -> None:
    os.nice(_NICENESS)
    args, kwargs = json.loads(arguments)
    outcome: dict[str, Any]
    try:
        outcome = {"result": resolve_name(target)(Hall.inherited(), *args, **kwargs)}
    except (UserError, Halted) as mistake:
        outcome = {"error": str(mistake)}
    Path(answer).write_text(json.dumps(outcome))


if __name__ == "__main__":
    _main(*sys.argv[1:])
