"""`dealhall run` over each transport, with a real Mosquitto."""

import os
import subprocess
import sys

import pytest

from dealhall.runtime.mosquitto import free_port
from tests.support.commands import ROOT, dealhall, incidents, marked, processes_marked, program, rows
from tests.support.studies import one_death, ours, write_study

FIELD = ["opt2", ours("Remembering", "shipper"), ours("Talker")]


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zmq")
    dealhall("run", write_study(folder, FIELD, blocks=4), "--out", folder / "run")
    return (folder / "run/outcomes.csv").read_bytes()


@pytest.mark.parametrize("transport", ["ws", "mqtt"])
@pytest.mark.mosquitto
def test_every_transport_gives_the_same_outcomes_and_leaves_nothing_behind(tmp_path, expected, transport):
    program("mosquitto")
    study = write_study(tmp_path, FIELD, blocks=4)
    dealhall("run", study, "--out", tmp_path / "run", "--transport", transport, env=marked(tmp_path))
    assert (tmp_path / "run/outcomes.csv").read_bytes() == expected
    assert not (tmp_path / "run/private").exists()
    assert processes_marked(tmp_path) == []


@pytest.mark.mosquitto
def test_a_broker_that_the_user_names_is_used_with_its_login(tmp_path, expected):
    port, password = free_port("127.0.0.1"), "p@ss word"
    subprocess.run([program("mosquitto_passwd"), "-b", "-c", tmp_path / "users", "me", password], check=True)
    settings = f"user root\nlistener {port} 127.0.0.1\npassword_file users\nset_tcp_nodelay true\n"
    (tmp_path / "conf").write_text(settings)
    command = [
        "run",
        write_study(tmp_path, FIELD, blocks=4),
        "--out",
        tmp_path / "run",
        "--transport",
        "mqtt",
    ]
    with subprocess.Popen(
        [program("mosquitto"), "-c", "conf"], cwd=tmp_path, stderr=subprocess.DEVNULL
    ) as broker:
        try:
            refused = dealhall(*command, "--broker", f"mqtt://me:wrong@127.0.0.1:{port}", status=2).stderr
            dealhall(*command, "--broker", f"mqtt://me:p%40ss%20word@127.0.0.1:{port}/lab/markets")
        finally:
            broker.kill()
    assert "login" in refused
    assert "wrong" not in refused
    assert (tmp_path / "run/outcomes.csv").read_bytes() == expected


@pytest.mark.parametrize("transport", ["ws", "mqtt"])
@pytest.mark.mosquitto
def test_a_history_far_larger_than_a_frame_gets_through(tmp_path, transport):
    program("mosquitto")
    with one_death(tmp_path) as keys:
        study = write_study(tmp_path, ["r", ours("Hoarder", **keys)], blocks=1, episodes=8)
        dealhall("run", study, "--out", tmp_path / "run", "--transport", transport)
    assert ("hoarder", "crashed") in incidents(tmp_path / "run")
    assert {row["missed"] for row in rows(tmp_path / "run/summary.csv")} == {"0"}


def test_without_mosquitto_the_message_says_how_to_get_it(tmp_path):
    environment = os.environ | {"DEALHALL_MOSQUITTO": "no-such-program"}
    done = dealhall("run", "freight", "--transport", "mqtt", status=2, env=environment, cwd=tmp_path)
    assert "apt install mosquitto" in done.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("transport", ["zmq", "ws", "mqtt"])
@pytest.mark.mosquitto
def test_a_flood_makes_nobody_else_miss_a_deadline(tmp_path, transport):
    program("mosquitto")
    command = [sys.executable, "-m", "tests.support.flooder", "30"]
    flooder = {"name": "flooder", "command": command, "roles": ["carrier"]}
    study = write_study(tmp_path, ["r", flooder], blocks=3, episodes=6, hub={"move_seconds": 3})
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    dealhall("run", study, "--out", tmp_path / "run", "--transport", transport, env=environment)
    # On a busy machine, an MQTT flood can come too slowly to be over the limit.
    assert {("flooder", "flooded"), ("flooder", "absent" if transport == "mqtt" else "expelled")} & incidents(
        tmp_path / "run"
    ).keys()
    assert [row["missed"] for row in rows(tmp_path / "run/summary.csv") if row["agent"] == "r"] == ["0", "0"]
