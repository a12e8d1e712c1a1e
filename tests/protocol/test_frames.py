import json
import tracemalloc
from contextlib import suppress

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dealhall.protocol import limits
from dealhall.protocol.codec import JSON, MSGPACK, codec_of
from dealhall.protocol.counting import json_exceeds, msgpack_exceeds
from dealhall.protocol.decoding import decode_frame, in_one_pass
from dealhall.protocol.errors import Code, Refusal
from dealhall.protocol.from_agent import MALFORMED, read_frame, read_move
from tests.support.mutation import ODD, reshaped, scratched

MOVES = [
    {"type": "offer", "table": 1, "terms": {"price": 5}},
    {"type": "accept", "table": 1, "offer": 2},
    {"type": "reject", "table": 1, "offer": 2},
    {"type": "say", "table": 1, "text": "héllo\x00 🤝"},
    {"type": "commit", "table": 1, "terms": {"r1": 3}},
    {"type": "leave", "table": 1},
]


def replies(*moves, **more):
    return {"type": "replies", "replies": [{"request": "1.1", "moves": list(moves)}], **more}


def read(data):
    return decode_frame(codec_of(data), data)


def same(one, other):
    """To Python, 1, 1.0 and True are equal."""
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def record(data):
    return replies(records=[{"id": "1", "episode": 1, "kind": "memory", "data": data}])


@pytest.mark.parametrize("codec", [MSGPACK, JSON], ids=lambda codec: codec.name)
@pytest.mark.parametrize("move", MOVES, ids=lambda move: move["type"])
def test_every_move_crosses_the_wire_with_its_private_fields(codec, move):
    frame = replies({"text": "public", **move, "note": "private", "belief": {"price": 1}})
    assert in_one_pass(codec, codec.encode(frame)) == read_frame(frame) == frame


@pytest.mark.parametrize(
    ("move", "named"),
    [
        ({"type": "bid", "table": 1}, "bid"),
        ({"type": "leave"}, "table"),
        (
            {"type": "offer", "table": 1, "terms": {"price": 2**60}},
            "move.offer.terms.price: No integer may exceed",
        ),
        ({"type": "leave", "table": True}, "table"),
        ({"type": "leave", "table": 2**53 + 1}, "table"),
        ({"type": "leave", "table": 1, "notes": "misspelt"}, "notes"),
        ({"type": "accept", "table": 1, "offer": "1"}, "offer"),
        ({"type": "say", "table": 1, "text": b"bytes"}, "text"),
        ({"type": "say", "table": 1, "text": "\ud800"}, "text"),
        ({"type": "say", "table": 1, "text": "x" * (limits.TEXT_CHARS + 1)}, "text"),
        ({"type": "leave", "table": 1, "note": "x" * (limits.NOTE_CHARS + 1)}, "note"),
    ],
)
def test_a_malformed_move_is_refused_with_the_field_named(move, named):
    with pytest.raises(Refusal) as caught:
        read_move(move)
    assert caught.value.code == Code.BAD_MOVE
    assert named in caught.value.message
    sent = (
        json.dumps(replies(move)).encode() if move.get("text") == "\ud800" else msgpack.packb(replies(move))
    )
    assert read(sent)["replies"][0]["moves"][0]["message"] == caught.value.message


def test_the_longest_text_and_note_fit_one_frame_in_any_script():
    move = {"type": "leave", "table": 1, "text": "🤝" * limits.TEXT_CHARS, "note": "🤔" * limits.NOTE_CHARS}
    assert read(MSGPACK.encode(replies(move))) == replies(move)


def test_a_malformed_move_costs_only_itself():
    first, malformed, last = read(
        json.dumps(replies(MOVES[0], {"table": 4, "type": "\ud800"}, MOVES[5])).encode()
    )["replies"][0]["moves"]
    assert (first, last) == (MOVES[0], MOVES[5])
    assert (malformed["type"], malformed["table"]) == (MALFORMED, 4)
    assert MSGPACK.encode(malformed)


def nested(depth):
    return [nested(depth - 1)] if depth else 0


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"\xc1",
        b"\x91" * 5000,
        b'{"a":' * 100_000,
        b"\xdd\xff\xff\xff\xff",
        b'{"type": "ping"} trailing',
        msgpack.packb([1]),
        msgpack.packb({1: 2}),
        msgpack.packb({"type": ["ping"]}),
        msgpack.packb(record(nested(limits.NESTING + 1))),
        msgpack.packb(record(float("nan"))),
        msgpack.packb(record(2**53 + 1)),
        msgpack.packb(record(msgpack.ExtType(1, b"x"))),
        json.dumps(record("\ud800")).encode(),
    ],
    ids=lambda data: repr(data[-12:]),
)
def test_rubbish_is_a_bad_frame(data):
    with pytest.raises(Refusal) as caught:
        read(data)
    assert caught.value.code == Code.BAD_FRAME


def test_nesting_up_to_the_limit_is_taken():
    assert read(msgpack.packb(record(nested(limits.NESTING)))) == record(nested(limits.NESTING))


def test_an_oversized_frame_is_refused_unread():
    with pytest.raises(Refusal) as caught:
        read(bytes(limits.FRAME_BYTES + 1))
    assert caught.value.code == Code.TOO_BIG


words = st.sampled_from(
    ["type", "table", "terms", "offer", "replies", "moves", "request", "say", "text", "hello"]
)
values = st.recursive(
    words | st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=4),
    max_leaves=12,
)


@given(st.binary() | (values | st.builds(replies, values)).map(lambda value: json.dumps(value).encode()))
def test_any_bytes_give_a_frame_or_a_refusal(data):
    with suppress(Refusal):
        assert read(data)["type"] in ("hello", "replies", "ping")


WORDED = {**MOVES[4], "terms": {"a": {"b": [1, None]}}, "text": None, "note": "n", "belief": {"price": 1.5}}
USUAL = replies(*MOVES, WORDED, records=[])
USUAL["replies"].append(
    {"request": "1.2", "key": "k", "moves": [], "forfeits": [{"table": 1, "reason": "r"}]}
)
NEAR = [*(odd for odd in ODD if odd != 10**30), 1.0, 2**53, 2**53 + 1, "offer", "leave", "say", *MOVES]


@pytest.mark.parametrize("codec", [MSGPACK, JSON], ids=lambda codec: codec.name)
@given(data=st.data())
def test_one_pass_admits_only_what_validation_does(codec, data):
    assert in_one_pass(codec, codec.encode(USUAL)) == USUAL
    frame = data.draw(reshaped(USUAL, NEAR).map(codec.encode) | scratched(codec.encode(USUAL)))
    if quick := in_one_pass(codec_of(frame), frame):
        assert same(quick, read_frame(codec_of(frame).decode(frame)))


@pytest.mark.parametrize("codec", [MSGPACK, JSON], ids=lambda codec: codec.name)
def test_one_pass_takes_any_plain_terms_and_nothing_else(codec):
    def offering(value):
        return replies({"type": "offer", "table": 1, "terms": {"Start": "Août", "Rate": value}})

    for value in (2.5, 2.0, 2, "", True, None, {"books": 2}, nested(3)):
        assert same(in_one_pass(codec, codec.encode(offering(value))), offering(value))
    assert read(codec.encode(offering(nested(limits.NESTING)))) == offering(nested(limits.NESTING))
    only_msgpack = [float("nan"), float("inf"), b"bytes", {1: 2}, [{"a": b"bytes"}]]
    for value in (2**53 + 1, [-(2**53) - 1], *only_msgpack * (codec is MSGPACK)):
        assert in_one_pass(codec, codec.encode(offering(value))) is None
    for frame in ({"replies": []}, {"type": "ping", "replies": []}, replies({"table": 1})):
        assert in_one_pass(codec, codec.encode(frame)) is None
    for raw in (b"\\ud800", b"\xed\xa0\x80abc")[codec is MSGPACK :]:
        assert in_one_pass(codec, codec.encode(offering("SIXSIX")).replace(b"SIXSIX", raw)) is None


def values_in(value):
    if type(value) is dict:
        return 1 + sum(1 + values_in(item) for item in value.values())
    return 1 + sum(map(values_in, value)) if type(value) is list else 1


AWKWARD = st.text('"\\[]{},: é', max_size=6)


@settings(max_examples=60)
@given(
    st.recursive(
        st.none() | st.integers(-(2**40), 2**40) | AWKWARD,
        lambda inner: st.lists(inner, max_size=20) | st.dictionaries(AWKWARD, inner, max_size=20),
    )
)
def test_values_are_counted_exactly_without_being_built(value):
    count = values_in(value)
    spaced = json.dumps(value, indent=1).encode()
    for exceeds, data in ((msgpack_exceeds, MSGPACK.encode(value)), (json_exceeds, spaced)):
        assert (exceeds(data, count - 1), exceeds(data, count)) == (True, False)


@pytest.mark.parametrize("codec", [MSGPACK, JSON], ids=lambda codec: codec.name)
def test_a_frame_of_too_many_values_is_refused_unparsed(codec):
    data = codec.encode(replies()).replace(
        *(
            (b"[]", b"[%b{}]" % (b"{}," * 2_700_000))
            if codec is JSON
            else (b"\x90", b"\xdd\0\x70\0\0" + b"\x80" * 0x700000)
        )
    )
    tracemalloc.start()
    try:
        assert in_one_pass(codec, data) is None
        with pytest.raises(Refusal, match="600000 values") as caught:
            read(data)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert caught.value.code == Code.TOO_BIG
    assert peak < 4 * len(data)


@pytest.mark.parametrize("codec", [MSGPACK, JSON], ids=lambda codec: codec.name)
def test_a_record_may_hold_its_limit_of_values_and_any_punctuation(codec):
    for data in ([0] * (limits.RECORD_VALUES - 1), '[{",:' * 600_000):
        assert read(codec.encode(record(data))) == record(data)
    with pytest.raises(Refusal, match="500000 values"):
        read(codec.encode(record([0] * limits.RECORD_VALUES)))
