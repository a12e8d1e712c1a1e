"""Which shippers and carriers have no table: one owner's, and as many of everybody else's."""

from collections import Counter
from collections.abc import Sequence

from dealhall.market.game import Seat
from dealhall.market.seeds import Draws


def can_keep_apart(shippers: Sequence[Seat], carriers: Sequence[Seat]) -> bool:
    """An owner with over half of a side would compete for too few counterparts, whatever else is closed."""
    shipping, carrying = (Counter(seat.owner for seat in side if seat.owner) for side in (shippers, carriers))
    return all(
        2 * shipping[owner] <= len(shippers) and 2 * carrying[owner] <= len(carriers)
        for owner in shipping.keys() & carrying.keys()
    )


def kept_apart(shippers: Sequence[Seat], carriers: Sequence[Seat], seed: int) -> set[tuple[str, str]]:
    """Having fewer counterparts is a handicap, so the other seats of a side lose as many, by lot."""
    owned = [seat for seat in shippers if seat.owner]
    pairs = {(s.name, c.name) for s in owned for c in carriers if s.owner == c.owner}
    if not pairs:
        return pairs
    draws, lost = Draws(seed, "kept apart"), Counter(name for pair in pairs for name in pair)
    sides = [[seat.name for seat in side] for side in (shippers, carriers)]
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
