"""dealhall agent"""

from typing import Annotated

import typer

from dealhall.base import log
from dealhall.cli.options import Connect, invitation
from dealhall.protocol.shapes import Message


class _OtherGame(Exception):
    """Games may each have a built-in agent of one name. This has the one for the hub's game."""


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
    from dealhall.protocol.registry import find_agent, is_built_in

    def greet(welcome: Message) -> None:
        if is_built_in(find_agent(use)) and (own := find_agent(use, welcome["game"])) != find_agent(use):
            raise _OtherGame(own)
        print(f"Joined as {welcome['agent']} ({welcome['role']}).", flush=True)

    kind = load_agent(use)
    connect, token = invitation(connect)
    kind = with_own_options(kind, option or [])
    log.enable("warning")
    try:
        run(kind, connect, token, patience, greet)
    except _OtherGame as other:
        use = str(other)
        run(with_own_options(load_agent(use), option or []), connect, token, patience, greet)
    print("The run is over.")
