"""What one agent may add to the journal."""

import pytest

from dealhall.broker import quota
from dealhall.broker.quota import MIB
from dealhall.journal.entries import Kind
from tests.support.bench import Bench, offer


def bench_with(folder, journal_mb=2, **more):
    hub = {"journal_mb": journal_mb, "move_seconds": 1000, "floor_seconds": 12_000}
    return Bench(folder, episodes=50, hub=hub, **more)


def record(hand, id, size=MIB - 1000):
    """Whether it was kept."""
    episode = hand.messages("events")[-1]["episode"]
    records = [{"id": str(id), "episode": episode, "kind": "memory", "data": "x" * size}]
    hand.send({"type": "replies", "replies": [], "records": records})
    hand.bench.wait(0.3)
    return hand.messages("recorded")[-1]["kept"]


def incidents(bench):
    return {(body["agent"], body["kind"]) for body in bench.bodies(Kind.INCIDENT)}


def end_episode(bench):
    bench.shipper.reply({"type": "leave", "table": 1}, {"type": "leave", "table": 2})


def test_records_past_the_limit_are_refused_and_others_lose_nothing(tmp_path):
    bench = bench_with(tmp_path)
    assert [record(bench.shipper, n) for n in range(9)] == [True] * 6 + [False] * 3
    assert len(bench.bodies(Kind.RECORD)) == 6
    assert "journal_full" in bench.shipper.errors
    assert all(record(bench.carriers[0], n) for n in range(6))
    assert incidents(bench) == {("ann", "journal_full")}
    assert "journal_mb" in bench.bodies(Kind.INCIDENT)[0]["detail"]


def test_a_record_sent_twice_is_charged_once(tmp_path):
    bench = bench_with(tmp_path)
    assert all(record(bench.shipper, n % 2) for n in range(10))


def test_empty_records_count_too(tmp_path):
    bench = bench_with(tmp_path, journal_mb=1)
    records = [{"id": str(n), "episode": 1, "kind": "k", "data": None} for n in range(25_000)]
    bench.shipper.send({"type": "replies", "replies": [], "records": records})
    assert 15_000 < len(bench.bodies(Kind.RECORD)) < 5 * MIB / 256


def test_each_episode_makes_room_again_but_unused_room_is_not_saved_up(tmp_path):
    bench = bench_with(tmp_path)
    for _ in range(3):
        end_episode(bench)
    assert sum(record(bench.shipper, n) for n in range(8)) == 6
    end_episode(bench)
    assert sum(record(bench.shipper, n) for n in range(8)) == 4


@pytest.mark.parametrize(("journal_mb", "kept"), [(2, range(2)), (5, range(3, 5))])
def test_a_restart_gives_no_fresh_room_unless_the_limit_was_raised(tmp_path, journal_mb, kept):
    bench = bench_with(tmp_path)
    assert all(record(bench.shipper, n) for n in range(6))
    hub = bench.study.hub.model_copy(update={"journal_mb": journal_mb})
    bench.study = bench.study.model_copy(update={"hub": hub})
    bench.boot()
    for hand in bench.hands.values():
        hand.hello()
    assert sum(record(bench.shipper, n) for n in range(6, 12)) in kept


@pytest.mark.parametrize("pacing", ["turns", "open"])
def test_without_room_a_move_loses_its_note_and_then_its_text_is_refused(tmp_path, monkeypatch, pacing):
    monkeypatch.setattr(quota, "TEXT_RESERVE_BYTES", 50_000)
    bench = bench_with(tmp_path, pacing=pacing)
    shipper, request = bench.shipper, bench.shipper.request
    assert all(record(shipper, n) for n in range(6))
    hello = {"type": "say", "table": 1, "text": "Hello", "note": "n" * 10_000}
    shipper.reply(hello, offer(1, 5), request=request)
    shipper.reply(offer(2, 6, text="x" * 99_000), request=request)
    assert "no room" in shipper.events("refused")[-1]["message"]
    shipper.reply(offer(2, 7), request=request)
    assert [(e["text"], e.get("note")) for e in bench.events("say")] == [("Hello", None)]
    assert [e["terms"]["price"] for e in bench.events("offer")] == [5, 7]


def test_one_episodes_notes_are_limited_so_that_a_turn_fits_an_entry(tmp_path):
    bench = bench_with(tmp_path, journal_mb=256)
    for n in range(20):
        bench.shipper.reply({"type": "say", "table": 1, "text": str(n), "note": "n" * 10**6})
        bench.wait(0.3)
    end_episode(bench)
    assert ["note" in say for say in bench.events("say")] == [True] * 16 + [False] * 4
    bench.shipper.offer_everywhere(note="n" * 10**6)
    assert all("note" in event for event in bench.events("offer"))


def test_a_built_in_agent_has_no_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(Bench, "built_in", [("ann", "shipper")])
    bench = bench_with(tmp_path)
    assert all(record(bench.shipper, n) for n in range(9))
