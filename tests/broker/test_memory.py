"""A confined agent in a seat that must forget each episode gets a fresh process for each."""

from collections import Counter

import pytest

from dealhall import run_study
from dealhall.journal.entries import Kind
from dealhall.journal.plan import AgentId, Plan
from dealhall.journal.store import Journal
from tests.support.simulation import Faults, Simulation
from tests.support.studies import write_study

SHIFTING = {"game": "allocation", "rules": {"partner": "shifting", "exchanges": 2}}
HOARDER = """
import secrets

from dealhall import Agent

class Hoarder(Agent):
    capacity, process, seen = 4, secrets.token_hex(8), []

    def begin(self, episode):
        self.seen.append(episode.number)

    def decide(self, table):
        return table.commit({})

    def end(self, episode):
        episode.record("seen", {"process": self.process, "episodes": self.seen})
"""


def forgetful_episodes(blocks, agent):
    """For each of its episodes in a shifting seat, the block's first."""
    plans = [plan for plan in map(Plan.from_body, blocks) if plan.places[-1].agent == agent]
    return {episode: plan.first for plan in plans for episode in plan.episodes}


@pytest.mark.full_size
def test_a_class_carries_nothing_from_one_episode_of_a_shifting_seat_to_the_next(tmp_path):
    (tmp_path / "bot.py").write_text(HOARDER)
    agents = [{"name": "bot", "use": "bot.py:Hoarder"}, "careful"]
    run_study(write_study(tmp_path, agents, blocks=4, episodes=3, **SHIFTING), tmp_path / "run")
    with Journal(tmp_path / "run") as journal:
        block_of = forgetful_episodes([entry.body for entry in journal.of_kind(Kind.BLOCK)], "bot")
        seen = {entry.episode: entry.body["data"] for entry in journal.of_kind(Kind.RECORD)}
        assert {entry.body["kind"] for entry in journal.of_kind(Kind.INCIDENT)} <= {"refused"}
    assert sorted(seen) == list(range(1, 13)) and len(block_of) == 6
    for episode, first in block_of.items():
        assert [other for other in seen[episode]["episodes"] if block_of.get(other) == first] == [episode]
    assert max(Counter(seen[episode]["process"] for episode in block_of).values()) == 2  # Side by side.
    for first in {1, 4, 7, 10} - set(block_of):  # In the other seat it keeps its process.
        assert len({seen[episode]["process"] for episode in range(first, first + 3)}) == 1


class Supervised(Simulation):
    confined = (AgentId("careful", "buyer"), AgentId("anchorer", "buyer"))

    def advance(self):
        for who in self.confined:
            if (memory := self.hub.memories[who]).must_be_replaced:
                self.hub.restarting(self.hub.sessions[who])
                memory.process_ended()
                self._launch(who)
        frames = super().advance()
        for peer, frame in frames:
            for message in self.codec.parse(frame).get("messages", ()):
                if message["type"] == "events" and peer == self._peers[peer.peer[0]][0]:
                    self.shown.setdefault(peer.peer, set()).add(message["episode"])
        return frames

    def run(self):
        self.shown = {}  # The episodes that each process was told of.
        return super().run()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "faults",
    [Faults(), Faults(drop=0.1, repeat=0.1, delay=0.2, agent_death=0.05, hub_death=0.02)],
    ids=["calm", "rough"],
)
@pytest.mark.full_size
def test_two_agents_that_shift_in_each_others_blocks_never_wait_in_a_circle(tmp_path, faults, seed):
    study = write_study(
        tmp_path, ["careful", "anchorer"], blocks=6, episodes=3, hub={"move_seconds": 60}, **SHIFTING
    )
    run = Supervised(study, faults, seed).run()
    assert run.bodies(Kind.TURN) == Simulation(study).run().bodies(Kind.TURN)
    for (who, _), episodes in run.shown.items():
        block_of = forgetful_episodes(run.bodies(Kind.BLOCK), who.agent)
        assert len(block_of) == 9
        assert set(Counter(block_of[episode] for episode in episodes & block_of.keys()).values()) <= {1}


def test_a_block_that_waits_for_a_fresh_process_goes_on_when_the_agent_is_given_up(tmp_path):
    class GivingUp(Supervised):
        def advance(self):
            for who, memory in self.hub.memories.items():
                if memory.must_be_replaced:
                    self.hub.retire(self.hub.sessions[who])
            return Simulation.advance(self)

    run = GivingUp(write_study(tmp_path, ["careful", "anchorer"], blocks=2, episodes=3, **SHIFTING)).run()
    assert len(run.bodies(Kind.OUTCOME)) == 6
    assert {event["cause"] for event in run.events("defaulted")} == {"absent"}
