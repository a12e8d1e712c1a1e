"""Keeps connected bots between games, and hands each to the hub of its next.

A bot has one game at a time. To the bot, each game is as a hub that has restarted: it gets a welcome with a
higher stream, and forgets its blocks. So games are numbered as the starts of one hub would be, the hub is
told the bot's own hello, and its `bye` is held back. Between games hellos and pings are answered here.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Container, Hashable
from typing import Any, NamedTuple, cast

from dealhall.broker.gateway import HELLO_BYTES
from dealhall.broker.output import error_frame
from dealhall.broker.rate_limit import RateLimit
from dealhall.broker.server import Server, Transport
from dealhall.broker.session import STREAMS_A_START, UNIT_BYTES, Connection, Session, token_hash
from dealhall.broker.status import Status
from dealhall.broker.transports import BACKLOG_BYTES, FRAMES_BEFORE_HELLO
from dealhall.hall.play import wire
from dealhall.hall.play.numbering import renumbered
from dealhall.hall.play.roster import Player
from dealhall.protocol import PROTOCOL, limits
from dealhall.protocol.codec import JSON, MSGPACK, codec_of
from dealhall.protocol.errors import FATAL, Code, Refusal
from dealhall.protocol.from_agent import read_frame
from dealhall.protocol.games import public_half

_BYE = {codec.encode({"type": "bye"}) for codec in (JSON, MSGPACK)}
_TRANSPORT = "hall"
_CLOSING_SECONDS = 1
_NO_SUCH_TOKEN = "No bot that is on a ladder has that token. It may have been revoked, or its ladder closed."


class Guest:
    """One connection."""

    def __init__(self, writer: asyncio.StreamWriter) -> None:
        self.player: Player | None = None  # As it was at the hello.
        self.hello = b""
        self.connection = Connection(_TRANSPORT, self)
        self._writer = writer

    def send(self, frame: bytes) -> None:
        if self._writer.transport.get_write_buffer_size() > BACKLOG_BYTES:
            self._abort()
        wire.write_frame(self._writer, frame)

    def close(self, code: Code | None = None, why: str = "") -> None:
        if code:
            self.send(codec_of(self.hello).encode(error_frame(code, why)))
        self._writer.close()
        # That waits for a reader, which may never come.
        asyncio.get_running_loop().call_later(_CLOSING_SECONDS, self._abort)

    def _abort(self) -> None:
        if self._writer.transport.get_write_buffer_size():
            self._writer.transport.abort()

    @property
    def is_open(self) -> bool:
        return not self._writer.is_closing()


class _Seat(NamedTuple):
    server: Server
    session: Session
    token_hash: str | None  # The one that the hub knows.


class _GuestTransport(Transport):
    def __init__(self, server: Server, game: int) -> None:
        super().__init__(server, _TRANSPORT)
        self._game = game

    def send(self, peer: Hashable, frame: bytes) -> None:
        if len(frame) > 20 or frame not in _BYE:
            cast(Guest, peer).send(renumbered(frame, self._game))


class ConnectedBots:
    def __init__(
        self, find: Callable[[str], Awaitable[Player | None]], last_game: int, on_arrival: Callable[[], None]
    ) -> None:
        """`find` takes the hash of a token."""
        self.guests: dict[int, Guest] = {}  # By bot, as are these.
        self._seats: dict[int, _Seat] = {}
        self._last_games: dict[int, int] = {}
        self._last_game_before = last_game
        self._find = find
        self._on_arrival = on_arrival

    def seat(self, player: Player, server: Server, session: Session, game: int) -> None:
        if _TRANSPORT not in server.transports:
            _GuestTransport(server, game)
        self._seats[player.bot], self._last_games[player.bot] = (
            _Seat(server, session, player.token_hash),
            game,
        )
        if (guest := self.guests.get(player.bot)) and self._hub_of(guest):
            server.receive(guest.connection, guest.hello)

    def unseat(self, player: Player) -> None:
        """One that has gone silent must connect again, and so is given no games while it hangs."""
        seat, guest = self._seats.pop(player.bot, None), self.guests.get(player.bot)
        if seat and guest and seat.session.connection == guest.connection and seat.session.late:
            silence = seat.server.now() - seat.session.heard_at
            if silence >= seat.server.hub.state.settings.move_seconds:
                self.guests.pop(player.bot).close()

    def keep_only(self, tokens: Container[str], ladders: Container[int]) -> None:
        """`tokens` are hashes. A bot whose ladder has closed may finish its game."""
        for bot, guest in list(self.guests.items()):
            player = cast(Player, guest.player)
            if player.token_hash not in tokens and (player.ladder in ladders or bot not in self._seats):
                guest.close(Code.BAD_TOKEN, _NO_SUCH_TOKEN)
                self._forget(guest)

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        guest, allowance, unheard = Guest(writer), RateLimit(20, FRAMES_BEFORE_HELLO), 0
        writer.transport.set_write_buffer_limits(limits.FRAME_BYTES)
        try:
            while (frame := await wire.read_frame(reader)) is not None and guest.is_open:
                if server := self._hub_of(guest):
                    server.receive(guest.connection, frame)
                    if server.hub.gateway.has_expelled(guest.connection):
                        await asyncio.sleep(0.1)  # For the hub to say so.
                        break
                else:
                    await self._answer(guest, frame)
                    if not guest.player and (unheard := unheard + 1) >= FRAMES_BEFORE_HELLO:
                        break
                    cost = min(1 + len(frame) // UNIT_BYTES, FRAMES_BEFORE_HELLO)
                    while not (allowance.spend(cost, time.monotonic()) or self._hub_of(guest)):
                        await asyncio.sleep(0.05)
                await writer.drain()  # One that does not read is not read either.
                await asyncio.sleep(0)  # Reading does not yield while frames are queued.
        except (ConnectionError, TimeoutError):
            pass
        finally:
            self._forget(guest)
            guest.close()

    def _hub_of(self, guest: Guest) -> Server | None:
        """With a new token, it cannot go back to a game that began under the old one."""
        player = guest.player
        if not (player and self.guests.get(player.bot) is guest and (seat := self._seats.get(player.bot))):
            return None
        # The hub would turn one that it has left out away for good.
        is_over = seat.server.done.done() or seat.session.status is Status.RETIRED
        return None if is_over or seat.token_hash != player.token_hash else seat.server

    def _forget(self, guest: Guest) -> None:
        if server := self._hub_of(guest):
            server.disconnected(guest.connection)
        if guest.player and self.guests.get(guest.player.bot) is guest:
            del self.guests[guest.player.bot]

    async def _answer(self, guest: Guest, data: bytes) -> None:
        codec = codec_of(data)
        try:
            value = codec.decode(data) if len(data) <= HELLO_BYTES else None
            kind = value.get("type") if type(value) is dict else None
            if kind == "hello":
                await self._admit(guest, read_frame(value), data)
            elif not guest.player:
                raise Refusal(Code.HELLO_FIRST, "The hall does not know this connection. Send a hello.")
            elif kind == "ping":
                pong = {"type": "pong", "stream": self._idle_stream(guest.player), "seq": 0, "waiting": []}
                guest.send(codec.encode(pong))
        except Refusal as refusal:
            guest.send(codec.encode(error_frame(refusal.code, refusal.message)))
            if refusal.code in FATAL:
                guest.close()

    async def _admit(self, guest: Guest, hello: dict[str, Any], data: bytes) -> None:
        player = await self._find(token_hash(hello["token"]))
        if not player or (guest.player or player).bot != player.bot:
            raise Refusal(Code.BAD_TOKEN, _NO_SUCH_TOKEN)
        if (hello.get("stream") or 0) > (stream := self._idle_stream(player)):
            raise Refusal(Code.REPLACED, "The hall has gone back to a backup. Start this agent again.")
        if (earlier := self.guests.get(player.bot, guest)) is not guest:
            earlier.close(Code.REPLACED, "Another connection has said hello with this token.")
            self._forget(earlier)
        if not guest.player:
            guest.send(wire.ADMITTED + b"%d" % player.bot)
            self._on_arrival()
        guest.player, guest.hello, self.guests[player.bot] = player, data, guest
        if server := self._hub_of(guest):
            server.receive(guest.connection, data)
            return
        role = (player.roles or public_half(player.game).roles)[0]
        welcome = {"type": "welcome", "protocol": PROTOCOL, "agent": player.name, "role": role}
        welcome |= {"game": player.game, "stream": stream, "resumed": False, "limits": limits.STATED}
        guest.send(codec_of(data).encode(welcome))

    def _idle_stream(self, player: Player) -> int:
        """Above those of its last game, and below those of its next."""
        return (self._last_games.get(player.bot, self._last_game_before) + 1) * STREAMS_A_START
