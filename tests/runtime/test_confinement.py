"""What an outside agent can and cannot reach, tried by real agents in real sandboxes."""

import asyncio
import os
import shutil
import socket
import subprocess
import sys

import pytest

from dealhall import Halted, open_run
from dealhall.journal.entries import Kind
from dealhall.journal.store import Journal
from dealhall.runtime.confinement.sandbox import obstacle
from dealhall.runtime.run import Run, RunObserver
from dealhall.study.loading import load_study
from tests.support.commands import COMMAND, ROOT, dealhall, incidents, program, rows, start, until
from tests.support.hosting import episodes_done
from tests.support.studies import write_study

LEAVER = "from dealhall import Agent\nclass Bot(Agent):\n def decide(self, table): return table.leave()\n"
# As a user with no privileges, even where the tests run as root.
AS_A_USER = ["--user", "--map-user=1000", "--map-group=1000"]


def carrier(name, use, **more):
    return {"name": name, "use": use, "roles": ["carrier"], **more}


def bot(line):
    return LEAVER.replace("return table", f"{line}; return table")


def got(run):
    with Journal(run) as journal:
        return next(e.body["data"] for e in journal.of_episodes(range(1, 2)) if e.kind == Kind.RECORD)


def probe(folder, before=(), **grants):
    """The names of the tries that worked."""
    if cause := obstacle():
        pytest.skip(f"This system cannot confine: {cause}")
    shutil.copy(ROOT / "tests/support/prober.py", folder)
    for name, text in {"rival.py": LEAVER, "data.txt": "numbers", ".env": "KEY=1"}.items():
        (folder / name).write_text(text)
    with socket.create_server(("127.0.0.1", 0)) as server:
        tries = {
            **{name: ["read", name] for name in ("prober.py", "rival.py", "data.txt", ".env", "study.toml")},
            "journal": ["read", str(folder / "run/journal.db")],
            "write beside": ["write", "new.txt"],
            "write itself": ["write", "prober.py"],
            "write in the run": ["write", str(folder / "run/new.txt")],
            "scratch": ["scratch", 0],
            "key": ["variable", "HOSTS_KEY"],
            "others' key": ["in_any_environment", "HOSTS_OTHER_KEY"],
            "signal": ["signal", os.getpid()],
            "network": ["connect", server.getsockname()[1]],
            "100 MiB": ["allocate", 100],
            "1,200 MiB": ["allocate", 1200],
            "10 processes": ["spawn", 10],
            "60 processes": ["spawn", 60],
        }
        entry = carrier("prober", "prober.py:Prober", options={"tries": tries}, **grants)
        entries = ["r", entry, carrier("rival", "rival.py:Bot")]
        study = write_study(
            folder, entries, blocks=1, episodes=1, hub={"move_seconds": 120}
        )  # For all tries.
        keys = os.environ | {"HOSTS_KEY": "one", "HOSTS_OTHER_KEY": "two"}
        subprocess.run([*before, *COMMAND, "run", study, "--out", folder / "run"], env=keys, check=True)
    assert not incidents(folder / "run")
    return {name for name, result in got(folder / "run").items() if result}


@pytest.mark.parametrize(
    "privileged",
    [True, pytest.param(False, marks=pytest.mark.process)],
    ids=["as the tests' user", "with no privileges"],
)
def test_an_agent_has_its_own_file_and_a_scratch_folder_and_nothing_else(tmp_path, privileged):
    before = [] if privileged else [program("unshare"), *AS_A_USER]
    worked = probe(tmp_path, before, memory_gib=1.0, processes=40)
    if not privileged and os.geteuid() == 0:  # To the kernel it is still root, whose processes have no limit.
        worked.discard("60 processes")
    assert worked == {"prober.py", "scratch", "100 MiB", "10 processes"}
    assert not list(tmp_path.rglob("new.txt"))


@pytest.mark.process
def test_its_entry_grants_more_but_a_granted_folder_holds_back_runs_studies_and_rivals(tmp_path):
    assert probe(tmp_path, files=["."], env=["HOSTS_KEY"], network=True) == {
        *("prober.py", "scratch", "100 MiB", "10 processes"),
        *("data.txt", "key", "network", "1,200 MiB", "60 processes"),
    }


def test_a_failure_that_confinement_caused_names_the_key_to_set(tmp_path):
    (tmp_path / "data.txt").write_text("numbers")
    lacks = {
        "files": "open('data.txt')",
        "env": "__import__('os').environ['HOSTS_KEY']",
        "network": "__import__('socket').create_connection(('127.0.0.1', 9))",
        "memory_gib": "bytearray(2**33)",
    }
    for key, line in lacks.items():
        (tmp_path / f"needs_{key}.py").write_text(bot(line))
    entries = [carrier(key, f"needs_{key}.py:Bot") for key in lacks]
    study = write_study(tmp_path, ["r", *entries], blocks=1, episodes=1)
    done = dealhall("run", study, "--out", tmp_path / "run", env=os.environ | {"HOSTS_KEY": "one"})
    for key in lacks:
        assert f"with {key} " in incidents(tmp_path / "run")[key, "failed"]["detail"]
    assert 'files = ["data.txt"]' in done.stderr


@pytest.mark.process
def test_processes_that_together_pass_the_memory_limit_end_only_their_agent(tmp_path):
    child = "import time; held = b'x' * 200 * 2**20; time.sleep(30)"
    line = (
        f"[__import__('subprocess').Popen([{sys.executable!r}, '-c', {child!r}]) for _ in range(4)][0].wait()"
    )
    (tmp_path / "bot.py").write_text(bot(line))
    entries = ["r", carrier("bot", "bot.py:Bot", memory_gib=0.6)]
    study = write_study(tmp_path, entries, blocks=1, episodes=1, hub={"restarts": 0, "move_seconds": 30})
    dealhall("run", study, "--out", tmp_path / "run")
    assert "together used over 0.6 GiB" in incidents(tmp_path / "run")["bot", "crashed"]["detail"]
    assert {row["defaults"] for row in rows(tmp_path / "run/outcomes.csv") if row["agent"] == "r"} == {"0"}


@pytest.mark.process
def test_a_system_that_cannot_confine_asks_for_trust(tmp_path):
    (tmp_path / "bot.py").write_text(LEAVER)
    study = write_study(tmp_path, ["r", carrier("bot", "bot.py:Bot")], blocks=1, episodes=1)
    forbid = 'echo 0 > /proc/sys/user/max_user_namespaces && exec "$@"'  # Within this namespace alone.
    command = [program("unshare"), "--map-root-user", "sh", "-c", forbid, "-", *COMMAND, "run", study]
    refused = subprocess.run([*command, "--out", tmp_path / "run"], capture_output=True, text=True)
    assert (refused.returncode, (tmp_path / "run").exists()) == (2, False)
    assert "add --trust" in refused.stderr
    subprocess.run([*command, "--out", tmp_path / "run", "--trust"], check=True)
    assert {row["defaults"] for row in rows(tmp_path / "run/outcomes.csv")} == {"0"}


@pytest.mark.process
def test_a_run_never_mixes_two_versions_of_a_file_that_an_agent_can_read(tmp_path):
    (tmp_path / "bot.py").write_text(bot("import helper; __import__('time').sleep(0.002)"))
    (helper := tmp_path / "helper.py").write_text("SHARE = 1\n")
    (data := tmp_path / "data.txt").write_text("numbers")
    entry = carrier("bot", "bot.py:Bot", files=["data.txt"])
    words = "run", write_study(tmp_path, ["r", entry], blocks=30, episodes=10), "--out", tmp_path / "run"
    with start(*words) as process:
        until(lambda: episodes_done(tmp_path / "run"))
        process.kill()
    helper.write_text("SHARE = 2\n")
    assert "helper.py has changed" in dealhall(*words, status=2).stderr
    helper.write_text("SHARE = 1\n")
    assert "already finished" not in dealhall(*words).stdout
    data.write_text("other numbers")
    assert "data.txt has changed" in dealhall(*words, status=2).stderr


@pytest.mark.process
def test_an_edit_in_mid_run_does_not_reach_an_agent_that_is_started_afresh(tmp_path):
    (file := tmp_path / "bot.py").write_text(bot("print('old'); __import__('time').sleep(0.01)"))
    conditions = [{"name": name, "blocks": 10, "episodes": 5} for name in ("first", "again")]
    study = write_study(tmp_path, ["r", carrier("bot", "bot.py:Bot")], conditions=conditions)
    with start("run", study, "--out", tmp_path / "run") as process:
        until((log := tmp_path / "run/logs/bot.carrier.log").exists)
        file.write_text(bot("print('new')"))
        assert episodes_done(tmp_path / "run") < 50
        assert process.wait(60) == 0
    assert set(log.read_text().split()) == {"old"}


def test_a_change_to_a_file_too_large_to_copy_halts_the_run_before_any_move_made_from_it(tmp_path):
    with (weights := tmp_path / "weights.bin").open("wb") as file:
        file.write(b"A")
        file.truncate(2**26 + 1)
    (tmp_path / "bot.py").write_text(LEAVER.replace("leave()", "leave(note=open('weights.bin').read(1))"))
    entry = carrier("bot", "bot.py:Bot", files=["weights.bin"])

    class Trainer(RunObserver):
        def advanced(self, hub):
            if hub.episodes >= 2:
                with weights.open("r+b") as file:
                    file.write(b"B")

    study = load_study(write_study(tmp_path, ["r", entry], blocks=1, episodes=20))
    with Run(study, tmp_path / "run") as run, pytest.raises(Halted, match=r"weights\.bin has changed"):
        asyncio.run(run.play(Trainer()))
    assert set(open_run(tmp_path / "run", private=True).moves["note"].drop_nulls()) == {"A"}


def test_a_granted_setting_may_not_change_within_a_run_but_a_key_may(tmp_path):
    (tmp_path / "bot.py").write_text(LEAVER)
    entry = carrier("bot", "bot.py:Bot", env=["GREED", "MY_API_KEY"])
    words = "run", write_study(tmp_path, ["r", entry], blocks=1), "--out", tmp_path / "run"
    dealhall(*words, env=os.environ | {"GREED": "1", "MY_API_KEY": "old"})
    dealhall(*words, env=os.environ | {"GREED": "1", "MY_API_KEY": "new"})
    assert (
        "the variable GREED has changed" in dealhall(*words, env=os.environ | {"GREED": "2"}, status=2).stderr
    )
