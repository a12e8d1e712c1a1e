"""Agents that stand for an outside program, in the seat that a game keeps for its referee."""
