"""Who is given which address."""

import asyncio
from pathlib import Path

import pytest

from dealhall.broker.server import Server
from dealhall.protocol.address import Address
from dealhall.runtime.host_options import HostOptions
from dealhall.runtime.listen_config import ListenConfig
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
