"""An agent to go with the game."""

from dealhall import Agent, Table
from dealhall.protocol.shapes import Move


class Proud(Agent):
    """It offers the share that it would itself insist on."""

    capacity = 32

    def __init__(self, share: float = 0.3) -> None:
        self.share = share

    def decide(self, table: Table) -> Move:
        fair = round(self.share * table.episode.facts["pot"])
        if not table.offer:
            return table.propose(gift=fair)
        return table.accept() if table.offer.gift >= fair else table.reject()
