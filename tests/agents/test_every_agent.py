"""What every registered agent, and every game's starter, must do in each game and role that it plays."""

import pytest

from dealhall.agents.loading import load_agent
from dealhall.journal.entries import Kind
from dealhall.protocol import CALL_RECORD
from dealhall.protocol.games import public_half
from dealhall.protocol.registry import agent_names, game_names
from dealhall.study.authoring import authoring_of
from tests.support.contracts import blocking_agents, case, small_study
from tests.support.model_server import ModelServer
from tests.support.simulation import Faults, Simulation

STARTER = "starter"
ERRATIC = """
from dealhall import Agent

class Erratic(Agent):
    def decide(self, table):
        draw, limits = table.rng.random(), table.limits
        if table.offer and draw < 0.5:
            return table.reject()
        return table.propose(price=limits.clamp(limits.best + (limits.worst - limits.best) * draw**4))
"""
# Awkward settings, and shorter usual ones. A game that is not listed is played under its default rules.
SETTINGS = {
    "bargain": {
        "usual": {"rules": {"turns": 4, "issues": 3}},
        "one_offer": {"rules": {"turns": 1, "issues": 1, "options": 2}},
    },
    "freight": {
        "long": {"rules": {"turns": 31, "carrier_range": 0.1, "spread": 0.9}},
        "tight": {"rules": {"carrier_range": 0, "goods_cost": 4500, "turns": 3}},
    },
    "allocation": {
        "shifting": {"rules": {"partner": "shifting"}},
        "readback": {"rules": {"projects": "changing", "readback": True}},
        "brief": {"rules": {"exchanges": 1}},
        **{name: {"rules": {"baseline": name}} for name in ("oracle", "no_talk", "transparent")},
    },
    "committee": {
        "usual": {"rules": {"rounds": 4}},
        "guided": {"rules": {"rounds": 6}, "options": {"trust": "beta", "guidance": True}},
        "veto": {
            "rules": {"rounds": 4, "issues": 7, "quorum": 3, "veto": ["p1"]},
            "options": {"trust": "rubric"},
        },
    },
    "duo": {
        "usual": {"rules": {"most_turns": 8}},
        "text": {"rules": {"talk": "text", "most_turns": 3}},
        "shared": {"rules": {"talk": "none", "shared": True, "most_turns": 3}},
    },
}
OPPONENTS = {"freight": ERRATIC}  # None of that game's own agents ever rejects an offer.


def cases():
    for name in (*agent_names(), STARTER):
        kind = None if name == STARTER else load_agent(name)
        for game in (kind and kind.games) or game_names():
            if name != public_half(game).referee:
                settings = SETTINGS.get(game, {}) if getattr(kind, "scripted", True) else {}
                for role in getattr(kind, "roles", ()) or authoring_of(game).roles_for(None):
                    for setting in {"usual": {}} | settings:
                        yield case(
                            game, name, role, setting, marks=[pytest.mark.full_size] * (setting != "usual")
                        )


class Restarting(Simulation):
    """The first agent is restarted after every so many entries of the journal, amid other faults."""

    def __init__(self, study, period):
        super().__init__(study, Faults(drop=0.02, delay=0.1, hub_death=0.01))
        self.period, self.restarts = period, 0

    def advance(self):
        if len(self.entries) > self.period * (self.restarts + 1):
            self.restarts += 1
            self.hub.restarting(self.hub.sessions[who := self.study.agents[0].who])
            self._launch(who)
        return super().advance()


@pytest.fixture(scope="module")
def server():
    with ModelServer() as server, blocking_agents():
        yield server


@pytest.mark.parametrize(("game", "name", "role", "setting"), list(cases()))
def test_it_plays_legally_and_the_same_again_through_restarts(tmp_path, server, game, name, role, setting):
    entry = server.agent("tried") if name == "llm" else {"name": "tried", "use": name}
    if name == STARTER:
        (tmp_path / "agent.py").write_text(authoring_of(game).starter_text("agent.py"))
        entry["use"] = f"{tmp_path}/agent.py:Negotiator"
    study = small_study(
        game, entry, role, blocks=1 + (setting == "oracle"), **SETTINGS.get(game, {}).get(setting, {})
    )
    if game in OPPONENTS:
        (tmp_path / "erratic.py").write_text(OPPONENTS[game])
        study["agents"][1]["use"] = f"{tmp_path}/erratic.py:Erratic"
    calm = Simulation(study).run()
    rough = Restarting(study, len(calm.entries) // 4).run()
    assert calm.events("refused", "defaulted") == calm.bodies(Kind.INCIDENT) == []
    assert any(message["type"] == "request" for message in calm.messages(calm.study.agents[0].who))
    assert rough.restarts > 0
    assert rough.bodies(Kind.TURN) == calm.bodies(Kind.TURN)
    assert records(rough) == records(calm)


def records(run):
    return sorted(str(record) for record in run.bodies(Kind.RECORD) if record["kind"] != CALL_RECORD)
