"""Seats any agent program in a small study under the examiner, on each transport until it is heard."""

import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from dealhall.base.errors import UserError
from dealhall.base.toml_source import TomlSource
from dealhall.broker.hub import Hub
from dealhall.broker.server import Appender, Server
from dealhall.journal.plan import AgentId
from dealhall.runtime.confinement.hints import hint
from dealhall.runtime.confinement.sandbox import environment, obstacle
from dealhall.runtime.conformance.checks import CheckingServer, Over, StepResult
from dealhall.runtime.folder import claim
from dealhall.runtime.host_options import HostOptions
from dealhall.runtime.mosquitto import find_mosquitto
from dealhall.runtime.run import play_study
from dealhall.study.loading import resolve_study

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
    entry: dict[str, Any], role: str, seconds: float, steps: int | None, hosting: HostOptions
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
    loaded, who, examiners = (
        resolve_study(TomlSource.of("check", study), Path.cwd()),
        AgentId(_NAME, role),
        [],
    )

    def make_server(hub: Hub, writer: Appender, after_each: Callable[[], None]) -> Server:
        examiners.append(CheckingServer(hub, writer, after_each, who, seconds, steps))
        return examiners[0]

    hosting.check(loaded.study)
    with tempfile.TemporaryDirectory() as name, claim(folder := Path(name), loaded):
        with suppress(Over):
            play_study(loaded, folder, hosting, make_server)
        log = folder / "logs" / f"{who.slug}.log"
        printed = log.read_text(errors="replace")[-1500:] if log.exists() else ""
    advice = "" if obstacle() else hint(printed, environment(loaded.study.agents[0].grants)).strip()
    return CheckReport(entry["transport"], examiners[0].findings, printed, examiners[0].heard, advice)
