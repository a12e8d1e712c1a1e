"""Agents behind an MQTT broker, such as Mosquitto."""

import asyncio
from collections.abc import Hashable, Mapping
from contextlib import suppress

from dealhall.base import log
from dealhall.base.errors import Halted, UserError
from dealhall.broker.server import Server, Transport
from dealhall.broker.session import Connection
from dealhall.broker.transports import CUT_OFF_BYTES
from dealhall.broker.transports.listener import Listener
from dealhall.protocol.address import Address
from dealhall.protocol.mqtt import Channel, Down, largest_packet

_RETRY_SECONDS = 0.1


class MQTT(Transport):
    """One connection for each agent. On a shared one, an agent's flood would queue ahead of others' moves.

    The sender of a frame is the topic that it came on, which the broker's access list must guard.
    """

    def __init__(
        self,
        server: Server,
        name: str,
        addresses: Mapping[str, Address],
        least_packet: int,
        relay: Listener | None,
    ) -> None:
        """A broker must take packets of `least_packet` bytes, and is asked for its limit unless that is 0.

        `relay` is the port in front of a private broker, which is closed with this.
        """
        super().__init__(server, name)
        self._addresses = addresses
        self._least_packet = least_packet
        self._relay = relay
        self._channels: dict[Hashable, Channel] = {}
        self._tasks: dict[Hashable, asyncio.Task[None]] = {}
        self._trouble: Down | None = None

    async def open(self, seconds: float) -> None:
        """Return when every agent's topic is being heard. A broker that is still starting gets so long."""
        ready = {peer: asyncio.Event() for peer in self._addresses}
        for peer, event in ready.items():
            self._tasks[peer] = self.server.spawn(self._listen(peer, event))
        until = asyncio.get_running_loop().time() + seconds
        while not all(event.is_set() for event in ready.values()) and not self.server.done.done():
            trouble = self._trouble
            if asyncio.get_running_loop().time() > until or (
                trouble and (trouble.bad_login or trouble.denied)
            ):
                address = next(iter(self._addresses.values()))
                advice = "Is it running?"
                if trouble and trouble.denied:
                    advice = "Its access list must allow that: see docs/guides/remote-agents.md."
                elif trouble and trouble.bad_login:
                    advice = "Give a login as mqtt://USER:PASSWORD@HOST, or see docs/guides/remote-agents.md."
                raise UserError(
                    f"Cannot use the MQTT broker at {address}: {trouble or 'no answer'}. {advice}"
                )
            await asyncio.sleep(0.01)
        if self.server.done.done():
            self.server.done.result()

    async def _check_limit(self, address: Address) -> None:
        """A broker hangs up on a packet over its limit, and the sender would be blamed for what followed."""
        if (limit := await largest_packet(address)) and limit < self._least_packet:
            raise UserError(
                f"The MQTT broker at {address} takes packets of {limit:,} bytes at most, and this study's "
                f"agents may send more. In Mosquitto, set `max_packet_size {CUT_OFF_BYTES}`."
            )

    async def _listen(self, peer: str, ready: asyncio.Event) -> None:
        connection, expelled = Connection(self.name, peer), asyncio.Event()

        def heard(frame: bytes) -> None:
            self.server.receive(connection, frame)
            if self.server.hub.gateway.has_expelled(connection) and not expelled.is_set():
                expelled.set()
                asyncio.get_running_loop().call_later(0.05, self._tasks[peer].cancel)  # It is told why first.

        def up() -> None:
            ready.set()
            self.server.outage(connection, over=True)

        self._channels[peer] = channel = Channel(self._addresses[peer], "up", "down", heard)
        while True:
            if self._least_packet and peer == next(iter(self._addresses)):
                await self._check_limit(self._addresses[peer])  # Each time: it may come back with another.
            try:
                await channel.hold(up)
            except Down as down:
                if ready.is_set():
                    log.warning("no MQTT broker", agent=peer, cause=str(down))
                    if down.denied:
                        raise Halted(f"The MQTT broker has changed: {down}.") from None
                self._trouble = down
                self.server.outage(connection, over=False)
            await asyncio.sleep(_RETRY_SECONDS)

    def send(self, peer: Hashable, frame: bytes) -> None:
        self._channels[peer].send(frame)

    async def close(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                for channel in self._channels.values():
                    await channel.drain()
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)
        if self._relay:
            await self._relay.close(0.5)  # Agents leave when the goodbye has got through it.
