"""dealhall agent"""

from typing import Annotated

import typer

from dealhall.base import log
from dealhall.cli.options import Connect, invitation


def agent(
    use: Annotated[str, typer.Argument(metavar="USE", help='A built-in agent, or "file.py:Class".')],
    connect: Connect = None,
    option: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=VALUE", help="One of the agent's options, over the host's. Repeat it for more."
        ),
    ] = None,
    patience: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS", min=1, help="Give up on a silent hub. [default: 30, and 600 once joined]"
        ),
    ] = None,
) -> None:
    """Play at a hub, with the token in DEALHALL_TOKEN, until its run is over."""
    from dealhall.agents.connect import run
    from dealhall.agents.loading import load_agent
    from dealhall.agents.remote_options import with_own_options

    kind = load_agent(use)
    connect, token = invitation(connect)
    kind = with_own_options(kind, option or [])
    log.enable("warning")
    run(
        kind,
        connect,
        token,
        patience,
        lambda welcome: print(f"Joined as {welcome['agent']} ({welcome['role']}).", flush=True),
    )
    print("The run is over.")
