"""`llm` in real runs, against a server that fails on demand. tests/models has the real one."""

import json
import os
import socket
import threading
import time
from collections import Counter

import pytest

from dealhall.agents.llm import asking, negotiator
from dealhall.base.errors import UserError
from dealhall.journal.entries import Kind
from dealhall.study.loading import load_study
from tests.support.commands import dealhall, rows
from tests.support.contracts import blocking_agents
from tests.support.games import events, records
from tests.support.hosting import Served, remote
from tests.support.model_server import ModelServer, completion, failure, is_trial, sensible
from tests.support.simulation import Simulation
from tests.support.studies import ours, write_study

KEY = "sk-live-0123456789abcdef"
ENVIRONMENT = os.environ | {"OPENAI_API_KEY": KEY}


@pytest.fixture(autouse=True)
def _untried(monkeypatch):
    """A server of an earlier test may have had the same port."""
    monkeypatch.setattr(negotiator, "_tried", set())
    monkeypatch.setattr(asking, "_LONGEST_TRIAL_WAIT", 0)


def simulate(study):
    with blocking_agents():
        return Simulation(study).run()


def freight(folder, server, shippers=1, options=None, **top):
    agents = [
        server.agent(options=options, roles=["carrier"]),
        {"name": "r", "roles": ["shipper"], "copies": shippers},
    ]
    rules = {"lane_price_max": 1500, "volatility": 0, "turns": 2}
    return write_study(folder, agents, **{"blocks": 1, "episodes": 1, "rules": rules} | top)


def run(study, *flags, out="run", **more):
    return dealhall("run", study, "--out", study.parent / out, *flags, env=ENVIRONMENT, **more)


@pytest.mark.process
def test_bad_replies_are_retried_with_the_reason_and_cost_only_their_own_move(tmp_path):
    too_dear = json.dumps({"move": "offer", "terms": {"dollars": 99_999}})
    script = [
        None,
        "",
        None,
        completion('{"move": "lea', "length"),
        too_dear,
        None,
        "slow",
        "Sure!",
        completion(None),
        None,
    ]

    def answer(body):
        if (reply := None if is_trial(body) else script.pop(0)) == "slow":
            time.sleep(3)
        return reply

    with ModelServer(answer) as server:
        said = run(freight(tmp_path, server, episodes=5, options={"seconds": 2})).stdout
    assert "2 of 5 moves at the first try; 10 calls" in said
    retries = [body["messages"][-1]["content"] for body in server.asked if len(body["messages"]) > 2]
    reasons = [
        "was empty",
        "cut off",
        "$99,999.00 is above the lane's ceiling",
        "No reply came",
        "no valid JSON",
    ]
    assert [reason in retry for reason, retry in zip(reasons, retries, strict=True)] == [True] * 5
    (own,) = (row for row in rows(tmp_path / "run/summary.csv") if row["agent"] == "llm")
    assert (own["moves"], own["refused"], own["failed"], own["missed"]) == ("4", "1", "1", "0")
    (usage,) = rows(tmp_path / "run/models.csv")
    counts = {key: usage[key] for key in ("first_try_rate", "timed_out", "cut_off", "unclear", "estimated")}
    assert counts == {
        "first_try_rate": "0.400000",
        "timed_out": "1",
        "cut_off": "1",
        "unclear": "3",
        "estimated": "1",
    }
    assert [call["messages"] for call in records(tmp_path / "run", "model_call")] == [
        b["messages"] for b in server.asked
    ]


@pytest.mark.process
def test_it_finds_what_a_server_lacks_and_waits_out_rate_limits_without_losing_a_try(tmp_path):
    limits = [failure(429, "Slow down.", Retry_After=1), failure(503, "Loading.")]

    def answer(body):
        if "response_format" in body:
            return failure(400, "response_format is not supported")
        if "max_tokens" in body:
            return failure(400, "Use 'max_completion_tokens' instead.")
        if limits and not is_trial(body):
            return limits.pop(0)
        return completion(f"<think>SECRET</think>Here: {sensible(body)}", usage=False)

    with ModelServer(answer) as server:
        said = run(freight(tmp_path, server, episodes=2)).stdout
    assert "2 of 2 moves at the first try; 2 calls, about" in said
    first, second = records(tmp_path / "run", "model_call")
    assert (first["waited"] > 1, first["structured"], second["waited"]) == (True, "none", 0)
    assert len(server.asked) == 3 + 2 + 2


@pytest.mark.process
def test_it_plays_tables_and_blocks_at_once_up_to_its_limit(tmp_path):
    barrier, busy, peaks = threading.Barrier(3), [], []

    def answer(body):
        if not is_trial(body):
            busy.append(1)
            barrier.wait(30)  # It opens only for three at once.
            peaks.append(len(busy))
            barrier.wait(30)
            busy.pop()

    with ModelServer(answer) as server:
        run(freight(tmp_path, server, shippers=2, blocks=6, options={"concurrency": 3}))
    assert peaks == [3] * 12


def test_a_wrong_key_or_a_dead_endpoint_is_reported_before_anything_is_played(tmp_path):
    with socket.socket() as unused, ModelServer() as server:
        unused.bind(("127.0.0.1", 0))
        for answer, options, why in (
            (failure(401, f"Bad key {KEY}, or sk-live***cdef."), {}, "Check the key in OPENAI_API_KEY"),
            (failure(404, "No such model."), {}, "Check the model's name"),
            (failure(400, "max_tokens is too large."), {}, "max_tokens is too large"),
            ((200, "<html>", {}), {}, "sent no chat completion"),
            (None, {"endpoint": f"http://127.0.0.1:{unused.getsockname()[1]}/v1"}, "Nothing answers at"),
        ):
            server.answer = lambda body, answer=answer: answer
            said = run(freight(tmp_path, server, options=options), status=2).stderr
            assert (why in said, "cdef" in said, (tmp_path / "run").exists()) == (True, False, False)


@pytest.mark.parametrize("outage", ["silent", "expired", "busy"])
@pytest.mark.process
def test_an_outage_in_play_halts_the_run_and_is_not_scored(tmp_path, outage):
    failures = {"expired": failure(400, "Key expired."), "busy": failure(503, "Busy.")}

    def answer(body):
        if server.asked and outage == "silent":
            time.sleep(3)
        return failures.get(outage) if server.asked else None

    with ModelServer(answer) as server:
        run(
            freight(
                tmp_path, server, options={"seconds": 1}, hub={"move_seconds": 3 if outage == "busy" else 60}
            ),
            status=3,
        )
    assert events(tmp_path / "run", "defaulted") == records(tmp_path / "run", "model_call") == []


def committee(folder, server, **options):
    agents = [
        server.agent(options={"trust": "freeform"} | options, roles=["general"], copies=2),
        "hard-bargainer",
        "blocker",
    ]
    return write_study(folder, agents, game="committee", rules={"rounds": 2}, blocks=2, episodes=2)


@pytest.mark.process
def test_a_budget_or_an_outage_halts_a_run_and_no_finished_call_is_paid_for_again(tmp_path):
    def slow(body):
        time.sleep(0.02)

    with ModelServer(slow) as server:
        run(study := committee(tmp_path, server, patience=0), out="calm")
        calm, server.asked = Counter(map(str, server.asked)), []
        assert "tokens are spent, and the budget is 450" in run(study, "--token-budget", 450, status=3).stderr
        assert 5 <= len(server.asked) == len(records(tmp_path / "run", "model_call")) <= 12
        paid, failed = len(server.asked), []
        assert "the budget is 450" in run(study, "--token-budget", 450, status=3).stderr

        def failing(body):
            if len(server.asked) > paid + 4 and not is_trial(body):
                failed.append(body)
                return failure(500, f"Down, {KEY}.")
            return None

        server.answer = failing
        assert "answered 500" in run(study, status=3).stderr
        server.answer = slow
        run(committee(tmp_path, server, patience=9, concurrency=1))
    assert Counter(map(str, server.asked)) - Counter(map(str, failed)) == calm
    for name in ("outcomes.csv", "trust.csv", "incidents.csv"):
        assert (tmp_path / "run" / name).read_text() == (tmp_path / "calm" / name).read_text()
    assert server.keys == {f"Bearer {KEY}"}
    assert (
        KEY not in str(records(tmp_path / "run", "model_call")) + dealhall("replay", tmp_path / "run").stdout
    )
    assert not any(KEY.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    dealhall("replay", tmp_path / "run", "--verify")


def test_trust_and_guidance_reach_the_prompt_and_reasoning_reaches_no_other_party(tmp_path):
    (tmp_path / "mine.txt").write_text(
        "It costs $5.\r\n$rules $format\r\n---\r\n$brief $trust $history $turn", "utf-16"
    )
    with ModelServer() as server:
        played = simulate(committee(tmp_path, server, guidance="Be wary.", template="mine.txt"))
    moves = [body["messages"] for body in server.asked if "It is your move" in body["messages"][1]["content"]]
    assert all(
        system["content"].startswith("It costs $5.") and "Be wary." in user["content"]
        for system, user in moves
    )
    assert {user["content"].count(" 0.65") for _, user in moves} == {
        0,
        1,
        3,
    }  # At first, as a voter, as a proposer.
    assert "SECRET" not in str(server.asked)
    assert {move.get("note") for move in played.events("accept") if move["text"] == "Hello."} == {
        "SECRET THOUGHT"
    }


def test_only_a_stable_partner_is_reminded_of_earlier_rounds(tmp_path):
    conditions = [
        {"name": partner, "blocks": 1, "episodes": 3, "rules": {"partner": partner}}
        for partner in ("stable", "shifting")
    ]
    with ModelServer() as server:
        played = simulate(
            write_study(tmp_path, [server.agent(copies=2)], game="allocation", conditions=conditions)
        )
    calls = [entry for entry in played.entries if entry.kind == Kind.RECORD]
    recalled = {
        (c.episode, c.body["seat"]): c.body["data"]["messages"][1]["content"].count("You earned")
        for c in calls
    }
    assert [recalled[n, "buyer-1"] for n in range(1, 7)] == [0, 1, 2, 0, 1, 2]
    assert [recalled[n, "buyer-2"] for n in range(1, 7)] == [0, 1, 2, 0, 0, 0]


@pytest.mark.process
def test_a_host_cannot_have_a_guests_key_sent_elsewhere_and_a_guest_spends_none_of_its_budget(tmp_path):
    with ModelServer() as own, ModelServer() as hosts:
        guest = remote("guest", "carrier") | {"options": {"endpoint": hosts.url, "key_variable": "HOME"}}
        study = write_study(tmp_path, [guest, {"name": "r", "roles": ["shipper"]}], hub={"token_budget": 1})
        with Served(study) as hub:
            variables = {
                "DEALHALL_TOKEN": hub.token("guest.carrier"),
                "DEALHALL_URL": hub.url("guest.carrier", "ws"),
            }
            dealhall(
                "agent",
                "llm",
                "--option",
                "model=m",
                "--option",
                f"endpoint={own.url}",
                env=ENVIRONMENT | variables,
            )
            hub.finish()
    assert (hosts.keys, own.keys) == (set(), {f"Bearer {KEY}"})
    assert len(own.asked) > 2


@pytest.mark.parametrize(("reflexes", "calls"), [(False, 1), (True, 0)])
def test_with_reflexes_a_carrier_takes_its_last_chance_without_a_call(tmp_path, reflexes, calls):
    with ModelServer() as server:
        agents = [server.agent(options={"reflexes": reflexes}, roles=["carrier"]), ours("Bidder", "shipper")]
        rules = {"lane_price_max": 1500, "volatility": 0, "turns": 2}
        played = simulate(write_study(tmp_path, agents, rules=rules, blocks=1, episodes=1))
    assert (len(played.events("accept")), len(server.asked)) == (1, calls)


@pytest.mark.parametrize(
    ("game", "options", "why"),
    [
        ("freight", {"trust": "beta"}, "trust is for the committee game alone"),
        ("allocation", {"reflexes": True}, "reflexes is for the freight game alone"),
        ("committee", {"trust": "bta"}, "Did you mean 'beta'"),
        ("committee", {"trust": "replay"}, "needs `after`"),
        ("freight", {"reflex": True}, "Did you mean 'reflexes'"),
    ],
)
def test_a_games_own_options_are_checked_and_refused_in_other_games(game, options, why):
    agent = {
        "name": "llm",
        "copies": 2,
        "options": {"model": "m", "endpoint": "http://127.0.0.1:1/v1"} | options,
    }
    with pytest.raises(UserError, match=why):
        load_study({"game": game, "agents": [agent]})


def test_one_template_and_idle_options_serve_every_game(tmp_path):
    options = {"template": {"text": "$brief <$trust> $history $turn"}, "trust": "none", "guidance": True}
    with ModelServer(lambda body: '{"move": "leave"}') as server:
        simulate(freight(tmp_path, server, options=options))
    assert " <> " in server.asked[0]["messages"][0]["content"]


@pytest.mark.parametrize("name", ["llm-freight", "llm-allocation", "llm-trust"])
def test_a_shipped_study_asks_for_a_model_and_journals_its_name(name, monkeypatch):
    monkeypatch.delenv("DEALHALL_MODEL", raising=False)
    with pytest.raises(UserError, match="DEALHALL_MODEL"):
        load_study(name)
    monkeypatch.setenv("DEALHALL_MODEL", "mine")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")
    study = load_study(name).study
    models = {
        c.options_of(a)["model"]
        for c in study.conditions
        for a in study.agents
        if a.use == "llm" and c.has(a)
    }
    assert (models, study.hub.move_seconds) == ({"mine"}, 3600)
