"""The agent SDK and the built-in negotiators. They know only what a stranger's agent could know."""

from dealhall.agents.agent import Agent, Forfeit
from dealhall.agents.view import Episode, Offer, Table

__all__ = ["Agent", "Episode", "Forfeit", "Offer", "Table"]
