"""Frames pass between the hall's port and the ladders' process on a Unix socket, each after its length."""

import asyncio

ADMITTED = b"\0"  # From the ladders' process, before a bot's id: this connection has shown its token.


def write_frame(writer: asyncio.StreamWriter, frame: bytes) -> None:
    if not writer.is_closing():
        writer.write(len(frame).to_bytes(4) + frame)


async def read_frame(reader: asyncio.StreamReader) -> bytes | None:
    """None once the other end has gone."""
    try:
        return await reader.readexactly(int.from_bytes(await reader.readexactly(4)))
    except (asyncio.IncompleteReadError, ConnectionError):
        return None
