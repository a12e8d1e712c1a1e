import json
from contextlib import suppress

import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dealhall.protocol import limits
from dealhall.protocol.bare_replies import read_bare_replies
from dealhall.protocol.codec import JSON, MSGPACK, codec_of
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
    return read_frame(codec_of(data).decode(data))


def record(data):
    return replies(records=[{"id": "1", "episode": 1, "kind": "memory", "data": data}])


@pytest.mark.parametrize("codec", [MSGPACK, JSON], ids=lambda codec: codec.name)
@pytest.mark.parametrize("move", MOVES, ids=lambda move: move["type"])
def test_every_move_crosses_the_wire_with_its_private_fields(codec, move):
    frame = replies({"text": "public", **move, "note": "private", "belief": {"price": 1}})
    assert read(codec.encode(frame)) == frame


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


def test_the_longest_text_and_note_fit_one_frame_in_any_script():
    move = {"type": "leave", "table": 1, "text": "🤝" * limits.TEXT_CHARS, "note": "🤔" * limits.NOTE_CHARS}
    assert read(MSGPACK.encode(replies(move))) == replies(move)


def test_a_malformed_move_spoils_only_itself():
    first, spoiled, last = read(
        json.dumps(replies(MOVES[0], {"table": 4, "type": "\ud800"}, MOVES[5])).encode()
    )["replies"][0]["moves"]
    assert (first, last) == (MOVES[0], MOVES[5])
    assert (spoiled["type"], spoiled["table"]) == (MALFORMED, 4)
    assert MSGPACK.encode(spoiled)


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


BARE = replies(MOVES[0], MOVES[1], MOVES[-1], records=[])
NEAR = [*(odd for odd in ODD if odd != 10**30), 1.0, 2**53, 2**53 + 1, "offer", "leave", "say", *MOVES]


@pytest.mark.parametrize("codec", [MSGPACK, JSON], ids=lambda codec: codec.name)
@given(data=st.data())
def test_the_short_cut_for_bare_replies_admits_only_what_validation_does(codec, data):
    assert read_bare_replies(codec, codec.encode(BARE)) == BARE
    frame = data.draw(reshaped(BARE, NEAR).map(codec.encode) | scratched(codec.encode(BARE)))
    if quick := read_bare_replies(codec_of(frame), frame):
        assert json.dumps(quick, sort_keys=True) == json.dumps(read(frame), sort_keys=True)
