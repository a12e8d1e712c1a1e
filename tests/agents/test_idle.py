"""An agent with nothing to do costs its hub little, and still notices when the hub is gone."""

import asyncio

import pytest
import zmq

from dealhall.agents import connect
from dealhall.agents.links import Link, open_link
from dealhall.agents.loading import load_agent
from dealhall.base.errors import UserError
from dealhall.broker.session import Connection
from dealhall.protocol.codec import MSGPACK
from tests.support.simulation import Core
from tests.support.studies import write_study


class Wire(Link):
    """Straight to a hub's core, on its clock. The hub goes silent after five minutes."""

    def __init__(self, core, lossless):
        self.core, self.lossless, self.address = core, lossless, "nowhere"
        self.sent = []

    async def connect(self):
        pass

    close = connect

    def send(self, frame):
        self.sent.append((self.core.now, MSGPACK.parse(frame)["type"]))
        if self.core.now < 300:
            self.core.hub.gateway.receive(Connection("wire", 1), frame, self.core.now)

    async def receive(self, seconds):
        if not (frames := [frame for _, frame in self.core.hub.advance(self.core.now)[1]]):
            self.core.now += seconds
        return frames


def wait_for_the_others(folder, monkeypatch, *, lossless, playing=False):
    core = Core(write_study(folder, ["r"], hub={"move_seconds": 1000}))
    wire, token = Wire(core, lossless), next(iter(core.tokens.values()))
    if playing:
        core.hub.start()
    monkeypatch.setattr(connect, "open_link", lambda url, token: wire)
    monkeypatch.setattr(connect, "running_clock", lambda: lambda: core.now)
    with pytest.raises(UserError, match="No answer from a hub"):
        asyncio.run(connect.play(load_agent("r"), "", token, patience=10))
    return wire.sent


def test_an_idle_agent_seldom_pings_but_hurries_once_a_ping_goes_unanswered(tmp_path, monkeypatch):
    sent = wait_for_the_others(tmp_path, monkeypatch, lossless=True)
    assert [time for time, kind in sent if kind == "ping"][:8] == [50, 100, 150, 200, 250, 300, 301, 302]
    assert [time for time, kind in sent if kind == "hello"][:2] == [0, 305]


@pytest.mark.parametrize(("lossless", "playing"), [(False, False), (True, True)])
def test_it_pings_every_second_if_it_has_a_block_or_could_lose_a_frame(
    tmp_path, monkeypatch, lossless, playing
):
    sent = wait_for_the_others(tmp_path, monkeypatch, lossless=lossless, playing=playing)
    assert [time for time, kind in sent if kind == "ping"][:200] == list(range(1, 201))


def test_a_zeromq_link_notices_that_its_hub_has_gone_without_sending_anything():
    async def follow_a_hub():
        with zmq.Context() as context, context.socket(zmq.ROUTER) as hub:
            link = open_link(f"tcp://127.0.0.1:{hub.bind_to_random_port('tcp://127.0.0.1')}", "token")
            await link.connect()
            link.send(b"hello")
            hub.send_multipart(hub.recv_multipart())
            assert await link.receive(30) == [b"hello"]
            assert not link.broken
        async with asyncio.timeout(30):
            while not link.broken:
                await link.receive(0.01)
        await link.connect()
        assert not link.broken
        await link.close()

    asyncio.run(follow_a_hub())
