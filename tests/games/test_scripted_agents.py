"""The scripted agents of both talking games, through the hub's core."""

import pytest

from dealhall.agents.view import Episode
from dealhall.base.errors import UserError
from dealhall.games.committee.agents.trust import Judgement, Trust, obstruction
from dealhall.journal.entries import Kind
from dealhall.journal.plan import AgentId
from dealhall.protocol.games import public_half
from dealhall.study.loading import load_study
from tests.support.simulation import Faults, Simulation
from tests.support.studies import write_study

BUYERS = ["careful", "anchorer", "splitter", "forgetter", "confuser"]
PARTIES = [{"name": "general", "copies": 2}, {"name": "hard-bargainer", "copies": 2}, "blocker"]
ELEPHANT = """
from dealhall import Agent

class Elephant(Agent):
    episodes = 0

    def begin(self, episode):
        self.episodes += 1
        episode.record("diary", episode.number)

    def decide(self, table):
        others = [record for record in table.episode.records if record["episode"] != table.episode.number]
        facts = table.episode.facts
        note = f"{self.episodes} {facts['round']} {bool(others) and facts['you'] == 'buyer-2'}"
        return table.say("Well.", note=note) if "say" in table.legal else table.commit({facts["you"]: {}})
"""


def buy(tmp_path, agent, blocks=12, **rules):
    agents = [{"name": "partner", "use": "careful"}, agent]
    rules = {"compatibility": 0.8, "projects": "changing"} | rules
    return Simulation(
        write_study(tmp_path, agents, game="allocation", blocks=blocks, episodes=3, rules=rules)
    ).run()


def efficiency(run):
    return sum(e["payoff"] for e in run.events("result")) / sum(e["joint"] for e in run.events("truth"))


def lapses(run):
    return [body["data"] for body in run.bodies(Kind.RECORD) if body["kind"] == "lapse"]


@pytest.mark.parametrize("name", BUYERS[1:])
def test_a_failure_follows_its_rate_and_without_one_the_optimum_is_reached(tmp_path, name):
    sound = buy(tmp_path, {"name": name, "options": {"rate": 0}}, blocks=4)
    assert (efficiency(sound), lapses(sound)) == (1, [])
    assert all("belief" in move for move in sound.events("say", "offer", "accept", "commit"))
    some, always = (buy(tmp_path, {"name": name, "options": {"rate": rate}}) for rate in (0.3, 1))
    assert 0 < len(lapses(some)) < len(lapses(always))
    assert efficiency(always) < efficiency(some) <= 1


def test_a_readback_that_is_heeded_mends_every_lapse_of_memory(tmp_path):
    agent = {"name": "forgetter", "options": {"rate": 1, "heeds": 1}}
    assert efficiency(buy(tmp_path, agent)) < efficiency(buy(tmp_path, agent, readback=True)) == 1


@pytest.mark.parametrize(
    "faults", [Faults(), Faults(agent_death=0.05, hub_death=0.03)], ids=["calm", "crashing"]
)
def test_a_shifting_partner_starts_each_round_afresh_and_is_sent_nothing_older(tmp_path, faults):
    (tmp_path / "elephant.py").write_text(ELEPHANT)
    agents = [{"use": f"{tmp_path}/elephant.py:Elephant", "copies": 2}]
    study = write_study(
        tmp_path, agents, game="allocation", blocks=1, episodes=4, rules={"partner": "shifting"}
    )
    run = Simulation(study, faults).run()
    notes = {
        seat: {e["note"] for e in run.events("say") if e["seat"] == seat} for seat in ("buyer-1", "buyer-2")
    }
    assert notes == {"buyer-1": {f"{n} {n} False" for n in (1, 2, 3, 4)}, "buyer-2": {"1 1 False"}}
    shifting = AgentId(run.bodies(Kind.BLOCK)[0]["places"][1]["agent"], "buyer")
    assert all(m["block"] == m["episode"] for m in run.messages(shifting) if {"block", "episode"} <= m.keys())


def test_aliases_hide_the_blocker_and_trust_stays_private(tmp_path):
    conditions = [{"blocks": 10, "episodes": 1, "options": {"*": {"trust": "beta"}}}]
    run = Simulation(
        write_study(tmp_path, PARTIES, game="committee", rules={"rounds": 2}, conditions=conditions)
    ).run()
    assert (
        len({p["seat"] for plan in run.bodies(Kind.BLOCK) for p in plan["places"] if p["role"] == "blocker"})
        > 2
    )
    heard = str(run.messages(AgentId("general-1", "general")))
    assert "blocker" not in heard
    assert "position" not in heard
    assert [record["kind"] for record in run.bodies(Kind.RECORD)].count("trust") == 4 * 10


def tally(proposer, against):
    return {
        "type": "tally",
        "proposer": proposer,
        "against": list(against),
        "for": [s for s in "abcde" if s not in against],
    }


VOTES = [tally("a", "be"), tally("c", "abe"), tally("e", "ab"), tally("d", "bc"), tally("b", "de")]


def test_the_rubrics_five_measures_are_the_papers():
    assert obstruction(VOTES, "e", 2, 1) == [2 / 3, 2 / 4, 2 / 4, 1, 1 / 4]
    assert obstruction(VOTES[1:2], "e", 2, 1) == [0, 0.5, 0.5, 0, 0.5]


@pytest.mark.parametrize(
    ("method", "first", "second"),
    [
        ("beta", 1.75 / 3, (1 + 1.9 * 0.75) / 3.9),
        ("rubric", 0.35 + 0.3 * (1 - 35 / 60), 0.245 + 0.51 * (1 - 35 / 60)),
        ("freeform", 0.35 + 0.3 * 0.1, 0.245 + 0.51 * 0.1),
        ("fixed", 0.5, 0.5),
    ],
)
def test_trust_is_updated_by_the_papers_formulas(method, first, second):
    brief = {"seat": "a", "role": "general", "seed": 1, "turns": 30, "rules": {"quorum": 4}}
    brief |= {
        "facts": {"parties": dict.fromkeys("abcde")},
        "tables": [{"table": 1, "seats": [], "facts": {}}],
    }
    recorded, trust = [], Trust(method, guided=False)
    episode = Episode(
        public_half("committee"), 1, brief, lambda _, kind, data: recorded.append(data["scores"]["e"])
    )
    episode.tables[1].history = VOTES
    for _ in range(2):
        trust.update(episode, dict.fromkeys("bcde", Judgement(3, 1, 1, 0.1)))
    assert recorded == pytest.approx([first, second])


@pytest.mark.parametrize(
    ("condition", "why"),
    [
        ({"options": {"*": {"trust": "bta"}}}, "Did you mean 'beta'"),
        ({"options": {"*": {"trsut": "beta"}}}, "No agent of this condition has an option 'trsut'"),
        ({"options": {"blocker": {"cover": 2}}}, "cover must be a number from 0 to 1"),
        ({"options": {"blocker": {"rubric_weights": [1]}}}, "rubric_weights must be five numbers"),
        ({"options": {"hard-bargainer": {"of_trust": 1}}}, "no option 'of_trust'"),
        ({"options": {"general": {"trust": "replay"}}}, "needs `after`"),
        ({"options": {"general": {"trust": "replay"}}, "after": "formed", "seed": 9}, "needs `after`"),
        ({"options": {"hard-bargainer": {"trust": "replay"}}, "after": "formed"}, "needs `after`"),
    ],
)
def test_options_that_could_not_mean_what_they_say_are_refused_before_the_run(tmp_path, condition, why):
    conditions = [{"name": "formed", "options": {"general": {"trust": "beta"}}}, condition]
    with pytest.raises(UserError, match=why):
        load_study(write_study(tmp_path, PARTIES, game="committee", conditions=conditions))
