"""The form with which a host sets up a competition."""

import secrets
import unicodedata
from pathlib import Path
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.responses import Response

from dealhall.base.errors import UserError
from dealhall.hall.archives import store_upload
from dealhall.hall.competitions.deadlines import read_deadline, zones
from dealhall.hall.competitions.design import MOST_WHO_ALL_MEET, Part, Plan
from dealhall.hall.competitions.setting_up import (
    CASES,
    FOLDER,
    MOST_CASES,
    Choices,
    Request,
    discard,
    games,
    open_competition,
)
from dealhall.hall.ladders import DRAWN
from dealhall.hall.ladders.uploaded_cases import READING_SECONDS
from dealhall.protocol.registry import short_name
from dealhall.study.entries import MOST_ENTRIES
from dealhall.web.hall.routing import WITH_A_FILE, Access, Routes, Visit, go_to

routes = Routes()

_LIMITS = {"title": 80, "description": 5000, "files": 20, "cases": MOST_CASES}
_LIMITS |= {"least_size": 2, "size": 200, "entrants": MOST_ENTRIES, "meeting": MOST_WHO_ALL_MEET}
_USUAL_SIZE = 30


@routes.get("/competitions/new", Access.HOSTS)
def form(visit: Visit, mistake: str = "") -> Response:
    if not (choices := games().get(game := visit.text("game"))):
        return visit.page("competition_games", games=list(games()), mistake=mistake)
    facts: dict[str, Any] = {
        "game": game,
        "choices": choices,
        "zones": zones(),
        "most": _LIMITS,
        "usual_size": _USUAL_SIZE,
    }
    house = [short_name(use) for use in choices.house]
    return visit.page("competition_form", house=house, mistake=mistake, **facts)


@routes.post("/competitions/new", Access.HOSTS, WITH_A_FILE)
async def set_up(visit: Visit) -> Response:
    place = f"{FOLDER}/{secrets.token_hex(8)}"
    try:
        request = await run_in_threadpool(_read_request, visit, visit.hall.folder / place)
        number = await visit.service.jobs.run(
            2 * READING_SECONDS, open_competition, place, request.model_dump()
        )
    except UserError as mistake:
        await run_in_threadpool(discard, visit.hall, place)
        again = " Then choose your files again." * bool(_uploads(visit))
        return await run_in_threadpool(form, visit, f"{mistake}{again}")
    return go_to(f"/competitions/{number}")


def _read_request(visit: Visit, folder: Path) -> Request:
    if not (choices := games().get(game := visit.text("game"))):
        raise UserError("Choose one of these games.")
    title = " ".join(visit.text("title").split())
    if not 0 < len(title) <= _LIMITS["title"] or any(unicodedata.category(one) == "Cc" for one in title):
        raise UserError(f"Give it a title of 1 to {_LIMITS['title']} characters.")
    if len(description := visit.text("description").replace("\r\n", "\n").strip()) > _LIMITS["description"]:
        raise UserError(f"The description may have {_LIMITS['description']:,} characters.")
    deadline = read_deadline(visit.text("deadline"), zone := visit.text("zone"))
    size = visit.number("size", _LIMITS["least_size"], _LIMITS["size"], _USUAL_SIZE)
    expected = visit.number("expected", 1, MOST_ENTRIES, 1)
    house = [use for use in choices.house if short_name(use) in visit.form.getlist("house")]
    if len(house) < len(set(visit.form.getlist("house"))):
        raise UserError(f"Choose the house bots from those of the {game} game.")
    parts = [*_chosen(visit, game, choices), *_uploaded(visit, folder)]
    return Request(
        host=visit.member.id,
        title=title,
        description=description,
        deadline=deadline,
        zone=zone,
        plan=Plan(game=game, parts=parts, size=size, house=house),
        expected=expected,
        practice=bool(visit.text("practice")),
    )


def _chosen(visit: Visit, game: str, choices: Choices) -> list[Part]:
    parts = []
    for name in (DRAWN, *choices.built_in):
        if (how := visit.text(f"case-{name}")) not in ("", "open", "hidden"):
            raise UserError(f"The case {name} is open, hidden or left out.")
        if how:
            scenarios = None if name == DRAWN else f"{game}.{name}"
            parts.append(Part(name=name, hidden=how == "hidden", scenarios=scenarios))
    return parts


def _uploads(visit: Visit) -> list[tuple[UploadFile, bool]]:
    """Each with whether it is hidden."""
    given = (
        (one, how == "hidden") for how in ("open", "hidden") for one in visit.form.getlist(f"{how}-files")
    )
    return [(one, hidden) for one, hidden in given if isinstance(one, UploadFile) and one.filename]


def _uploaded(visit: Visit, folder: Path) -> list[Part]:
    if len(uploads := _uploads(visit)) > _LIMITS["files"]:
        raise UserError(f"You may upload {_LIMITS['files']} files. Put more cases in one zip.")
    parts = []
    for number, (upload, hidden) in enumerate(uploads, start=1):
        stored = store_upload(upload.file, upload.filename or "", folder / CASES / str(number))
        parts.append(Part(name=stored.name, hidden=hidden, scenarios=str(stored.relative_to(folder))))
    return parts
