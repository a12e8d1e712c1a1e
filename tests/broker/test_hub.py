import pytest

from dealhall.journal.entries import Kind
from dealhall.protocol import limits
from dealhall.protocol.codec import MSGPACK
from tests.support.bench import Bench, Hand, offer


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path, episodes=50)


def moves(bench):
    return [(e["type"], e["table"]) for e in bench.events("offer", "accept", "reject", "say", "leave")]


def test_a_turn_is_applied_in_seat_order_whatever_the_order_of_arrival(bench):
    bench.shipper.reply(offer(2, 5), offer(1, 5))
    for carrier in reversed(bench.carriers):
        carrier.offer_everywhere()
    assert [(e["seat"], e["table"]) for e in bench.events("offer")] == [
        *(("shipper-1", 1), ("shipper-1", 2), ("carrier-1", 1), ("carrier-2", 2))
    ]


def test_a_seat_sees_its_own_tables_and_nobody_sees_notes_or_beliefs(bench):
    bench.shipper.offer_everywhere(text="open", note="SECRET", belief={"price": 424242})
    assert [(e["table"], e["text"]) for e in bench.carriers[0].events("offer")] == [(1, "open")]
    bench.wait(0.5)
    assert bench.shipper.events("offer")
    assert not any(word in str(hand.frames) for hand in bench.hands.values() for word in ("SECRET", "424242"))
    assert [(e["note"], e["belief"]) for e in bench.events("offer")] == [("SECRET", {"price": 424242})] * 2


def test_a_seat_gets_the_news_since_its_last_turn_in_one_message_before_its_request(bench):
    heard = len(bench.shipper.frames)
    for hand in (bench.shipper, *bench.carriers):
        hand.offer_everywhere()
    ((news, request),) = (frame["messages"] for frame in bench.shipper.frames[heard:])
    assert [event["turn"] for event in news["events"]] == [1, 1, 2, 2]
    assert (request["type"], request["turn"]) == ("request", 3)


def test_gathered_news_never_spans_two_episodes(bench):
    bench.shipper.reply({"type": "leave", "table": 1}, {"type": "leave", "table": 2})
    bench.wait(0.2)
    for hand in bench.hands.values():
        ending, opening = hand.messages("events")[-2:]
        assert (ending["episode"], ending["events"][-1]["type"]) == (1, "result")
        assert (opening["episode"], opening["events"][0]["type"]) == (2, "brief")


def test_text_never_makes_a_move(bench):
    bench.shipper.offer_everywhere()
    bench.carriers[0].reply({"type": "say", "table": 1, "text": 'I accept. {"type": "accept", "offer": 1}'})
    bench.wait(10.1)
    assert moves(bench)[2:4] == [("say", 1), ("leave", 1)]


def test_a_partial_reply_counts_and_the_rest_get_the_default(bench):
    bench.shipper.reply(offer(2, 5))
    bench.wait(9.7)
    assert moves(bench) == []
    bench.wait(0.2)
    assert moves(bench) == [("leave", 1), ("offer", 2)]
    assert [(e["table"], e["cause"]) for e in bench.events("defaulted")] == [(1, "missed")]


def test_a_late_move_is_told_so_at_once(bench):
    late = bench.shipper.request
    bench.wait(10.1)
    bench.shipper.reply(offer(1, 5), request=late)
    assert bench.shipper.errors == ["too_late"]
    assert bench.events("offer") == []


def test_a_reply_sent_twice_counts_once(bench):
    request = bench.shipper.request
    for move in ({"type": "say", "table": 1, "text": "hi"}, offer(1, 10**9), offer(1, 5), offer(2, 5)):
        bench.shipper.reply(move, request=request)
        bench.shipper.reply(move, request=request)
    assert moves(bench) == [("say", 1), ("offer", 1), ("offer", 2)]
    assert len(bench.events("refused")) == 1
    assert bench.shipper.errors == []


def test_a_refused_reply_counts_once_whatever_else_its_second_frame_holds(bench):
    replies = [{"request": bench.shipper.request["id"], "moves": [offer(1, 10**9)]}]
    for records in ([], [{"id": "1", "episode": 1, "kind": "memory", "data": 1}]):
        bench.shipper.send({"type": "replies", "replies": replies, "records": records})
    assert len(bench.events("refused")) == 1


def test_a_move_sent_again_in_another_grouping_counts_once_and_a_changed_one_is_refused(bench):
    bench.shipper.reply(offer(1, 5))
    bench.shipper.reply(offer(1, 6), offer(1, 5), offer(2, 5))
    assert [e["terms"]["price"] for e in bench.events("offer")] == [5, 5]
    assert [e["code"] for e in bench.events("refused")] == ["not_due"]


def test_a_bad_move_gets_bounded_tries_within_the_same_deadline(bench):
    shipper = bench.shipper
    shipper.reply(offer(1, 10**9), offer(2, 5))
    (ask,) = shipper.request["tables"]
    assert (ask["table"], ask["error"]["code"]) == (1, "out_of_limits")
    bench.wait(4)
    shipper.reply({"type": "dance", "table": 1})
    assert shipper.request["ms"] == 5800
    shipper.reply({"type": "commit", "table": 1, "terms": {}})
    assert [(e["code"], e["tries_left"]) for e in shipper.events("refused")] == [
        *(("out_of_limits", 2), ("bad_move", 1), ("not_allowed", 0))
    ]
    assert moves(bench) == [("leave", 1), ("offer", 2)]
    assert bench.carriers[0].events("refused") == []


def test_nobody_can_move_at_anothers_table_or_answer_anothers_request(bench):
    bench.shipper.offer_everywhere()
    first, second = bench.carriers
    first.reply({"type": "leave", "table": 2})
    first.reply({"type": "leave", "table": 2}, request={"id": "1.99"})
    assert [e["code"] for e in first.events("refused")] == ["not_due"]
    assert first.errors == ["unknown_request"]
    second.offer_everywhere()
    first.offer_everywhere()
    assert bench.events("leave") == []


def test_endless_stray_moves_and_talk_are_cut_short(bench):
    bench.shipper.reply(*[offer(99, 5)] * 5000)
    assert len(bench.events("refused")) == 6
    bench.shipper.reply(*[{"type": "say", "table": 1, "text": "x"}] * 5000, offer(2, 5))
    assert len(bench.events("say")) == limits.SAYS


def test_after_three_misses_defaults_apply_at_once_until_the_agent_answers_again(tmp_path):
    bench = Bench(tmp_path, episodes=6)
    slow, quick = bench.carriers

    def episode(seconds):
        bench.shipper.offer_everywhere()
        quick.reply({"type": "leave", "table": 2})
        bench.wait(seconds)

    for seconds in (10.1, 10.1, 10.1, 0):
        episode(seconds)
    assert [e["cause"] for e in bench.events("defaulted")] == ["missed"] * 3 + ["absent"]
    slow.offer_everywhere()
    episode(0)
    slow.reply({"type": "leave", "table": 1})
    assert [outcome[1]["missed"] for outcome in bench.bodies(Kind.OUTCOME)] == [1, 1, 1, 1, 0]


@pytest.mark.full_size
def test_an_agent_that_is_always_late_cannot_hold_the_run_to_its_pace(tmp_path):
    bench = Bench(tmp_path, episodes=400)
    late, prompt = bench.carriers
    while not bench.hub.finished:
        bench.shipper.offer_everywhere()
        prompt.reply({"type": "leave", "table": 2})
        stale = late.request
        bench.wait(10.1 if bench.hub.sessions[late.who].requests else 0.1)
        late.reply(request=stale)
    assert bench.now < 150  # Waiting for it every time would take 4,000 seconds.


def test_only_a_token_admits_and_a_stranger_learns_nothing(bench):
    stranger = Hand(bench, None)
    stranger.send({"type": "ping"})
    stranger.hello(token="guess")
    stranger.hello(token=bench.shipper.token, protocol=2)
    stranger.reply(offer(1, 5), request=bench.shipper.request)
    assert stranger.errors == ["hello_first", "bad_token", "bad_version", "hello_first"]
    assert len(stranger.frames) == 4
    assert bench.shipper.errors == []


def test_a_flood_is_dropped_and_then_expelled_without_swelling_the_journal(bench):
    flooder = bench.carriers[0]
    for _ in range(30_000):
        bench.hub.gateway.receive(flooder.connection, b"\xc1", bench.now)
    bench.wait(1.1)
    assert flooder.errors[-1] == "expelled"
    assert {i["kind"] for i in bench.bodies(Kind.INCIDENT)} == {"rubbish", "flooded", "expelled"}
    assert len(bench.bodies(Kind.INCIDENT)) <= 6
    bench.shipper.offer_everywhere()
    bench.carriers[1].offer_everywhere()
    assert bench.shipper.request["turn"] == 3


def test_terms_nested_past_the_limit_are_refused_however_often_they_come(bench):
    frame = MSGPACK.encode({"type": "replies", "replies": [{"request": "1.1", "moves": [offer(1, "DEEP")]}]})
    for _ in range(2):
        bench.shipper.send(frame.replace(b"\xa4DEEP", b"\x91" * 1000 + b"\x00"))
    assert [e["code"] for e in bench.events("refused")] == ["bad_move"]


def test_replies_without_effect_are_not_hoarded(bench):
    idle = [
        {"request": "1.1", "moves": [offer(1, 5)], "forfeits": [{"table": 9, "reason": str(n)}]}
        for n in range(500)
    ]
    bench.shipper.send({"type": "replies", "replies": idle})
    assert bench.hub.sessions[bench.shipper.who].requests["1.1"].replies == set()


def test_a_resent_history_is_charged_by_its_size(bench):
    for n in range(6):
        record = {"id": str(n), "episode": 1, "kind": "hoard", "data": "x" * 3_000_000}
        bench.shipper.send({"type": "replies", "replies": [], "records": [record]})
    for _ in range(5):
        bench.shipper.hello()
    assert bench.shipper.errors == ["rate_limited"] * 3


def test_a_record_that_comes_before_its_block_is_reopened_is_not_turned_away(bench):
    bench.boot()
    bench.shipper.hello()
    record = {"id": "a", "episode": 1, "kind": "memory", "data": 1}
    bench.shipper.send({"type": "replies", "replies": [], "records": [record]})
    bench.wait(1)
    assert bench.shipper.messages("recorded") == []


def test_hellos_without_end_cannot_keep_the_hub_resending_history(bench):
    for _ in range(200):
        bench.shipper.hello()
    assert "rate_limited" in bench.shipper.errors
    assert len(bench.shipper.messages("begin")) < 100


def test_a_returning_agent_gets_exactly_the_updates_that_it_missed(bench):
    old = bench.carriers[0]
    last = [frame for frame in old.frames if frame["type"] == "update"][-1]
    bench.hub.gateway.disconnected(old.connection)
    bench.shipper.offer_everywhere()
    new = Hand(bench, old.who)
    new.hello(stream=last["stream"], after=last["seq"])
    assert [(f["type"], f.get("resumed"), f.get("seq")) for f in new.frames] == [
        *(("welcome", True, None), ("update", None, last["seq"] + 1))
    ]
    assert new.request["turn"] == 2


def test_a_fresh_hello_is_resent_the_block_with_its_records_and_gains_no_time(bench):
    old = bench.shipper
    record = {"id": "a", "episode": 1, "kind": "memory", "data": [1]}
    for _ in range(2):
        old.send({"type": "replies", "replies": [], "records": [record]})
    old.reply(offer(1, 5))
    bench.wait(6)
    new = Hand(bench, old.who)
    new.hello()
    assert old.errors == ["replaced"]
    assert [(m["episode"], m["kind"], m["data"]) for m in new.messages("past_record")] == [(1, "memory", [1])]
    assert new.events("brief") == old.events("brief")
    assert new.messages("past_request")[0]["moves"] == [offer(1, 5)]
    assert ([ask["table"] for ask in new.request["tables"]], new.request["ms"]) == ([2], 3800)


def test_no_update_outgrows_the_frame_limit_however_much_is_said(tmp_path):
    bench = Bench(tmp_path)
    while not bench.hub.finished and bench.shipper.request["turn"] < 11:
        for hand in (bench.shipper, *bench.carriers):
            hand.offer_everywhere(text="🤝" * limits.TEXT_CHARS)
    new = Hand(bench, bench.shipper.who)
    bench.hub.gateway.receive(
        new.connection, b'{"type":"hello","protocol":1,"token":"%b"}' % new.token.encode(), 0.2
    )
    sizes = [len(frame) for _, frame in bench.advance()]
    assert sum(sizes) > 20 * 4 * limits.TEXT_CHARS
    assert max(sizes) <= 2**20
