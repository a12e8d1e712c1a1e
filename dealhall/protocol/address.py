"""A hub's address, as DEALHALL_URL gives it."""

import ipaddress
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import parse_qs, unquote, urlsplit

# Each scheme's transport, and its port when none is given.
_SCHEMES = {
    "tcp": ("zmq", 0),
    "ws": ("ws", 80),
    "wss": ("ws", 443),
    "mqtt": ("mqtt", 1883),
    "mqtts": ("mqtt", 8883),
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.casefold() == "localhost"


def join_host(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


@dataclass(frozen=True)
class Address:
    scheme: str
    host: str
    port: int
    path: str = ""
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    curve_key: bytes | None = None
    socket: str | None = None  # A Unix socket to use in place of the port. Only built-in agents get one.

    @classmethod
    def parse(cls, url: str) -> Self:
        """Raise ValueError with a sentence that says what is wrong, and that repeats no password."""
        parts = urlsplit(url.strip())
        if parts.scheme not in _SCHEMES or not parts.hostname:
            raise ValueError(f"An address starts with {', '.join(f'{s}://' for s in _SCHEMES)} and a host.")
        try:
            port = parts.port or _SCHEMES[parts.scheme][1]
        except ValueError:
            port = 0
        if not port:
            raise ValueError("The address needs a port from 1 to 65535, as in tcp://127.0.0.1:5555.")
        key, query = None, parse_qs(parts.query, keep_blank_values=True)
        for given in query.get("curve", ()):
            if len(given) != 64 or given.strip("0123456789abcdefABCDEF"):
                raise ValueError("The address's curve key must be 64 hexadecimal digits.")
            key = bytes.fromhex(given)
        if parts.scheme.startswith("mqtt") and ("+" in parts.path or "#" in url):
            raise ValueError("An MQTT address may not hold + or #. In a password, write # as %23.")
        user, password = (part and unquote(part) for part in (parts.username, parts.password))
        socket = query["socket"][0] if "socket" in query else None
        return cls(parts.scheme, parts.hostname, port, parts.path.strip("/"), user, password, key, socket)

    @property
    def transport(self) -> str:
        return _SCHEMES[self.scheme][0]

    @property
    def tls(self) -> bool:
        return self.scheme in ("wss", "mqtts")

    def topic(self, direction: str) -> str:
        """For the MQTT path PREFIX/NAME, an agent publishes to PREFIX/up/NAME and hears PREFIX/down/NAME."""
        prefix, _, name = self.path.rpartition("/")
        return f"{prefix}/{direction}/{name}"

    def __str__(self) -> str:
        return f"{self.scheme}://{join_host(self.host, self.port)}"
