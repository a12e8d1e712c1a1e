import sys

import pytest

from tests.support.commands import ROOT, dealhall, node, program


@pytest.mark.mosquitto
def test_the_bare_mqtt_example_passes_the_check_on_the_transport_that_it_answers_on():
    program("mosquitto")
    done = dealhall(
        "check", "--role", "shipper", "--seconds", 5, "--", sys.executable, ROOT / "examples/mqtt_agent.py"
    )
    assert "on mqtt" in done.stdout


@pytest.mark.node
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
    waits_in_vain = words in (
        "did not say hello",
        "made no move",
        "refused on purpose",
        "cut on purpose",
        "did not exit",
    )
    flags = ["--role", "carrier", "--transport", "ws", "--seconds", 4 if waits_in_vain else 60]
    said = " ".join(dealhall("check", *flags, "--", *command, status=1 if step else 0).stdout.split())
    assert words in said
    assert f"FAIL {step}" in said if step else "FAIL" not in said


@pytest.mark.process
@pytest.mark.parametrize("game", ["allocation", "committee"])
def test_it_judges_the_candidates_own_moves_whichever_seat_it_holds(tmp_path, game):
    (tmp_path / "a.py").write_text(
        "from dealhall import Agent\nclass A(Agent):\n    def decide(self, table): return table.propose(x=1)"
    )
    command = sys.executable, "-m", "dealhall", "agent", "a.py:A"
    said = " ".join(dealhall("check", "--game", game, "--", *command, status=1, cwd=tmp_path).stdout.split())
    assert "FAIL legal play Its move at table 1" in said


@pytest.mark.process
@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("if table.turn == 10: 1 / 0", "on turn 10: ZeroDivisionError: division by zero (a.py, line 4)."),
        # By then the check is past its first steps.
        ("if table.episode.number > 2: 1 / 0", "ZeroDivisionError: division by zero (a.py, line 4)."),
        ("return table.propose(price=12345678)", "A price of $123,456.78 is above"),
    ],
    ids=["late turn", "late episode", "refusal"],
)
def test_a_fault_of_the_strategy_is_named_and_not_blamed_on_the_connection(tmp_path, fault, words):
    (tmp_path / "a.py").write_text(
        f"from dealhall import Agent\nclass A(Agent):\n    def decide(self, table):\n        {fault}\n"
        "        return table.propose(price=table.limits.best)"
    )
    command = "--role", "carrier", "--", sys.executable, "-m", "dealhall", "agent", "a.py:A"
    said = " ".join(dealhall("check", *command, status=1, cwd=tmp_path).stdout.split())
    assert "ok handshake FAIL legal play" in said and words in said and "WebSocket" not in said
