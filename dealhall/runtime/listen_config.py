"""Where and how a hub listens."""

import re
import socket
import ssl
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from dealhall.base.errors import UserError
from dealhall.protocol.address import Address, is_loopback

LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class ListenConfig:
    transports: Collection[str] = ("zmq",)  # The first is for agents whose study names none.
    host: str = LOOPBACK
    public_host: str | None = None  # The name to put in addresses, if it is not `host`.
    public_url: str | None = None  # Where people reach the pages, if a proxy stands before them.
    ports: Mapping[str, int] = field(default_factory=dict)  # By transport. Any other gets a free one.
    certificate: Path | None = None
    key: Path | None = None
    broker: Address | None = None  # Somebody else's MQTT broker, in place of a private one.
    unencrypted: bool = False  # The host has declined encryption beyond loopback.

    @property
    def name(self) -> str:
        return self.public_host or (socket.gethostname() if self.host in ("0.0.0.0", "::") else self.host)

    @property
    def curve(self) -> bool:
        return bool(self.certificate) or not (is_loopback(self.host) or self.unencrypted)

    def check(self, transports: Collection[str], *, pages: bool = False) -> None:
        """Refuse, before anything is started, to carry tokens over a network in the clear."""
        self.tls()
        transports = {*transports, *["ws"] * pages}
        if "mqtt" in transports and not self.broker:
            from dealhall.runtime.mosquitto import find_mosquitto

            find_mosquitto()
        if self.unencrypted:
            return
        decline = "To send tokens and moves in the clear, add --no-encryption."
        if "mqtt" in transports and self.broker and not self.broker.tls and not is_loopback(self.broker.host):
            raise UserError(f"{self.broker} is beyond this machine, so it needs TLS: use mqtts://. {decline}")
        needing = [
            t for t in sorted(transports, reverse=True) if t == "ws" or (t == "mqtt" and not self.broker)
        ]
        if needing and not is_loopback(self.host) and not self.certificate:
            other = "" if pages else ", or serve only --transport zmq, which makes its own keys"
            raise UserError(
                f"Beyond loopback, {' and '.join(needing)} must have encryption: give --tls-cert and "
                f"--tls-key{other}. {decline}"
            )

    def tls(self) -> ssl.SSLContext | None:
        if not self.certificate and not self.key:
            return None
        if not self.certificate or not self.key:
            raise UserError("Give both --tls-cert and --tls-key.")
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        try:
            context.load_cert_chain(self.certificate, self.key, password="")
        except OSError as error:
            cause = "they must be a matching pair in PEM form, with no passphrase"
            cause = cause if isinstance(error, ssl.SSLError) else str(error.strerror)
            raise UserError(f"Cannot use {self.certificate} with {self.key}: {cause}.") from None
        return context


def parse_broker(url: str | None) -> Address | None:
    try:
        address = Address.parse(url) if url else None
    except ValueError as error:
        raise UserError(f"--broker: {error}") from None
    if address and address.transport != "mqtt":
        raise UserError("--broker names an MQTT broker, as in mqtt://127.0.0.1:1883.")
    return address


def parse_public_url(url: str | None) -> str | None:
    if url and not re.fullmatch(
        r"https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?/?", url := url.strip().casefold()
    ):
        raise UserError("--public-url names a whole site, with no path, as in https://event.example.org.")
    return url and url.rstrip("/")
