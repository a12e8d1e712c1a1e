"""Opens a run's transports, and knows each agent's address at them."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import quote, urlencode

import zmq
from zmq.utils import z85

from dealhall.base.errors import UserError
from dealhall.broker.server import Server
from dealhall.broker.transports.listener import Listener, bind_socket
from dealhall.broker.transports.relay import socket_folder
from dealhall.broker.transports.zeromq import ZeroMQ
from dealhall.journal.plan import AgentId
from dealhall.journal.study import Study
from dealhall.protocol import limits
from dealhall.protocol.address import Address, join_host
from dealhall.runtime import mosquitto
from dealhall.runtime.host_options import HostOptions, Invitation
from dealhall.runtime.keys import PRIVATE, Keys
from dealhall.runtime.listen_config import LOOPBACK, socket_url
from dealhall.runtime.processes import Processes
from dealhall.study.preflight import prepared

_BROKER_SECONDS = 10
_ANY_PACKET_BYTES = limits.FRAME_BYTES + 2**16  # A frame, and its topic.
_SCRIPTED_PACKET_BYTES = 2**20 + 2**16  # The hub splits its updates at 1 MiB, and such agents send less.
_PORT_OPTIONS = {"zmq": "--zmq-port", "ws": "--port", "mqtt": "--mqtt-port"}


class Listeners:
    """Launched agents get ports of their own, on loopback, apart from the `public` ones of remote agents."""

    _server: Server
    _processes: Processes

    def __init__(self, study: Study, folder: Path, options: HostOptions, *, public: bool) -> None:
        self.entrants = [entrant for entrant in study.programs if entrant.remote == public]
        self._transports = options.transports(study, remote=public)
        self._options = options
        self._folder = folder
        self._listen_config = options.public if public and options.public else options.local
        self._public = public
        self._built_in = {entrant.who for entrant in self.entrants if entrant.built_in}
        self._urls: dict[str, Callable[[AgentId], str]] = {}
        self.keys = Keys.load(folder) if public else Keys()  # Launched agents get new tokens at every start.
        self.tokens = {entrant.who: self.keys.issue(entrant.who, chosen=public) for entrant in self.entrants}

    async def open(self, server: Server, processes: Processes) -> list[Invitation]:
        """Start listening, and return an invitation for each entrant."""
        self._server, self._processes = server, processes
        await self._listen()
        invitations = [
            Invitation(
                e.who,
                self.tokens[e.who],
                self._options.transport_of(e),
                {t: url(e.who) for t, url in self._urls.items()},
            )
            for e in self.entrants
        ]
        if self._public and invitations:
            self.keys.save(self._folder)
            for invitation in invitations:
                invitation.save(self._folder)
        return invitations

    def share(self, url: str) -> None:
        """Take a WebSocket that is open already, in place of one of its own."""
        self._urls["ws"] = lambda who: url

    def tidy(self) -> None:
        """Remove the private Mosquitto's files, if nobody will need them again."""
        if not self._public:
            shutil.rmtree(self._mosquitto_folder, ignore_errors=True)
            with suppress(OSError):
                self._mosquitto_folder.parent.rmdir()

    @property
    def _mosquitto_folder(self) -> Path:
        return self._folder / PRIVATE / ("mosquitto" if self._public else "mosquitto-local")

    async def _listen(self) -> None:
        for transport in [one for one in self._transports if one not in self._urls]:
            port = self._listen_config.ports.get(transport) or self.keys.ports.get(transport, 0)
            opener = {"zmq": self._zeromq, "ws": self._websocket, "mqtt": self._mqtt}[transport]
            try:
                await opener(f"public {transport}" if self._public else transport, port)
            except (zmq.ZMQError, OSError) as error:
                if isinstance(error, OSError) and error.filename:
                    raise  # It is about a file, and not the network.
                cause = str(error.strerror or error).partition(" (while")[0]
                raise UserError(
                    f"Cannot listen for {transport} on {join_host(self._listen_config.host, port)}: "
                    f"{cause}. Choose another --host or {_PORT_OPTIONS[transport]}."
                ) from None

    def _address(self, transport: str, port: int) -> str:
        self.keys.ports[transport] = port
        return join_host(self._listen_config.name, port)

    async def _zeromq(self, name: str, port: int) -> None:
        public_key, secret_key = (key.encode() for key in self.keys.curve)
        curve = self._listen_config.curve
        transport = ZeroMQ(self._server, name, self._listen_config.host, port, secret_key if curve else None)
        url = f"tcp://{self._address('zmq', transport.port)}"
        query = {"curve": z85.decode(public_key).hex()} if curve else {}
        self._urls["zmq"] = lambda who: url + self._query(who, transport.direct, **query)

    def _query(self, who: AgentId, direct: Path | None, **fields: str) -> str:
        """Built-in agents are trusted with the Unix socket behind a relay, which is faster."""
        if direct and who in self._built_in:
            fields["socket"] = str(direct)
        return f"?{urlencode(fields)}" if fields else ""

    async def _websocket(self, name: str, port: int) -> None:
        from dealhall.broker.transports.websocket import WebSocketPort

        transport = WebSocketPort(
            self._server, name, self._listen_config.host, port, tls := self._listen_config.tls()
        )
        own = f"{'https' if tls else 'http'}://{self._address('ws', transport.port)}"
        self._urls["ws"] = lambda who: socket_url(self._listen_config.public_url or own)

    async def _mqtt(self, name: str, port: int) -> None:
        from dealhall.broker.transports.mqtt import MQTT

        listen, keys, broker = self._listen_config, self.keys, self._listen_config.broker
        prefix = (broker and broker.path) or keys.mqtt_prefix
        mosquitto.write_access(self._mosquitto_folder, prefix, keys)
        relay, least_packet = None, 0
        if broker:
            scheme, place = broker.scheme, join_host(broker.host, broker.port)
            terse = all(
                e.who in self._built_in and (e.scripted or not prepared(e.use)) for e in self.entrants
            )
            least_packet = _SCRIPTED_PACKET_BYTES if terse else _ANY_PACKET_BYTES
        else:
            broker, relay = self._start_mosquitto(port)
            scheme, place = "mqtts" if listen.certificate else "mqtt", self._address("mqtt", relay.port)
        direct = Path(broker.socket) if broker.socket else None
        # A login that the host named serves the hub and its own agents. It is never handed to a stranger.
        shared = None
        if broker.user and not self._public:
            shared = f"{quote(broker.user, safe='')}:{quote(broker.password or '', safe='')}"
        self._urls["mqtt"] = lambda who: (
            f"{scheme}://{shared or who.slug}@{place}/{prefix}/{who.slug}" + self._query(who, direct)
        )
        addresses = {}
        for slug in keys.tokens:
            own = replace(broker, user=mosquitto.hub_user(slug), password=keys.mqtt_password)
            addresses[slug] = replace(broker if broker.user else own, path=f"{prefix}/{slug}")
        await MQTT(self._server, name, addresses, least_packet, relay).open(_BROKER_SECONDS)

    def _start_mosquitto(self, port: int) -> tuple[Address, Listener]:
        """Return where the hub reaches it, and where agents do."""
        folder, log = self._mosquitto_folder, self._folder / "logs/mosquitto.log"
        bound, sockets = bind_socket(self._listen_config.host, port), socket_folder()
        mosquitto.configure(folder, path := Path(sockets.name, "mqtt"))
        running = self._server.spawn(mosquitto.keep_running(self._processes, folder, log))
        running.add_done_callback(lambda _: sockets.cleanup())
        relay = Listener(bound, partial(mosquitto.MosquittoRelay, path), self._listen_config.tls())
        return Address("mqtt", LOOPBACK, relay.port, socket=str(path)), relay
