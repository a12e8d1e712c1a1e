"""Gives a connected bot's blocks and episodes numbers that no other game has.

Each journal counts its episodes from 1. If a bot were told those, a record that it sent late, or sent again
after a lost connection, would be kept in its next game. So it is told of episode 2 of game 45 as 45002.
"""

from collections.abc import Container
from typing import Any

from dealhall.broker.hub import Hub
from dealhall.broker.session import Session
from dealhall.journal.plan import AgentId
from dealhall.protocol.codec import codec_of

_EPISODES_A_GAME = 1000


def renumbered(frame: bytes, game: int) -> bytes:
    """A frame of the hub's, as the bot is to have it."""
    codec = codec_of(frame)
    value = codec.parse(frame)
    for message in value.get("messages", ()):
        for key in message.keys() & {"block", "episode"}:
            message[key] += game * _EPISODES_A_GAME
    return codec.encode(value)


class NumberedHub(Hub):
    offers_queues = False  # A game is one block.

    def __init__(self, game: int, connected: Container[AgentId], *arguments: Any) -> None:
        super().__init__(*arguments)
        self._offset = game * _EPISODES_A_GAME
        self._connected = connected

    def replied(self, session: Session, frame: dict[str, Any], now: float) -> None:
        if session.who in self._connected:
            for record in frame.get("records", ()):
                record["episode"] -= self._offset
        super().replied(session, frame, now)
