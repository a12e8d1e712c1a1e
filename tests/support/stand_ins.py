"""Agents that stand in well and badly."""

import os
import uuid

from dealhall import Agent

PROCESS = uuid.uuid4().hex  # Confined processes can share an id.


class Teller(Agent):
    """In allocation: it tells all that it knows, keeps any agreement, and records what it can see."""

    capacity = 8

    def __init__(self, greeting="Hello", dies_in=None):
        self.greeting, self.dies_in = greeting, dies_in

    def begin(self, episode):
        seen = {"process": PROCESS, "study": os.path.exists("study.toml"), "for_person": episode.for_person}
        episode.record("seen", seen | {"greeting": self.greeting})

    def decide(self, table):
        if table.episode.number == self.dies_in:
            os._exit(3)
        me = table.episode.seat
        if "say" in table.legal:
            return table.say(f"{self.greeting}. My secret is {table.episode.facts['projects']}")
        return table.commit({me: table.deal.terms[me] if table.deal else {}}, text="My secret again.")


class Reckless(Agent):
    """It makes the worst deal that it can find, and breaks any that stands."""

    def decide(self, table):
        episode = table.episode
        if episode.game.name == "freight":
            return table.propose(price=table.limits.min)
        if episode.game.name == "allocation":
            nothing = {seat: {} for seat in table.seats}
            return table.commit({episode.seat: {}}) if table.deal else table.propose(nothing)
        if episode.game.name == "bargain":
            return table.propose(table.points.at_least(table.points.lowest))
        worst = {issue: min(points, key=points.get) for issue, points in episode.facts["scores"].items()}
        return table.accept() if table.offer else table.propose(worst)


class Raises(Agent):
    def decide(self, table):
        raise ValueError("no idea")
