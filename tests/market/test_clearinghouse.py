from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from matching.games import HospitalResident

from dealhall.market.clearinghouse import stable_matching


@st.composite
def sides(draw, own, other):
    """Incomplete lists full of ties, with capacities from none to three."""
    ranks = st.dictionaries(st.sampled_from(other), st.integers(0, 3)) if other else st.just({})
    return {member: draw(ranks) for member in own}, {member: draw(st.integers(0, 3)) for member in own}


@st.composite
def markets(draw):
    left, right = ([f"{side}{n}" for n in range(draw(st.integers(0, 6)))] for side in "lr")
    return draw(sides(left, right)), draw(sides(right, left))


@given(markets(), st.sampled_from(["left", "right"]))
def test_no_blocking_pair_exists(market, proposing):
    (left, left_room), (right, right_room) = market
    pairs = stable_matching(
        left, right, proposing=proposing, left_capacity=left_room, right_capacity=right_room
    )
    ranks, room = left | right, left_room | right_room
    assert len(set(pairs)) == len(pairs)
    assert all(b in left[a] and a in right[b] for a, b in pairs)
    assert all(count <= room[member] for member, count in Counter(m for pair in pairs for m in pair).items())

    def wants(member, other):
        partners = [a if b == member else b for a, b in pairs if member in (a, b)]
        return len(partners) < room[member] or any(ranks[member][other] < ranks[member][p] for p in partners)

    possible = [(a, b) for a in left for b in left[a] if a in right[b] and (a, b) not in pairs]
    assert [(a, b) for a, b in possible if wants(a, b) and wants(b, a)] == []


@given(st.randoms(use_true_random=False), st.sampled_from([("left", "resident"), ("right", "hospital")]))
def test_it_agrees_with_the_matching_package(draws, side):
    residents, hospitals = ([f"{kind}{n}" for n in range(draws.randint(1, 7))] for kind in "rh")
    edges = [(r, h) for r in residents for h in hospitals if draws.random() < 0.7] or [("r0", "h0")]
    left, right = {}, {}
    for r, h in draws.sample(edges, len(edges)):
        left.setdefault(r, []).append(h)
    for r, h in draws.sample(edges, len(edges)):
        right.setdefault(h, []).append(r)
    room = {h: draws.randint(1, 3) for h in right}
    theirs = HospitalResident.create_from_dictionaries(left, right, room).solve(optimal=side[1])
    ranked = [
        {m: {other: i for i, other in enumerate(order)} for m, order in s.items()} for s in (left, right)
    ]
    ours = stable_matching(*ranked, proposing=side[0], right_capacity=room)
    assert set(ours) == {(r.name, h.name) for h, matched in theirs.items() for r in matched}


def test_the_proposing_side_gets_its_best_stable_matching():
    left = {"a": {"x": 1, "y": 2}, "b": {"y": 1, "x": 2}}
    right = {"x": {"b": 1, "a": 2}, "y": {"a": 1, "b": 2}}
    assert stable_matching(left, right) == [("a", "x"), ("b", "y")]
    assert stable_matching(left, right, proposing="right") == [("a", "y"), ("b", "x")]


def test_ties_go_to_the_first_listed():
    assert stable_matching({"a": {"x": 0}, "b": {"x": 0}}, {"x": {"b": 0, "a": 0}}) == [("b", "x")]


def test_empty_one_sided_and_dangling_lists_clear_to_nothing():
    assert stable_matching({}, {}) == []
    assert stable_matching({"a": {"x": 1, "unknown": 0}}, {"x": {}}) == []


def test_a_long_chain_of_displacements_does_not_overflow_the_stack():
    n = 5000
    left = {i: {i: 0, i + 1: 1} for i in range(n)} | {-1: {0: 0}}
    right = {i: {i - 1: 0, i: 1} for i in range(n + 1)}
    assert sorted(stable_matching(left, right)) == [(i, i + 1) for i in range(-1, n)]


def test_nonsense_arguments_are_named():
    with pytest.raises(ValueError, match="capacity"):
        stable_matching({"a": {}}, {}, left_capacity=-1)
    with pytest.raises(ValueError, match="proposing"):
        stable_matching({}, {}, proposing="shipper")
