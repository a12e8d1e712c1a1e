"""`llm` in the freight market: it may be given the two reflexes of the published engines."""

from dealhall.agents.llm.player import ModelPlayer
from dealhall.agents.llm.settings import ModelSettings
from dealhall.agents.view import Table
from dealhall.games.freight.agents.position import Position
from dealhall.protocol.shapes import Move


class ReflexSettings(ModelSettings):
    switches = ("reflexes",)

    reflexes: bool = False


class Reflexes(ModelPlayer):
    settings_type = ReflexSettings
    settings: ReflexSettings

    async def decide(self, table: Table) -> Move:
        if self.settings.reflexes and ((at := Position(table)).hopeless or at.last_chance):
            return table.leave() if at.hopeless else table.accept()
        return await super().decide(table)
