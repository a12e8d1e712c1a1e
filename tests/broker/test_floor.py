"""The open floor, on a fake clock."""

import pytest

from dealhall.journal.block import Block
from dealhall.journal.entries import Kind
from dealhall.journal.fold import Divergence, fold
from dealhall.journal.plan import Plan
from dealhall.market.game import rules_half
from dealhall.protocol import limits
from tests.support.bench import Bench, offer
from tests.support.simulation import Faults, Simulation
from tests.support.studies import write_study

ENGINES = ["r", "rv", "is", "opt", "opt2", "ml", "ml2", "rl", "rl2", "champion"]


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path, pacing="open", hub={"floor_seconds": 120})


def move(hand, *moves, key=None):
    reply = {"request": hand.messages("floor")[-1]["id"], "moves": list(moves)} | (
        {"key": key} if key else {}
    )
    hand.send({"type": "replies", "replies": [reply]})


def accept(number, table=1):
    return {"type": "accept", "table": table, "offer": number}


def ceiling(carrier):
    return carrier.events("brief")[0]["tables"][0]["facts"]["ceiling"]


def replay(core):
    for body in core.bodies(Kind.BLOCK):
        plan = Plan.from_body(body)
        entries = [entry for entry in core.entries if entry.episode in plan.episodes]
        assert len(list(fold(Block(rules_half("freight"), plan), entries))) == len(entries)


def test_a_carrier_may_move_first_and_twice_and_each_move_is_told_at_once(bench):
    carrier, rival = bench.carriers
    top = ceiling(carrier)
    move(carrier, offer(1, top, note="mine"))
    move(carrier, offer(1, top - 5), {"type": "say", "table": 1, "text": "Well?"})
    assert [(e["offer"], e["terms"]["price"]) for e in bench.shipper.events("offer")] == [
        (1, top),
        (2, top - 5),
    ]
    assert "note" not in bench.shipper.events("offer")[0]
    assert [e["text"] for e in bench.shipper.events("say")] == ["Well?"]
    assert rival.events("offer") == []


def test_an_acceptance_that_comes_after_a_new_offer_loses_and_is_told_why(bench):
    carrier, top = bench.carriers[0], ceiling(bench.carriers[0])
    move(carrier, offer(1, top), offer(1, top - 5))
    move(bench.shipper, accept(1))
    (refused,) = bench.shipper.events("refused")
    assert refused["code"] == "crossed" and "new offer from carrier-1" in refused["message"]
    assert carrier.events("refused") == carrier.events("accept") == []
    move(bench.shipper, accept(2))
    bench.wait(121)
    assert [e["terms"] for e in bench.shipper.events("match")] == [{"price": top - 5}]
    assert [seat["refused"] for seat in bench.bodies(Kind.OUTCOME)[0]] == [0, 0, 0]
    replay(bench)


def test_a_new_offer_that_comes_after_an_acceptance_loses_and_the_deal_stands(bench):
    carrier, top = bench.carriers[0], ceiling(bench.carriers[0])
    move(carrier, offer(1, top))
    move(bench.shipper, accept(1))
    move(carrier, offer(1, top - 5))
    assert [(e["code"], "deal was struck" in e["message"]) for e in carrier.events("refused")] == [
        ("crossed", True)
    ]
    bench.wait(121)
    assert [e["terms"] for e in carrier.events("match")] == [{"price": top}]


def test_an_offer_that_was_never_made_and_a_rivals_table_are_faults_and_no_race(bench):
    move(bench.shipper, accept(1))
    move(bench.carriers[0], offer(2, 1), {"type": "leave", "table": 99})
    assert [e["code"] for e in bench.events("refused")] == ["no_such_offer", "not_due", "not_due"]
    bench.wait(121)
    assert [seat["refused"] for seat in bench.bodies(Kind.OUTCOME)[0]] == [1, 2, 0]


def test_nothing_clears_before_the_bell_and_nothing_counts_after_it(bench):
    move(bench.carriers[0], offer(1, ceiling(bench.carriers[0])))
    bench.wait(119)
    assert bench.events("bell", "result") == []
    assert [e["turn"] for e in bench.events("tick")] == list(range(2, 13))
    bench.wait(1)
    move(bench.shipper, accept(1))
    assert bench.shipper.errors == ["too_late"]
    assert [e["matched"] for e in bench.events("result")] == [False] * 3
    assert bench.events("leave") == []


def test_the_bell_rings_early_once_no_table_is_open(bench):
    move(bench.shipper, *({"type": "leave", "table": table} for table in (1, 2)))
    assert [e["type"] for e in bench.events("bell", "result")] == ["bell", *["result"] * 3]
    replay(bench)


def test_a_reply_sent_twice_counts_once_unless_its_key_differs(bench):
    say = {"type": "say", "table": 1, "text": "ok"}
    for key in ("a", "a", "b"):
        move(bench.shipper, say, key=key)
    floor = bench.shipper.messages("floor")[-1]["id"]
    bench.shipper.hello()
    assert bench.shipper.messages("floor")[-1]["id"] == floor
    move(bench.shipper, say, key="b")
    assert len(bench.events("say")) == 2


def test_a_program_is_prompted_on_its_turns_and_silence_stands_beside_its_score(bench):
    bench.shipper.offer_everywhere()
    bench.wait(10)
    bench.carriers[0].reply()  # It chooses to wait.
    bench.wait(10)
    assert [r["turn"] for r in bench.shipper.messages("request")] == [1, 3]
    assert [(e["seat"], e["cause"]) for e in bench.events("defaulted")] == [("carrier-2", "missed")]
    bench.wait(101)
    assert [seat["missed"] for seat in bench.bodies(Kind.OUTCOME)[0]] == [10, 5, 6]


def test_a_live_agent_gets_the_hubs_clock_and_no_prompts(bench):
    carrier = bench.carriers[0]
    carrier.hello(live=True)
    bench.wait(29.8)
    carrier.send({"type": "ping"})
    assert carrier.frames[-1]["clocks"] == [
        {"type": "clock", "block": 1, "phase": "floor", "ms": 90_000, "of": 120_000, "paused": False}
    ]
    assert carrier.messages("request") == []


def test_moves_and_refusals_in_one_turn_are_bounded(bench):
    move(
        bench.shipper,
        *[{"type": "say", "table": 1, "text": "x"}] * (limits.SAYS + limits.FLOOR_REFUSALS + 50),
    )
    assert (len(bench.events("say")), len(bench.events("refused"))) == (limits.SAYS, limits.FLOOR_REFUSALS)


def test_a_restarted_hub_goes_on_from_the_same_turn_with_the_same_offers(bench):
    carrier = bench.carriers[0]
    move(carrier, offer(1, ceiling(carrier)))
    bench.wait(65)
    bench.boot()
    for hand in (bench.shipper, *bench.carriers):
        hand.hello()
    assert bench.shipper.messages("floor")[-1]["ms"] == 60_000
    move(bench.shipper, accept(1))
    bench.wait(61)
    assert len(bench.events("match")) == 1
    replay(bench)


def test_a_journal_with_the_order_of_a_race_reversed_does_not_verify(bench):
    carrier = bench.carriers[0]
    move(carrier, offer(1, ceiling(carrier)))
    move(carrier, offer(1, ceiling(carrier) - 5))
    move(bench.shipper, accept(2))
    bench.events("accept")[0]["offer"] = 1
    with pytest.raises(Divergence, match="shipper-1 moved illegally"):
        replay(bench)


def test_every_engine_plays_it_without_a_fault_and_some_accept_between_their_turns(tmp_path):
    run = Simulation(write_study(tmp_path, ENGINES, blocks=1, episodes=3, rules={"pacing": "open"})).run()
    seats = [seat for outcome in run.bodies(Kind.OUTCOME) for seat in outcome]
    assert all(seat["moves"] for seat in seats) and sum(seat["matched"] for seat in seats) > len(seats) / 2
    assert {(seat["missed"], seat["refused"], seat["failed"]) for seat in seats} == {(0, 0, 0)}
    assert [r for r in run.bodies(Kind.RECORD) if r["kind"] == "error"] == []
    assert any(e["seat"].startswith("carrier") == e["turn"] % 2 for e in run.events("accept"))
    offers = [(e["seat"], e["table"], e["turn"], index) for index, e in enumerate(run.events("offer"))]
    assert all(seat.startswith("shipper") == turn % 2 for seat, _, turn, _ in offers)
    replay(run)


@pytest.mark.parametrize("seed", range(3))
def test_it_verifies_after_lost_and_late_frames_and_dying_hubs_and_agents(tmp_path, seed):
    study = write_study(tmp_path, ["r", "opt2", "rv"], rules={"pacing": "open"}, hub={"break_seconds": 2})
    faults = Faults(drop=0.05, repeat=0.1, delay=0.3, agent_death=0.002, hub_death=0.001)
    run = Simulation(study, faults, seed).run()
    assert run.deaths["agent"] and run.deaths["hub"] and len(run.bodies(Kind.OUTCOME)) == 4
    assert run.events("match") and {e["code"] for e in run.events("refused")} <= {"crossed"}
    replay(run)
