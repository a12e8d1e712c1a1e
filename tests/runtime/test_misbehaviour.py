"""Agents that hang, crash, flood, send rubbish or cheat, as real processes."""

import signal
import sys

import pytest

from dealhall.runtime.processes import LOG_BYTES
from tests.support.commands import ROOT, dealhall, incidents, marked, processes_marked, rows, start, until
from tests.support.studies import ours, write_study

pytestmark = pytest.mark.process

ROGUE = str(ROOT / "tests/support/rogue.py")


def command(name, *words):
    return {"name": name, "command": [sys.executable, *words], "roles": ["carrier"], "env": ["TEST_TOKEN"]}


BAD = [
    *(ours(kind) for kind in ("Raiser", "Hanger", "Cheat", "Dier")),
    *(command(way, ROGUE, way) for way in ("flood", "rubbish", "print")),
    command("stillborn", "-c", "raise SystemExit('no licence')"),
    command("mute", "-c", "import time; time.sleep(3600)"),
]


def test_each_bad_agent_costs_only_itself_and_the_results_say_what_it_did(tmp_path):
    hub = {"move_seconds": 3, "join_seconds": 12, "restarts": 1}
    study = write_study(tmp_path, ["r", "opt", *BAD], blocks=3, episodes=4, hub=hub)
    done = dealhall("run", study, "--out", (run := tmp_path / "run"), env=marked(tmp_path))
    assert processes_marked(tmp_path) == []

    # The good agents get just what they would if every bad one had politely left.
    (tmp_path / "polite.py").write_text(
        "from dealhall import Agent\nclass P(Agent):\n decide = lambda s, t: t.leave()"
    )
    polite = [{"name": bad["name"], "use": "polite.py:P", "roles": ["carrier"]} for bad in BAD]
    dealhall(
        "run", write_study(tmp_path, ["r", "opt", *polite], blocks=3, episodes=4), "--out", tmp_path / "calm"
    )
    rough, calm = (
        [row | {"defaults": 0} for row in rows(f / "outcomes.csv")] for f in (run, tmp_path / "calm")
    )
    assert rough == calm

    carriers = {row["agent"]: row for row in rows(run / "summary.csv") if row["role"] == "carrier"}
    faults = {
        name: [key for key in ("missed", "refused", "failed") if row[key] != "0"]
        for name, row in carriers.items()
    }
    expected = {bad["name"]: ["missed"] for bad in BAD} | {"raiser": ["failed"], "cheat": ["refused"]}
    assert faults == expected | {"r": [], "opt": []}
    found = incidents(run)
    assert found.keys() >= {("hanger", "absent"), ("flood", "expelled"), ("rubbish", "rubbish")}
    assert found.keys() >= {("dier", "gave_up"), ("stillborn", "never_joined"), ("mute", "never_joined")}
    assert found["dier", "crashed"]["times"] == 2
    assert found["dier", "crashed"]["detail"] == "It exited with status 7. It printed: =dying words"
    causes = (run / "incidents.csv").read_text()
    assert all(words in causes for words in ("no licence", "ZeroDivisionError", "above the lane's ceiling"))
    assert str(run / "incidents.csv") in done.stdout
    assert "ZeroDivisionError" in (run / "logs/raiser.carrier.log").read_text()
    assert (run / "logs/print.carrier.log").stat().st_size < LOG_BYTES + 2**20
    assert "Verified" in dealhall("replay", run, "--verify").stdout


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_no_process_is_left_behind_however_the_run_ends(tmp_path, number):
    study = write_study(tmp_path, ["r", ours("Spawner")], hub={"move_seconds": 600})
    with start("run", study, "--out", tmp_path / "run", env=marked(tmp_path)) as run:
        try:
            until((tmp_path / "run/logs/spawner.carrier.log").exists)
            assert len(processes_marked(tmp_path)) >= 7  # The hub, its reaper, three agents and two strays.
        finally:
            run.send_signal(number)
        output = run.communicate(timeout=30)[0]
    until(lambda: processes_marked(tmp_path) == [], 10)
    if number != signal.SIGKILL:
        assert run.returncode == 128 + number
        assert "resumes" in output
        assert "Traceback" not in output
