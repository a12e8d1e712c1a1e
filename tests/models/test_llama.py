"""`llm` against a real llama.cpp server. The model is tiny, so this shows only the plumbing."""

import json
import os
import re
import socket
import subprocess
import urllib.request
from contextlib import suppress

import pytest

from tests.support.commands import ROOT, dealhall, rows, until
from tests.support.games import events, records
from tests.support.studies import write_study

pytestmark = [pytest.mark.model, pytest.mark.patient]

LLAMA = ROOT / ".venv-llama"
KEY = "a-key-for-the-tests"
# Left alone, a model this small rambles until it is cut off. The bias has it close its strings early.
# A seed is not enough: what the server has cached from earlier requests changes its sums, and so its words.
REQUEST = {"temperature": 0.3, "seed": 1, "logit_bias": [['",', 9], ['"}', 9], ['."', 9]]}
OPTIONS = {"model": "small", "max_tokens": 200, "attempts": 2, "concurrency": 1, "request": REQUEST}
OPTIONS |= {"seconds": 500}  # A busy machine must not make it late.


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    if not (LLAMA / "small.gguf").exists():
        pytest.skip("needs llama.cpp and the small model: make models")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    flags = [
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "-c",
        "4096",
        "-np",
        "1",
        "-t",
        "1",
        "--api-key",
        KEY,
    ]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def ready():
        assert server.poll() is None
        with suppress(OSError), opener.open(f"http://127.0.0.1:{port}/health"):
            return True

    with (tmp_path_factory.mktemp("llama") / "log").open("w") as log:
        command = [LLAMA / "bin/llama-server", "-m", LLAMA / "small.gguf", *flags]
        with subprocess.Popen(command, stdout=log, stderr=log) as server:
            try:
                until(ready)
                yield os.environ | {"OPENAI_BASE_URL": f"http://127.0.0.1:{port}/v1", "OPENAI_API_KEY": KEY}
            finally:
                server.kill()


def model(role, **options):
    return {"name": "llm", "roles": [role], "options": OPTIONS | options}


GAMES = {
    "freight": (
        [model("carrier"), {"name": "r", "roles": ["shipper"], "copies": 2}],
        {"turns": 4, "lane_price_max": 1500},
    ),
    "allocation": ([model("buyer"), "careful"], {"exchanges": 1}),
    "committee": (
        [model("general", trust="beta"), "hard-bargainer", "blocker"],
        {"rounds": 3, "issues": 2, "quorum": 3},
    ),
    "bargain": ([model("first"), "boulware"], {"turns": 2, "issues": 2, "options": 3}),
    "duo": (
        [
            model("home"),
            {"name": "coordinator", "roles": ["home"]},
            {"name": "greedy", "roles": ["away"], "copies": 2},
        ],
        {"exchanges": 1, "most_turns": 1, "swap": False},
    ),
}


def study(folder, game):
    agents, rules = GAMES[game]
    return write_study(folder, agents, game=game, rules=rules, blocks=1, episodes=1)


@pytest.mark.parametrize("game", GAMES)
def test_it_plays_every_game_with_structured_output(tmp_path, llama, game, request):
    if game == "duo":
        request.getfixturevalue("showdown")
    dealhall("run", study(tmp_path, game), "--out", run := tmp_path / "run", env=llama, timeout=600)
    calls = records(run, "model_call")
    assert {(call["structured"], call.get("estimated")) for call in calls} == {("schema", None)}
    assert all(
        call["prompt_tokens"] > 200 and call["completion_tokens"] and call["seconds"] for call in calls
    )
    assert any(call["problem"] is None for call in calls)
    (usage,) = rows(run / "models.csv")
    assert int(usage["first_try"]) <= int(usage["moves"]) <= int(usage["calls"]) == len(calls)
    assert all(
        "no usable reply" in event["reason"] for event in events(run, "defaulted") if "reason" in event
    )
    assert {row["kind"] for row in rows(run / "incidents.csv")} <= {"refused", "failed"}
    dealhall("replay", run, "--verify")


def test_without_structured_output_every_move_is_still_clear_or_given_up(tmp_path, llama):
    agents = [model("shipper", structured="none", max_tokens=60), {"name": "r", "roles": ["carrier"]}]
    path = write_study(tmp_path, agents, rules={"turns": 2}, blocks=1, episodes=1)
    dealhall("run", path, "--out", run := tmp_path / "run", env=llama, timeout=600)
    calls = records(run, "model_call")
    assert {call["structured"] for call in calls} == {"none"}
    assert bool(events(run, "defaulted")) or calls[-1]["problem"] is None


def test_a_wrong_key_is_reported_at_the_start(tmp_path, llama):
    wrong = llama | {"OPENAI_API_KEY": "another-key"}
    said = dealhall("run", study(tmp_path, "freight"), "--out", tmp_path / "run", env=wrong, status=2).stderr
    assert re.search("401.*OPENAI_API_KEY", said)
    assert not (tmp_path / "run").exists()


def test_a_token_budget_halts_the_run_and_resuming_repeats_no_call(tmp_path, llama):
    command = "run", study(tmp_path, "freight"), "--out", tmp_path / "run"
    dealhall(*command, "--token-budget", 1, env=llama, status=3, timeout=600)
    before = records(tmp_path / "run", "model_call")
    dealhall(*command, env=llama, timeout=600)
    after = records(tmp_path / "run", "model_call")
    assert 0 < len(before) <= 2
    assert after[: len(before)] == before
    assert len({call["id"] for call in after}) == len(after)


def test_it_labels_a_dialogue_as_a_second_reader(tmp_path, llama):
    (tmp_path / "chat.csv").write_text("speaker,text\nAnn,I take the lamp.\nBo,Deal.\n")
    dealhall("import", "chat", tmp_path / "chat.csv", "--items", "lamp=1,mug=2", "--out", tmp_path / "run")
    dealhall("analyze", tmp_path / "run", "--model", "small", env=llama, timeout=600)
    line = json.loads((tmp_path / "run/agreements.jsonl").read_text())
    label, call = line["model_labelled"], json.loads((tmp_path / "run/model_labels.jsonl").read_text())
    assert (label["model"], call["structured"], line["spoken"]["Ann"]) == (
        "small",
        "schema",
        {"lamp": 1, "mug": 0},
    )
    assert "problem" in label or 0 <= label["risk"] <= 1
