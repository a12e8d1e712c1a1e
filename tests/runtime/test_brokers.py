"""What a real Mosquitto does when it dies, has a low limit, or denies a subscription."""

import asyncio
import json
import os
import socket
import subprocess
from base64 import b64encode
from contextlib import contextmanager, suppress
from hashlib import pbkdf2_hmac
from pathlib import Path

import pytest

from dealhall.agents.links import open_link
from dealhall.base.errors import UserError
from dealhall.runtime.mosquitto import free_port
from tests.support.commands import dealhall, incidents, program, until
from tests.support.studies import ours, write_study


@contextmanager
def broker(folder, port, *settings):
    lines = ["user root", f"listener {port} 127.0.0.1", "allow_anonymous true", "set_tcp_nodelay true"]
    (folder / "conf").write_text("\n".join([*lines, *settings, ""]))

    def is_up():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    command = [program("mosquitto"), "-c", "conf"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as process:
        try:
            until(is_up)
            yield process
        finally:
            process.kill()


@pytest.fixture
def port():
    return free_port("127.0.0.1")


@pytest.mark.parametrize("passes", range(5))
@pytest.mark.mosquitto
def test_an_agent_that_sends_just_after_its_broker_dies_connects_again(tmp_path, port, passes):
    async def play():
        link = open_link(f"mqtt://127.0.0.1:{port}/p/ann", "token")
        with broker(tmp_path, port):
            await link.connect()
        for _ in range(passes):
            await asyncio.sleep(0)
        while not link.broken:
            for _ in range(3):
                link.send(b"{}")
            await link.receive(0.1)
        assert await link.receive(0) == []
        with broker(tmp_path, port):
            await link.connect()
            assert not link.broken
            await link.close()

    asyncio.run(play())


@pytest.mark.mosquitto
def test_a_packet_limit_that_an_agent_could_pass_is_named_before_anybody_is_blamed(tmp_path, port):
    flags = "--out", tmp_path / "run", "--transport", "mqtt", "--broker", f"mqtt://127.0.0.1:{port}"
    study = write_study(tmp_path, ["r", ours("Talker")], blocks=1, episodes=1)
    with broker(tmp_path, port, "max_packet_size 2000000"):
        refusal = dealhall("run", study, *flags, status=2).stderr
    assert "2,000,000" in refusal
    with broker(tmp_path, port, refusal.split("`")[1]):
        dealhall("run", study, *flags)
    assert refusal.split("`")[1].startswith("max_packet_size")
    assert incidents(tmp_path / "run") == {}


@pytest.mark.mosquitto
def test_built_in_engines_play_within_mosquittos_default_limit(tmp_path, port):
    study = write_study(tmp_path, ["r"], blocks=1, episodes=1)
    with broker(tmp_path, port, "max_packet_size 2000000"):
        dealhall("run", study, "--out", tmp_path / "run", "--broker", f"mqtt://127.0.0.1:{port}")
    assert incidents(tmp_path / "run") == {}


@pytest.mark.mosquitto
def test_a_denied_subscription_is_reported_by_the_hub_and_by_an_agent(tmp_path, port):
    prefix = Path(program("mosquitto")).resolve().parents[1]
    plugins = [
        *prefix.glob("lib*/mosquitto_dynamic_security.so"),
        *prefix.glob("lib/*/mosquitto_dynamic_security.so"),
    ]
    if not plugins:
        pytest.skip("Mosquitto's dynamic security plugin is not installed")
    hashed = b64encode(pbkdf2_hmac("sha512", b"word", bytes(12), 101)).decode()
    host = {"username": "host", "password": hashed, "salt": b64encode(bytes(12)).decode(), "iterations": 101}
    (tmp_path / "rules").write_text(json.dumps({"defaultACLAccess": {"subscribe": False}, "clients": [host]}))

    async def join():
        link = open_link(f"mqtt://127.0.0.1:{port}/p/ann", "token")
        await link.connect()
        await link.receive(0)

    with broker(tmp_path, port, f"plugin {plugins[0]}", "plugin_opt_config_file rules"):
        with pytest.raises(UserError, match="denied the subscription to p/down/ann"):
            asyncio.run(join())
        flags = "--out", tmp_path / "run", "--broker", f"mqtt://host:word@127.0.0.1:{port}/p"
        refusal = dealhall("run", write_study(tmp_path, ["r"]), *flags, status=2).stderr
    assert "denied the subscription to p/up/r." in refusal


@pytest.mark.mosquitto
def test_an_access_list_that_withholds_frames_in_silence_is_suspected(tmp_path, port):
    (tmp_path / "acl").write_text("topic write #\n")
    with broker(tmp_path, port, "acl_file acl"):
        words = "agent", "r", "--connect", f"mqtt://127.0.0.1:{port}/p/ann", "--patience", 1
        refusal = dealhall(*words, status=2, env=os.environ | {"DEALHALL_TOKEN": "token"}).stderr
    assert "access list lets this agent read p/down/ann" in refusal
