"""Stable matching by deferred acceptance (Gale and Shapley, 1962)."""

from bisect import insort
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cache
from typing import Any, Generic, Literal, TypeVar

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
    left_room, right_room = _room(left, left_capacity), _room(right, right_capacity)
    partners: dict[L, set[R]] = {member: set() for member in left}
    if proposing == "left":
        for a, b in _defer(left, right, left_room, right_room):
            partners[a].add(b)
    else:
        for b, a in _defer(right, left, right_room, left_room):
            partners[a].add(b)
    return [
        (a, b)
        for a, kept in partners.items()
        for b in (_in_order(left[a]) if len(kept) > 1 else kept)
        if b in kept
    ]


def _in_order(ranks: Mapping[R, Any]) -> list[R]:
    return sorted(ranks, key=ranks.__getitem__)


def _room(side: Mapping[L, Any], capacity: Mapping[L, int] | int) -> dict[L, int]:
    room = {member: capacity if isinstance(capacity, int) else capacity.get(member, 1) for member in side}
    if any(places < 0 for places in room.values()):
        raise ValueError("a capacity cannot be negative")
    return room


class _Suitor(Generic[L, R]):
    """Two are compared only if their ranks tie, so only then is a receiver's order of listing worked out."""

    __slots__ = ("listed", "proposer", "receiver")

    def __init__(self, proposer: L, receiver: R, listed: Callable[[R], dict[L, int]]) -> None:
        self.proposer, self.receiver, self.listed = proposer, receiver, listed

    def __lt__(self, other: "_Suitor[L, R]") -> bool:
        place = self.listed(self.receiver)
        return place[self.proposer] < place[other.proposer]


def _defer(
    proposers: Mapping[L, Mapping[R, Any]],
    receivers: Mapping[R, Mapping[L, Any]],
    wanted: dict[L, int],
    places: dict[R, int],
) -> Iterator[tuple[L, R]]:
    """Receivers' lists are never sorted: each compares only the few who propose to it."""
    listed = cache(lambda receiver: {proposer: i for i, proposer in enumerate(receivers[receiver])})
    untried = {proposer: iter(_in_order(ranks)) for proposer, ranks in proposers.items()}
    held: dict[R, list[tuple[Any, _Suitor[L, R]]]] = {receiver: [] for receiver in receivers}  # Best first.
    vacancies = [p for p, ranks in proposers.items() for _ in range(min(wanted[p], len(ranks)))]
    while vacancies:
        proposer = vacancies.pop()
        for receiver in untried[proposer]:
            if proposer not in receivers.get(receiver, ()):
                continue
            suit, suits = (receivers[receiver][proposer], _Suitor(proposer, receiver, listed)), held[receiver]
            if len(suits) < places[receiver]:
                insort(suits, suit)
                break
            if suits and suit < suits[-1]:
                vacancies.append(suits.pop()[1].proposer)
                insort(suits, suit)
                break
    return ((suitor.proposer, receiver) for receiver, suits in held.items() for _, suitor in suits)
