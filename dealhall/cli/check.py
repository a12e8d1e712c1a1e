"""dealhall check"""

import textwrap
from typing import Annotated

import typer

from dealhall.cli.options import OneRole, Role, Transport
from dealhall.mistake import Mistake


def check(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...", help="What starts the agent.")],
    role: OneRole = None,
    transport: Annotated[
        Transport | None, typer.Option(case_sensitive=False, help="By default, the first that it answers on.")
    ] = None,
    seconds: Annotated[
        float, typer.Option(min=0.1, max=3600, help="Its allowance to join, and to move.")
    ] = 10,
) -> None:
    """Take any agent program through the protocol. Exits with 1 if it fails a step."""
    from dealhall.analysis.transcript import harmless
    from dealhall.tournament.examination import examine
    from dealhall.tournament.run import Stopped

    transports = [transport] if transport else [Transport.ZMQ, Transport.WS, Transport.MQTT]
    for each in [role] if role else list(Role):
        reports = {}
        for via in transports:
            try:
                reports[via] = report = examine(command, each.value, via.value, seconds)
            except Stopped as stop:
                raise typer.Exit(128 + stop.signal) from None
            except Mistake:
                if not reports:
                    raise
                continue  # A transport that was only being tried is not installed.
            if report.heard:
                reports, transports = {via: report}, [via]
                break
        report = next(iter(reports.values()))
        print(f"As a {each}, with DEALHALL_URL on {', then '.join(reports)}:")
        for step, failure in report.findings:
            print(f"  {'FAIL' if failure else 'ok':4}  {step}")
            if failure:
                print(textwrap.indent(textwrap.fill(harmless(failure), 90), " " * 8))
                if report.printed.strip():
                    lines = map(harmless, report.printed.strip().splitlines()[-15:])
                    print("\nIt printed:\n" + textwrap.indent("\n".join(lines), "  "))
                raise typer.Exit(1)
    print("It speaks the protocol.")
