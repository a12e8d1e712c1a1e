"""`random` and `greedy`: two players that say nothing, and hear nothing."""

from dealhall.agents.preflight import Prepared
from dealhall.agents.view import Table
from dealhall.games.duo.agents.outlook import Choice, Outlook
from dealhall.games.duo.public import deed
from dealhall.protocol.shapes import Move


class Silent(Prepared):
    games = ("duo",)
    capacity = 64
    rehearses = False

    def decide(self, table: Table) -> Move:
        return (
            table.commit({table.episode.seat: self.choose(table)})
            if "commit" in table.legal
            else table.leave()
        )

    def choose(self, table: Table) -> Choice:
        raise NotImplementedError


class Random(Silent):
    def choose(self, table: Table) -> Choice:
        choice: Choice = table.rng.choice(table.limits["choices"])
        return choice


class Greedy(Silent):
    """It does the most harm to its foes that it can alone, whatever that does to its partner."""

    def choose(self, table: Table) -> Choice:
        outlook, choices = outlook_at(table), table.limits["choices"]
        attacks = outlook.attacks(outlook.you, choices)
        best = max(attacks, key=lambda one: outlook.worth(one, friends=False)) if attacks else None
        return deed(best or outlook.best_switch(choices))


def outlook_at(table: Table) -> Outlook:
    return Outlook(table, next(event["chart"] for event in table.history if event["type"] == "chart"))
