"""Setting an event up: its game and its case, and then the form that stands for its study."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from starlette.responses import Response

from dealhall.base.errors import UserError
from dealhall.hall.archives import store_upload
from dealhall.hall.events import fields, folders, records
from dealhall.hall.events.form import MOST_SEATS, TITLE_CHARS, with_form
from dealhall.hall.events.outline import Outline
from dealhall.hall.ladders import DRAWN, built_in_cases
from dealhall.hall.ladders.uploaded_cases import READING_SECONDS
from dealhall.hall.tables import Event, EventStatus
from dealhall.study.authoring import Tables
from dealhall.web.hall.routing import WITH_A_FILE, Access, NotFound, Routes, Visit, go_to

routes = Routes()

_FORM_BYTES = 2**21  # Two long texts, in any script.


def own_event(visit: Visit) -> Event:
    event = records.find(visit.hall, visit.id("event"))
    if not event or event.user_id != visit.member.id:
        raise NotFound
    return event


def _own_draft(visit: Visit) -> Event:
    if (event := own_event(visit)).status is not EventStatus.DRAFT:
        raise UserError("An event cannot be changed once it has opened. Make a copy of it instead.")
    return event


@asynccontextmanager
async def _fresh_folder(visit: Visit) -> AsyncIterator[Path]:
    """It is removed if what is done inside is refused."""
    folder = await asyncio.to_thread(folders.new_folder, visit.hall)
    try:
        yield folder
    except UserError:
        await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
        raise


async def _checked(visit: Visit, folder: Path, *, new_case: bool) -> dict[str, Any]:
    return await visit.service.jobs.run(READING_SECONDS, folders.check, str(folder), new_case)


@routes.get("/events/new", Access.HOSTS)
def choose_game(visit: Visit, mistake: str = "") -> Response:
    games = [
        {"name": game, "title": tables["title"], "cases": built_in_cases(game), "case": _case(tables)}
        for game, tables in folders.games_for_people().items()
    ]
    return visit.page("events/new", games=games, mistake=mistake)


@routes.post("/events/new", Access.HOSTS, WITH_A_FILE)
async def create(visit: Visit) -> Response:
    try:
        if not (
            tables := (await asyncio.to_thread(folders.games_for_people)).get(game := visit.text("game"))
        ):
            raise UserError("Choose one of the games.")
        async with _fresh_folder(visit) as folder:
            new_case = await asyncio.to_thread(_write_with_case, visit, tables, folder)
            outline = await _checked(visit, folder, new_case=new_case)
            number = await asyncio.to_thread(records.add, visit.hall, visit.member.id, game, folder, outline)
    except UserError as mistake:
        return await asyncio.to_thread(choose_game, visit, str(mistake))
    return go_to(f"/events/{number}/edit")


@routes.get("/events/{event:int}/edit", Access.HOSTS)
def form(visit: Visit, mistake: str = "") -> Response:
    outline = Outline.model_validate((event := _own_draft(visit)).outline)
    typed = _typed(visit)
    sections: dict[str, list[tuple[str, fields.Control]]] = {}
    for control in fields.controls(event.game):
        sections.setdefault(control.field.section, []).append((fields.name_of(control.field), control))
    return visit.page(
        "events/edit",
        mistake=mistake,
        event=event,
        outline=outline,
        sections=sections,
        values=outline.values | {name: given[-1] for name, given in typed.items()},
        ticked=[typed.get(f"bots_{index}", side.bots) for index, side in enumerate(outline.sides)],
        choice_words=fields.CHOICE_WORDS,
        cases=built_in_cases(event.game),
        most_seats=MOST_SEATS,
        title_chars=TITLE_CHARS,
    )


@routes.post("/events/{event:int}/edit", Access.HOSTS, _FORM_BYTES)
async def save(visit: Visit) -> Response:
    event = await asyncio.to_thread(_own_draft, visit)

    def write(folder: Path) -> None:
        outline = Outline.model_validate(event.outline)
        folders.write_tables(folder, with_form(_tables_of(visit, event), outline, _typed(visit)))
        folders.share_case(visit.hall.folder / event.folder, folder)

    try:
        async with _fresh_folder(visit) as folder:
            await asyncio.to_thread(write, folder)
            outline = await _checked(visit, folder, new_case=False)
            await asyncio.to_thread(records.replace_study, visit.hall, event, folder, outline)
    except UserError as mistake:
        return await asyncio.to_thread(form, visit, str(mistake))
    return go_to(f"/events/{event.id}")


@routes.post("/events/{event:int}/case", Access.HOSTS, WITH_A_FILE)
async def change_case(visit: Visit) -> Response:
    event = await asyncio.to_thread(_own_draft, visit)
    try:
        async with _fresh_folder(visit) as folder:
            if not (visit.file("upload") or visit.text("case")):
                raise UserError("The case: Choose one, or a file to upload.")
            tables = await asyncio.to_thread(_tables_of, visit, event)
            new_case = await asyncio.to_thread(_write_with_case, visit, tables, folder)
            outline = await _checked(visit, folder, new_case=new_case)
            await asyncio.to_thread(records.replace_study, visit.hall, event, folder, outline)
    except UserError as mistake:
        return await asyncio.to_thread(form, visit, str(mistake))
    return go_to(f"/events/{event.id}/edit")


@routes.post("/events/{event:int}/copy", Access.HOSTS)
async def copy(visit: Visit) -> Response:
    event = await asyncio.to_thread(own_event, visit)

    def write(folder: Path) -> int:
        folders.write_tables(folder, _tables_of(visit, event))
        folders.share_case(visit.hall.folder / event.folder, folder)
        return records.add(visit.hall, event.user_id, event.game, folder, event.outline)

    async with _fresh_folder(visit) as folder:
        return go_to(f"/events/{await asyncio.to_thread(write, folder)}/edit")


def _typed(visit: Visit) -> dict[str, list[str]]:
    given = {name: visit.form.getlist(name) for name in visit.form}
    texts = {name: [one for one in all if isinstance(one, str)] for name, all in given.items()}
    return {name: some for name, some in texts.items() if some}


def _tables_of(visit: Visit, event: Event) -> Tables:
    try:
        return folders.read_tables(visit.hall.folder / event.folder)
    except FileNotFoundError:
        raise UserError(records.NO_LONGER_A_DRAFT) from None


def _case(tables: Tables) -> str:
    return str(tables.get("rules", {}).get("scenarios", DRAWN)).removeprefix(f"{tables['game']}.")


def _write_with_case(visit: Visit, tables: Tables, folder: Path) -> bool:
    """Return whether the case is another, whose sides are not those that the tables speak of."""
    game, before, upload = tables["game"], _case(tables), visit.file("upload")
    chosen, built_in = visit.text("case") or before, built_in_cases(game)
    rules = tables.setdefault("rules", {})
    if upload and built_in is not None:
        stored = store_upload(upload.file, upload.filename or "", folder / folders.CASE)
        rules["scenarios"] = stored.relative_to(folder).as_posix()
    elif upload or chosen not in (DRAWN, *(built_in or ())):
        raise UserError(f"The case: The {game} game has {'no cases' if upload else 'no such case'}.")
    elif chosen == DRAWN:
        rules.pop("scenarios", None)
    else:
        rules["scenarios"] = f"{game}.{chosen}"
    if new_case := bool(upload) or chosen != before:
        people = tables.get("people", {})
        people.pop("stand_in", None)
        tables.get("conditions", [{}])[0].pop("seats", None)
        if isinstance(people.get("pay", {}).get("rate"), dict):
            raise UserError(
                "The case: The rates of pay are for this case's sides. Clear them, and save, first."
            )
    folders.write_tables(folder, tables)
    return new_case
