"""Seats any agent program in a small study under the examiner, on each transport until it is heard."""

import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dealhall.broker.hub import Hub
from dealhall.broker.journal import Writer
from dealhall.broker.plan import Who
from dealhall.broker.server import Server
from dealhall.mistake import Mistake
from dealhall.tournament.examiner import Examiner, Finding, Over
from dealhall.tournament.folder import claim
from dealhall.tournament.hosting import Hosting
from dealhall.tournament.mosquitto import find_mosquitto
from dealhall.tournament.run import play_study
from dealhall.tournament.study_file import settle
from dealhall.tournament.toml_source import TomlSource
from dealhall.tournament.venue import Venue

_NAME = "candidate"


class Report(NamedTuple):
    transport: str
    findings: list[Finding]
    printed: str  # The last of what the program printed.
    heard: bool  # Whether anything at all came from it.


def examine(
    command: Sequence[str], role: str, transports: Sequence[str], seconds: float, steps: int | None = None
) -> Report:
    """Go through the first `steps`, or all, on the first of the transports on which the program is heard."""
    reports: list[Report] = []
    for transport in transports:
        if reports and transport == "mqtt":  # It is only being tried, so it need not be installed.
            try:
                find_mosquitto()
            except Mistake:
                continue
        reports.append(_examine(command, role, transport, seconds, steps))
        if reports[-1].heard:
            return reports[-1]
    return reports[0]._replace(transport=", then ".join(report.transport for report in reports))


def _examine(command: Sequence[str], role: str, transport: str, seconds: float, steps: int | None) -> Report:
    other = "shipper" if role == "carrier" else "carrier"
    study = {
        "game": "freight",
        "rules": {"lane_price_max": 2000, "volatility": 0},  # Every load is worth carrying.
        "hub": {"move_seconds": seconds, "join_seconds": seconds, "restarts": 0},
        "agents": [
            {"name": _NAME, "command": list(command), "roles": [role], "transport": transport},
            {"name": "r", "roles": [other], "copies": 2},
        ],
        "conditions": [{"blocks": 100_000, "episodes": 2}],
    }
    loaded, who, examiners = settle(TomlSource.of("check", study), Path.cwd()), Who(_NAME, role), []

    def make_server(hub: Hub, writer: Writer, after_each: Callable[[], None]) -> Server:
        examiners.append(Examiner(hub, writer, after_each, who, seconds, steps))
        return examiners[0]

    hosting = Hosting(Venue())
    hosting.check(loaded.study)
    with tempfile.TemporaryDirectory() as name, claim(folder := Path(name), loaded):
        with suppress(Over):
            play_study(loaded, folder, hosting, make_server)
        log = folder / "logs" / f"{who.slug}.log"
        printed = log.read_text(errors="replace")[-1500:] if log.exists() else ""
    return Report(transport, examiners[0].findings, printed, examiners[0].heard)
