"""Where and how a hub listens."""

import re
import socket
import ssl
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from dealhall.base.errors import UserError
from dealhall.protocol.address import Address, is_loopback

LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class ListenConfig:
    transports: Collection[str] = ("zmq",)  # The first is for agents whose study names none.
    host: str = LOOPBACK
    public_host: str | None = None  # The name to put in addresses, if it is not `host`.
    public_url: str | None = None  # Where the pages and WebSockets are reached, if that is through a proxy.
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
        if self.public_url and "ws" not in transports:
            raise UserError(
                "--public-url is for people, and for remote agents on WebSockets. This run has neither. "
                "For --transport zmq or mqtt, give --public-host."
            )
        if self.unencrypted:
            return
        decline = "To send tokens and moves in the clear, add --no-encryption."
        proxy = urlsplit(self.public_url or "")
        if proxy.scheme == "http" and not is_loopback(proxy.hostname or ""):
            raise UserError(f"{self.public_url} is beyond this machine, so it needs https://. {decline}")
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
    """Spelled as a browser spells the origin of a page there."""
    if not url:
        return None
    if found := re.fullmatch(r"(https?)://([\w.-]+|\[[\da-f:]+\])(?::(\d{1,5}))?/?", url.strip().lower()):
        scheme, usual = found[1], 443 if found[1] == "https" else 80
        with suppress(ValueError):
            name, port = found[2].encode("idna").decode(), int(found[3] or usual)
            if urlsplit(f"//{name}:{port}").port:
                return f"{scheme}://{name}" + (f":{port}" if port != usual else "")
    raise UserError("--public-url names a whole site, with no path, as in https://event.example.org.")


def socket_url(site: str) -> str:
    return f"ws{site.removeprefix('http')}/ws"
