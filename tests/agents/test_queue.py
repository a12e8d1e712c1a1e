"""An agent that states no capacity plays many blocks at once, where that can change nothing."""

import textwrap
from itertools import accumulate, filterfalse

import pytest

from dealhall.agents.self_contained import may_queue
from dealhall.agents.view import Table
from dealhall.journal.entries import Kind
from tests.support.simulation import Faults, Simulation
from tests.support.studies import write_study

HEAD = """
import math, random
from math import sqrt
from dealhall import Agent
LIMIT, STEPS, SEEN = 5, (1, 2), []
def half(x): return half(x - 1) if x > LIMIT else x / 2
def remember(x, seen=[]): seen.append(x)
def counted(): counted.calls = 1
class Mine(Agent):
"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("def decide(self, t): return t.propose(price=t.limits.best, text='Hm.')", True),
        ("def decide(self, t): return half(max(sqrt(s) for s in STEPS)) + math.pi * t.rng.random()", True),
        ("STEP = 3\ndef __init__(self, n=2): super().__init__(); self.seen = [n]", True),
        ("capacity = 1", False),
        ("async def decide(self, t): pass", False),
        ("seen = []", False),
        ("seen = ([],)", False),
        ("def decide(self, t): SEEN.append(t)", False),
        ("def decide(self, t): return [SEEN for _ in STEPS]", False),
        ("def decide(self, t): global LIMIT; LIMIT += 1", False),
        ("count = 0\ndef end(self, e): Mine.count += 1", False),
        ("count = 0\ndef end(self, e): type(self).count += 1", False),
        ("count = 0\ndef end(self, e): self.__class__.count += 1", False),
        ("count = 0\n@classmethod\ndef tick(cls): cls.count += 1", False),
        ("def decide(self, t): remember(t)", False),
        ("def decide(self, t): counted()", False),
        ("def decide(self, t): return random.random()", False),
        ("draw = random.random", False),
        ("def decide(self, t): import time", False),
        ("def decide(self, t): open('notes')", False),
    ],
)
def test_only_an_agent_that_keeps_everything_on_self_may_queue(body, expected):
    exec(HEAD + textwrap.indent(body, "    "), names := {})
    assert may_queue(names["Mine"]) is expected


def study_of(folder, more="", price="table.limits.best + table.rng.randrange(9) + table.turn * 9", **study):
    body = f"    {more}\n    def decide(self, table): return table.propose(price={price})"
    (folder / "mine.py").write_text(HEAD + body)
    agents = [{"use": f"{folder}/mine.py:Mine", "roles": ["shipper"]}]
    agents += [{"name": name, "roles": ["carrier"]} for name in ("r", "rv")]
    return write_study(folder, agents, **{"blocks": 6, "episodes": 1} | study)


def most_at_once(run):
    return max(accumulate({Kind.BLOCK: 1, Kind.CLOSE: -1}.get(entry.kind, 0) for entry in run.entries))


def troubles(run):
    return {incident["kind"] for incident in run.bodies(Kind.INCIDENT)}


@pytest.mark.parametrize("faults", [None, Faults(drop=0.05, repeat=0.1, delay=0.1, agent_death=0.02)])
def test_a_queue_changes_no_move(tmp_path, faults):
    alone = Simulation(study_of(tmp_path, "capacity = 1")).run()
    queued = Simulation(study_of(tmp_path), faults).run()
    assert most_at_once(alone) == 1 < most_at_once(queued)
    assert queued.bodies(Kind.TURN) == alone.bodies(Kind.TURN)


def think(monkeypatch, run, seconds):
    """Play the run. While the shipper thinks, everybody else goes on."""

    def for_shipper(post):
        return not post[2] and post[3].peer[0].role == "shipper"

    def others(table):
        until = run.now + seconds(table)
        while run.now < until and not run.hub.finished:
            posts = sorted(run._queue)
            run._queue[:] = filter(for_shipper, posts)
            for post in filterfalse(for_shipper, posts):
                run._deliver(*post[2:])
            for peer, frame in run.advance():
                run._post(False, peer, frame)
            run.now = min(until, run.now + 1)
        return []

    monkeypatch.setattr(Table, "others", property(others))
    return run.run()


def test_an_agent_that_turns_slow_is_not_timed_out_by_its_queue(tmp_path, monkeypatch):
    run = Simulation(study_of(tmp_path, price="len(table.others)"))
    think(monkeypatch, run, lambda table: 4.5 * (table.turn > 3))
    assert (most_at_once(run), troubles(run)) == (6, set())
    assert run.now > 6 * 4 * 9


def test_nor_is_its_next_try_after_a_refusal(tmp_path, monkeypatch):
    price = "len(table.others) + 10**9 * (table.turn == 5 and not table.error)"
    run = Simulation(study_of(tmp_path, price=price))
    think(monkeypatch, run, lambda table: 2.2)
    assert troubles(run) == {"refused"} and not run.events("defaulted")


def test_a_queue_gives_no_request_more_time(tmp_path, monkeypatch):
    run = Simulation(study_of(tmp_path, price="len(table.others)"))
    think(monkeypatch, run, lambda table: 5.5 if (table.episode.number, table.turn) == (4, 5) else 1)
    missed = [incident for incident in run.bodies(Kind.INCIDENT) if incident["kind"] == "missed"]
    assert [(incident["episode"], incident["turn"]) for incident in missed] == [(4, 5)]
    assert len(run.events("defaulted")) == 1


def test_one_that_is_always_too_slow_holds_up_the_run_no_longer_than_without(tmp_path, monkeypatch):
    run = Simulation(study_of(tmp_path, price="len(table.others)", blocks=20))
    think(monkeypatch, run, lambda table: 15)
    assert "absent" in troubles(run) and run.now < 90


def test_it_plays_an_open_floor_alone(tmp_path):
    run = Simulation(study_of(tmp_path, blocks=2, rules={"pacing": "open"})).run()
    assert (most_at_once(run), troubles(run)) == (1, set()) and run.events("offer")
