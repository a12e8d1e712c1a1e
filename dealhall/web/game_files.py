"""Serves a game's page and viewer panels: the `static` folder of its package, and nothing else of it."""

from pathlib import PurePosixPath
from urllib.parse import quote

from starlette.responses import JSONResponse
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from dealhall.base.errors import UserError
from dealhall.protocol.manifest import Manifest

_FOLDER = "static"


def game_routes(game: str, manifest: Manifest | None) -> list[BaseRoute]:
    """/games/GAME gives the URL of each part that the game has. One that is not installed has none."""
    urls: dict[str, str] = {}
    routes: list[BaseRoute] = [Route("/games/{game}", lambda request: JSONResponse(urls))]
    if manifest is None:
        return routes
    for part, path in {"page": manifest.page, "panels": manifest.panels}.items():
        if path is None:
            continue
        steps = PurePosixPath(path).parts
        if steps[:1] != (_FOLDER,) or ".." in steps or not (manifest.folder / path).is_file():
            raise UserError(
                f"The {game} game's manifest gives {path!r} as its {part}, "
                f"which is not a file in {manifest.folder / _FOLDER}."
            )
        urls[part] = quote(f"/games/{game}/{path}")
    if urls:
        routes.append(Mount(f"/games/{game}/{_FOLDER}", StaticFiles(directory=manifest.folder / _FOLDER)))
    return routes
