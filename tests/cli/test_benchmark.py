import sys

import pytest

from dealhall.analysis.diagnosis.versions import earlier_version
from dealhall.protocol.registry import own_games
from dealhall.study.authoring import authoring_of
from dealhall.study.benchmark import load_benchmark
from dealhall.study.lineups import plans
from tests.support.authors import plays_cleanly
from tests.support.commands import ROOT, TEST_AGENTS, dealhall, program, rows


@pytest.mark.full_size
def test_it_says_whom_an_agent_beats(tmp_path):
    flags = "--game", "allocation", "--seed", 7, "--blocks", 12, "--out", tmp_path
    said = dealhall("benchmark", "Anchorer", *flags).stdout
    compared = [row for row in rows(tmp_path / "comparisons.csv") if row["agent"] == "anchorer-again"]
    wins = {row["rival"] for row in compared if row["verdict"] == "better"}
    beaten = said.partition("as_buyer, buyer:")[2].splitlines()[1].removeprefix("    beats ")
    assert {part.split()[0] for part in beaten.split(", ")} == wins
    assert len(compared) == 5 and "anchorer" not in wins


def test_in_freight_it_adds_a_seat_to_each_market_and_plays_whole_cycles_of_line_ups():
    study = load_benchmark(authoring_of("freight"), ["RL"], None, ["carrier"], {}).study
    assert (study.focus, len(study.agents)) == ("rl-again", 19)
    assert [(c.name, *c.seats.values(), c.blocks, c.episodes) for c in study.conditions] == [
        ("balanced", 9, 10, 40, 12),
        ("carriers_scarce", 9, 8, 45, 12),
        ("shippers_scarce", 7, 10, 72, 12),
    ]


@pytest.mark.mosquitto
def test_it_finds_a_commands_transport(tmp_path):
    program("mosquitto")
    flags = "--blocks", 1, "--role", "carrier", "--out", tmp_path
    dealhall("benchmark", *flags, "--", sys.executable, ROOT / "examples/mqtt_agent.py")
    plays_cleanly(tmp_path, "mqtt_agent")


@pytest.mark.process
def test_an_agent_that_cannot_play_has_no_rank(tmp_path):
    done = dealhall(
        "benchmark", "--game", "allocation", "--blocks", 1, f"{TEST_AGENTS}:Raiser", status=1, cwd=tmp_path
    )
    assert "ZeroDivisionError" in done.stdout
    assert "no rank" in done.stderr


def seatings(study):
    """For each version, every block's seed and who sits where, with the version itself unnamed."""
    found = {}
    for plan in plans(study):
        seats = [(place.seat, place.agent.startswith("Raiser") or place.agent) for place in plan.places]
        found.setdefault(plan.condition.endswith("_old"), []).append((plan.block, plan.seed, seats))
    return found[False], found[True]


@pytest.mark.parametrize("game", own_games())
def test_two_versions_get_the_same_seeds_seats_and_opponents(game):
    authoring, use = authoring_of(game), f"{TEST_AGENTS}:Raiser"
    study = load_benchmark(authoring, [use], None, authoring.roles_for(None), {}, use, blocks=3).study
    new, old = seatings(study)
    assert new == old
    assert earlier_version(study)[:2] == ("Raiser", "Raiser-old")
    # With a second seat, a change to one role would show as a gain in the other.
    assert max(sum(agent is True for _, agent in seats) for *_, seats in new) == 1


def test_two_versions_meet_in_each_role_the_markets_that_they_would_in_that_role_alone():
    authoring, use = authoring_of("freight"), f"{TEST_AGENTS}:Raiser"
    both, *alone = (
        seatings(load_benchmark(authoring, [use], None, roles, {}, use, blocks=2, seed=1).study)[0]
        for roles in (["shipper", "carrier"], ["shipper"], ["carrier"])
    )
    assert sorted(map(repr, both)) == sorted(map(repr, alone[0] + alone[1]))


def test_two_versions_with_the_network_get_different_markets():
    use, grants = f"{TEST_AGENTS}:Raiser", {"network": True}
    study = load_benchmark(authoring_of("freight"), [use], None, ["carrier"], grants, use, blocks=1).study
    new, old = ({seed for _, seed, seats in side if True in dict(seats).values()} for side in seatings(study))
    assert new and old and not new & old


VERSION = """
from dealhall.games.allocation.agents.careful import Careful
from settings import FORGETS

class Bot(Careful):
    def decide(self, table):
        move = super().decide(table)
        return table.commit({self.me: {}}) if FORGETS and move["type"] == "commit" else move
"""


@pytest.mark.process
def test_two_versions_with_one_file_name_and_class_get_a_verdict_and_what_changed(tmp_path):
    for name in ("new", "old"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "agent.py").write_text(VERSION)
        (tmp_path / name / "settings.py").write_text(f"FORGETS = {name == 'old'}")
    flags = "--game", "allocation", "--seed", 7, "--blocks", 8, "--out", "run"
    said = dealhall(
        "benchmark", "new/agent.py:Bot", "--against", "old/agent.py:Bot", *flags, cwd=tmp_path
    ).stdout
    assert "Bot is better than Bot-old." in said
    assert "1. As buyer, it buys something else after" in said.partition("What changed")[2]
    assert said.endswith("Its page: run/agent.Bot.html\n")
    for name in ("agent.Bot.html", "report.html"):
        assert "Bot is better than Bot-old." in (tmp_path / "run" / name).read_text()
