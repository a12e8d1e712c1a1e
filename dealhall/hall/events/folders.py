"""An event's folder: its study.toml, any uploaded case, and its run. The hall's jobs on one are here too."""

import os
import secrets
import shutil
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomlkit

from dealhall.analysis.csv_cells import from_text
from dealhall.base.errors import UserError
from dealhall.base.files import atomic_text
from dealhall.broker.session import token_hash
from dealhall.hall.events.form import TITLE_CHARS, FormSource, check_deals, check_size, seat
from dealhall.hall.events.outline import Outline, Side
from dealhall.hall.home import Hall
from dealhall.hall.ladders.uploaded_cases import check_self_contained
from dealhall.hosted.data import read_table, write_zip
from dealhall.hosted.participants import read_participants
from dealhall.hosted.run import EventRun
from dealhall.journal.store import Journal
from dealhall.market.game import rules_half
from dealhall.protocol import REFEREE
from dealhall.protocol.registry import built_in_studies, manifests
from dealhall.runtime.host_options import HostOptions
from dealhall.runtime.keys import Keys
from dealhall.runtime.listen_config import ListenConfig
from dealhall.study.authoring import Tables, authoring_of
from dealhall.study.drafts import read_drafts
from dealhall.study.file_format import StudyTable
from dealhall.study.loading import LoadedStudy, resolve_study
from dealhall.study.preflight import preflight

EVENTS, STUDY, CASE, RUN = "events", "study.toml", "case", "run"
OPTIONS = HostOptions(public=ListenConfig(["ws"]))  # People come by the hall's port.


def games_for_people() -> dict[str, Tables]:
    """The study that an event of each game starts from."""
    studies, games = built_in_studies(), {}
    for game in (game for game, manifest in manifests().items() if manifest.page):
        live = studies.get(f"{game}-live")
        plain = {"title": game, "game": game, "agents": [{"name": "people", "human": True}]}
        games[game] = tomllib.loads(live.read_text(encoding="utf-8")) if live else plain
    return games


def new_folder(hall: Hall) -> Path:
    (folder := hall.folder / EVENTS / secrets.token_hex(8)).mkdir(parents=True)
    return folder


def read_tables(folder: Path) -> Tables:
    return tomllib.loads((folder / STUDY).read_text(encoding="utf-8"))


def write_tables(folder: Path, tables: Tables) -> None:
    with atomic_text(folder / STUDY) as file:
        file.write(tomlkit.dumps(tables))


def share_case(source: Path, target: Path) -> None:
    """Its files never change, so they need not be copied."""

    def link_or_copy(file: str, to: str) -> None:
        try:
            os.link(file, to)
        except OSError:
            shutil.copyfile(file, to)

    if (source / CASE).exists():
        shutil.copytree(source / CASE, target / CASE, copy_function=link_or_copy)


def as_begun(run: Path) -> LoadedStudy:
    """From its journal, so that neither its case nor a later version's defaults are read."""
    with Journal(run) as journal:
        return LoadedStudy(journal.header.study, journal.header.title, "event", run.parent)


def code_of(run: Path, token: str) -> str | None:
    """As its final table has it: empty if that person has none, and None if the token is nobody's."""
    held = {token_hash(one.token): number for number, one in read_participants(run).items() if one.token}
    number = held.get(token_hash(token))
    return next((from_text(row["code"]) for row in read_table(run) if int(row["person"]) == number), None)


@contextmanager
def _without_paths(folder: Path) -> Iterator[None]:
    try:
        yield
    except UserError as mistake:
        raise UserError(str(mistake).replace(f"{folder / CASE}/", "").replace(f"{folder}/", "")) from None


def _load(folder: Path, tables: Tables) -> LoadedStudy:
    with _without_paths(folder):
        return resolve_study(FormSource(Path(STUDY), tables), folder)


# Jobs.


def check(hall: Hall, path: str, new_case: bool) -> dict[str, Any]:
    """Return the study's `Outline`. A new case has sides of its own, and people get all their seats."""
    tables = read_tables(folder := Path(path))
    game, source = rules_half(tables["game"]), FormSource(Path(STUDY), tables)
    with _without_paths(folder):
        if (folder / CASE).exists():
            check_self_contained(tables["game"], folder / tables["rules"]["scenarios"])
        roles, drafts = read_drafts(source, source.validate(StudyTable, tables), game, folder)
    if new_case:
        usual = [(one.rules, authoring_of(tables["game"]).seats_for(one.rules, roles)) for one in drafts]
        seats = [game.default_seats(rules, dict.fromkeys(roles, 0) | given) for rules, given in usual]
        unused: dict[str, Any] = {"bot_seats": 0, "bots": [], "stand_in": "", "able": []}
        seat(tables, [Side(role=r, name=r, people=max(s[r] for s in seats), **unused) for r in roles])
        usual_study = games_for_people()[tables["game"]]
        if tables["title"] == usual_study["title"] and "scenarios" in usual_study.get("rules", {}):
            case = (getattr(drafts[0].rules, "scenarios", None) or [None])[0]  # That title was its case's.
            title = getattr(case, "title", "") or getattr(case, "id", "") or tables["game"].capitalize()
            tables["title"] = " ".join(title.split())[:TITLE_CHARS]
        write_tables(folder, tables)
    study = (loaded := _load(folder, tables)).study
    check_size(
        max(sum(one.seats.values()) for one in study.conditions),
        sum(one.role != REFEREE for one in study.programs),
        study.conditions[0].all_episodes,
    )
    check_deals(study)
    preflight(study)
    return Outline.of(loaded, list(roles), tables["agents"]).model_dump(mode="json")


def begin(hall: Hall, path: str, run: str, preview: bool) -> str:
    """Give the study its seed, links and journal. Return the room code. In a preview, one may start alone."""
    tables = read_tables(folder := Path(path))
    if preview:
        tables["people"] = tables.get("people", {}) | {"alone": True}
    loaded = _load(folder, tables)
    (keys := Keys.load(Path(run))).save(Path(run))
    with EventRun(loaded, Path(run), OPTIONS):
        return keys.room


def write_results(hall: Hall, run: str) -> None:
    with EventRun(as_begun(Path(run)), Path(run), OPTIONS) as finished:
        finished.write_results_so_far()


def zip_data(hall: Hall, run: str, target: str) -> None:
    write_zip(Path(run), Path(target))
