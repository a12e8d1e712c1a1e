"""The agent's end of each transport."""

from abc import ABC, abstractmethod
from pkgutil import resolve_name
from urllib.parse import urlsplit

from dealhall.mistake import Mistake
from dealhall.protocol.codec import MSGPACK

_LINKS = {"tcp": "dealhall.agents.links.zeromq:ZeroMQLink"}


class Link(ABC):
    """It may lose frames, above all while it is broken. The client sends again whatever matters."""

    codec = MSGPACK
    broken = False  # Known to need another `connect`.
    trouble = "Check the address, and that the hub is running."

    def __init__(self, url: str, token: str) -> None:
        self.url = urlsplit(url)
        self.address = f"{self.url.scheme}://{self.url.netloc.rpartition('@')[2]}"  # Without any secret.

    @abstractmethod
    async def connect(self) -> None:
        """Drop any connection, and try for a new one."""

    @abstractmethod
    def send(self, frame: bytes) -> None: ...

    @abstractmethod
    async def receive(self, seconds: float) -> list[bytes]:
        """The frames that have come, waiting at most so long for the first."""

    @abstractmethod
    async def close(self) -> None: ...


def open_link(url: str, token: str) -> Link:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in _LINKS and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        schemes = ", ".join(f"{scheme}://" for scheme in _LINKS)
        raise Mistake(f"{url!r} is not a hub's address. One starts with {schemes} and names a host and port.")
    link: Link = resolve_name(_LINKS[parts.scheme])(url, token)
    return link
