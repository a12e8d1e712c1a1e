"""Answers many blocks' requests together, for an agent that has `decide_many`."""

from collections.abc import Sequence
from typing import Any

from dealhall.agents.agent import Agent
from dealhall.agents.client import Client
from dealhall.agents.player import Player
from dealhall.agents.view import Table
from dealhall.base import log
from dealhall.protocol.shapes import Message


def decides_many(kind: type[Agent]) -> bool:
    """Not if a subclass has since written its own `decide`, which would be passed over."""
    nearest = next(vars(base) for base in kind.__mro__ if {"decide", "decide_many"} & vars(base).keys())
    return "decide_many" in nearest and nearest["decide_many"] is not vars(Agent)["decide_many"]


async def answer_in_batches(
    kind: type[Agent], client: Client, requests: Sequence[tuple[Player, Message]]
) -> None:
    """A batch has the next table of every request, so each table still sees the moves made before it."""
    queues = [(player, request["id"], player.due(request)) for player, request in requests]
    while batch := [(queue, table) for queue in queues if (table := next(queue[2], None))]:
        queues = [queue for queue, _ in batch]
        if client.slow and client.drain:
            await client.drain()
        decisions = _together(kind, [(player.agent, table) for (player, _, _), table in batch])
        for index, ((player, id, _), table) in enumerate(batch):
            try:
                player.reply(id, table, decisions[index] if decisions else player.decide(table))
            except Exception as error:
                player.forfeit(id, table, error)


def _together(kind: type[Agent], due: list[tuple[Agent, Table]]) -> list[Any]:
    """Empty if each table is to be decided alone. So a fault costs the same tables in any company."""
    if len(due) == 1:
        return []
    try:
        return [decision for decision, _ in zip(kind.decide_many(due), due, strict=True)]
    except Exception as error:
        log.warning("decide_many failed, so its tables are decided one by one", cause=repr(error)[:200])
        return []
