"""The arguments and options that several commands share."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from dealhall.base.errors import UserError
from dealhall.protocol import BROKER_VARIABLE, TOKEN_VARIABLE, URL_VARIABLE
from dealhall.protocol.registry import own_games

DEFAULT_GAME = next(name for name, game in own_games().items() if game.is_default)


class TransportName(StrEnum):
    ZMQ = "zmq"
    MQTT = "mqtt"
    WS = "ws"


Study = Annotated[str, typer.Argument(metavar="STUDY", help="A TOML file, or the name of a built-in study.")]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The run's folder. By default, a new one under runs/.")
]
Seed = Annotated[
    int | None,
    typer.Option(metavar="N", min=0, max=2**53, help="In place of the study's seed, or of a secret one."),
]
Blocks = Annotated[
    int | None, typer.Option(metavar="N", min=1, max=10**7, help="In place of every condition's count.")
]
TokenBudget = Annotated[
    int | None,
    typer.Option(
        metavar="N", min=1, max=2**53, help="Stop, resumably, once models have used so many tokens."
    ),
]
Via = Annotated[
    TransportName | None,
    typer.Option("--transport", case_sensitive=False, help="How launched agents reach the hub."),
]
GameName = Annotated[str, typer.Option("--game", metavar="NAME", help="The game that it plays.")]
OneRole = Annotated[
    str | None,
    typer.Option("--role", metavar="ROLE", help="For an agent that plays only one of the game's roles."),
]
Broker = Annotated[
    str | None,
    typer.Option(
        metavar="URL",
        envvar=BROKER_VARIABLE,
        help="A running MQTT broker to use: mqtt[s]://[USER:PASSWORD@]HOST[:PORT][/PREFIX].",
    ),
]
Host = Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")]
PublicHost = Annotated[str | None, typer.Option(metavar="NAME", help="This machine's name in links.")]
TlsCert = Annotated[Path | None, typer.Option(metavar="FILE", help="A certificate, in PEM form.")]
TlsKey = Annotated[Path | None, typer.Option(metavar="FILE", help="Its private key.")]
NoEncryption = Annotated[bool, typer.Option("--no-encryption", help="Allow plain traffic beyond loopback.")]
Trust = Annotated[
    bool, typer.Option("--trust", help="Run outside agents even on a system that cannot confine them.")
]
Files = Annotated[
    list[str] | None,
    typer.Option(metavar="PATH", help="A file or folder that it may read. Repeat it for more."),
]
Env = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="A variable that it is given. Repeat it for more.")
]
Network = Annotated[bool, typer.Option("--network", help="Let it use the network.")]
Connect = Annotated[str | None, typer.Option(metavar="URL", envvar=URL_VARIABLE, help="The hub's address.")]


def grants(files: list[str] | None, env: list[str] | None, network: bool) -> dict[str, Any]:
    """As keys of an [[agents]] entry."""
    return {"files": files or [], "env": env or [], "network": network}


def invitation(connect: str | None) -> tuple[str, str]:
    """The hub's address, and the token."""
    if not connect:
        raise UserError(f"Name the hub with --connect URL, or in {URL_VARIABLE}.")
    if not (token := os.environ.get(TOKEN_VARIABLE, "").strip()):
        raise UserError(f"Put the token that the host gave you in {TOKEN_VARIABLE}.")
    return connect, token
