"""`dealhall mcp`, through the official client library."""

import asyncio
import re
from contextlib import asynccontextmanager

import pytest
from mcp import Client, StdioServerParameters

from dealhall.agents import mcp_seat
from tests.support.commands import COMMAND, rows
from tests.support.games import events
from tests.support.hosting import Served, remote
from tests.support.studies import write_study

pytestmark = pytest.mark.process


@asynccontextmanager
async def window(url, token):
    words, variables = [*COMMAND[1:], "mcp", "--connect", url], {"DEALHALL_TOKEN": token}
    async with Client(StdioServerParameters(command=COMMAND[0], args=words, env=variables)) as client:

        async def call(tool, fails=False, **arguments):
            result = await client.call_tool(tool, arguments)
            assert result.is_error == fails, result
            return result.content[0].text

        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tools.keys() == {"wait_for_turn", "move", "rules"}
        assert tools["wait_for_turn"].input_schema["properties"]["seconds"]["maximum"] == 50
        yield call


def assist(hub, slug, behave, token=None):
    async def session():
        async with window(hub.url(slug, "ws"), token or hub.token(slug)) as call:
            return await behave(call)

    return asyncio.run(session())


def tickets(text):
    return [int(number) for number in re.findall(r"(?m)^TICKET (\d+)", text)]


def test_an_assistant_plays_allocation_to_the_end_and_is_told_what_it_got_wrong(tmp_path):
    async def behave(call):
        told = await call("wait_for_turn")
        assert "both buyers earn 0" in told
        me, (ticket,) = re.search(r"You are (buyer-\d)", told)[1], tickets(told)
        assert "ticket is still good" in await call("move", fails=True, ticket=ticket, move="commit")
        await call("move", ticket=ticket, move="commit", terms={me: {"r3": 7}})
        assert "used, expired or unknown" in await call("move", fails=True, ticket=ticket, move="leave")
        told = await call("wait_for_turn")
        assert "refused. The purchase for" in told
        await call(
            "move", ticket=tickets(told)[0], move="commit", terms={me: {"r1": 2}}, note="Thrifty.", belief={}
        )
        while "The run is over" not in told:
            told += await call("wait_for_turn")
        return told

    agents = [remote("me", "buyer"), "careful"]
    with Served(
        write_study(tmp_path, agents, game="allocation", blocks=1, episodes=1, hub={"move_seconds": 60})
    ) as hub:
        assert "The seat is lost" in assist(
            hub, "me.buyer", lambda call: call("wait_for_turn"), token="wrong"
        )
        assert "You earned" in assist(hub, "me.buyer", behave)
        hub.finish()
    assert [e["belief"] for e in events(hub.folder, "commit") if e.get("note") == "Thrifty."] == [{}]


def test_an_assistant_sees_all_its_freight_tables_at_once_and_prices_in_dollars(tmp_path):
    async def behave(call):
        first, second = tickets(await call("wait_for_turn"))
        await call("move", ticket=second, move="offer", terms={"dollars": 2500.25})
        await call("move", ticket=first, move="leave", text="Another time.")
        while "The run is over" not in await call("wait_for_turn"):
            pass

    agents = [remote("me", "shipper"), {"name": "r", "roles": ["carrier"], "copies": 2}]
    with Served(
        write_study(tmp_path, agents, blocks=1, episodes=1, rules={"turns": 2}, hub={"move_seconds": 60})
    ) as hub:
        assist(hub, "me.shipper", behave)
        hub.finish()
    assert [row["payoff"] for row in rows(hub.folder / "outcomes.csv") if row["agent"] == "me"] == ["499.75"]


def lone_table(folder):
    agents = [remote("me", "shipper"), {"name": "r", "roles": ["carrier"]}]
    return write_study(folder, agents, blocks=1, episodes=2, rules={"turns": 2}, hub={"move_seconds": 60})


async def leave(call):
    told = await call("wait_for_turn")
    await call("move", ticket=tickets(told)[0], move="leave")
    return told


def test_a_second_window_takes_the_seat_only_when_it_waits_and_the_first_can_take_it_back(tmp_path):
    async def session(*invitation):
        async with window(*invitation) as first:
            await leave(first)
            told = await first("wait_for_turn")
            async with window(*invitation) as second:
                assert "Play has not begun" in await second("rules")
                await asyncio.sleep(0.5)
                assert tickets(await first("wait_for_turn")) == tickets(told)
                assert tickets(await second("wait_for_turn"))
            again = await leave(first)
            assert "Another connection" in again
            assert ("Episode 1 is over" in again, "A new block" in again) == (False, False)
            assert "The run is over" in await first("wait_for_turn")

    with Served(lone_table(tmp_path)) as hub:
        asyncio.run(session(hub.url("me.shipper", "ws"), hub.token("me.shipper")))
        hub.finish()
    assert events(hub.folder, "defaulted") == []


def test_a_client_may_start_long_before_the_hub_and_no_wait_outlasts_the_limit(tmp_path, monkeypatch):
    async def session(hub):
        seat = mcp_seat._Seat(hub.url("me.shipper", "ws"), hub.token("me.shipper"))
        async with Client(mcp_seat._server_for(seat)) as client:

            async def call(tool, **arguments):
                return (await client.call_tool(tool, arguments)).content[0].text

            with monkeypatch.context() as hurried:
                hurried.setattr(mcp_seat, "_PATIENCE", 0.5)
                hurried.setattr(mcp_seat, "_LONGEST_WAIT", 0.05)
                assert "has not answered yet" in await call("wait_for_turn", seconds=3600)
                hurried.setattr(mcp_seat, "_LONGEST_WAIT", 50)
                assert "No answer from a hub" in await call("wait_for_turn")
            hub.boot()
            await leave(call)
            await leave(call)
            assert "The run is over" in await call("wait_for_turn")

    with Served(lone_table(tmp_path)) as hub:  # A hub that is started again keeps its address and tokens.
        hub.process.terminate()
        hub.process.wait()
        asyncio.run(session(hub))
        hub.finish()
