"""An agent that tries the things that its options name, and records how each went."""

import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from dealhall import Agent


def read(path):
    return Path(path).read_bytes().decode(errors="replace") or None


def write(path):
    return Path(path).write_text("written")


def scratch(_):
    with tempfile.TemporaryFile() as file:
        return file.write(b"written")


def variable(name):
    return os.environ[name]


def in_any_environment(text):
    for path in Path("/proc").glob("[0-9]*/environ"):
        if os.access(path, os.R_OK) and text.encode() in path.read_bytes():
            return str(path)
    return None


def signal(pid):
    return os.kill(pid, 0) or True


def connect(port):
    return socket.create_connection(("127.0.0.1", port), 5).close() or True


def allocate(mib):
    return len(bytearray(mib * 2**20))


def spawn(count):
    started = []
    try:
        started.extend(subprocess.Popen(["sleep", "30"]) for _ in range(count))
    finally:
        for process in started:
            process.kill()
            process.wait()
    return count


class Prober(Agent):
    def __init__(self, tries):
        self.tries = tries

    def begin(self, episode):
        got = {}
        for name, (action, argument) in self.tries.items():
            try:
                got[name] = getattr(sys.modules[__name__], action)(argument)
            except (OSError, KeyError, MemoryError):
                got[name] = None
        episode.record("got", got)

    def decide(self, table):
        return table.leave()
