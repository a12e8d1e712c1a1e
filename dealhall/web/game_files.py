"""Serves a game's page and viewer panels: the `static` folder of its package, and nothing else of it."""

from urllib.parse import quote

from starlette.responses import JSONResponse
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from dealhall.base import log
from dealhall.base.errors import UserError
from dealhall.protocol.registry import manifests


def game_routes(game: str, index_path: str = "/games/{game}") -> list[BaseRoute]:
    """/games/GAME gives the URL of each part that the game has. One that is not installed has none."""
    manifest = manifests().get(game)
    paths = {part: path for part in ("page", "panels") if (path := getattr(manifest, part, None))}
    urls = {part: quote(f"/games/{game}/{path}") for part, path in paths.items()}
    index = Route(index_path, lambda request: JSONResponse(urls))
    if not (manifest and paths):
        return [index]
    static = manifest.folder / "static"
    for part, path in paths.items():
        if not (path.startswith("static/") and ".." not in path and (manifest.folder / path).is_file()):
            raise UserError(f"The {game} game's {part}, {path!r}, is not a file in {static}.")
    return [index, Mount(f"/games/{game}/static", StaticFiles(directory=static))]


def all_game_routes() -> list[BaseRoute]:
    """They take only the installed games' names, so the rest of /games/ is free for other pages."""
    routes: list[BaseRoute] = []
    for game in manifests():
        try:
            routes += game_routes(game, f"/games/{game}")
        except UserError as fault:
            log.warning("a game's pages are left out", cause=str(fault))
    return routes
