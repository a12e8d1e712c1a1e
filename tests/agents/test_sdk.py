import subprocess
import sys
import textwrap

import pytest

from dealhall.journal.entries import Kind
from tests.support.commands import dealhall, rows
from tests.support.simulation import Simulation
from tests.support.studies import ours, write_study


def study_of(folder, body, role="shipper", others=("r", "rv"), **more):
    source = "import asyncio, time, numpy\nfrom dealhall import Agent\nclass Mine(Agent):\n"
    (folder / "mine.py").write_text(source + textwrap.indent(textwrap.dedent(body), "    "))
    other = "carrier" if role == "shipper" else "shipper"
    field = [{"name": name, "roles": [other]} for name in others]
    return write_study(folder, [{"use": f"{folder}/mine.py:Mine", "roles": [role]}, *field], **more)


def deciding(folder, expression):
    return Simulation(study_of(folder, f"def decide(self, table): return {expression}", blocks=1)).run()


@pytest.mark.parametrize("price", ["1234.4", "numpy.float32(1233.6)", "numpy.int64(1234)"])
def test_a_price_is_rounded_to_a_whole_cent(tmp_path, price):
    assert deciding(tmp_path, f"table.propose(price={price})").events("offer")[0]["terms"] == {"price": 1234}


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("1 / 0", "ZeroDivisionError: division by zero (mine.py, line 4)"),
        ("None", "returned None"),
        ("table.accept()", "no offer to accept"),
        ("table.say('only words')", "ended with a say"),
        ("table.others[0].leave()", "moved at another"),
        ("table.propose(price=float('nan'))", "NaN"),
        ("table.leave(text='\\ud800')", "could not be sent"),
        ("table.leave(note=object())", "could not be sent"),
        ("table.leave(note='x' * 9_000_000)", "could not be sent"),
    ],
)
def test_a_fault_in_decide_forfeits_that_move_at_once_and_says_why(tmp_path, expression, words):
    run = deciding(tmp_path, f"{expression} if table.id == 1 else table.propose(price=1)")
    first = run.events("defaulted")[0]
    assert (first["cause"], first["table"]) == ("failed", 1)
    assert words in first["reason"]
    assert {event["table"] for event in run.events("offer")} == {2}
    assert run.now < 5


def test_a_refused_agent_is_asked_again_and_told_why(tmp_path):
    run = deciding(tmp_path, "table.leave(note=table.error) if table.error else table.propose(price=10**9)")
    assert "1000000000 cents is above" in run.events("leave")[0]["note"]


def test_each_decision_shows_at_the_later_tables_of_the_same_turn(tmp_path):
    run = deciding(tmp_path, "table.leave(note=table.others[0].status)")
    assert [event["note"] for event in run.events("leave")[:2]] == ["open", "left"]


def test_an_agent_remembers_within_a_block_and_never_across(tmp_path):
    body = """
        def __init__(self): self.seen = []
        def begin(self, episode): self.seen.append("begin")
        def observe(self, event, episode): self.seen.append(event["type"])
        def decide(self, table): return table.leave()
        def end(self, episode): episode.record("seen", self.seen)
    """
    run = Simulation(study_of(tmp_path, body, others=["r"])).run()
    day = ["begin", "leave", "result"]
    assert [record["data"] for record in run.bodies(Kind.RECORD)] == [day, day * 2, day, day * 2]


def test_a_fault_outside_decide_is_reported_beside_the_results(tmp_path):
    body = """
        def decide(self, table): return table.leave()
        def end(self, episode): episode.record("memory", {1, 2})
    """
    incident = Simulation(study_of(tmp_path, body)).run().bodies(Kind.INCIDENT)[0]
    assert (incident["agent"], incident["kind"]) == ("Mine", "error")
    assert "end() raised TypeError: A set cannot be sent" in incident["detail"]


@pytest.mark.full_size
def test_an_async_agent_gets_the_same_outcomes_as_its_plain_twin(tmp_path):
    for kind in ("Taker", "AsyncTaker"):
        study = write_study(tmp_path, ["opt", ours(kind, name="mine")], blocks=6)
        dealhall("run", study, "--out", tmp_path / kind)
    assert rows(tmp_path / "Taker/outcomes.csv") == rows(tmp_path / "AsyncTaker/outcomes.csv")


def test_an_async_agent_plays_its_episodes_side_by_side(tmp_path):
    body = """
        capacity = 3
        everyone = asyncio.Barrier(3)
        async def decide(self, table):
            await self.everyone.wait()
            return table.leave()
    """
    dealhall("run", study_of(tmp_path, body, others=["r"], blocks=3), "--out", tmp_path / "run")
    shipper = rows(tmp_path / "run/summary.csv")[0]
    assert (shipper["moves"], shipper["missed"]) == ("6", "0")


def test_an_agents_process_loads_neither_the_rules_nor_anything_heavy():
    code = "import sys, dealhall.agents.__main__ as m; m.load_agent('opt2'); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "dealhall.games.freight.agents.opt2" in loaded
    assert not {"scipy", "numpy", "pydantic", "rich", "typer", "dealhall.market", "dealhall.broker"} & set(
        loaded
    )


IN_WAVES = """
capacity = 8
@classmethod
def decide_many(cls, due):
    assert len({agent for agent, _ in due}) == len(due)
    if any(%s for _, table in due):
        raise ValueError("unlucky")
    left = numpy.array([sum(other.status == "left" for other in table.others) for _, table in due])
    return [table.leave(note=f"{n} left, among {len(due)}") for n, (_, table) in zip(left, due)]
"""


def test_many_blocks_are_decided_at_once_and_each_blocks_tables_in_order(tmp_path):
    run = Simulation(study_of(tmp_path, IN_WAVES % False, blocks=5, episodes=1)).run()
    assert [event["note"] for event in run.events("leave")] == ["0 left, among 5", "1 left, among 5"] * 5


def test_a_fault_in_a_wave_costs_only_the_table_that_caused_it(tmp_path):
    body = IN_WAVES % "(table.episode.number, table.id) == (3, 2)"
    run = Simulation(study_of(tmp_path, body, blocks=5, episodes=1)).run()
    assert [(event["table"], event["reason"][:19]) for event in run.events("defaulted")] == [
        (2, "ValueError: unlucky")
    ]


def test_a_subclasss_own_decide_is_not_passed_over_for_its_parents_decide_many(tmp_path):

    study = study_of(tmp_path, "pass", blocks=3, episodes=1)
    (tmp_path / "mine.py").write_text(
        "from dealhall.games.freight.agents.ml import ML\n"
        "class Mine(ML):\n    def decide(self, table): return table.leave(note='mine')\n"
    )
    assert [event.get("note") for event in Simulation(study).run().events("leave")] == ["mine"] * 6
