"""A host's events: the list, each one's page, its links and its files. Also a visitor's way into a game."""

import asyncio
import secrets
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from dealhall.base.errors import UserError
from dealhall.hall.archives import write_zip
from dealhall.hall.events import folders, records
from dealhall.hall.events.outline import Outline
from dealhall.hall.events.visitors import visitors_study
from dealhall.hall.tables import Event, EventStatus
from dealhall.hosted.data import TABLE
from dealhall.hosted.debrief import FILE as DEBRIEF
from dealhall.hosted.pay_files import BONUS, PAY
from dealhall.journal.store import FILE as JOURNAL
from dealhall.runtime.folder import is_finished
from dealhall.runtime.keys import PRIVATE, Keys
from dealhall.web.event.api import Links, bearer
from dealhall.web.event.host_view import id_query
from dealhall.web.hall.downloads import NO_STORE, download, report
from dealhall.web.hall.events.forms import own_event
from dealhall.web.hall.events.live_events import RESULTS_SECONDS, Away
from dealhall.web.hall.events.site import live_in
from dealhall.web.hall.routing import Access, NotFound, Routes, Visit, go_to

routes = Routes()

_FILES = {
    Path("report.html"): ("The report", "Results as charts and tables."),
    Path(PRIVATE, DEBRIEF): ("The debrief", "The projector's slides."),
    Path(PRIVATE, TABLE): (TABLE, "Each person, with their total and their completion code."),
    Path(PRIVATE, PAY): (PAY, "What each person is owed."),
    Path(PRIVATE, BONUS): (BONUS, "For Prolific's bulk bonus form. Send it once."),
}


def _run_of(visit: Visit, event: Event) -> Path:
    return visit.hall.folder / event.folder / folders.RUN


def _files_of(visit: Visit, event: Event) -> dict[Path, tuple[str, str]]:
    """None until they are final."""
    run, final = _run_of(visit, event), event.status is EventStatus.CLOSED
    return {path: words for path, words in _FILES.items() if final and (run / path).exists()}


def _scratch_zip(visit: Visit) -> Path:
    return visit.service.temporary / f"{secrets.token_hex(8)}.zip"


@routes.get("/events", Access.HOSTS)
def events(visit: Visit) -> Response:
    return visit.page("events/list", events=records.of_host(visit.hall, visit.member.id))


@routes.get("/events/{event:int}", Access.HOSTS)
def event_page(visit: Visit) -> Response:
    outline = Outline.model_validate((event := own_event(visit)).outline)
    begun = ((run := _run_of(visit, event)) / JOURNAL).exists()
    with suppress(UserError):  # A damaged journal is the event's to report.
        if event.status in records.IS_OPEN and is_finished(run):
            event.status = EventStatus.CLOSING  # As its row is about to say.
    url = live_in[visit.service].events.url_of(event.id)
    return visit.page(
        "events/event",
        event=event,
        outline=outline,
        begun=begun,
        links=Links.of(Keys.load(run), url) if begun and event.status in records.IS_OPEN else None,
        id_query=id_query(outline.people),
        files=_files_of(visit, event),
    )


@routes.post("/events/{event:int}/open", Access.HOSTS)
async def open_event(visit: Visit) -> Response:
    """It also resumes one that failed, and tries again at results that did."""
    event = await asyncio.to_thread(own_event, visit)
    await asyncio.to_thread(records.open_or_retry, visit.hall, event.id)
    with suppress(Away):  # Its page says how it stands.
        await live_in[visit.service].events.wake(event.id)
    return go_to(f"/events/{event.id}")


@routes.post("/events/{event:int}/preview", Access.HOSTS)
async def preview(visit: Visit) -> Response:
    event = await asyncio.to_thread(own_event, visit)
    in_hall = {"home": f"/events/{event.id}", "preview": True}
    path = await live_in[visit.service].games.preview(
        visit.hall.folder / event.folder, event.user_id, in_hall
    )
    return go_to(path + "&participant=preview" * Outline.model_validate(event.outline).people.needs_id)


@routes.post("/events/{event:int}/delete", Access.HOSTS)
def delete(visit: Visit) -> Response:
    records.delete(visit.hall, own_event(visit).id)
    return go_to("/events")


@routes.get("/events/{event:int}/study", Access.HOSTS)
def study(visit: Visit) -> Response:
    folder = visit.hall.folder / (event := own_event(visit)).folder
    if not (folder / folders.CASE).exists():
        return download(folder / folders.STUDY, f"event-{event.id}.toml")
    write_zip(target := _scratch_zip(visit), folder, folders.STUDY, folders.CASE)
    return download(target, f"event-{event.id}-study.zip", remove=True)


@routes.get("/events/{event:int}/data", Access.HOSTS)
async def data(visit: Visit) -> Response:
    run = _run_of(visit, event := await asyncio.to_thread(own_event, visit))
    if not await asyncio.to_thread((run / JOURNAL).exists):
        raise UserError("This event has no data, since it has not opened.")
    await visit.service.jobs.run(
        RESULTS_SECONDS, folders.zip_data, str(run), str(target := _scratch_zip(visit))
    )
    return download(target, f"event-{event.id}-data.zip", remove=True)


@routes.get("/events/{event:int}/files/{name}", Access.HOSTS)
def result_file(visit: Visit) -> Response:
    event, name = own_event(visit), visit.request.path_params["name"]
    for path in (path for path in _files_of(visit, event) if path.name == name):
        file = _run_of(visit, event) / path
        return report(file) if file.suffix == ".html" else download(file, name)
    raise NotFound


@routes.get("/api/events/{event:int}/code", Access.ANYONE)
def completion_code(visit: Visit) -> Response:
    """For somebody who comes back after the close, with the token that they played with."""
    event, token = records.find(visit.hall, visit.id("event")), bearer(visit.request)
    if not event or event.status not in (EventStatus.CLOSING, EventStatus.CLOSED):
        raise NotFound
    if event.status is EventStatus.CLOSING:
        raise HTTPException(409, "The results are being written.")
    try:
        code = folders.code_of(_run_of(visit, event), token)
    except UserError:  # It names the hall's folder.
        code = None
    if code is None:
        raise NotFound
    return JSONResponse({"code": code or None}, headers=NO_STORE)


@routes.post("/bots/{bot:int}/play", Access.ANYONE)
async def play_bot(visit: Visit) -> Response:
    games = live_in[visit.service].games
    games.note_start(address := visit.address)
    bot, chosen = visit.id("bot"), {name: visit.text(name) for name in ("case", "role")}
    if not (loaded := await asyncio.to_thread(visitors_study, visit.hall, bot, *chosen.values())):
        raise NotFound
    in_hall = {"home": f"/bots/{bot}", "again": f"/bots/{bot}/play?{urlencode(chosen)}"}
    return go_to(await games.against_bot(loaded, address, in_hall))
