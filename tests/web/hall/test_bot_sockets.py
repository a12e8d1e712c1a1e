"""Agents as they are shipped, at a real hall's one port."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest
from paho.mqtt.client import Client, MQTTv5, MQTTv311
from paho.mqtt.enums import CallbackAPIVersion
from sqlalchemy import func, select, update
from websockets.exceptions import ConnectionClosedError
from websockets.sync.client import connect

from dealhall.analysis.verify import verify
from dealhall.hall.tables import Bot, Game, GameStatus, Seat, Trouble
from dealhall.journal.store import Journal
from dealhall.runtime.confinement.sandbox import obstacle
from tests.support.commands import COMMAND, ROOT, node, until
from tests.support.halls import running_hall

pytestmark = pytest.mark.process
EXAMPLES = ROOT / "examples"
CONNECT = b"\x10\x0c\0\4MQTT\4\2\0\0\0\0"
ACCEPTED = b"\x20\2\0\0"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with running_hall(tmp_path_factory.mktemp("hall"), "--game", "freight", "--games-at-once", 8) as running:
        with running.hall.writing() as db:
            db.execute(update(Bot).where(Bot.name != "r").values(retired=True))
        yield running


@pytest.mark.node
def test_todays_agents_play_game_after_game_and_across_a_restart(running):
    mqtt = f"mqtt://bot@127.0.0.1:{running.port}/hall/bot"
    programs = {
        "patient": (running.socket_url, [*COMMAND, "agent", f"{EXAMPLES}/patient.py:Patient"]),
        "built in": (mqtt, [*COMMAND, "agent", "rv"]),
        "node": (running.socket_url, [node(), "--experimental-websocket", EXAMPLES / "agent.mjs"]),
        "paho": (mqtt, [sys.executable, EXAMPLES / "mqtt_agent.py"]),
    }
    bots = []

    def all_play_on():
        before = {bot: running.finished_games(bot) for bot in bots}
        until(lambda: all(running.finished_games(bot) >= count + 2 for bot, count in before.items()))

    with ExitStack() as stack:
        for name, (url, command) in programs.items():
            bot, token = running.connected_bot(name, "freight")
            env = os.environ | {"DEALHALL_URL": url, "DEALHALL_TOKEN": token}
            stack.callback(stack.enter_context(subprocess.Popen(command, env=env)).kill)
            bots.append(bot)
        all_play_on()
        assert "Traceback" not in running.stop()
        running.start()
        all_play_on()
        with running.hall.reading() as db:
            assert not db.scalars(select(Trouble.detail).where(Trouble.kind != "refused")).all()
            last = db.scalars(select(Game.id).filter_by(status=GameStatus.FINISHED)).all()[-8:]
    for number in last:
        with Journal(running.hall.game_folder(number)) as journal:
            assert verify(journal).moves


@pytest.mark.parametrize("version", [MQTTv311, MQTTv5])
def test_mqtt_is_answered_on_the_senders_own_topic(running, version):
    client, heard, granted = Client(CallbackAPIVersion.VERSION2, protocol=version), [], []
    client.on_message = lambda _, __, message: heard.append((message.topic, json.loads(message.payload)))
    client.on_subscribe = lambda *details: granted.extend(details[3])

    def answered():
        if client.loop(0.05) or not client.socket():  # The ladders' process may still be starting.
            client.connect("127.0.0.1", running.port)
            client.subscribe([("a/b/down/c", 1), ("#", 0)])
            sent.append(client.publish("a/b/up/c", json.dumps({"type": "ping", "": "x" * 20_000}), qos=1))
        return heard

    sent = []
    [(topic, frame), *_] = until(answered)
    assert (topic, frame["code"]) == ("a/b/down/c", "hello_first")
    assert granted[-2:] == [0, 0]
    assert sent[-1].is_published()
    client.disconnect()


@pytest.mark.parametrize(
    ("sent", "answer"),
    [
        (b"\x10\x0e\0\6MQIsdp\3\2\0\0\0\0", b"\x20\2\0\1"),
        (b"\x10\xff\xff\xff\xff\xff", b""),
        (b"\x10\xff\xff\xff\x7f", b""),
        (b"\x10\1\0", b""),
        (CONNECT + b"\xe0\0", ACCEPTED),
        (CONNECT + b"\x30\3\0\1x", ACCEPTED),
        (CONNECT + b"\x82\3\0\1\xff", ACCEPTED),
    ],
    ids=["3.1", "endless length", "too long", "too short", "goodbye", "other topic", "broken filter"],
)
def test_what_is_no_usable_mqtt_is_hung_up_on(running, sent, answer):
    with socket.create_connection(("127.0.0.1", running.port), timeout=20) as link:
        link.sendall(sent)
        assert link.makefile("rb").read() == answer


GREEDY = """
import os, time
from dealhall import Agent

class Greedy(Agent):
    def __init__(self):
        before, children = os.nice(0), []
        while len(children) < 4:
            children.append(os.fork())
            while not children[-1]:
                pass
        while os.nice(0) == before < 19:
            time.sleep(0.05)
        for child in children:
            os.kill(child, 9)
        print("yielded", "x" * 10**6)

    def decide(self, table):
        return table.leave()
"""


def test_an_upload_that_forks_yields_the_processors_and_its_output_is_bounded(running, tmp_path):
    if cause := obstacle():
        pytest.skip(cause)
    (file := tmp_path / "greedy.py").write_text(GREEDY)
    bot = running.uploaded_bot("greedy", file, "freight")
    until(lambda: running.finished_games(bot))
    with running.hall.writing() as db:
        db.get_one(Bot, bot.id).retired = True
        number = db.scalar(select(func.min(Seat.game_id)).filter_by(agent="greedy"))
    (log,) = running.hall.game_folder(number).glob("logs/greedy.*")
    assert log.read_text().startswith("yielded")
    assert log.stat().st_size < 2**19


def test_a_websocket_that_pings_without_end_is_cut_off(running):
    def flood():
        with connect(running.socket_url, proxy=None) as link:
            for _ in range(1000):
                link.ping()
            link.recv(timeout=20)

    with pytest.raises(ConnectionClosedError):
        flood()
