"""Does slow or risky work in a process of its own, so that nobody's page or move waits for it.

`python -m dealhall.hall.jobs FILE MODULE:FUNCTION` calls the function with the hall and the arguments that
are in FILE, and puts in their place what it returned, or the UserError that it raised. Arguments may be large
or secret, and a command line is neither.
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
from dealhall.hall.storage.database import DISK_FULL, OUT_OF_REACH, Unavailable, full_disk_explained
from dealhall.runtime.processes import Processes

P = ParamSpec("P")
T = TypeVar("T")

_NICENESS = 10  # People's moves come first.
_PASSING = {os.EX_IOERR: DISK_FULL, os.EX_TEMPFAIL: OUT_OF_REACH}  # By exit status, which needs no disk.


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
        file = (temporary := self._processes.temporary) / secrets.token_hex(8)
        command = sys.executable, "-P", "-m", __name__, str(file), f"{work.__module__}:{work.__name__}"
        variables, child = self._hall.variables | {"TMPDIR": str(temporary)}, None
        try:
            await asyncio.to_thread(_write, file, [args, kwargs])
            child = await self._processes.start(command, self._hall.folder, variables, Path(os.devnull))
            if not (await asyncio.wait([child.exited], timeout=seconds))[0]:
                raise JobFailed(f"It took over {seconds:g} seconds.")
            if words := _PASSING.get(child.exited.result()):
                raise Unavailable(words, await child.ending())
            if child.exited.result():
                raise JobFailed(await child.ending())
            outcome = await asyncio.to_thread(lambda: json.loads(file.read_bytes()))
        finally:
            if child:
                child.kill()
            file.unlink(missing_ok=True)
        if not isinstance(outcome, dict):
            raise JobFailed("It ended with no answer.")
        if "error" in outcome:
            raise UserError(outcome["error"])
        result: T = outcome["result"]
        return result


def _write(file: Path, value: object) -> None:
    with full_disk_explained():
        file.write_text(json.dumps(value))


def _outcome(target: str, args: list[Any], kwargs: dict[str, Any]) -> dict[str, Any]:
    try:
        with full_disk_explained():
            return {"result": resolve_name(target)(Hall.inherited(), *args, **kwargs)}
    except (UserError, Halted) as mistake:
        return {"error": str(mistake)}


def _main(file: Path, target: str) -> None:
    os.nice(_NICENESS)
    try:
        _write(file, _outcome(target, *json.loads(file.read_bytes())))
    except Unavailable as error:
        print(error.detail)
        sys.exit(os.EX_IOERR if str(error) == DISK_FULL else os.EX_TEMPFAIL)


if __name__ == "__main__":
    _main(Path(sys.argv[1]), sys.argv[2])
