"""dealhall serve"""

from typing import Annotated

import typer

from dealhall.base.errors import UserError
from dealhall.cli.options import (
    Blocks,
    Broker,
    Host,
    NoEncryption,
    Out,
    PublicHost,
    Seed,
    Study,
    TlsCert,
    TlsKey,
    TokenBudget,
    TransportName,
    Trust,
)


def _port(purpose: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        metavar="N", min=0, max=65535, help=f"The port for {purpose}."
    )
    return option


def serve(
    study: Study,
    out: Out = None,
    seed: Seed = None,
    blocks: Blocks = None,
    token_budget: TokenBudget = None,
    transport: Annotated[
        list[TransportName] | None,
        typer.Option(
            case_sensitive=False, help="Offered to remote agents. Repeat it for more. [default: ws, zmq]"
        ),
    ] = None,
    host: Host = "127.0.0.1",
    public_host: PublicHost = None,
    public_url: Annotated[
        str | None,
        typer.Option(
            metavar="URL", help="Where people and remote agents reach a proxy that passes them on to here."
        ),
    ] = None,
    port: Annotated[int, _port("the web pages and WebSockets. 0 is any free one")] = 0,
    zmq_port: Annotated[int, _port("ZeroMQ")] = 0,
    mqtt_port: Annotated[int, _port("the private Mosquitto")] = 0,
    broker: Broker = None,
    tls_cert: TlsCert = None,
    tls_key: TlsKey = None,
    no_encryption: NoEncryption = False,
    trust: Trust = False,
    wait: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", min=0, help="Then start without those who have not come."),
    ] = None,
) -> None:
    """Host a live event for people, or a study with remote agents."""
    from dealhall.cli.playing import play_and_show
    from dealhall.runtime.host_options import HostOptions
    from dealhall.runtime.listen_config import ListenConfig, parse_broker, parse_public_url
    from dealhall.runtime.run import Run
    from dealhall.runtime.trial import load_for_play

    loaded = load_for_play(study, out, trusted=trust, seed=seed, blocks=blocks, token_budget=token_budget)
    named = [*map(str, transport or ()), *(["mqtt"] if broker else ())]
    listen = ListenConfig(
        named or ["ws", "zmq"],
        host="127.0.0.1" if host == "localhost" else host,
        public_host=public_host,
        public_url=parse_public_url(public_url),
        ports={"ws": port, "zmq": zmq_port, "mqtt": mqtt_port},
        certificate=tls_cert,
        key=tls_key,
        broker=parse_broker(broker),
        unencrypted=no_encryption,
    )
    options = HostOptions(public=listen, wait_seconds=wait, trusted=trust)
    if loaded.study.people:
        from dealhall.cli.event import host_event
        from dealhall.web.event.site import ServedEvent

        host_event(ServedEvent(loaded, out, options))
        return
    no_seats = f"This study has no seats for people. {_to_seat_people(loaded.study.game)}"
    if not any(entrant.remote for entrant in loaded.study.agents):
        raise UserError(f"{no_seats} To play it among its programs, use: dealhall run {study}")
    print(no_seats)
    play_and_show(Run(loaded, out, options))


def _to_seat_people(game: str) -> str:
    from dealhall.protocol.registry import built_in_studies, manifest_of

    if not manifest_of(game).page:
        return f"The {game} game has no page for them."
    ready_made = f", or use: dealhall serve {game}-live" * (f"{game}-live" in built_in_studies())
    return f"To seat some, give an agent human = true{ready_made}."
