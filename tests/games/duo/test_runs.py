"""Real runs of the duo battle, with the real simulator, and with one that dies or hangs."""

import json
import os
import shutil
import signal
import stat
from pathlib import Path

import pytest

from dealhall.games.duo.referee import cache
from tests.support.commands import dealhall, incidents, marked, processes_marked, rows, start, until
from tests.support.games import events, records
from tests.support.hosting import episodes_done
from tests.support.model_server import ModelServer
from tests.support.studies import write_study

pytestmark = pytest.mark.showdown

AGENTS = [
    {"name": "coordinator", "copies": 2, "roles": ["home"]},
    {"name": "random", "copies": 2, "roles": ["away"]},
]


def study_of(folder, agents=AGENTS, **top):
    return write_study(folder, agents, game="duo", **top)


def with_node(folder, script):
    """An environment whose `node` first runs some JavaScript of ours."""
    (folder / "fault.cjs").write_text(script)
    (fake := folder / "node").write_text(
        f'#!/bin/sh\nexec {shutil.which("node")} -r {folder}/fault.cjs "$@"\n'
    )
    fake.chmod(stat.S_IRWXU)
    return os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"}


def test_without_the_simulator_a_run_names_the_command_and_writes_nothing(tmp_path):
    empty = os.environ | {"DEALHALL_CACHE": str(tmp_path / "cache")}
    assert "dealhall install showdown" in dealhall("run", "duo", status=2, cwd=tmp_path, env=empty).stderr
    assert "Node.js" in dealhall("install", "showdown", status=2, env=empty | {"PATH": ""}).stderr
    assert list(tmp_path.iterdir()) == []


def test_an_unknown_part_is_named_with_the_nearest():
    assert "Did you mean 'showdown'" in dealhall("install", "showdwn", status=2).stderr


def test_installing_again_fetches_nothing(showdown):
    assert f"{cache.VERSION} is already in" in dealhall("install", "Showdown").stdout


def test_the_study_plays_without_a_fault_on_shared_seeds_and_replays_with_no_node(duo_run, tmp_path):
    bare = {"PATH": "", "DEALHALL_CACHE": str(tmp_path)}
    said = dealhall("replay", duo_run, "--verify", "--episode", 17, env=os.environ | bare).stdout
    assert "32 episodes" in said and "I will use" in said and "referee" not in said
    assert incidents(duo_run) == {} and {row["defaults"] for row in rows(duo_run / "outcomes.csv")} == {"0"}
    assert len(rows(duo_run / "outcomes.csv")) == 4 * 32
    moves = json.loads((duo_run / "run.json").read_text())["moves"]
    assert f"{moves:,} moves" in said
    openings = [event["lines"] for event in events(duo_run, "field") if event["turn"] == event["table"] == 1]
    assert openings == openings[:8] * 4 and len({str(lines) for lines in openings}) == 8


@pytest.mark.process
def test_killing_the_simulator_or_the_hub_changes_no_outcome_and_leaves_no_node_behind(tmp_path, showdown):
    study = study_of(tmp_path, blocks=3, hub={"blocks_at_once": 2})
    dealhall("run", study, "--out", tmp_path / "calm")
    with start("run", study, "--out", run := tmp_path / "run", env=marked(tmp_path)) as hub:
        until(lambda: episodes_done(run) >= 1)
        for pid in processes_marked(tmp_path):
            if b"showdown.cjs" in Path(f"/proc/{pid}/cmdline").read_bytes():
                os.kill(pid, signal.SIGKILL)
        until(lambda: episodes_done(run) >= 3)
        hub.kill()
    until(lambda: not processes_marked(tmp_path))
    dealhall("run", study, "--out", run)
    assert rows(run / "outcomes.csv") == rows(tmp_path / "calm/outcomes.csv")


@pytest.mark.parametrize(("fault", "words"), [("process.exit(1)", "It stopped"), ("for (;;);", "no answer")])
def test_a_simulator_that_keeps_failing_on_one_battle_voids_that_episode_alone(
    tmp_path, showdown, fault, words
):
    script = f"""
        const fs = require("fs"), parse = JSON.parse, note = "{tmp_path}/cursed";
        JSON.parse = (text) => {{
          const value = parse(text);
          if (value?.seeds && value.choices.length === 2) {{
            if (!fs.existsSync(note)) fs.writeFileSync(note, text);
            if (fs.readFileSync(note, "utf8") === text) {{ {fault} }}
          }}
          return value;
        }};"""
    study = study_of(tmp_path, rules={"most_turns": 4, "swap": False}, hub={"move_seconds": 24})
    dealhall("run", study, "--out", run := tmp_path / "run", env=with_node(tmp_path, script))
    void = [row for row in rows(run / "outcomes.csv") if row["payoff"] == ""]
    assert len(void) == 4 and len({row["episode"] for row in void}) == 1
    assert {row["n"] for row in rows(run / "summary.csv")} == {"3"}
    assert words in incidents(run)["referee", "failed"]["detail"]
    assert (
        "void. The referee failed."
        in dealhall("replay", run, "--verify", "--episode", void[0]["episode"]).stdout
    )


def test_a_simulator_that_cannot_start_halts_the_run_with_nothing_lost(tmp_path, showdown):
    command = "run", study_of(tmp_path, rules={"most_turns": 2}), "--out", tmp_path / "run"
    broken = with_node(tmp_path, 'throw new Error("No such luck")')
    assert "No such luck" in dealhall(*command, env=broken, status=3).stderr
    dealhall(*command)
    assert {row["payoff"] for row in rows(tmp_path / "run/outcomes.csv")} == {"0"}


def test_a_model_plays_under_each_way_of_talking_from_the_games_own_words(tmp_path, showdown):
    def answer(body):
        return (
            '{"move": "say", "text": "Hello."}' if "You may say or leave" in str(body["messages"]) else None
        )

    conditions = [
        {"name": talk, "rules": {"talk": talk}, "blocks": 1, "episodes": 1} for talk in ("plans", "text")
    ]
    with ModelServer(answer) as server:
        agents = [server.agent(copies=2, roles=["home"]), AGENTS[1]]
        dealhall(
            "run",
            study_of(tmp_path, agents, rules={"most_turns": 2}, conditions=conditions),
            "--out",
            tmp_path / "run",
        )
    assert incidents(tmp_path / "run") == {} and records(tmp_path / "run", "model_call")
    assert events(tmp_path / "run", "accept") and not any(
        "text" in e for e in events(tmp_path / "run", "offer")
    )
    prompts = [body["messages"][-1]["content"] for body in server.asked]
    assert all("Your choices: " in prompt and "worth" not in prompt for prompt in prompts)
    assert any(" uses " in prompt and 'says "Hello."' in prompt for prompt in prompts)


def test_a_battle_can_be_forked_with_another_player(duo_run, tmp_path):
    point = "--episode", 9, "--turn", 6, "--seat", "away-1"
    assert (
        "random in place of greedy"
        in dealhall("fork", duo_run, *point, "--use", "random", "--out", tmp_path / "f").stdout
    )
    dealhall("replay", tmp_path / "f", "--verify")
