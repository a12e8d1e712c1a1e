"""Which seats of a two-sided market have no table: one owner's, and as many of everybody else's."""

from collections import Counter
from collections.abc import Sequence

from dealhall.market.game import Seat
from dealhall.market.seeds import Draws


def can_keep_apart(left: Sequence[Seat], right: Sequence[Seat]) -> bool:
    """An owner with over half of a side would compete for too few counterparts, whatever else is closed."""
    on_left, on_right = (Counter(seat.owner for seat in side if seat.owner) for side in (left, right))
    return all(
        2 * on_left[owner] <= len(left) and 2 * on_right[owner] <= len(right)
        for owner in on_left.keys() & on_right.keys()
    )


def kept_apart(left: Sequence[Seat], right: Sequence[Seat], seed: int) -> set[tuple[str, str]]:
    """Having fewer counterparts is a handicap, so the other seats of a side lose as many, by lot."""
    owned = [seat for seat in left if seat.owner]
    pairs = {(a.name, b.name) for a in owned for b in right if a.owner == b.owner}
    if not pairs:
        return pairs
    draws, lost = Draws(seed, "kept apart"), Counter(name for pair in pairs for name in pair)
    sides = [[seat.name for seat in side] for side in (left, right)]
    owed = [max(lost[name] for name in side) for side in sides]
    for level in range(1, max(owed) + 1):
        for index, side in enumerate(sides):
            for name in draws.shuffled(side):
                if lost[name] >= min(level, owed[index]):
                    continue
                options = {
                    other: (other, name) if index else (name, other)
                    for other in draws.shuffled(sides[1 - index])
                    if lost[other] < len(side) - 1
                }
                if free := [other for other, pair in options.items() if pair not in pairs]:
                    pairs.add(pair := options[min(free, key=lost.__getitem__)])
                    lost.update(pair)
    return pairs
