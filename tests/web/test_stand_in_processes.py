"""A study's own stand-ins at a real event, each in processes of its own."""

import json
import os
import shutil

import pytest

from dealhall.analysis.model_usage import usages
from dealhall.analysis.verify import verify
from dealhall.journal.entries import Kind
from dealhall.journal.settings import HubSettings
from dealhall.journal.store import Journal
from dealhall.runtime.confinement.sandbox import obstacle
from dealhall.runtime.workload import resume_state
from tests.support import stand_ins
from tests.support.commands import ROOT, incidents, node, rows, start, until
from tests.support.events import Event, EventInThread
from tests.support.model_server import ModelServer, failure
from tests.support.studies import write_study

pytestmark = pytest.mark.process

PEOPLE = {"name": "people", "human": True}
HUB = {"move_seconds": 600, "break_seconds": 0, "join_seconds": 120}


def entries(event, kind):
    with Journal(event.folder) as journal:
        verify(journal)
        return [entry.body | {"episode": entry.episode} for entry in journal.of_kind(kind)]


def report(event):
    return event.state()["stand_ins"][0]


def start_with(event, people):
    seated = [event.person(plays=False) for _ in range(people)]
    until(lambda: event.state()["started"] and all(one["ready"] for one in event.state()["stand_ins"]))
    event.act("start", fill=True)
    until(lambda: all(person.heard("brief") for person in seated))
    return seated


def test_a_confined_stand_in_plays_both_sides_apart_resumes_and_is_replaced_when_it_dies(tmp_path):
    shutil.copy(stand_ins.__file__, tmp_path / "bot.py")
    bot = {"use": "bot.py:Teller", "stand_in": True, "options": {"greeting": "Hi", "dies_in": 2}}
    study = write_study(
        tmp_path, [PEOPLE | {"copies": 2}, bot], game="allocation", blocks=1, hub=HUB, rules={"exchanges": 2}
    )
    with Event(study, "--trust") as event:
        first, second = start_with(event, 2)
        event.act("stand_in", person=first.number)
        until(lambda: entries(event, Kind.RECORD))
        event.restart()
        until(lambda: len(entries(event, Kind.RECORD)) == 2)
        event.act("stand_in", person=second.number)
        event.played_out()
        assert report(event)["replaced"] == 2 and "status 3" in report(event)["trouble"]
        event.close_down()

    seen = [one for one in entries(event, Kind.RECORD) if one["episode"] == 1]
    assert len({one["seat"] for one in seen}) == 2 and len({one["data"]["process"] for one in seen}) == 3
    assert {(one["data"]["greeting"], one["data"]["study"]) for one in seen} == {("Hi", bool(obstacle()))}
    assert "secret" not in json.dumps(second.frames)
    results = rows(event.folder / "outcomes.csv")
    assert [one["agent"] for one in results] == ["stand-in"] * 4
    assert all(float(one["payoff"]) > 0 for one in results if one["episode"] == "2")
    assert sum(kind == "crashed" for _, kind in incidents(event.folder)) == 2


def test_a_model_stands_in_until_its_server_fails_and_the_event_goes_on(tmp_path):
    with ModelServer() as models:
        llm = models.agent(options={"halt_after": 1, "patience": 1}, stand_in=True, roles=["shipper"])
        agents = [PEOPLE | {"roles": ["shipper"]}, {"name": "r", "roles": ["carrier"]}, llm]
        models.answer = lambda body: failure(401, "No such key.") if len(models.asked) > 1 else None
        with EventInThread(write_study(tmp_path, agents, blocks=1, hub=HUB)) as event:
            [person] = start_with(event, 1)
            event.act("stand_in", person=person.number)
            event.played_out()
            assert report(event)["replaced"] == 1 and "No such key" in report(event)["trouble"]
            event.close_down()
    assert "taken over from a person" in json.dumps(models.asked[0])
    with Journal(event.folder) as journal:
        moves = [move for entry in journal.of_kind(Kind.TURN) for move in entry.body]
        assert [(usage.agent, usage.self_reported) for usage in usages(journal)] == [("stand-in", False)]
        budgeted = journal.header.study.model_copy(update={"hub": HubSettings(token_budget=10**6)})
        assert resume_state(journal, budgeted).tokens_spent == 100
    assert moves[0]["note"] == "SECRET THOUGHT" and moves[0]["stand_in"] and "text" not in moves[0]
    assert not any(move["type"] == "defaulted" for move in moves)


@pytest.mark.node
def test_a_command_and_a_remote_agent_fill_empty_seats(tmp_path):
    shutil.copy(ROOT / "examples/agent.mjs", tmp_path)
    agents = [
        PEOPLE | {"copies": 2},
        {"name": "js", "command": [node(), "--experimental-websocket", "agent.mjs"], "roles": ["carrier"]},
        {"name": "far", "remote": True, "copies": 2, "roles": ["shipper"]},
    ]
    agents[1:] = [agent | {"stand_in": True} for agent in agents[1:]]
    with Event(write_study(tmp_path, agents, blocks=1, episodes=1, hub=HUB), "--trust") as event:
        until(lambda: (event.folder / "private/stand-in-2.shipper.env").exists())
        for copy in (1, 2):
            lines = (event.folder / f"private/stand-in-{copy}.shipper.env").read_text().splitlines()
            given = dict(line.split()[1].replace("'", "").split("=", 1) for line in lines if line[0] != "#")
            agent = event.enter_context(
                start("agent", "r", "--connect", given["DEALHALL_URL"], env=os.environ | given)
            )
            event.callback(agent.kill)
        until(lambda: event.output.count("(shipper) joined") == 2)
        [person] = start_with(event, 1)
        event.act("stand_in", person=person.number)
        event.played_out()
        assert [one["replaced"] for one in event.state()["stand_ins"]] == [0, 0]
        event.close_down()
    assert (
        sorted(one["agent"] for one in entries(event, Kind.TAKEOVER))
        == ["stand-in-1"] * 2 + ["stand-in-2"] * 2
    )
    assert {one["agent"] for one in rows(event.folder / "outcomes.csv")} == {"stand-in"}


def test_one_that_cannot_start_is_given_up_and_the_host_is_told_why(tmp_path):
    (tmp_path / "bot.py").write_text("import nowhere\nclass Bot: ...\n")
    people, hub = {"stand_in": {"carrier": "bot.py:Bot"}}, HUB | {"restarts": 0}
    with Event(
        write_study(tmp_path, [PEOPLE], blocks=1, episodes=1, people=people, hub=hub), "--trust"
    ) as event:
        until(lambda: "nowhere" in (report(event)["trouble"] or ""))
        event.person()
        event.act("start", fill=True)
        event.played_out()
        assert (report(event)["ready"], report(event)["replaced"]) == (False, 1)
        assert "nowhere" in report(event)["trouble"]
        event.close_down()


def test_in_duo_a_stand_in_plays_what_its_person_agreed_and_goes_on_with_typed_plans(tmp_path, showdown):
    agents = [PEOPLE | {"copies": 2, "roles": ["home"]}, {"name": "greedy", "copies": 2, "roles": ["away"]}]
    rules = {"talk": "both", "swap": False, "most_turns": 3}
    with EventInThread(
        write_study(tmp_path, agents, game="duo", blocks=1, episodes=1, hub=HUB, rules=rules)
    ) as event:
        people = start_with(event, 2)
        [opener] = until(lambda: [person for person in people if person.heard("request")])
        [partner], [request] = [person for person in people if person is not opener], opener.heard("request")
        [ask], seat = request["tables"], opener.brief["seat"]
        plan = {seat: next(choice for choice in ask["limits"]["choices"] if "switch" in choice)}
        opener.send({"type": "offer", "table": ask["table"], "terms": plan}, request=request["id"])
        [request] = until(lambda: partner.heard("request"))
        partner.send({"type": "accept", "table": ask["table"], "offer": 1}, request=request["id"])
        until(lambda: opener.heard("accept"))
        for person in people:
            event.act("stand_in", person=person.number)
        event.played_out()
        event.close_down()
    with Journal(event.folder) as journal:
        assert not journal.count(Kind.REFUSAL)
        moves = [one for entry in journal.of_kind(Kind.TURN) for one in entry.body if one.get("stand_in")]
    assert next(move["terms"] for move in moves if move["seat"] == seat) == plan
    assert any(move["type"] == "offer" for move in moves) and not any(move.get("text") for move in moves)
