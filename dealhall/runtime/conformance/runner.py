"""Seats any agent program in a small study under the examiner, on each transport until it is heard."""

import asyncio
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from dealhall.base.errors import UserError
from dealhall.base.toml_source import TomlSource
from dealhall.broker.hub import Hub
from dealhall.broker.server import Appender, Server
from dealhall.runtime.confinement.hints import hint
from dealhall.runtime.confinement.sandbox import environment, obstacle
from dealhall.runtime.conformance.checks import CheckingServer, Over, StepResult
from dealhall.runtime.host_options import HostOptions
from dealhall.runtime.mosquitto import find_mosquitto
from dealhall.runtime.run import Run
from dealhall.study.loading import LoadedStudy, resolve_study

_NAME = "candidate"


class CheckReport(NamedTuple):
    transport: str
    findings: list[StepResult]
    printed: str  # The last of what the program printed.
    heard: bool  # Whether anything at all came from it.
    hint: str  # What to grant it, if what it printed tells of something that it was not given.


def check_agent(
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
        reports.append(
            _examine(entry | {"transport": transport}, role, seconds, steps, HostOptions(trusted=trusted))
        )
        if reports[-1].heard:
            return reports[-1]
    return reports[0]._replace(transport=", then ".join(report.transport for report in reports))


def _examine(
    entry: dict[str, Any], role: str, seconds: float, steps: int | None, options: HostOptions
) -> CheckReport:
    other = "shipper" if role == "carrier" else "carrier"
    study = {
        "game": "freight",
        "rules": {"lane_price_max": 2000, "volatility": 0},  # Every load is worth carrying.
        "hub": {"move_seconds": seconds, "join_seconds": seconds, "restarts": 0},
        "agents": [
            {"name": _NAME, "roles": [role], **entry},
            {"name": "r", "roles": [other], "copies": 2},
        ],
        "conditions": [{"blocks": 100_000, "episodes": 2}],
    }
    loaded = resolve_study(TomlSource.of("check", study), Path.cwd())
    with tempfile.TemporaryDirectory() as name, _CheckRun(loaded, Path(name), options, seconds, steps) as run:
        with suppress(Over):
            asyncio.run(run.play())
        log = run.folder / "logs" / f"{loaded.study.agents[0].who.slug}.log"
        printed = log.read_text(errors="replace")[-1500:] if log.exists() else ""
    advice = "" if obstacle() else hint(printed, environment(loaded.study.agents[0].grants)).strip()
    return CheckReport(entry["transport"], run.server.findings, printed, run.server.heard, advice)


class _CheckRun(Run):
    server: CheckingServer

    def __init__(
        self, loaded: LoadedStudy, out: Path, options: HostOptions, seconds: float, steps: int | None
    ) -> None:
        super().__init__(loaded, out, options)
        self._seconds, self._steps = seconds, steps

    def _make_server(self, hub: Hub, writer: Appender, after_each: Callable[[], None]) -> Server:
        candidate = self.study.agents[0].who
        self.server = CheckingServer(hub, writer, after_each, candidate, self._seconds, self._steps)
        return self.server
