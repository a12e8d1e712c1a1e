"""Every route of the hall's site, as each kind of user. The rules are in tests/support/hall_routes.py."""

import asyncio
import io
import json
import re
import zipfile
from types import SimpleNamespace

import httpx
import pytest
from sqlalchemy import select
from starlette.routing import Mount, WebSocketRoute

from dealhall.hall.tables import Rating, Row
from dealhall.runtime.confinement.sandbox import obstacle
from dealhall.runtime.keys import Keys
from dealhall.web.event.api import EventApi
from dealhall.web.event.site import event_routes
from dealhall.web.hall.events.live_events import LiveEvents
from dealhall.web.hall.events.site import live_routes
from dealhall.web.hall.events.temporary_games import TemporaryGames
from dealhall.web.hall.site import all_routes
from dealhall.web.site import site
from tests.support.full_hall import KINDS, fill, greeting
from tests.support.hall_routes import IN, LIVE, PLAY, REFUSALS, RULES, USERS
from tests.support.halls import running_hall

RUBBISH = ["", "9" * 6000, "-1\n<\u202e'%s{", "\0", ("odd.zip", "PK\3\4")]  # The last is sent as a file.
BODIES = [
    {"content": b""},
    {"content": b"\xff\0{"},
    {"json": [None]},
    {"content": b"%ff=%00&&=", "headers": {"content-type": "application/x-www-form-urlencoded"}},
    {"content": b"--b\r\n\xff\r\n--b--", "headers": {"content-type": "multipart/form-data; boundary=b"}},
]


def named(routes, above=""):
    for route in routes:
        path = above + route.path_format
        if isinstance(route, WebSocketRoute):
            yield f"WEBSOCKET {path}"
        elif not isinstance(route, Mount):
            yield from (f"{method} {path}" for method in route.methods - {"HEAD"})
        elif isinstance(route.app, LiveEvents | TemporaryGames):
            inner = event_routes(EventApi(None, Keys(), ""), SimpleNamespace(accept=print))
            yield from named(inner, path.removesuffix("/{path}"))
        else:
            yield from named(route.routes, path.removesuffix("/{path}")) if route.routes else [f"GET {path}"]


def test_every_route_has_a_rule():
    class Idle:
        hall = temporary = None

        def keep(self, work, every):
            pass

    async def routes():
        async with live_routes(service := Idle(), "") as live:
            return site(all_routes(service, "", live, proxied=False))._app.routes

    assert set(named(asyncio.run(routes()))) == {rule.route for rule in RULES}


def unpacked(data):
    if not data.startswith(b"PK"):
        return data
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return b"\n".join(name.encode() + b"\n" + unpacked(archive.read(name)) for name in archive.namelist())


def as_form(fields):
    files = {name: value for name, value in fields.items() if isinstance(value, tuple)}
    return {"data": {name: fields[name] for name in fields.keys() - files.keys()}, "files": files}


class Crowd:
    """Asks as any user, and notes each wrong answer and each secret that is shown."""

    def __init__(self, running, client):
        self.running, self.client, self.full = running, client, fill(running)
        self.faults, self.seen, self.cookies = [], set(), {"visitor": ""}
        for user in KINDS:
            self.sign_in(user)
        started = client.post(f"/bots/{self.full.ids.house}/play").headers["location"]
        self.full.ids.play, token = re.fullmatch(r"/play/(.+)/#(.+)", started).groups()
        self.full.secrets[token] = ["Ann"]
        now, past = self.full.events["open"], self.full.events["closed"]
        self.keys = {
            "bots": self.full.tokens,
            "visitor": {"Ann": token, "Bob": now.tokens["Bob"], "Host": now.keys.host},
            "open": now.tokens | {"Host": now.keys.host, "Hugo": past.keys.host},
            "closed": past.tokens | {"Host": past.keys.host},
            "projector": {"Host": now.keys.watch, "Hugo": past.keys.watch, "Ann": now.tokens["Ann"]},
        }

    def sign_in(self, user):
        ((name, secret),) = self.running.cookie(user, KINDS[user]).items()
        self.cookies[user], self.full.secrets[secret] = f"{name}={secret}", ()

    def filled(self, value, user):
        room = self.full.events["open"].keys.room if user == "Host" else "GUESSED"
        return value.format(user=user, room=room) if isinstance(value, str) else value

    def form(self, rule, user):
        return {name: self.filled(value, user) for name, value in rule.form.items()}

    def encoded(self, rule, fields):
        return {"json": fields} if rule.route.split()[1].startswith((LIVE, PLAY)) else as_form(fields)

    def ask(self, rule, user, expected=None, *, headers=None, **body):
        method, route = rule.route.split()
        things = vars(self.full.ids)
        ids = {name: things.get(one, self.filled(one, user)) for name, one in rule.ids.items()}
        path, query = (
            route.format(**ids),
            {name: one for name, one in ids.items() if f"{{{name}}}" not in route},
        )
        token = self.keys.get(rule.keys, {}).get(user, "guessed")
        headers = {"cookie": self.cookies[user], "authorization": f"Bearer {token}"} | (headers or {})
        if method == "WEBSOCKET":
            frame = greeting(f"ws{self.running.url[4:]}{path}", token, additional_headers=headers)
            answer, shown = frame and json.loads(frame)["type"], (frame or "").encode()
        else:
            response = self.client.request(method, path, params=query, headers=headers, **body)
            self.client.cookies.clear()
            answer = (
                IN if response.headers.get("location", "").startswith("/sign-in") else response.status_code
            )
            shown = unpacked(response.content) + str(response.headers.raw).encode()
            if "set-cookie" in response.headers and user != "visitor":
                self.sign_in(user)
        where = f"{method} {path} {query or ''} as {user}"
        if answer != expected if expected else answer == IN or answer >= 500:
            self.faults.append(f"{where}, with {body!r:.200}: {answer}, not {expected}. {shown[:150]}")
        for secret, readers in self.full.secrets.items():
            if secret.encode() in shown and secret not in (path + str(query)):
                self.seen.add(secret)
                self.faults += [f"{where} shows {secret}"] * (user not in readers)

    def ask_all(self, rules, wanted):
        for rule in rules:
            for user, expected in zip(USERS, rule.answers, strict=True):
                if expected and wanted(expected):
                    body = self.encoded(rule, self.form(rule, user)) if rule.form else {}
                    self.ask(rule, user, expected, **body)

    def send_rubbish(self, rule):
        """As the first user who is not refused. With no fields, an empty form is the right one."""
        users = [user for user, one in zip(USERS, rule.answers, strict=True) if one and one not in REFUSALS]
        for user in users[:1]:
            right = self.form(rule, user)
            forms = [dict.fromkeys(right, one) for one in RUBBISH]
            forms += [right | {name: one} for name in right for one in (RUBBISH[1], RUBBISH[-1])]
            for body in (*BODIES, *(self.encoded(rule, one) for one in forms)) if right else BODIES[1:]:
                self.ask(rule, user, **body)

    def everything(self):
        """But for the ratings, which the ladders' process works out in its own time."""
        with self.running.hall.reading() as db:
            tables = (one for one in Row.metadata.sorted_tables if one is not Rating.__table__)
            rows = {f"{table.name} {row}" for table in tables for row in db.execute(select(table))}
        files = (
            one for one in self.running.folder.glob("*/**/*") if one.is_file() and "-shm" not in one.name
        )
        return rows | {(one, one.stat().st_size, one.stat().st_mtime_ns) for one in files}


@pytest.mark.process
def test_each_user_gets_their_answer_and_no_secret_of_another(tmp_path, database):
    words = "--game", "bargain", "--games-at-once", 0, *["--trust"] * bool(obstacle())
    with (
        running_hall(tmp_path / "hall", *words, database=database) as running,
        httpx.Client(base_url=running.url, timeout=120, trust_env=False, verify=False) as client,
    ):
        crowd = Crowd(running, client)
        changes = [rule for rule in RULES if rule.route.startswith("POST")]
        before = crowd.everything()
        crowd.ask_all(changes, lambda expected: expected in REFUSALS)
        assert crowd.everything() ^ before == set(), "A refused request changed something."

        crowd.ask_all([rule for rule in RULES if rule not in changes], bool)
        # Words that their own reader never saw may not have been planted at all.
        crowd.faults += [
            f"Nobody was shown {secret}"
            for secret, readers in crowd.full.secrets.items()
            if readers in (["Ann"], ["Host"]) and re.match("[a-z]+-", secret) and secret not in crowd.seen
        ]
        for rule in changes:
            crowd.ask_all([rule], lambda expected: expected not in REFUSALS)
            crowd.send_rubbish(rule)
        assert not crowd.faults, "\n".join(crowd.faults)
