"""Runs the real `dealhall` command, and reads what it leaves."""

import asyncio
import csv
import io
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

import pytest

from dealhall.cli import main

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "dealhall"]
TEST_AGENTS = Path(__file__).with_name("agents.py")


def dealhall(*words, status=0, cwd=None, env=None, **options):
    """In this process where it can be, which saves a second of imports. Agents are real processes anyway."""
    other_imports = env is not None and env.get("PYTHONPATH") != os.environ.get("PYTHONPATH")
    if options or other_imports or asyncio._get_running_loop():  # Playwright keeps one running.
        return dealhall_process(*words, status=status, cwd=cwd, env=env, **options)
    out, err, code, words = io.StringIO(), io.StringIO(), 0, list(map(str, words))
    with (
        mock.patch.dict(os.environ, env or {}, clear=env is not None),
        chdir(cwd or "."),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            main(words)
        except SystemExit as exit:
            code = exit.code or 0
    return _checked(subprocess.CompletedProcess(words, code, out.getvalue(), err.getvalue()), status)


def dealhall_process(*words, status=0, timeout=200, **options):
    pipes = {"capture_output": True, "text": True}
    return _checked(subprocess.run([*COMMAND, *map(str, words)], timeout=timeout, **pipes | options), status)


def _checked(done, status):
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


def start(*words, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen([*COMMAND, *map(str, words)], **pipes | options)


def rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def incidents(folder):
    found = json.loads((folder / "run.json").read_text())["incidents"]
    return {(incident["agent"], incident["kind"]): incident for incident in found}


def until(condition, seconds=60):
    limit = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < limit, "waited in vain"
        time.sleep(0.02)
    return result


def processes_marked(mark):
    """The ids of living processes that inherited TEST_TOKEN=mark."""
    found = []
    for path in Path("/proc").glob("[0-9]*/environ"):
        try:
            if f"TEST_TOKEN={mark}".encode() in path.read_bytes().split(b"\0"):
                found.append(int(path.parent.name))
        except OSError:
            continue
    return found


def marked(mark):
    if not Path("/proc/self/environ").exists():
        pytest.skip("finding processes needs /proc")
    return {**os.environ, "TEST_TOKEN": str(mark)}


def program(name):
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") or pytest.skip(
        f"{name} is not installed"
    )


def node():
    path = program("node")
    if subprocess.run([path, "--experimental-websocket", "-e", "WebSocket"], capture_output=True).returncode:
        pytest.skip("Node is older than 20.10")
    return path
