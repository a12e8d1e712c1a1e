"""Limits on connections and on what they hold, tried against a real hub with little memory and few files."""

import json
import os
import resource
import socket
import struct
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from random import Random

import pytest
import zmq
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from dealhall.protocol.address import Address
from tests.support.commands import incidents, program, until
from tests.support.hosting import Served, Visitor, certificate, remote
from tests.support.studies import write_study

pytestmark = [pytest.mark.process, pytest.mark.mosquitto]

MB = 2**20
FILES = 512  # That leaves room for 32 strangers on each port.
SCHEMES = ["ws", "tcp", "mqtt"]
UPGRADE = (
    b"GET /ws HTTP/1.1\r\nHost: 127.0.0.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)
GREETING = b"\xff" + bytes(8) + b"\x7f\x03\x00" + b"NULL".ljust(52, b"\0")
READY = b"\x04\x1c\x05READY\x0bSocket-Type\0\0\0\x06DEALER"
# How each transport opens, and announces a frame of 15 MiB.
OPENINGS = {
    "ws": UPGRADE + b"\x82\xff" + struct.pack(">Q", 15 * MB) + bytes(4),
    "tcp": GREETING + READY + b"\x02" + struct.pack(">Q", 15 * MB),
    "mqtt": b"\x10\x80\x80\xc0\x07",
}


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (600 * MB, 600 * MB))
    resource.setrlimit(resource.RLIMIT_NOFILE, (FILES, FILES))
    resource.setrlimit(resource.RLIMIT_CPU, (120, 120))


@contextmanager
def serve(folder, guests, *flags, **study):
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    with Served(write_study(folder, guests, **study), *flags, preexec_fn=cap, env=environment) as served:
        yield served
        assert served.process.poll() in (None, 0), served.output
        assert "Traceback" not in served.output


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    """It waits for a shipper who never comes."""
    program("mosquitto")
    guests = [remote("ann", "shipper"), *(remote(f"eve{number}", "carrier") for number in range(50))]
    flags = [word for transport in ("ws", "zmq", "mqtt") for word in ("--transport", transport)]
    with serve(tmp_path_factory.mktemp("hub"), guests, *flags) as served:
        yield served


def dial(hub, scheme, slug="eve0.carrier", source="127.0.0.1"):
    port = Address.parse(hub.url(slug, scheme)).port
    return socket.create_connection(("127.0.0.1", port), timeout=30, source_address=(source, 0))


def hello(hub, slug="eve0.carrier"):
    return json.dumps({"type": "hello", "protocol": 1, "token": hub.token(slug)})


def is_closed(line):
    line.setblocking(False)
    try:
        while line.recv(MB):
            pass
    except BlockingIOError:
        return False
    except OSError:
        pass
    return True


@contextmanager
def joined(hub, scheme, slug="eve0.carrier"):
    """Gives a function that sends a frame, and returns the answer's code or type."""
    url = hub.url(slug, scheme)
    with ExitStack() as stack:
        if scheme == "ws":
            line = stack.enter_context(connect(url, proxy=None, max_queue=None))
            send, receive = line.send, lambda: line.recv(30)
        elif scheme == "tcp":
            line = stack.enter_context(stack.enter_context(zmq.Context()).socket(zmq.DEALER))
            line.linger, line.rcvtimeo = 0, 30_000
            line.connect(url)
            send, receive = line.send_string, line.recv
        else:
            visitor = stack.enter_context(Visitor(url, hub.token(slug)))
            visitor.client.subscribe(visitor.address.topic("down"))
            send = lambda text: visitor.client.publish(visitor.address.topic("up"), text)  # noqa: E731
            receive = lambda: until(lambda: visitor.heard).pop(0)[1]  # noqa: E731

        def ask(text='{"type": "ping"}'):
            send(text)
            answer = json.loads(receive())
            return answer.get("code", answer["type"])

        assert ask(hello(hub, slug)) == "welcome"
        ask.line = None if scheme == "mqtt" else line
        yield ask


@pytest.mark.parametrize("scheme", SCHEMES)
def test_idle_connections_give_way_to_agents_from_the_same_address(hub, scheme):
    with joined(hub, scheme, "eve1.carrier") as early, ExitStack() as stack:
        idle = [stack.enter_context(dial(hub, scheme)) for _ in range(FILES + 100)]
        for line in idle[::2]:
            with suppress(OSError):
                line.sendall(OPENINGS[scheme])
        with joined(hub, scheme) as late:
            assert (early(), late()) == ("pong", "pong")
        until(lambda: sum(not is_closed(line) for line in idle) <= FILES // 16)


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a second loopback address")
def test_a_flood_from_one_address_pushes_out_only_its_own(hub):
    with dial(hub, "ws", source="127.0.0.2") as slow, ExitStack() as stack:
        idle = [stack.enter_context(dial(hub, "ws")) for _ in range(100)]
        until(lambda: is_closed(idle[60]))
        with connect(hub.url("eve0.carrier", "ws"), sock=slow) as line:
            line.send(hello(hub))
            assert json.loads(line.recv(30))["type"] == "welcome"


@pytest.mark.parametrize("scheme", SCHEMES)
def test_more_agents_than_strangers_may_share_an_address(hub, scheme):
    with ExitStack() as stack:
        count = 50 if scheme != "mqtt" else 34
        everyone = [stack.enter_context(joined(hub, scheme, f"eve{n}.carrier")) for n in range(count)]
        assert {ask() for ask in everyone} == {"pong"}


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_stranger_is_cut_off_long_before_the_end_of_a_large_frame(hub, scheme):
    with dial(hub, scheme) as line, pytest.raises(ConnectionError):
        line.sendall(OPENINGS[scheme])
        line.sendall(bytes(14 * MB))
        until(lambda: line.send(b"\0") and None, 10)
    with joined(hub, scheme) as ask:
        assert ask() == "pong"


@pytest.mark.parametrize("part", [b"\x01\x00", b"\x01\xff" + bytes(255)], ids=["empty", "short"])
@pytest.mark.parametrize("token", [False, True], ids=["stranger", "agent"])
def test_a_zeromq_message_of_parts_without_end_is_cut_off(hub, part, token):
    with dial(hub, "tcp") as line:
        line.sendall(GREETING + READY)
        until(lambda: b"READY" in line.recv(MB, socket.MSG_PEEK))  # libzmq hangs up on an earlier message.
        if token:
            line.sendall(bytes([0, len(hello(hub))]) + hello(hub).encode())
            until(lambda: b"welcome" in line.recv(MB))
        with pytest.raises(ConnectionError):
            for _ in range(1000):
                line.sendall(part * (MB // len(part)))
    with joined(hub, "tcp") as ask:
        assert ask() == "pong"


def test_so_it_is_under_curve_where_the_parts_cannot_be_told_from_messages(tmp_path):
    guests = [remote("ann", "shipper"), remote("eve", "carrier")]
    with serve(tmp_path, guests, "--transport", "zmq", *certificate(tmp_path)) as hub:
        address = Address.parse(hub.url("eve.carrier", "tcp"))
        with zmq.Context() as context, context.socket(zmq.DEALER) as eve:
            eve.curve_publickey, eve.curve_secretkey = zmq.curve_keypair()
            eve.curve_serverkey, eve.linger, eve.rcvtimeo = address.curve_key, 0, 30_000
            with eve.get_monitor_socket(zmq.EVENT_DISCONNECTED) as cut_off:
                eve.connect(str(address))
                eve.send_string(hello(hub, "eve.carrier"))
                assert eve.recv_json()["type"] == "welcome"
                eve.send_multipart([bytes(MB)] * 700, copy=False)
                assert cut_off.poll(30_000)
                eve.disable_monitor()
        hub.send_agent("r", "ann.shipper", "tcp")
        hub.send_agent("r", "eve.carrier", "tcp")
        hub.finish()
    assert incidents(hub.folder) == {}


def test_unfinished_frames_are_limited_in_all_and_the_largest_go_first(hub):
    with ExitStack() as stack, joined(hub, "ws", "eve49.carrier") as ask:
        lines = [stack.enter_context(joined(hub, "ws", f"eve{n}.carrier")).line for n in range(45)]
        for line in lines:
            with suppress(OSError):
                line.socket.sendall(OPENINGS["ws"].removeprefix(UPGRADE) + bytes(14 * MB))
        assert ask('{"type": "ping"' + " " * 7 * MB + "}") == "pong"
        until(lambda: sum(line.close_code is None for line in lines) <= 256 // 14)
        for line in lines:
            with suppress(OSError):
                line.socket.shutdown(socket.SHUT_RDWR)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_frames_that_were_read_are_not_held_against_an_agent(hub, scheme):
    with joined(hub, scheme, f"eve4{SCHEMES.index(scheme)}.carrier") as ask:
        assert [ask('{"type": "ping"' + " " * 6 * MB + "}") for _ in range(4)] == ["pong"] * 4


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_frame_of_millions_of_values_is_refused_unparsed(hub, scheme):
    with joined(hub, scheme, f"eve3{SCHEMES.index(scheme)}.carrier") as ask:
        assert ask('{"type": [' + "[[[[]]]]," * 900_000 + "0]}") == "too_big"


def test_a_connection_that_was_replaced_is_a_strangers_again(hub):
    with joined(hub, "ws", "eve20.carrier") as old, joined(hub, "ws", "eve20.carrier") as new:
        with pytest.raises(ConnectionClosed):
            for _ in range(10_000):
                old.line.send("{}")
                time.sleep(0.002)
        assert new() == "pong"


def test_an_agent_that_sends_records_without_end_fills_no_disk_and_the_run_ends(tmp_path):
    guests = ["r", remote("eve", "carrier")]
    with (
        serve(tmp_path, guests, hub={"journal_mb": 1, "move_seconds": 60}) as hub,
        connect(hub.url("eve.carrier", "ws"), proxy=None, max_size=None) as line,
    ):
        line.send(hello(hub, "eve.carrier"))
        until(lambda: '"brief"' in line.recv(30))
        for number in range(20):
            record = {
                "id": str(number),
                "episode": 1,
                "kind": "k",
                "data": Random(number).randbytes(MB // 2).hex(),
            }
            line.send(json.dumps({"type": "replies", "replies": [], "records": [record]}))
        until(lambda: "journal_full" in line.recv(30))
        hub.send_agent("r", "eve.carrier", "ws")
        hub.finish()
    assert (hub.folder / "journal.db").stat().st_size < 5 * MB
