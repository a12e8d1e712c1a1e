"""A real live event, and scripted people who take part in it as its page would."""

import json
import re
import ssl
import tempfile
import threading
import time
import urllib.error
import urllib.request
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from dealhall.runtime.host_options import HostOptions
from dealhall.runtime.listen_config import ListenConfig
from dealhall.runtime.run import RunObserver
from dealhall.study.loading import load_study
from dealhall.web.event.site import ServedEvent
from tests.support.commands import start, until
from tests.support.threads import in_thread


class Refused(Exception):
    def __init__(self, status, message):
        super().__init__(f"{status}: {message}")
        self.status = status


class _Client(ExitStack):
    """Uses an event's site, once `_take_links` has been told where it is."""

    def __init__(self, folder, trust=None):
        super().__init__()
        self.folder, self.tls = folder, trust and ssl.create_default_context(cafile=trust)
        secure = [urllib.request.HTTPSHandler(context=self.tls)] if trust else []
        self._open = urllib.request.build_opener(urllib.request.ProxyHandler({}), *secure).open

    def _take_links(self, *links):
        self.join_url, self.host_url, self.watch_url = links
        self.url, _, self.room = self.join_url.partition("/?room=")

    def fetch(self, path, body=None, token=None, headers=()):
        sent = dict(headers) | ({"authorization": f"Bearer {token}"} if token else {})
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        try:
            return self._open(urllib.request.Request(self.url + path, data, sent), timeout=60)
        except urllib.error.HTTPError as error:
            raise Refused(error.code, json.load(error)["error"]) from None

    def call(self, path, body=None, token=None, headers=()):
        with self.fetch(path, body, token, headers) as response:
            return json.load(response)

    @property
    def host_token(self):
        return self.host_url.partition("#")[2]

    def state(self):
        return self.call("/api/host", token=self.host_token)

    def act(self, action, **more):
        return self.call("/api/host", {"action": action, **more}, self.host_token)

    def watch(self):
        return self.call("/api/watch", token=self.watch_url.partition("#")[2])

    def socket(self, path="/ws", **options):
        return connect(f"ws{self.url[4:]}{path}", proxy=None, ssl=self.tls or None, **options)

    def person(self, name="", ready=True, participant=None, plays=True):
        person = Person(self, name, participant, plays)
        self.callback(person.drop)
        if ready:
            person.ask("ready")
        return person

    def played_out(self):
        until(lambda: {market["state"] for market in self.state()["markets"]} == {"finished"}, 120)

    def close_down(self):
        self.act("end")
        until(lambda: {market["state"] for market in self.state()["markets"]} <= {"finished"}, 120)
        self.act("close")
        self.wait_for_results()


class EventInThread(_Client, RunObserver):
    """For any test that needs no flags, signals or console."""

    def __init__(self, study):
        super().__init__(study.parent / "event")
        options = HostOptions(public=ListenConfig(["ws"]))
        self._run = self.enter_context(ServedEvent(load_study(study), self.folder, options))
        self.url, self._playing = None, self.enter_context(in_thread(self._run.play(self)))
        until(lambda: self.url or self._playing.done())
        assert self.url, self._playing.exception()

    def listening(self, invitations):
        links = self._run.links
        self._take_links(links.join_url, links.host_url, links.watch_url)

    def wait_for_results(self):
        self._playing.result(120)
        self._run.write_results_so_far()


class Event(_Client):
    """`dealhall serve`, in a process of its own."""

    def __init__(self, study, *flags, folder=None, trust=None, env=None):
        super().__init__(folder, trust)
        built_in = not isinstance(study, Path)
        home = Path(self.enter_context(tempfile.TemporaryDirectory())) if built_in else study.parent
        self.folder, self.log = folder or home / "event", home / "event.log"
        self._start = lambda file: start("serve", study, "--out", self.folder, *flags, stdout=file, env=env)
        self.boot()

    def boot(self):
        with self.log.open("w") as file:
            self.process = self.enter_context(self._start(file))
        self.callback(self.process.kill)
        until(lambda: "room code" in self.output or self.process.poll() is not None)
        assert self.process.poll() is None, self.output
        self._take_links(*re.findall(r"https?://\S+", self.output)[:3])

    def restart(self):
        self.process.kill()
        self.process.wait()
        self.boot()

    @property
    def output(self):
        return self.log.read_text()

    def wait_for_results(self):
        assert self.process.wait(120) == 0, self.output
        assert "Traceback" not in self.output, self.output


class Person:
    """Unless `plays` is false, it takes any offer that pays, and otherwise makes a simple one."""

    def __init__(self, event, name, participant, plays):
        self.event, self.plays, self.says = event, plays, None
        joining = {"code": event.room, "name": name, "participant": participant, "consent": True}
        self.token = event.call("/api/join", joining)["token"]
        self.number = self.me()["number"]
        self.frames, self.floor, self._keys = [], None, count()
        self.come_back()

    def me(self):
        return self.event.call("/api/me", token=self.token)

    def ask(self, action):
        return self.event.call("/api/me", {"action": action}, self.token)

    def come_back(self):
        self._leaving, welcomes = threading.Event(), len(self.heard("welcome"))
        self._thread = threading.Thread(target=self._stay, daemon=True)
        self._thread.start()
        until(lambda: len(self.heard("welcome")) > welcomes)

    def drop(self):
        self._leaving.set()
        self._thread.join()

    def heard(self, kind):
        """The frames, messages and events of a type."""
        messages = [message for frame in list(self.frames) for message in frame.get("messages", ())]
        events = [event for message in messages for event in message.get("events", ())]
        return [one for one in (*self.frames, *messages, *events) if one["type"] == kind]

    def send(self, *moves, request=None, key=None):
        reply = {"request": request or self.floor, "key": key or str(next(self._keys)), "moves": list(moves)}
        self.socket.send(json.dumps({"type": "replies", "replies": [reply]}))

    def _stay(self):
        while not self._leaving.is_set():
            with suppress(OSError, WebSocketException), self.event.socket(close_timeout=1) as self.socket:
                self.socket.send(
                    json.dumps({"type": "hello", "protocol": 1, "token": self.token, "live": True})
                )
                self._listen()
            self._leaving.wait(0.1)

    def _listen(self):
        pinged = time.monotonic()
        while not self._leaving.is_set():
            if time.monotonic() - pinged > 2:
                pinged = time.monotonic()
                self.socket.send('{"type": "ping"}')
            with suppress(TimeoutError):
                frame = json.loads(self.socket.recv(0.05))
                for message in frame.get("messages", ()):
                    self._take(message)
                self.frames.append(frame)
                if frame["type"] == "bye" or frame.get("fatal"):
                    self._leaving.set()

    def _take(self, message):
        for event in message.get("events", ()):
            if event["type"] == "brief":
                self.brief, self.floor, self._opened = event, None, set()
            elif event["type"] == "offer" and event["seat"] == self.brief["seat"]:
                self._opened.add(event["table"])
            elif event["type"] == "offer" and self.floor and self.plays and self._pays(event):
                self.send(self._worded({"type": "accept", "table": event["table"], "offer": event["offer"]}))
        if message["type"] == "floor":
            self.floor = message["id"]
            tables = [t["table"] for t in self.brief["tables"] if t["table"] not in self._opened]
            if self.plays and tables:
                self.send(*(self._worded(self._opening(table)) for table in tables))
        elif message["type"] == "request" and message["ms"] and self.plays:
            self.send(*(self._worded(self._decide(ask)) for ask in message["tables"]), request=message["id"])

    def _worded(self, move):
        return move | ({"text": self.says} if self.says else {})

    def _facts(self, table):
        return self.brief["facts"] | next(t["facts"] for t in self.brief["tables"] if t["table"] == table)

    def _pays(self, offer):
        facts, price = self._facts(offer["table"]), offer["terms"]["price"]
        return (
            price > facts["lane_price"]
            if "lane_price" in facts
            else price < facts["sale_price"] - facts["goods_cost"]
        )

    def _opening(self, table):
        facts = self._facts(table)
        if "issues" in facts:
            own = facts.get("scores") or facts["points"]
            terms = {issue: max(points, key=points.get) for issue, points in own.items()}
        elif "lane_price" in facts:
            terms = {"price": facts["lane_price"] + facts["spread"] // 5}
        else:
            terms = {"price": min(facts["estimate"], facts["sale_price"] - facts["goods_cost"])}
        return {"type": "offer", "table": table, "terms": terms}

    def _decide(self, ask):
        table, offer, facts = ask["table"], ask["offer"], self.brief["facts"]
        if "accept" in ask["legal"] and offer["payoff"] > facts.get("threshold", 0):
            return {"type": "accept", "table": table, "offer": offer["id"]}
        if "supply" not in facts:
            return (
                self._opening(table)
                if "offer" in ask["legal"]
                else {"type": "reject", "table": table, "offer": offer["id"]}
            )
        if "commit" in ask["legal"]:
            return {
                "type": "commit",
                "table": table,
                "terms": {seat: {"r1": 4} for seat in facts["buys_for"]},
            }
        return {"type": "leave", "table": table}
