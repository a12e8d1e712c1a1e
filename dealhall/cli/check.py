"""dealhall check"""

import textwrap
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dealhall.cli.options import (
    DEFAULT_GAME,
    Env,
    Files,
    GameName,
    Network,
    OneRole,
    TransportName,
    Trust,
    grants,
)

if TYPE_CHECKING:
    from dealhall.runtime.conformance.runner import CheckReport
    from dealhall.study.authoring import Authoring


def check(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...", help="What starts the agent.")],
    game: GameName = DEFAULT_GAME,
    role: OneRole = None,
    transport: Annotated[
        TransportName | None,
        typer.Option(case_sensitive=False, help="By default, the first that it answers on."),
    ] = None,
    seconds: Annotated[
        float, typer.Option(min=0.1, max=3600, help="Its allowance to join, and to move.")
    ] = 10,
    files: Files = None,
    env: Env = None,
    network: Network = False,
    trust: Trust = False,
) -> None:
    """Take any agent program through the protocol. Exits with 1 if it fails a step."""
    from dealhall.study.authoring import authoring_of

    authoring = authoring_of(game)
    via, entry = transport, {"command": command} | grants(files, env, network)
    for each in authoring.roles_for(role):
        via = TransportName(passed(authoring, entry, each, via, seconds, show=True, trusted=trust).transport)
    print("It speaks the protocol.")
    if via != TransportName.ZMQ and not transport:
        print(f'It needs its own transport: in a study, give it transport = "{via}".')


def passed(
    authoring: "Authoring",
    entry: dict[str, Any],
    role: str,
    via: TransportName | None,
    seconds: float,
    *,
    show: bool,
    trusted: bool,
) -> "CheckReport":
    """Exit if an [[agents]] entry fails a step. Without `show`, only the handshake is tried, and quietly."""
    from dealhall.journal.transcript import harmless
    from dealhall.runtime.conformance.runner import check_agent

    transports = [via.value] if via else ["zmq", "ws", "mqtt"]
    report = check_agent(authoring, entry, role, transports, seconds, None if show else 1, trusted=trusted)
    failure = report.steps[-1].failure
    if show or failure:
        article = "an" if role[0] in "aeiou" else "a"
        print(f"As {article} {role}, with DEALHALL_URL on {report.transport}:")
        for result in report.steps:
            print(f"  {'FAIL' if result.failure else 'ok':4}  {result.step}")
        for note in report.notes:
            print(f"Note: {harmless(note)} Here, give it as an option: --files or --env.")
    if failure:
        print(textwrap.indent(textwrap.fill(harmless(failure), 90), " " * 8))
        if lines := report.printed.strip().splitlines()[-15:]:
            print("\nIt printed:\n" + textwrap.indent("\n".join(map(harmless, lines)), "  "))
        if report.hint:
            print(f"\n{report.hint} Here, give it as an option: --files, --env or --network.")
        raise typer.Exit(1)
    return report
