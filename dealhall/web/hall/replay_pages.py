"""A finished game's replay, in the viewer. The viewer's code is given only what the visitor may see."""

import re
from typing import NamedTuple

from markupsafe import Markup
from starlette.exceptions import HTTPException
from starlette.responses import Response

from dealhall.base.errors import UserError
from dealhall.hall.ladders.access import title_of
from dealhall.hall.ladders.replays import permitted
from dealhall.hall.ladders.results import Played, played
from dealhall.hall.tables import Game, GameStatus
from dealhall.journal.store import Journal
from dealhall.journal.transcript import Transcript
from dealhall.protocol.games import public_half
from dealhall.protocol.registry import manifests
from dealhall.web.hall.downloads import NO_STORE
from dealhall.web.hall.ladder_pages import visible_ladder
from dealhall.web.hall.routing import Access, NotFound, Routes, Visit
from dealhall.web.site import STATIC
from dealhall.web.viewer.app import RECORDS_AT_ONCE, as_json
from dealhall.web.viewer.episode import drawn
from dealhall.web.viewer.filters import Filter
from dealhall.web.viewer.seat_view import records_for
from dealhall.web.viewer.series import series_in

_VIEWER = Markup(re.findall(r"(?s)<main.*</main>", (STATIC / "view" / "index.html").read_text("utf-8"))[0])
_GONE = "This game's replay was removed to make room on the disk. Its result still counts."

routes = Routes()


class _Finished(NamedTuple):
    result: Played
    game: str
    ladder: int
    title: str  # Of the ladder.


class _Replay(NamedTuple):
    game: str
    episodes: list[Transcript]
    episode: Transcript  # The one that was asked for.
    seat: str | None  # Whose view it is, or None for the public one.
    own: list[str]  # The seats whose views the visitor may ask for.


def _finished(visit: Visit) -> _Finished:
    with visit.hall.reading() as db:
        if not (game := db.get(Game, visit.id("game"))) or game.status is not GameStatus.FINISHED:
            raise NotFound
        ladder = visible_ladder(db, visit, game.ladder_id)
        return _Finished(played(db, [game.id])[0], ladder.game, ladder.id, title_of(db, ladder))


def _why_no_replay(visit: Visit, found: _Finished) -> str | None:
    if not (found.result.has_replay and visit.hall.game_folder(found.result.id).is_dir()):
        return _GONE
    return (
        None if found.game in manifests() else f"The replay needs the {found.game} game, which is not here."
    )


def _replay(visit: Visit) -> _Replay:
    found, seat, number = _finished(visit), visit.text("seat") or None, visit.number("episode") or 1
    if why := _why_no_replay(visit, found):
        raise HTTPException(410, why)
    sides = found.result.sides
    rated = [side.agent for side in sides]
    mine = [side.agent for side in sides if visit.user and side.user == visit.user.id]
    try:
        with Journal(visit.hall.game_folder(found.result.id)) as journal:
            episodes = permitted(journal, rated)
            own = {seat: agent for seat, agent in episodes[0].agents.items() if agent in mine}
            if seat in own:
                episodes = permitted(journal, rated, own[seat])
    except UserError:  # It names the folder, which may have gone this very moment.
        raise HTTPException(
            410, "This game's replay can no longer be read. Its result still counts."
        ) from None
    if seat and seat not in own:
        raise HTTPException(
            404, "Only a bot's author can see a game as its seat did. Choose the public view."
        )
    if number > len(episodes):
        raise HTTPException(404, f"There is no episode {number}. This game's last is {len(episodes)}.")
    return _Replay(found.game, episodes, episodes[number - 1], seat, list(own))


@routes.get("/games/{game:int}", Access.ANYONE)
def replay_page(visit: Visit) -> Response:
    found = _finished(visit)
    return visit.page("replay", **found._asdict(), viewer=_VIEWER, lack=_why_no_replay(visit, found))


@routes.get("/api/games/{game:int}/episode", Access.ANYONE)
def episode(visit: Visit) -> Response:
    game, episodes, chosen, seat, own = _replay(visit)
    shown = drawn(chosen, game, public_half(game), seat, Filter())
    return _private(
        shown
        | {
            "episodes": len(episodes),
            "previous": chosen.number - 1 or None,
            "next": chosen.number + 1 if chosen.number < len(episodes) else None,
            "viewpoints": [{"seat": one, "agent": chosen.agents[one]} for one in own],
        }
    )


@routes.get("/api/games/{game:int}/records", Access.ANYONE)
def records(visit: Visit) -> Response:
    replay, start = _replay(visit), visit.number("after")
    return _private(records_for(replay.episode, replay.seat)[start : start + RECORDS_AT_ONCE])


@routes.get("/api/games/{game:int}/series", Access.ANYONE)
def series(visit: Visit) -> Response:
    replay = _replay(visit)
    return _private(series_in(replay.episodes[: replay.episode.number], visit.text("kind"), replay.seat))


def _private(value: object) -> Response:
    """What one visitor is shown must not wait in a cache for the next."""
    response = as_json(value)
    response.headers.update(NO_STORE)
    return response
