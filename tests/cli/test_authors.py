"""The commands and examples for agents' authors."""

import os
import shlex
import sys
from pathlib import Path

import pytest

from tests.support.commands import ROOT, TEST_AGENTS, dealhall, node, program, rows

# As with the environment activated.
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def plays_cleanly(folder, *names):
    own = [row for row in rows(folder / "summary.csv") if row["agent"] in names]
    assert {row["agent"] for row in own} == set(names)
    assert all((row["missed"], row["refused"], row["failed"]) == ("0", "0", "0") for row in own)
    assert all(sum(float(row["match_rate"]) for row in own if row["agent"] == name) > 0 for name in names)


@pytest.mark.parametrize("language", ["python", "js"])
@pytest.mark.slow
def test_a_starter_does_everything_that_new_says_to_do_next(tmp_path, language):
    if language == "js":
        node()
    printed = dealhall("new", "my bot", "--lang", language, cwd=tmp_path).stdout
    run, check, benchmark = (
        shlex.split(line)[1:] for line in printed.splitlines() if line.startswith("  dealhall")
    )
    here = {"cwd": tmp_path / "my bot", "env": ENVIRONMENT}
    dealhall(*run, "--blocks", 2, "--out", "run", **here)
    plays_cleanly(tmp_path / "my bot/run", "my bot")
    assert dealhall(*check, **here).stdout.count("  ok  ") == 12
    said = dealhall(
        benchmark[0], "--blocks", 2, "--name", "mine", "--out", "field", *benchmark[1:], **here
    ).stdout
    plays_cleanly(tmp_path / "my bot/field", "mine")
    assert "carriers_scarce, shipper:" in said
    assert "already exists" in dealhall("new", "my bot", "--lang", language, cwd=tmp_path, status=2).stderr


@pytest.mark.slow
def test_benchmark_says_whom_an_agent_beats(tmp_path):
    said = dealhall(
        "benchmark", "RL", "--role", "carrier", "--seed", 7, "--blocks", 20, "--out", tmp_path
    ).stdout
    wins = {
        row["rival"]
        for row in rows(tmp_path / "comparisons.csv")
        if (row["condition"], row["agent"], row["verdict"]) == ("carriers_scarce", "rl-again", "better")
    }
    beaten = said.partition("carriers_scarce, carrier:")[2].splitlines()[1].removeprefix("    beats ")
    assert {part.split()[0] for part in beaten.split(", ")} == wins
    assert "rl" not in wins


@pytest.mark.slow
def test_benchmark_finds_a_commands_transport_and_gives_no_rank_to_an_agent_that_cannot_play(tmp_path):
    program("mosquitto")
    flags = ["--blocks", 1, "--role", "carrier"]
    dealhall(
        "benchmark", *flags, "--out", tmp_path / "run", "--", sys.executable, ROOT / "examples/mqtt_agent.py"
    )
    plays_cleanly(tmp_path / "run", "mqtt_agent")
    done = dealhall("benchmark", *flags, f"{TEST_AGENTS}:Raiser", status=1, cwd=tmp_path)
    assert "ZeroDivisionError" in done.stdout
    assert "no rank" in done.stderr


def test_the_javascript_and_bare_mqtt_examples_share_a_market_with_zeromq(tmp_path):
    node(), program("mosquitto")
    dealhall("run", ROOT / "examples/mixed.toml", "--blocks", 2, "--out", tmp_path, env=ENVIRONMENT)
    plays_cleanly(tmp_path, "javascript", "bare-mqtt", "opt2")


def test_the_bare_mqtt_example_passes_the_check_on_the_transport_that_it_answers_on():
    program("mosquitto")
    done = dealhall("check", "--role", "shipper", "--", sys.executable, ROOT / "examples/mqtt_agent.py")
    assert "on mqtt" in done.stdout


def test_the_adapter_seats_stock_negmas_negotiators(tmp_path):
    if not (ROOT / ".venv-negmas").exists():
        pytest.skip("NegMAS is not installed: make negmas")
    dealhall("run", ROOT / "examples/negmas.toml", "--blocks", 3, "--out", tmp_path)
    plays_cleanly(tmp_path, "boulware", "tit-for-tat")


@pytest.mark.parametrize(
    ("old", "new", "step", "words"),
    [
        ("", "", None, "It speaks the protocol."),
        ("protocol: 1, ", "", "handshake", "protocol: Field required"),
        ("mine.onopen =", "mine.never =", "handshake", "did not say hello"),
        ("Math.round(price)", "price + 0.5 - 1", "legal play", "bad_terms"),
        ("request: request.id", "id: request.id", "legal play", "Field required"),
        ("if (replies.length)", "if (false)", "legal play", "made no move"),
        (
            'if (frame.type !== "update") return;',
            'if (frame.type === "welcome") return;',
            "unknown fields",
            "TypeError",
        ),
        (
            "request.tables.map",
            "request.tables.filter((ask) => !ask.error).map",
            "an error",
            "refused on purpose",
        ),
        (" && frame.fatal", "", "an error", "status 2"),
        ("&& connect()", "", "reconnection", "cut on purpose"),
        ('if (frame.type === "bye") process.exit(0);', "", "goodbye", "did not exit"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_check_explains_each_way_of_getting_the_protocol_wrong(tmp_path, old, new, step, words):
    source = (ROOT / "examples/agent.mjs").read_text()
    assert old in source
    (tmp_path / "agent.mjs").write_text(source.replace(old, new))
    command = [node(), "--experimental-websocket", tmp_path / "agent.mjs"]
    flags = ["--role", "carrier", "--transport", "ws", "--seconds", 3]
    said = " ".join(dealhall("check", *flags, "--", *command, status=1 if step else 0).stdout.split())
    assert words in said
    assert f"FAIL {step}" in said if step else "FAIL" not in said


def test_agent_names_what_it_lacks():
    bare = {name: value for name, value in os.environ.items() if not name.startswith("DEALHALL")}
    assert "--connect" in dealhall("agent", "r", status=2, env=bare).stderr
    assert (
        "DEALHALL_TOKEN" in dealhall("agent", "r", "--connect", "ws://127.0.0.1:1", status=2, env=bare).stderr
    )
    bare["DEALHALL_TOKEN"] = "some"
    assert "tcp://" in dealhall("agent", "r", "--connect", "127.0.0.1:1", status=2, env=bare).stderr
    silent = dealhall("agent", "r", "--connect", "ws://127.0.0.1:1", "--patience", 1, status=2, env=bare)
    assert "No answer from a hub at ws://127.0.0.1:1" in silent.stderr
