"""Carries a confined agent's connections out of its network namespace, to the hub's ports and no others."""

import socket
import threading
from contextlib import suppress

LOOPBACK = "127.0.0.1"
MOST_CONNECTIONS = 16  # For each port.
_CHUNK = 2**18


def relay(listener: socket.socket) -> None:
    """The listener is inside the namespace. This process is outside, where the hub has the same port."""
    room = threading.Semaphore(MOST_CONNECTIONS)
    while room.acquire():
        try:
            inside = listener.accept()[0]
        except OSError:
            room.release()
            continue
        threading.Thread(target=_join, args=(inside, listener.getsockname()[1], room), daemon=True).start()


def _join(inside: socket.socket, port: int, room: threading.Semaphore) -> None:
    with inside, suppress(OSError), socket.create_connection((LOOPBACK, port)) as outside:
        for end in (inside, outside):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        (back := threading.Thread(target=_carry, args=(outside, inside), daemon=True)).start()
        _carry(inside, outside)
        back.join()
    room.release()


def _carry(source: socket.socket, sink: socket.socket) -> None:
    buffer = memoryview(bytearray(_CHUNK))
    with suppress(OSError):
        while size := source.recv_into(buffer):
            sink.sendall(buffer[:size])
    for end in (sink, source):
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
