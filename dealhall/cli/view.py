"""dealhall view"""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dealhall.analysis.moments import HOST, USUAL_PORT
from dealhall.base.errors import UserError

if TYPE_CHECKING:
    import socket

    from dealhall.web.viewer.app import Viewer


def view(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder, played or imported.")],
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65535, help=f"By default {USUAL_PORT}, or else any free one."),
    ] = None,
    episode: Annotated[
        int | None, typer.Option(metavar="N", help="The episode to open. By default, the first.")
    ] = None,
    move: Annotated[
        int | None, typer.Option(metavar="N", help="The move of --episode to open it at.")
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

    if move is not None and episode is None:
        raise UserError("Moves are numbered within an episode, so --move needs --episode.")
    with readable(folder) as path:
        with Journal(path) as journal:
            if episode is not None:
                last = len(read_transcript(journal, episode).events)
                if move is not None and not 1 <= move <= last:
                    raise UserError(f"Episode {episode} has no move {move}. Its last is {last}.")
        place = "".join(f"{name}={n}&" for name, n in (("episode", episode), ("move", move)) if n)
        with _listen(port) as bound, suppress(KeyboardInterrupt):
            address = f"http://{HOST}:{bound.getsockname()[1]}/#{place}"
            asyncio.run(_serve(Viewer(path), bound, address, browse=not no_open and _has_browser()))


def _listen(port: int | None) -> "socket.socket":
    from dealhall.web.site import bind

    if port is not None:
        return bind(HOST, port)
    try:
        return bind(HOST, USUAL_PORT)
    except UserError:
        return bind(HOST, 0)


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
