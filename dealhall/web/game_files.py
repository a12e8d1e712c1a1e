"""Serves a game's page and viewer panels: the `static` folder of its package, and nothing else of it."""

from urllib.parse import quote

from starlette.responses import JSONResponse
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from dealhall.base.errors import UserError
from dealhall.protocol.registry import manifests


def game_routes(game: str) -> list[BaseRoute]:
    """/games/GAME gives the URL of each part that the game has. One that is not installed has none."""
    manifest = manifests().get(game)
    paths = {part: path for part in ("page", "panels") if (path := getattr(manifest, part, None))}
    urls = {part: quote(f"/games/{game}/{path}") for part, path in paths.items()}
    index = Route("/games/{game}", lambda request: JSONResponse(urls))
    if not (manifest and paths):
        return [index]
    static = manifest.folder / "static"
    for part, path in paths.items():
        if not (path.startswith("static/") and ".." not in path and (manifest.folder / path).is_file()):
            raise UserError(f"The {game} game's {part}, {path!r}, is not a file in {static}.")
    return [index, Mount(f"/games/{game}/static", StaticFiles(directory=static))]
