"""dealhall mcp"""

from dealhall.base.errors import UserError
from dealhall.cli.options import Connect, invitation


def mcp(connect: Connect = None) -> None:
    """Let an MCP assistant take a seat, with the token in DEALHALL_TOKEN. It speaks over stdio."""
    import asyncio
    from importlib.util import find_spec

    url, token = invitation(connect)
    if not find_spec("mcp"):
        raise UserError("This needs the mcp extra: pip install 'dealhall[mcp]', or in a clone, '.[mcp]'.")
    from dealhall.agents.mcp_seat import serve_seat

    asyncio.run(serve_seat(url, token))
