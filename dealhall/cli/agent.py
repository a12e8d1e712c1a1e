"""dealhall agent"""

import os
from typing import Annotated

import typer

from dealhall import log
from dealhall.mistake import Mistake
from dealhall.protocol import TOKEN_VARIABLE, URL_VARIABLE


def agent(
    use: Annotated[str, typer.Argument(metavar="USE", help='A built-in agent, or "file.py:Class".')],
    connect: Annotated[
        str | None, typer.Option(metavar="URL", envvar=URL_VARIABLE, help="The hub's address.")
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

    kind = load_agent(use)
    if not connect:
        raise Mistake(f"Name the hub with --connect URL, or in {URL_VARIABLE}.")
    if not (token := os.environ.get(TOKEN_VARIABLE, "").strip()):
        raise Mistake(f"Put the token that the host gave you in {TOKEN_VARIABLE}.")
    log.enable("warning")
    run(
        kind,
        connect,
        token,
        patience,
        lambda welcome: print(f"Joined as {welcome['agent']} ({welcome['role']}).", flush=True),
    )
    print("The run is over.")
