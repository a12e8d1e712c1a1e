"""The journal as a file: whole by itself, on a safe disk, and with entries of a bounded size."""

import os
import resource
import sqlite3
import struct
import subprocess
import sys
import tempfile
import zlib
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from dealhall.base.errors import UserError
from dealhall.journal import packing
from dealhall.journal.entries import Entry, Kind
from dealhall.journal.store import FILE, CannotWrite, Damaged, Journal, Writer, prepare_folder
from dealhall.protocol.codec import MSGPACK
from tests.support.commands import dealhall
from tests.support.studies import header_of

FINISH = Entry(Kind.FINISH, 0, {"episodes": 1})
NOTEBOOK = """
import sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.execute(sys.argv[2])
while True:
    print(db.execute("select count(*) from entries").fetchall()[0][0], flush=True)
    if not sys.stdin.readline():
        break
db.close()
"""


def record(data=1):
    return Entry(Kind.RECORD, 1, {"data": data})


@pytest.fixture
def path(tmp_path):
    (tmp_path / "run").mkdir()
    Writer.create(tmp_path / "run" / FILE, header_of())
    return tmp_path / "run" / FILE


def notebook(path, first):
    command = [sys.executable, "-S", "-c", NOTEBOOK, path, first]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)


def records_in_a_copy(path):
    folder = Path(tempfile.mkdtemp(dir=path.parents[1]))
    subprocess.run(["cp", path, folder], check=True)  # Closing it in this process would drop SQLite's locks.
    with Journal(folder) as copy:
        copy.check()
        return copy.count(Kind.RECORD)


@pytest.mark.parametrize("ending", [[FINISH], []], ids=["finished", "stopped"])
@pytest.mark.parametrize("first", ["select 1", "begin"], ids=["idle", "in a transaction"])
def test_the_file_is_whole_by_itself_whoever_has_it_open(path, first, ending):
    path.chmod(0o640)
    writer = Writer(path)
    with notebook(path, first) as reader:
        assert reader.stdout.readline() == "1\n"
        writer.append([record(), record(), *ending])
        writer.close()
        assert records_in_a_copy(path) == 2
        reader.stdin.write("\n")
        assert int(reader.stdout.readline()) == (1 if first == "begin" else 3 + len(ending))
    assert records_in_a_copy(path) == 2
    assert os.listdir(path.parent) == [FILE]
    assert path.stat().st_mode & 0o777 == 0o640


def test_a_reader_from_before_a_stop_does_not_harm_the_resumed_run(path):
    writer = Writer(path)
    with notebook(path, "begin") as reader:
        reader.stdout.readline()
        writer.append([record()])
        writer.close()
        writer = Writer(path)
        writer.append([record()])
    with Journal(path) as journal:
        assert journal.count(Kind.RECORD) == 2
    writer.close()
    assert records_in_a_copy(path) == 2


def test_with_no_room_for_a_copy_the_user_is_told_and_the_next_command_mends_it(path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    writer = Writer(path)
    with Journal(path) as viewer:
        viewer.hold_still()
        writer.append([record(), FINISH])
        with monkeypatch.context() as patch, pytest.raises(CannotWrite, match=r"No space.*journal.db-wal"):
            patch.setattr(os, "replace", full)
            writer.close()
        assert viewer.count(Kind.RECORD) == 0
    assert records_in_a_copy(path) == 0
    prepare_folder(path.parent)
    assert records_in_a_copy(path) == 1
    assert os.listdir(path.parent) == [FILE]


@pytest.mark.parametrize("kind", ["nfs4", "cifs", "lustre", "fuse.sshfs"])
def test_nothing_is_played_on_a_network_disk_but_a_finished_run_may_lie_there(path, monkeypatch, kind):
    home = path.parent.parent
    mounts = {"/": "ext4", str(home): kind, str(home / "scratch"): "xfs"}
    listed = [SimpleNamespace(mountpoint=place, fstype=fstype) for place, fstype in mounts.items()]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: listed)
    for folder in (path.parent, home / "new", home / "scratchy"):
        with pytest.raises(UserError, match=rf"network disk \({kind}\)"):
            prepare_folder(folder)
    prepare_folder(home / "scratch/run")
    with closing(Writer(path)) as writer:
        writer.append([FINISH])
    prepare_folder(path.parent)


def bomb(head, piece, megabytes):
    """A full flush makes each megabyte's bytes the same, so that gigabytes take no time to compress."""
    stream = zlib.compressobj()
    start = stream.compress(head) + stream.flush(zlib.Z_FULL_FLUSH)
    each = stream.compress(piece * 2**20) + stream.flush(zlib.Z_FULL_FLUSH)
    checksum = zlib.adler32(head)
    for _ in range(min(megabytes, 64)):  # Beyond that, no reader gets as far as the checksum.
        checksum = zlib.adler32(piece * 2**20, checksum)
    return start + each * megabytes + stream.flush()[:-4] + struct.pack(">I", checksum)


@pytest.mark.parametrize(
    ("head", "piece", "megabytes", "words"),
    [(b"\xdb\x80\0\0\0", b"x", 2048, "unpacks to over"), (b"\xdd\x02\0\0\0", b"\x80", 32, "values")],
    ids=["2 GiB of text", "33 million maps"],
)
@pytest.mark.full_size
def test_a_bomb_is_refused_by_a_process_too_small_to_hold_it(path, head, piece, megabytes, words):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("update entries set body = ?", [bomb(head, piece, megabytes)])

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (400 * 2**20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    assert words in dealhall("replay", path, "--episode", 1, status=2, preexec_fn=cap, env=environment).stderr


def test_entries_that_are_computed_are_refused(path):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(
            "drop table entries; create view entries as "
            "select 1 id, 'run' kind, 0 episode, 0 time, zeroblob(900000000) body, x'' digest"
        )
    with pytest.raises(Damaged, match="computed"):
        Journal(path)


@pytest.fixture
def small_limits(monkeypatch):
    for name, value in {
        "FREE_BYTES": 9000,
        "FREE_VALUES": 900,
        "MOST_BYTES": 10**6,
        "MOST_VALUES": 10**5,
    }.items():
        monkeypatch.setattr(packing, name, value)


@pytest.mark.parametrize("data", ["x" * 900_000, [{}] * 90_000], ids=["text", "values"])
def test_an_entry_that_compresses_like_a_bomb_is_written_so_that_it_can_be_read(path, small_limits, data):
    with closing(Writer(path)) as writer:
        writer.append([record(data)])
    with Journal(path) as journal:
        assert [entry.body["data"] for entry in journal.of_kind(Kind.RECORD)] == [data]


@pytest.mark.parametrize("data", ["x" * 10**6, [0] * 10**5], ids=["text", "values"])
def test_an_entry_that_no_reader_would_take_is_not_written(path, small_limits, data):
    with closing(Writer(path)) as writer, pytest.raises(UserError, match="record of episode 1 is too large"):
        writer.append([record(), record(data)])
    assert records_in_a_copy(path) == 0


def test_a_body_of_any_small_size_is_stored_as_zlib_reads_it():
    for size in range(300):
        body = "é" * (size // 2) + "x" * (size % 2)
        assert zlib.decompress(packing.pack(body)) == MSGPACK.encode(body)
