"""dealhall view"""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dealhall.base.errors import UserError

if TYPE_CHECKING:
    import socket

    from dealhall.web.viewer.app import Viewer

_HOST = "127.0.0.1"
_USUAL_PORT = 8471  # The same each time if it is free, so that links outlive the command.


def view(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder, played or imported.")],
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65535, help=f"By default {_USUAL_PORT}, or else any free one."),
    ] = None,
    episode: Annotated[
        int | None, typer.Option(metavar="N", help="The episode to open. By default, the first.")
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Print the link, and start no browser.")] = False,
) -> None:
    """Browse a run: filter and search its episodes, and step through any of them."""
    import asyncio
    from contextlib import suppress

    from dealhall.journal.store import Journal
    from dealhall.journal.transcript import read_transcript
    from dealhall.web.viewer.app import Viewer
    from dealhall.web.viewer.reader import readable

    with readable(folder) as path:
        with Journal(path) as journal:
            if episode is not None:
                read_transcript(journal, episode)
        place = "" if episode is None else f"episode={episode}&"
        with _listen(port) as bound, suppress(KeyboardInterrupt):
            address = f"http://{_HOST}:{bound.getsockname()[1]}/#{place}"
            asyncio.run(_serve(Viewer(path), bound, address, browse=not no_open and _has_browser()))


def _listen(port: int | None) -> "socket.socket":
    from dealhall.web.site import bind

    if port is not None:
        return bind(_HOST, port)
    try:
        return bind(_HOST, _USUAL_PORT)
    except UserError:
        return bind(_HOST, 0)


def _has_browser() -> bool:
    """Without a display, Python would hand this terminal to a text browser."""
    named = any(os.environ.get(name) for name in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"))
    return named or sys.platform in ("darwin", "win32")


async def _serve(viewer: "Viewer", bound: "socket.socket", address: str, *, browse: bool) -> None:
    import asyncio
    import logging
    import signal
    import threading
    import webbrowser

    from dealhall.web.site import serving

    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with serving(viewer.app, bound):
        print(f"Viewer: {address}key={viewer.key}\nPress Ctrl-C to stop.", flush=True)
        if browse:  # Some browsers' commands do not return until they are closed.
            link = f"{address}ticket={viewer.ticket}"
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        await stop.wait()
        logging.getLogger("uvicorn.error").disabled = True  # An answer that Ctrl-C cuts short is no fault.
