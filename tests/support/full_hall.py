"""Fills a running hall with one of everything, and plants a secret wherever one may be kept."""

import json
import shutil
import tomllib
from contextlib import suppress
from types import SimpleNamespace

from argon2 import PasswordHasher
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from dealhall.hall.accounts import links
from dealhall.hall.bots import add_version
from dealhall.hall.play.recording import end_game
from dealhall.hall.tables import Bot, CompetitionStatus, Event, EventStatus, Row, Trouble, User, VersionStatus
from dealhall.journal.plan import AgentId
from dealhall.journal.store import Journal
from dealhall.journal.transcript import read_transcript
from dealhall.runtime.keys import Keys
from tests.support.commands import until
from tests.support.competitions import CASE, enter, pass_deadline, set_up, stored
from tests.support.hall_events import HallEvent, draft
from tests.support.ladder_games import SEED, house_bot, plant, play_game

PASSWORD = "one for all of them"
KINDS = {"Ann": "entrant", "Bob": "entrant", "Host": "host", "Hugo": "host", "owner": "owner", "Dee": "host"}
_SIDES = ("first", "bargain.boulware"), ("second", "bargain.conceder")
_AGENT = """from dealhall import Agent

class Negotiator(Agent):
    def decide(self, table):  # code-of-{0}
        print("log" + "-of-{0}")
        if table.offer:
            return table.accept(note="note" + "-of-{0}")
        return table.propose(table.points.best, note="note" + "-of-{0}")
"""


def greeting(url, token, **options):
    """The first frame that answers a hello, or None if the socket is closed first."""
    with suppress(ConnectionClosed), connect(url, proxy=None, **options) as socket:
        socket.send(json.dumps({"type": "hello", "protocol": 1, "token": token}))
        return socket.recv(30)


def rows_in(hall):
    with hall.reading() as db:
        return {name: db.query(table).count() for name, table in Row.metadata.tables.items()}


def fill(running):
    """Ann has bots, which meet Bob's. Host has competitions and events. Dee is disabled.

    `ids` name those things. `secrets` gives, for each, the users who may read it.
    """
    full = SimpleNamespace(ids=SimpleNamespace(), secrets={str(running.folder): ()})
    _accounts(running, full)
    running.wait_for_ladders()
    _competitions(running.hall, full)
    _ladder(running, full)
    _events(running, full)
    until(lambda: (final := stored(running.hall, full.ids.finished)).standings or final.problem, 180)
    final = stored(running.hall, full.ids.finished)
    assert final.status is CompetitionStatus.FINISHED, final.problem
    study = tomllib.loads((running.folder / final.folder / "study.toml").read_text())
    full.secrets[str(study["seed"])] = ["Host"]
    return full


def _accounts(running, full):
    users = {name: running.user(name, kind) for name, kind in KINDS.items()}
    hashed = PasswordHasher(1, 8, 1).hash(PASSWORD)
    with running.hall.writing() as db:
        for name, user in users.items():
            db.get_one(User, user.id).password_hash = hashed
            db.get_one(User, user.id).disabled = name == "Dee"
        full.ids.invitation = links.invite(db, users["Host"], "entrant", "label-of-Host", 100, 1)
        full.ids.link = links.find_link(
            db, links.invite(db, users["Host"], "entrant", "other-label", 1, 1)
        ).id
    full.ids.ann = users["Ann"].id
    full.secrets |= {hashed[-40:]: (), full.ids.invitation: (), "other-label": ["Host", "owner"]}


def _competitions(hall, full):
    ids = full.ids
    ids.finished = set_up(hall, cases=(), hidden=("revealed.csv", CASE))
    ids.cup = set_up(hall, hidden=("hidden-name.csv", CASE.replace("Price", "hidden-issue")))
    ids.failed = set_up(hall)
    for name in ("Ann", "Bob"):
        enter(hall, ids.finished, name, f"{name}-final", _AGENT.format(name))
        full.secrets |= {f"{kind}-of-{name}": [name] for kind in ("code", "log", "note", "error")}
    pass_deadline(hall, ids.finished)

    ids.practice = stored(hall, ids.cup).ladder_id
    ids.entry = enter(hall, ids.cup, "Ann", "entry", _AGENT.format("Ann")).bot_id
    enter(hall, ids.cup, "Bob", "broken", status=VersionStatus.FAILED, problem="why-Bob-failed\ncode-of-Bob")
    with hall.writing() as db:
        failed = db.merge(stored(hall, ids.failed))
        failed.status, failed.problem = CompetitionStatus.FAILED, "why-the-final-failed"
        sides = db.get_one(Bot, ids.entry), db.query(Bot).filter_by(ladder_id=ids.practice).first()
    ids.practice_game = _game(hall, sides)
    full.secrets |= {"hidden-name": ["Host"], "hidden-issue": (), "why-the-final-failed": ["Host"]}
    full.secrets["why-Bob-failed"] = ["Bob", "Host"]


def _game(hall, bots, *, counted=True):
    number = play_game(hall, *((bot, *side) for bot, side in zip(bots, _SIDES, strict=True)))
    if counted:
        end_game(hall, number)
    return number


def _ladder(running, full):
    hall, ids, bots, full.tokens = running.hall, full.ids, [], {}
    for name in ("Dee", "Ann"):
        remote, full.tokens[name] = running.connected_bot(f"{name}-remote", author=name)
        full.secrets |= {full.tokens[name]: (), remote.token_hash: ()}
    for name in ("Ann", "Bob"):
        (file := running.folder.parent / "agent.py").write_text(_AGENT.format(name))
        bots.append(running.uploaded_bot(f"{name}-upload", file, author=name))
    house = house_bot(hall, "bargain", "linear")
    ids.remote, ids.upload, ids.ladder, ids.house = remote.id, bots[0].id, house.ladder_id, house.id

    until(lambda: greeting(running.socket_url, full.tokens["Ann"]))  # As they start, ladders end every game.
    ids.game, ids.unfinished = _game(hall, bots), _game(hall, bots, counted=False)
    with Journal(folder := hall.game_folder(ids.game)) as journal:
        seats = {agent: seat for seat, agent in read_transcript(journal, 1).agents.items()}
    plant(folder, set(seats.values()), mark="private")
    plant(hall.game_folder(ids.unfinished), set(seats.values()), mark="unfinished")
    ids.seat = seats[bots[0].name]
    full.secrets |= {str(SEED): (), "unfinished-": (), "private-truth": ()}
    (folder / "logs").mkdir(exist_ok=True)
    with hall.writing() as db:
        for name, bot, (role, _) in zip(("Ann", "Bob"), bots, _SIDES, strict=True):
            full.secrets[f"private-{seats[bot.name]}"] = [name]
            (folder / f"logs/{AgentId(bot.name, role).slug}.log").write_text(f"log-of-{name}")
            whose = {"version_id": bot.version_id, "game_id": ids.game}
            db.add(Trouble(**whose, kind="error", times=1, detail=f"error-of-{name}"))
        shutil.copytree(hall.folder / "uploads/bargain-Ann-upload", hall.folder / "uploads/spare")
        spare = add_version(db, db.get_one(Bot, ids.upload), "uploads/spare")
        spare.status, spare.output, spare.problem = VersionStatus.READY, "log-of-Ann", "error-of-Ann"


def _events(running, full):
    """One of Host's is a draft, one is open and one is closed. In the last two, Ann and Bob have joined."""
    host, ids, full.events = running.client("Host"), full.ids, {}
    settings = {"title": "title-of-event", "pacing": "turns", "turns": 2, "reading_seconds": 0}
    settings |= {"pay_currency": "EUR", "pay_show_up": 3, "break_seconds": 0}
    path = draft(host, "bargain", ("lease.csv", CASE.replace("Price", "issue-of-event")), **settings)
    ids.draft = int(path.rpartition("/")[2])
    full.secrets |= {"title-of-event": ["Host", "Ann", "Bob"], "issue-of-event": ["Host"]}
    for state in ("closed", "open"):
        copy = host.post(f"{path}/copy").headers["location"].removesuffix("/edit")
        setattr(ids, state, number := int(copy.rpartition("/")[2]))
        with HallEvent(host, copy) as event:
            people = {name: event.person(participant=f"id-of-{name}", ready=False) for name in ("Ann", "Bob")}
            tokens = {name: person.token for name, person in people.items()}
            if state == "closed":
                for person in people.values():
                    person.ask("ready")
                event.act("start")
                event.played_out()
                full.secrets |= {person.me()["code"]: [name, "Host"] for name, person in people.items()}
                event.close_down()
        with running.hall.reading() as db:
            keys = Keys.load(run := running.folder / db.get_one(Event, number).folder / "run")
        with Journal(run) as journal:
            full.secrets[str(journal.header.study.seed)] = ["Host"]
        full.secrets |= {key: ["Host"] for key in (keys.host, keys.watch, keys.room, event.room)}
        for name, token in tokens.items():
            full.secrets |= dict.fromkeys((token, f"id-of-{name}"), (name, "Host"))
        full.events[state] = SimpleNamespace(keys=keys, tokens=tokens)

    def is_closed():
        with running.hall.reading() as db:
            return db.get_one(Event, ids.closed).status is EventStatus.CLOSED

    until(is_closed, 180)
