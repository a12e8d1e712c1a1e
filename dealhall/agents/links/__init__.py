"""The agent's end of each transport."""

from abc import ABC, abstractmethod
from pkgutil import resolve_name

from dealhall.base.errors import UserError
from dealhall.protocol.address import Address
from dealhall.protocol.codec import MSGPACK

_LINKS = {
    "zmq": "dealhall.agents.links.zeromq:ZeroMQLink",
    "ws": "dealhall.agents.links.websocket:WebSocketLink",
    "mqtt": "dealhall.agents.links.mqtt:MQTTLink",
}

# The kernel's own probes find a dead connection in five seconds, and never wake the hub.
KEEPALIVE_IDLE, KEEPALIVE_INTERVAL, KEEPALIVE_PROBES = 2, 1, 3


class Link(ABC):
    """It may lose frames, above all while it is broken. The client sends again whatever matters."""

    codec = MSGPACK
    broken = False  # Known to need another `connect`.
    lossless = False  # It loses frames only by breaking, and then says so within seconds.
    may_block = False  # Nothing else needs the event loop, so `receive` may hold it for a moment.
    trouble = "Check the whole address, and that the hub is running."

    def __init__(self, address: Address, token: str) -> None:
        self.address = address

    @abstractmethod
    async def connect(self) -> None:
        """Drop any connection, and try for a new one."""

    @abstractmethod
    def send(self, frame: bytes) -> None: ...

    async def drain(self) -> None:
        """Return when what was sent has left, so that the event loop may be kept waiting."""
        return

    @abstractmethod
    async def receive(self, seconds: float) -> list[bytes]:
        """The frames that have come, waiting at most so long for the first."""

    @abstractmethod
    async def close(self) -> None: ...


def link_class(address: Address) -> type[Link]:
    found: type[Link] = resolve_name(_LINKS[address.transport])
    return found


def open_link(url: str, token: str) -> Link:
    try:
        address = Address.parse(url)
    except ValueError as error:
        raise UserError(f"That is not a hub's address. {error}") from None
    return link_class(address)(address, token)


def untrusted(address: Address, error: Exception) -> UserError:
    advice = "If the host made it themselves, name their certificate's file in SSL_CERT_FILE."
    return UserError(f"The certificate of {address} is not trusted: {error}. {advice}")
