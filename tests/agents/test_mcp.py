"""`dealhall mcp`, through the official client library."""

import asyncio
import re

from mcp import Client, StdioServerParameters

from tests.support.commands import COMMAND, rows
from tests.support.games import events
from tests.support.hosting import Served, remote
from tests.support.studies import write_study


def assist(hub, slug, behave, token=None):
    variables = {"DEALHALL_TOKEN": token or hub.token(slug)}
    words = [*COMMAND[1:], "mcp", "--connect", hub.url(slug, "ws")]

    async def session():
        async with Client(StdioServerParameters(command=COMMAND[0], args=words, env=variables)) as client:

            async def call(tool, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert result.is_error == fails, result
                return result.content[0].text

            assert {tool.name for tool in (await client.list_tools()).tools} == {
                "wait_for_turn",
                "move",
                "rules",
            }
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
