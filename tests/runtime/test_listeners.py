"""Who is given which address."""

import asyncio
from pathlib import Path

import pytest

from dealhall.base.errors import UserError
from dealhall.broker.server import Server
from dealhall.protocol.address import Address
from dealhall.runtime.host_options import HostOptions
from dealhall.runtime.listen_config import ListenConfig, parse_public_url
from dealhall.runtime.listeners import Listeners
from dealhall.runtime.processes import Processes
from tests.support.commands import program
from tests.support.simulation import Core
from tests.support.studies import ours, write_study


@pytest.mark.parametrize("transport", ["zmq", "mqtt"])
@pytest.mark.mosquitto
def test_only_built_in_agents_are_told_the_way_around_the_relay(tmp_path, transport):
    program("mosquitto")
    core = Core(write_study(tmp_path, [{"name": "r", "roles": ["shipper"]}, ours("Talker")]))

    async def invite():
        server, processes = Server(core.hub, core.entries), Processes()
        try:
            listeners = Listeners(core.study, tmp_path, HostOptions(ListenConfig([transport])), public=False)
            found = {
                i.who.agent: Address.parse(i.urls[transport]) for i in await listeners.open(server, processes)
            }
            assert Path(found["r"].socket).is_socket()
            assert Path(found["r"].socket).parent.stat().st_mode & 0o077 == 0
            return found
        finally:
            await server.close()
            await processes.close()

    found = asyncio.run(invite())
    assert (found["talker"].host, found["talker"].socket) == ("127.0.0.1", None)
    assert not Path(found["r"].socket).parent.exists()


@pytest.mark.parametrize(
    ("given", "origin"),
    [
        (" HTTPS://Event.example.org:443/ ", "https://event.example.org"),
        ("https://event.example.org:80", "https://event.example.org:80"),
        ("https://bücher.example:8443", "https://xn--bcher-kva.example:8443"),
        ("http://[::1]:80", "http://[::1]"),
    ],
)
def test_a_public_url_is_spelled_as_a_browser_spells_its_origin(given, origin):
    assert parse_public_url(given) == origin


@pytest.mark.parametrize(
    ("url", "transport", "cause"),
    [
        ("https://a.example/event", "ws", "no path"),
        ("https://a.example:99999", "ws", "whole site"),
        ("https://a..example", "ws", "whole site"),
        ("http://a.example", "ws", "needs https://"),
        ("https://a.example", "zmq", "This run has neither"),
    ],
)
def test_a_public_url_that_would_not_work_or_not_be_encrypted_is_refused(url, transport, cause):
    with pytest.raises(UserError, match=cause):
        ListenConfig([transport], public_url=parse_public_url(url)).check([transport])
