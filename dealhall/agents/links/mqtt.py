"""Reaches the hub through an MQTT broker."""

import asyncio
from dataclasses import replace

from dealhall.agents.links import untrusted
from dealhall.agents.links.queued import QueuedLink
from dealhall.base.errors import UserError
from dealhall.protocol.address import Address
from dealhall.protocol.mqtt import Channel, Down


class MQTTLink(QueuedLink):
    def __init__(self, address: Address, token: str) -> None:
        super().__init__(address, token)
        if "/" not in address.path:
            raise UserError(f"An MQTT address ends in /PREFIX/NAME. Use the whole one that {address} issued.")
        self._channel = Channel(
            replace(address, password=address.password or token), "down", "up", self._heard
        )

    async def _hold(self, up: asyncio.Event) -> None:
        def subscribed() -> None:
            # Mosquitto's `acl_file` grants every subscription, and then withholds the messages.
            self.trouble = (
                "The broker took the login. Check that the hub is running, and that the broker's access list "
                f"lets this agent read {self.address.topic('down')} and write {self.address.topic('up')}."
            )
            up.set()

        try:
            await self._channel.hold(subscribed)
        except Down as down:
            if down.bad_login:
                raise UserError(
                    f"The MQTT broker at {self.address} refused the login. Check the token."
                ) from None
            if down.denied:
                raise UserError(
                    f"Cannot use the MQTT broker at {self.address}: {down}. Check its access list."
                ) from None
            if "CERTIFICATE_VERIFY_FAILED" in str(down):
                raise untrusted(self.address, down) from None
            self.trouble = f"Last: {down}."

    def send(self, frame: bytes) -> None:
        self._channel.send(frame)

    async def drain(self) -> None:
        await self._channel.drain()
