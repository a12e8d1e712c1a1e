"""A seat whose moves come from an MCP assistant, through tools."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, Literal, NamedTuple

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from dealhall.agents import text_interface
from dealhall.agents.agent import Agent
from dealhall.agents.connect import play
from dealhall.agents.view import Episode, Table
from dealhall.base.errors import UserError
from dealhall.base.version import VERSION
from dealhall.protocol.codec import check_plain
from dealhall.protocol.shapes import Message, Move

_INSTRUCTIONS = (
    "You hold a seat in a negotiation. Call wait_for_turn, make a move at each table that it lists, and call "
    f"it again, until it says that the run is over. {text_interface.QUOTES}"
)
_MOST_NEWS = 50
_LONGEST_WAIT = 50  # Seconds. Common clients give a tool call 60.
_PATIENCE = 60  # With a silent hub. The next wait starts again.


class _Due(NamedTuple):
    table: Table
    answer: "asyncio.Future[Move]"


class _Seat:
    """It joins only when the assistant waits for a turn. A client starts a copy of it for every window."""

    def __init__(self, url: str, token: str) -> None:
        # By ticket. None is used twice, so a late move cannot land on a later turn.
        self.due: dict[int, _Due] = {}
        self.episode: Episode | None = None
        self.begun: set[int] = set()  # Episodes. A hub resends them to whoever joins again.
        self.ended: set[int] = set()
        self._url, self._token = url, token
        self._playing: asyncio.Task[None] | None = None
        self._joined = self._over = False
        self._loss = ""  # Why it does not hold the seat, until the assistant has been told.
        self._news: list[str] = []
        self._tickets = 0
        self._explained = ""
        self._changed = asyncio.Event()

    def tell(self, news: str) -> None:
        self._news = [*self._news, news][-_MOST_NEWS:]

    async def _play(self) -> None:
        def welcomed(welcome: Message) -> None:
            self._joined = True

        try:
            await play(_agent_for(self), self._url, self._token, _PATIENCE, welcomed)
            self._over = True
        except UserError as error:
            self._loss = str(error)
        finally:
            self._joined = False
            self.due.clear()
            self._changed.set()

    async def leave(self) -> None:
        if self._playing:
            self._playing.cancel()
            with suppress(asyncio.CancelledError):
                await self._playing

    async def ask(self, table: Table) -> Move:
        self._tickets = ticket = self._tickets + 1
        self.due[ticket] = due = _Due(table, asyncio.get_running_loop().create_future())
        self._changed.set()
        try:
            return await due.answer
        except asyncio.CancelledError:
            self.tell(f"Ticket {ticket} has expired.")
            raise
        finally:
            self.due.pop(ticket, None)

    async def wait(self, seconds: float) -> str:
        if not self._over and (not self._playing or self._playing.done()):
            if self._loss:
                self.tell(f"The seat was lost for a time. {self._loss}")
            self._loss, self._playing = "", asyncio.create_task(self._play())
        playing = self._playing
        assert playing
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not (self.due or playing.done()):
                    self._changed.clear()
                    await self._changed.wait()
        if playing.done():
            playing.result()  # A fault of our own must be shown.
        parts, self._news = self._news, []
        if not self.due:
            return "\n\n".join([*parts, self._why_no_turn()])
        if (rules := self.rules()) != self._explained:
            parts.append(rules)
            self._explained = rules
        return "\n\n".join([*parts, *(_describe(ticket, due.table) for ticket, due in self.due.items())])

    def _why_no_turn(self) -> str:
        if self._over:
            return "The run is over."
        if loss := self._loss:
            self._loss = ""
            return (
                f"The seat is lost. {loss} wait_for_turn tries to join again. If another window is playing "
                "this seat, stop here, or you will take it from them."
            )
        if not self._joined:
            return "The hub has not answered yet. It may not have started. Call wait_for_turn again."
        return "It is not your turn yet. Call wait_for_turn again."

    def rules(self) -> str:
        if not self.episode:
            return "Play has not begun. Call wait_for_turn."
        return f"{self.episode.game.rules_in_words(self.episode.brief)}\n{text_interface.QUOTES}"


def _describe(ticket: int, table: Table) -> str:
    episode, game = table.episode, table.episode.game
    refusal = next((e for e in reversed(table.history) if e["type"] == "refused" and table.error), None)
    seconds = max(0, episode.deadline - time.monotonic())
    lines = [
        f"TICKET {ticket}: episode {episode.number}, table {table.id}, {seconds:.0f} seconds left.",
        game.brief_in_words(episode.brief, table.facts),
        text_interface.history(table, game.first_turn_in_view(episode.brief, table.turn)),
        f"Your last move here was refused. {game.refusal_in_words(refusal)}" if refusal else "",
        text_interface.turn(table),
        *(
            f"The terms to {kind}: {text_interface.sketch(form)}"
            for kind, form in text_interface.forms(table).items()
        ),
    ]
    return "\n".join(filter(None, lines))


def _agent_for(seat: _Seat) -> type[Agent]:
    class Assistant(Agent):
        rehearses = False
        side_by_side = True

        def __init__(self, **options: Any) -> None:
            self._is_new = True

        def begin(self, episode: Episode) -> None:
            if self._is_new and episode.number not in seat.begun:
                seat.tell("A new block begins. Nothing that you learned before it applies.")
            self._is_new, seat.episode = False, episode
            seat.begun.add(episode.number)

        async def decide(self, table: Table) -> Move:
            return await seat.ask(table)

        def end(self, episode: Episode) -> None:
            if episode.number in seat.ended:
                return
            seat.ended.add(episode.number)
            last = (episode.game.show_event(e) for t in episode.tables.values() for e in t.history[-1:])
            seat.tell(
                " ".join(
                    [
                        f"Episode {episode.number} is over.",
                        *filter(None, last),
                        text_interface.outcome(episode),
                    ]
                )
            )

    return Assistant


def _server_for(seat: _Seat) -> MCPServer[Any]:
    server = MCPServer[Any]("dealhall", instructions=_INSTRUCTIONS, version=VERSION, log_level="WARNING")
    tool: Callable[..., Any] = server.tool(structured_output=False)

    @tool
    async def wait_for_turn(
        seconds: Annotated[
            float,
            Field(ge=0, description="The longest to wait.", json_schema_extra={"maximum": _LONGEST_WAIT}),
        ] = 45,
    ) -> str:
        """Take the seat, and wait until a move is due. Gives the news, and a ticket for each table."""
        return await seat.wait(min(seconds, _LONGEST_WAIT))

    @tool
    async def move(
        ticket: Annotated[int, Field(description="From wait_for_turn.")],
        move: Literal["offer", "accept", "reject", "say", "commit", "leave"],
        terms: Annotated[dict[str, Any] | None, Field(description="For an offer or a commit.")] = None,
        text: Annotated[str, Field(description="What you say to the table.")] = "",
        note: Annotated[str, Field(description="Your reasoning. No other player sees it.")] = "",
        belief: Annotated[
            dict[str, Any] | None,
            Field(description="In private, the terms that you take to be agreed, or {}."),
        ] = None,
    ) -> str:
        """Make your move for one ticket. If the hub refuses it, wait_for_turn says why, with a new ticket."""
        if ticket not in seat.due:
            raise ToolError(f"Ticket {ticket} is used, expired or unknown. Call wait_for_turn.")
        try:
            made = text_interface.make_move(
                seat.due[ticket].table, move, check_plain(terms), text, note, check_plain(belief)
            )
        except ValueError as unclear:
            raise ToolError(f"{unclear} Nothing was sent, and the ticket is still good.") from None
        seat.due.pop(ticket).answer.set_result(made)
        return f"Sent. Still open: tickets {list(seat.due)}." if seat.due else "Sent. Call wait_for_turn."

    @tool
    async def rules() -> str:
        """The rules of the game that you are playing."""
        return seat.rules()

    return server


async def serve_seat(url: str, token: str) -> None:
    """Speak MCP on standard input and output until the assistant goes. It is told how the run ended."""
    seat = _Seat(url, token)
    try:
        await _server_for(seat).run_stdio_async()
    finally:
        await seat.leave()
