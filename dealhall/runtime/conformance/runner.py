"""Seats any agent program in a small study at a hub that checks it, on each transport until it is heard."""

import asyncio
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from dealhall.base.errors import Halted, UserError
from dealhall.base.sources import ArgumentSource
from dealhall.broker.hub import Hub
from dealhall.broker.server import Appender, Server
from dealhall.protocol.games import public_half
from dealhall.runtime.confinement.hints import hint
from dealhall.runtime.confinement.sandbox import environment, obstacle
from dealhall.runtime.conformance.checks import CheckingServer, Over, StepResult
from dealhall.runtime.host_options import HostOptions
from dealhall.runtime.mosquitto import find_mosquitto
from dealhall.runtime.run import Run
from dealhall.study.authoring import Authoring
from dealhall.study.loading import LoadedStudy, resolve_study

_ENDLESS = 100_000  # Blocks. The last step stops the run.


class CheckReport(NamedTuple):
    transport: str
    steps: list[StepResult]
    printed: str  # The last of what the program printed.
    heard: bool  # Whether anything at all came from it.
    hint: str  # What to grant it, if what it printed tells of something that it was not given.
    notes: Sequence[str]  # What its code names, and it was not given.


def check_agent(
    authoring: Authoring,
    entry: dict[str, Any],
    role: str,
    transports: Sequence[str],
    seconds: float,
    steps: int | None,
    *,
    trusted: bool,
) -> CheckReport:
    """Go through the first `steps`, or all, on the first of the transports on which the program is heard."""
    reports: list[CheckReport] = []
    for transport in transports:
        if reports and transport == "mqtt":  # It is only being tried, so it need not be installed.
            try:
                find_mosquitto()
            except UserError:
                continue
        candidate = {"name": "candidate", **entry, "transport": transport}
        study = authoring.with_newcomer(authoring.check_study(role), candidate, [role])
        study["hub"] = {"move_seconds": seconds, "join_seconds": seconds, "restarts": 0}
        loaded = resolve_study(ArgumentSource(Path("check"), study), Path.cwd(), blocks=_ENDLESS)
        with tempfile.TemporaryDirectory() as folder:
            reports.append(_CheckRun(loaded, Path(folder), HostOptions(trusted=trusted), steps).report())
        if reports[-1].heard:
            return reports[-1]
    return reports[0]._replace(transport=", then ".join(report.transport for report in reports))


class _CheckRun(Run):
    _server: CheckingServer

    def __init__(self, loaded: LoadedStudy, out: Path, options: HostOptions, steps: int | None) -> None:
        super().__init__(loaded, out, options)
        self._candidate, self._steps = loaded.study.agents[0], steps

    def report(self) -> CheckReport:
        try:
            with self, suppress(Over):
                asyncio.run(self.play())
        except Halted as halt:
            raise UserError(f"The check could not go on. {halt}") from None
        candidate, server = self._candidate, self._server
        log = self.folder / "logs" / f"{candidate.who.slug}.log"
        printed = log.read_text(errors="replace")[-1500:] if log.exists() else ""
        advice = "" if obstacle() else hint(printed, environment(candidate.grants)).strip()
        return CheckReport(
            str(candidate.transport), server.findings, printed, server.heard, advice, self.loaded.notes
        )

    def _make_server(self, hub: Hub, writer: Appender, after_each: Callable[[], None]) -> Server:
        seconds, game = self.study.hub.move_seconds, public_half(self.study.game)
        self._server = CheckingServer(
            hub, writer, after_each, game, self._candidate.who, seconds, self._steps
        )
        return self._server
