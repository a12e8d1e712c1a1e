"""Answers that are a user's own files. None may wait in a cache for the next visitor."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO
from urllib.parse import quote

from starlette.background import BackgroundTask
from starlette.responses import FileResponse, Response, StreamingResponse

NO_STORE = {"cache-control": "no-store"}
_SANDBOXED = NO_STORE | {
    "content-security-policy": "sandbox allow-scripts allow-downloads allow-modals; default-src 'none'; "
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "cross-origin-opener-policy": "unsafe-none",  # A browser shows no sandboxed page under any other.
}


def report(file: Path) -> Response:
    """It has scripts of its own, and users' words. In a sandbox it is a stranger to the hall."""
    return FileResponse(file, headers=_SANDBOXED)


def download(file: Path, name: str, *, remove: bool = False) -> Response:
    after = BackgroundTask(file.unlink) if remove else None
    return FileResponse(file, headers=NO_STORE, filename=name, background=after)


def download_open(file: IO[bytes], name: str) -> Response:
    def pieces() -> Iterator[bytes]:
        with file:
            while piece := file.read(2**18):
                yield piece

    headers = NO_STORE | {"content-disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
    return StreamingResponse(pieces(), headers=headers, media_type="application/octet-stream")
