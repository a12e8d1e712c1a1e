"""A real PostgreSQL server on loopback."""

import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import pytest

from tests.support.commands import until
from tests.support.nginx import free_port

PASSWORD = "open-sesame"
_QUICK = "fsync=off", "shared_buffers=16MB", "unix_socket_directories=", "listen_addresses=127.0.0.1"


def _programs():
    """Debian keeps them off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = shutil.which("initdb") or (debian and debian[-1])
    return Path(initdb).resolve().parent if initdb else pytest.skip("PostgreSQL is not installed")


class Postgres:
    """It will not run as root, and no other user may enter pytest's folders. So it has one of its own."""

    def __init__(self, folder):
        self._programs, self._folder, self._numbers = _programs(), folder, count(1)
        self._options = {"cwd": folder, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            self._options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        (password := folder / "password").write_text(PASSWORD)
        password.chmod(0o644)
        words = "--username=hall", "--pwfile=password", "--auth=password", "--encoding=UTF8", "--no-locale"
        subprocess.run([self._programs / "initdb", *words, "--no-sync", "data"], check=True, **self._options)
        self.port = free_port()
        self.start()

    def start(self):
        command = [
            self._programs / "postgres",
            "-D",
            "data",
            "-p",
            str(self.port),
            *(f"--{s}" for s in _QUICK),
        ]
        with (log := self._folder / "log").open("w") as file:
            self._process = subprocess.Popen(command, stderr=file, **self._options)
        until(lambda: "ready to accept" in log.read_text() or self._process.poll() is not None)
        assert self._process.poll() is None, log.read_text()

    def stop(self, number=signal.SIGINT):
        """SIGINT is its quick and orderly way, and SIGQUIT is as a crash."""
        self._process.send_signal(number)
        self._process.wait()

    def url(self, name):
        return f"postgresql://hall:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def execute(self, name, statement):
        import psycopg

        with psycopg.connect(self.url(name), autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self, options=""):
        self.execute("postgres", f"create database {(name := f'hall{next(self._numbers)}')} {options}")
        return self.url(name)


@pytest.fixture(scope="session")
def postgres():
    pytest.importorskip("psycopg", reason="The postgres extra is not installed")
    roomy = os.access("/dev/shm", os.W_OK) and shutil.disk_usage("/dev/shm").free > 2**30
    # Each database is 300 files, which a disk can take seconds to remove.
    with tempfile.TemporaryDirectory(prefix="postgres-", dir="/dev/shm" if roomy else None) as folder:
        server = Postgres(Path(folder))
        try:
            yield server
        finally:
            server.stop(signal.SIGQUIT)


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)])
def database(request):
    """For --database: None, and then the address of an empty one."""
    return request.getfixturevalue("postgres").new_database() if request.param == "postgres" else None
