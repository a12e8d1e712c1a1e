"""What every registered game must do."""

import json
from unittest import mock

import pytest

from dealhall import Agent, Forfeit, run_study
from dealhall.agents.loading import load_agent
from dealhall.analysis.verify import verify
from dealhall.journal.block import Block
from dealhall.journal.entries import Kind
from dealhall.journal.plan import AgentId
from dealhall.journal.store import Journal
from dealhall.market.game import rules_half
from dealhall.protocol import REFEREE
from dealhall.protocol.games import public_half
from dealhall.protocol.registry import game_names, manifest_of
from dealhall.study.agents import own_agents
from dealhall.study.authoring import authoring_of
from dealhall.study.loading import load_study
from tests.support.contracts import blocking_agents, case, small_study
from tests.support.simulation import Simulation

CODE = ("public", "rules", "scenarios", "measures", "luck", "report", "findings", "authoring", "llm")
MOVES = ("offer", "accept", "reject", "say", "commit", "leave")
playing = pytest.mark.parametrize("game", [case(game) for game in game_names()], scope="module")


@pytest.fixture(scope="module")
def study(game):
    role = public_half(game).roles[0]
    return small_study(game, {"name": "first", "use": own_agents(public_half(game), role)[-1]}, role)


@pytest.fixture(scope="module")
def played(study):
    with blocking_agents():
        return Simulation(study).run()


def events_by_episode(run):
    found = {}
    for entry in (entry for entry in run.entries if entry.kind in (Kind.BRIEF, Kind.TURN)):
        found.setdefault(entry.episode, []).extend(entry.body)
    return found


def assert_every_seat_has_one_result(run):
    episodes = events_by_episode(run)
    assert len(episodes) == run.study.episodes
    for events in episodes.values():
        results = [e for e in events if e["type"] == "result" and e["seat"] != REFEREE]
        seats = [e["seat"] for e in events if e["type"] == "brief" and e["seat"] != REFEREE]
        assert sorted(result["seat"] for result in results) == sorted(seats)
        assert {(type(result["matched"]), type(result["payoff"])) for result in results} == {(bool, int)}


@pytest.mark.parametrize("game", game_names())
def test_every_part_of_its_manifest_loads(game):
    manifest = manifest_of(game)
    named = [getattr(manifest, part) for part in CODE if getattr(manifest, part)]
    for part in (*named, *manifest.importers.values(), *manifest.installers.values()):
        assert manifest.load(part) is not None
    for file in filter(None, (manifest.page, manifest.panels)):
        assert (manifest.folder / file).is_file()
    assert all(game in (load_agent(name).games or [game]) for name in manifest.agents)
    assert public_half(game).name == rules_half(game).public.name == authoring_of(game).game == game


@pytest.mark.parametrize("game", [game for game in game_names() if manifest_of(game).studies])
def test_its_studies_load_by_their_names(game, monkeypatch):
    monkeypatch.setenv("DEALHALL_MODEL", "mine")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")
    files = (manifest_of(game).folder / manifest_of(game).studies).glob("*.toml")
    assert {load_study(file.stem).study.game for file in files} == {game}


@playing
def test_every_seat_gets_one_result(played):
    assert_every_seat_has_one_result(played)


@playing
def test_a_seed_gives_the_same_play_in_real_processes_and_the_journal_verifies(study, played, tmp_path):
    run_study(study, tmp_path)
    with Journal(tmp_path) as journal:
        assert verify(journal).episodes == played.study.episodes
        turns = sorted(journal.of_kind(Kind.TURN), key=lambda entry: entry.episode)
    assert [entry.body for entry in turns] == played.bodies(Kind.TURN)


@playing
def test_another_seed_gives_other_play(study, played):
    with blocking_agents():
        assert Simulation(study | {"seed": 4}).run().bodies(Kind.TURN) != played.bodies(Kind.TURN)


class Idler(Agent):
    def decide(self, table):
        raise Forfeit("It never moves.")


@playing
@pytest.mark.parametrize("idle", [False, True], ids=["in play", "with nobody moving"])
def test_the_default_move_is_always_legal_and_ends_the_episode(game, study, idle):
    step, checked = Block.step, []

    def checked_step(block, held):
        for seat, tables in block.play.due.items():
            for table in tables * (seat != REFEREE):
                block.check(seat, table, block.play.default(seat, table, None))
                checked.append(seat)
        return step(block, held)

    idlers = dict.fromkeys(own_agents(public_half(game)) * idle, Idler)
    with blocking_agents(**idlers), mock.patch.object(Block, "step", checked_step):
        run = Simulation(study).run()
    assert checked and bool(run.events("defaulted")) == idle
    assert_every_seat_has_one_result(run)


def parts(value):
    """A value and all that is in it, as text."""
    inside = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return {json.dumps(value, sort_keys=True)}.union(*map(parts, inside))


def secrets_in(events):
    """The keys and values in private events that are too distinctive to turn up elsewhere by chance."""
    facts = [holder.get("facts", {}) for event in events for holder in (event, *event.get("tables", ()))]
    return {
        (key, json.dumps(value, sort_keys=True))
        for fields in (*events, *facts)
        for key, value in fields.items()
        if key not in ("to", "tables", "belief")
        and ((isinstance(value, dict | list) and value) or (type(value) is int and value > 10_000))
    }


@playing
def test_no_seat_is_told_anothers_secrets(played):
    episodes = events_by_episode(played)
    for plan in played.bodies(Kind.BLOCK):
        for place in (place for place in plan["places"] if place["seat"] != REFEREE):
            seat, told = place["seat"], played.messages(AgentId(place["agent"], place["role"]))
            rivals = {other["agent"] for other in plan["places"]} - {*public_half(played.study.game).roles}
            assert not parts(told) & {json.dumps(one) for one in (plan["seed"], *rivals)}
            for number in range(plan["first"], plan["first"] + plan["length"]):
                messages = [message for message in told if message.get("episode") == number]
                heard = [event for message in messages for event in message.get("events", ())]
                assert all(seat in e.get("to", [seat]) and not e.keys() & {"note", "belief"} for e in heard)
                private = [event for event in episodes[number] if "to" in event]
                own, others = (
                    secrets_in([e for e in private if (seat in e["to"]) == is_own]) for is_own in (1, 0)
                )
                # Players may say what they like, and all know who sits together.
                public = (
                    [e for e in heard if e["type"] in MOVES],
                    [table["seats"] for table in heard[0]["tables"]],
                )
                assert others - own
                assert {value for _, value in others - own} & (parts(messages) - parts(list(public))) == set()
