"""Stable matching by deferred acceptance (Gale and Shapley, 1962)."""

import heapq
from collections.abc import Hashable, Mapping
from typing import Any, Literal, TypeVar

L = TypeVar("L", bound=Hashable)
R = TypeVar("R", bound=Hashable)


def stable_matching(
    left: Mapping[L, Mapping[R, Any]],
    right: Mapping[R, Mapping[L, Any]],
    *,
    proposing: Literal["left", "right"] = "left",
    left_capacity: Mapping[L, int] | int = 1,
    right_capacity: Mapping[R, int] | int = 1,
) -> list[tuple[L, R]]:
    """Match two sides so that no pair would both rather be with each other.

    Each side maps its members to the partners that they would take, and each partner to a rank: any
    sortable value, lowest first. A pair can match only if each lists the other. Equal ranks are ties,
    broken in listing order, and the result is the stable one that is best for the proposing side under
    that order. A capacity is one number for a whole side, or a mapping in which the unlisted have 1.

    Returns (left, right) pairs, in the order of `left` and then of its preference.
    """
    if proposing not in ("left", "right"):
        raise ValueError(f"proposing must be 'left' or 'right', not {proposing!r}")
    left_lists, right_lists = _in_order(left), _in_order(right)
    left_room, right_room = _room(left, left_capacity), _room(right, right_capacity)
    if proposing == "left":
        pairs = _defer(left_lists, right_lists, left_room, right_room)
    else:
        pairs = {(a, b) for b, a in _defer(right_lists, left_lists, right_room, left_room)}
    return [(a, b) for a, partners in left_lists.items() for b in partners if (a, b) in pairs]


def _in_order(side: Mapping[L, Mapping[R, Any]]) -> dict[L, list[R]]:
    return {member: sorted(ranks, key=ranks.__getitem__) for member, ranks in side.items()}


def _room(side: Mapping[L, Any], capacity: Mapping[L, int] | int) -> dict[L, int]:
    room = {member: capacity if isinstance(capacity, int) else capacity.get(member, 1) for member in side}
    if any(places < 0 for places in room.values()):
        raise ValueError("a capacity cannot be negative")
    return room


def _defer(
    proposers: dict[L, list[R]], receivers: dict[R, list[L]], wanted: dict[L, int], places: dict[R, int]
) -> set[tuple[L, R]]:
    position = {receiver: {p: i for i, p in enumerate(order)} for receiver, order in receivers.items()}
    untried = {proposer: iter(order) for proposer, order in proposers.items()}
    held: dict[R, list[int]] = {receiver: [] for receiver in receivers}  # Heaps, worst held on top.
    vacancies = [p for p, order in proposers.items() for _ in range(min(wanted[p], len(order)))]
    while vacancies:
        proposer = vacancies.pop()
        for receiver in untried[proposer]:
            rank = position[receiver].get(proposer) if receiver in position else None
            if rank is None:
                continue
            heap = held[receiver]
            if len(heap) < places[receiver]:
                heapq.heappush(heap, -rank)
                break
            if heap and rank < -heap[0]:
                vacancies.append(receivers[receiver][-heapq.heapreplace(heap, -rank)])
                break
    return {(receivers[receiver][-rank], receiver) for receiver, heap in held.items() for rank in heap}
