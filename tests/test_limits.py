"""Input past a stated limit is refused by a process that has too little memory to hold it."""

import resource
import zipfile
from contextlib import suppress

import pytest
import zmq
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.support.commands import dealhall, incidents
from tests.support.hosting import Served, remote
from tests.support.studies import write_study

CAP = 400 * 2**20


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))


def capped(*words, **options):
    return dealhall(*words, preexec_fn=cap, **options)


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # Or NumPy sets memory aside for every core.


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("run", "study.toml"),
        ("solve", "scenario.yaml"),
        ("import chat", "chat.csv"),
        ("import casino", "casino.json"),
        ("import deal-or-no-deal", "data.txt"),
    ],
)
@pytest.mark.process
def test_a_file_past_its_limit_is_refused(tmp_path, command, name):
    with (tmp_path / name).open("wb") as file:
        file.truncate(2**32)
    assert "too large" in capped(*command.split(), name, cwd=tmp_path, status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.process
def test_a_file_without_end_is_refused(tmp_path):
    (tmp_path / "study.toml").symlink_to("/dev/zero")
    assert "too large" in capped("run", "study.toml", cwd=tmp_path, status=2).stderr


@pytest.mark.process
def test_a_small_file_takes_no_room_for_its_limit(tmp_path):
    (tmp_path / "chat.csv").write_text("conversation,speaker,text\nc1,Ana,Hello\nc1,Bo,Deal.\n")
    capped("import", "chat", "chat.csv", "--out", "run", cwd=tmp_path)
    assert "Deal." in dealhall("replay", tmp_path / "run", "--episode", 1).stdout


@pytest.mark.full_size
def test_a_workbook_is_measured_unpacked(tmp_path):
    book = zipfile.ZipFile(tmp_path / "chat.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with book, book.open("[Content_Types].xml", "w") as part:
        for _ in range(513):
            part.write(b" " * 2**20)
    assert "unpacks to over" in capped("import", "chat", "chat.xlsx", cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ({"conditions": [{"blocks": 10**12}]}, "at most 10,000,000"),
        ({"rules": {"lanes": 10**12}}, "at most 10,000"),
        ({"conditions": [{"seats": {"shipper": 20, "carrier": 20}, "lineups": "all"}]}, "line-ups"),
    ],
)
@pytest.mark.process
def test_a_study_past_its_limits_is_refused(tmp_path, tables, words):
    study = write_study(tmp_path, [{"name": "r", "copies": 40}], **tables)
    assert words in capped("run", study, cwd=tmp_path, status=2).stderr


@pytest.mark.process
def test_a_frame_past_the_limit_is_cut_off_unread(tmp_path):
    outsiders = [remote("ann", "shipper"), remote("eve", "carrier")]
    with Served(write_study(tmp_path, outsiders), preexec_fn=cap) as hub:
        frame = bytes(CAP)
        with connect(hub.url("eve.carrier", "ws"), proxy=None) as eve:
            with suppress(ConnectionClosed):
                eve.send(frame)
            with pytest.raises(ConnectionClosed):
                eve.recv(30)
        with zmq.Context() as context, context.socket(zmq.DEALER) as eve:
            eve.linger = 0
            with eve.get_monitor_socket(zmq.EVENT_DISCONNECTED) as cut_off:
                eve.connect(hub.url("eve.carrier", "tcp"))
                eve.send(frame, copy=False)
                assert cut_off.poll(30_000)
                eve.disable_monitor()
        hub.send_agent("r", "ann.shipper", "ws")
        hub.send_agent("r", "eve.carrier", "tcp")
        hub.finish()
    assert incidents(hub.folder) == {}
