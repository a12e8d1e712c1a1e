"""`dealhall serve`, with agents that come over the wire."""

import json
import os
import socket
import subprocess
import time

import pytest
import zmq
from websockets.sync.client import connect

from dealhall.protocol.address import Address
from dealhall.runtime.mosquitto import free_port
from tests.support.commands import ROOT, TEST_AGENTS, dealhall, incidents, program, rows, until
from tests.support.hosting import Served, Visitor, certificate, episodes_done, remote
from tests.support.studies import write_study

EVERY_TRANSPORT = ["--transport", "ws", "--transport", "zmq", "--transport", "mqtt"]
REMEMBERING = f"{TEST_AGENTS}:Remembering"
GUESTS = [("ann", "shipper", "tcp"), ("bo", "carrier", "ws"), ("cy", "carrier", "mqtt")]


def hello(token, **more):
    return json.dumps({"type": "hello", "protocol": 1, "token": token, **more})


@pytest.mark.mosquitto
@pytest.mark.process
def test_encrypted_guests_on_three_transports_outlive_the_hub_and_match_a_local_run(tmp_path):
    program("mosquitto")
    size = {"blocks": 9, "episodes": 10}
    study = write_study(tmp_path, ["r", *(remote(name, role) for name, role, _ in GUESTS)], **size)
    with Served(study, *EVERY_TRANSPORT, *certificate(tmp_path)) as hub:
        urls = [hub.url(f"{name}.{role}", scheme) for name, role, scheme in GUESTS]
        assert [url.partition(":")[0] for url in urls] == ["tcp", "wss", "mqtts"]
        assert "?curve=" in urls[0]
        for slug, scheme in (("bo.carrier", "ws"), ("cy.carrier", "mqtt")):
            assert "not trusted" in hub.send_agent("r", slug, scheme).communicate(timeout=30)[0]
        trust = {"SSL_CERT_FILE": str(tmp_path / "cert.pem")}
        agents = [
            hub.send_agent(REMEMBERING, f"{name}.{role}", scheme, **trust) for name, role, scheme in GUESTS
        ]
        until(lambda: episodes_done(hub.folder) > 3)
        hub.process.kill()
        hub.process.wait()
        assert episodes_done(hub.folder) < 90
        assert all(
            word in hub.output for word in ("ann (shipper) joined over zmq", "Waiting for", "Play has begun")
        )
        hub.boot()
        hub.finish()
        assert [agent.wait(10) for agent in agents] == [0, 0, 0]

    local = [{"name": name, "use": REMEMBERING, "roles": [role]} for name, role, _ in GUESTS]
    dealhall("run", write_study(tmp_path, ["r", *local], **size), "--out", tmp_path / "local")
    assert rows(hub.folder / "outcomes.csv") == rows(tmp_path / "local/outcomes.csv")
    private = hub.folder / "private"
    assert [path for path in (private, *private.rglob("*")) if path.stat().st_mode & 0o077] == []
    shared = b"".join(path.read_bytes() for path in hub.folder.iterdir() if path.is_file())
    assert hub.token("bo.carrier").encode() not in shared


@pytest.mark.mosquitto
@pytest.mark.process
def test_a_broker_of_ones_own_can_take_the_generated_logins_as_the_compose_file_has_it(tmp_path):
    port, mosquitto = free_port("127.0.0.1"), program("mosquitto")
    settings = (
        (ROOT / "docker/mosquitto.conf").read_text().replace("listener 1883", f"listener {port} 127.0.0.1")
    )
    (tmp_path / "conf").write_text(f"user root\n{settings}")
    script = 'until test -f "$1/passwords"; do sleep 0.1; done; cd "$1" && exec "$2" -c "$3"'
    words = [tmp_path / "served/private/mosquitto", mosquitto, tmp_path / "conf"]
    with subprocess.Popen(["sh", "-c", script, "sh", *words], stderr=subprocess.DEVNULL) as broker:
        try:
            study = write_study(tmp_path, ["r", remote("cy", "carrier")])
            with Served(study, "--broker", f"mqtt://127.0.0.1:{port}/dealhall") as hub:
                assert (
                    hub.url("cy.carrier", "mqtt") == f"mqtt://cy.carrier@127.0.0.1:{port}/dealhall/cy.carrier"
                )
                agent = hub.send_agent("opt", "cy.carrier", "mqtt")
                hub.finish()
                assert agent.wait(10) == 0
        finally:
            broker.kill()
    assert {row["defaults"] for row in rows(hub.folder / "outcomes.csv")} == {"0"}


@pytest.fixture(scope="module")
def lobby(tmp_path_factory):
    """A hub that never starts, since one guest never comes."""
    program("mosquitto")
    guests = [remote("ann", "shipper"), remote("eve", "carrier"), remote("late", "carrier")]
    with Served(write_study(tmp_path_factory.mktemp("lobby"), guests), *EVERY_TRANSPORT) as hub:
        yield hub


@pytest.mark.mosquitto
@pytest.mark.process
def test_over_mqtt_nobody_reads_speaks_for_or_knocks_off_another(lobby):
    def visit(slug, password=None, client_id=""):
        return Visitor(lobby.url(slug, "mqtt"), password or lobby.token(slug), client_id)

    with visit("ann.shipper", lobby.token("eve.carrier")) as impostor:
        assert impostor.verdicts == [False]
    with (
        visit("ann.shipper", client_id="ann.shipper") as ann,
        visit("eve.carrier", client_id="ann.shipper") as eve,
    ):
        up, down = ann.address.topic("up"), ann.address.topic("down")
        eve.client.subscribe([(topic, 0) for topic in ("#", "$SYS/#", up, down)])
        ann.client.subscribe(down)
        ann.client.publish(up, hello(lobby.token("ann.shipper")))
        until(lambda: ann.heard)
        eve.client.publish(down, '{"type": "bye"}')
        eve.client.publish(up, "rubbish")
        eve.client.publish(eve.address.topic("up"), hello(lobby.token("eve.carrier")))
        until(lambda: eve.heard)
        ann.client.publish(up, '{"type": "ping"}')
        until(lambda: len(ann.heard) > 1)
        assert [json.loads(frame)["type"] for _, frame in ann.heard] == ["welcome", "pong"]
        assert [topic for topic, _ in eve.heard] == [eve.address.topic("down")]
        assert ann.drops == []


@pytest.mark.mosquitto
@pytest.mark.process
def test_over_zeromq_a_guessed_routing_id_takes_nobodys_place(lobby):
    with zmq.Context() as context, context.socket(zmq.DEALER) as ann, context.socket(zmq.DEALER) as eve:
        for dealer in (ann, eve):
            dealer.routing_id, dealer.rcvtimeo, dealer.linger = b"ann", 10_000, 0
        ann.connect(lobby.url("ann.shipper", "tcp"))
        ann.send_string(hello(lobby.token("ann.shipper")))
        assert ann.recv_json()["type"] == "welcome"
        ann.close()
        eve.connect(lobby.url("ann.shipper", "tcp"))
        eve.send_json({"type": "ping"})
        assert eve.recv_json()["code"] == "hello_first"


@pytest.mark.mosquitto
@pytest.mark.process
def test_over_a_websocket_a_wrong_token_and_an_oversized_frame_touch_nobody_else(lobby):
    url = lobby.url("ann.shipper", "ws")
    with connect(url, proxy=None) as ann, connect(url, proxy=None) as eve:

        def ask(who, text):
            who.send(text)
            answer = json.loads(who.recv(10))
            return answer.get("code", answer["type"])

        assert ask(ann, hello(lobby.token("ann.shipper"))) == "welcome"
        assert ask(eve, hello("a guess")) == "bad_token"
        assert ask(eve, hello(lobby.token("eve.carrier"))) == "welcome"
        assert ask(eve, " " * (8 * 2**20 + 1)) == "too_big"
        assert ask(ann, '{"type": "ping"}') == "pong"


@pytest.mark.parametrize("scheme", ["tcp", "ws", "mqtt"])
@pytest.mark.mosquitto
@pytest.mark.process
def test_an_agent_with_a_wrong_token_is_told_so_at_once(lobby, scheme):
    agent = lobby.send_agent("r", "eve.carrier", scheme, DEALHALL_TOKEN="a guess")
    assert "token" in agent.communicate(timeout=20)[0]
    assert agent.returncode == 2


@pytest.mark.mosquitto
@pytest.mark.process
def test_it_listens_on_loopback_alone_and_names_a_port_that_is_taken(lobby, tmp_path):
    ports = [Address.parse(lobby.url("ann.shipper", scheme)).port for scheme in ("ws", "tcp", "mqtt")]
    for port in ports:
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.2", port))
    study = write_study(tmp_path, ["r", remote("ann", "shipper")])
    assert "--port" in dealhall("serve", study, "--port", ports[0], status=2, cwd=tmp_path).stderr


def test_beyond_loopback_it_wants_encryption_and_run_wants_no_remote_agents(tmp_path):
    study = write_study(tmp_path, ["r", remote("ann", "shipper")])
    assert "--no-encryption" in dealhall("serve", study, "--host", "0.0.0.0", status=2, cwd=tmp_path).stderr
    assert "dealhall serve" in dealhall("run", study, status=2, cwd=tmp_path).stderr
    assert "--tls-key" in dealhall("serve", study, "--tls-cert", study, status=2, cwd=tmp_path).stderr
    assert not (tmp_path / "runs").exists()


def test_a_host_may_start_without_stragglers_and_the_seed_is_secret_and_kept(tmp_path):
    study = write_study(tmp_path, ["r", remote("late", "carrier")])
    study.write_text(study.read_text().replace("seed = 3\n", ""))
    for _ in range(2):
        dealhall("serve", study, "--wait", 0, "--out", tmp_path / "run")
    assert json.loads((tmp_path / "run/run.json").read_text())["seed"] > 2**32
    assert ("late", "absent") in incidents(tmp_path / "run")


@pytest.mark.parametrize("scheme", ["tcp", "ws"])
@pytest.mark.process
def test_a_reader_that_stalls_holds_nobody_up_and_then_gets_everything(tmp_path, scheme):
    """Its counterpart says so much that every queue on the way fills."""
    (tmp_path / "loud.py").write_text(
        "from dealhall import Agent\nclass Loud(Agent):\n"
        " decide = lambda s, t: t.propose(price=1, text='x' * 20_000)"
    )
    field = [{"use": "loud.py:Loud", "roles": ["shipper"]}, remote("slow", "carrier")]
    conditions = [{"blocks": 1, "episodes": 100_000}]
    study = write_study(tmp_path, field, conditions=conditions, hub={"move_seconds": 0.2})
    with Served(study, env=os.environ | {"DEALHALL_TOKEN_SLOW_CARRIER": "chosen-by-the-host"}) as hub:
        if scheme == "tcp":
            dealer = hub.enter_context(hub.enter_context(zmq.Context()).socket(zmq.DEALER))
            dealer.rcvhwm, dealer.rcvtimeo, dealer.linger = 1, 20_000, 0
            dealer.connect(hub.url("slow.carrier", "tcp"))
            send, receive = dealer.send_string, dealer.recv
        else:
            client = hub.enter_context(
                connect(hub.url("slow.carrier", "ws"), proxy=None, max_queue=1, close_timeout=0)
            )
            send, receive = client.send, lambda: client.recv(20)
        send(hello("chosen-by-the-host"))
        until(lambda: episodes_done(hub.folder) > 600 or time.sleep(0.2))
        numbers, results = [], 0
        while results < 600:
            if (frame := json.loads(receive()))["type"] == "update":
                numbers.append(frame["seq"])
                results += sum(e["type"] == "result" for m in frame["messages"] for e in m.get("events", ()))
        assert numbers == list(range(1, len(numbers) + 1))
