"""dealhall mcp"""

from dealhall.cli.options import Connect, invitation
from dealhall.mistake import Mistake


def mcp(connect: Connect = None) -> None:
    """Let an MCP assistant take a seat, with the token in DEALHALL_TOKEN. It speaks over stdio."""
    import asyncio
    from importlib.util import find_spec

    url, token = invitation(connect)
    if not find_spec("mcp"):
        raise Mistake("This needs the mcp extra: pip install 'dealhall[mcp]', or in a clone, '.[mcp]'.")
    from dealhall.agents.assistant import serve_seat

    asyncio.run(serve_seat(url, token))
