"""A bargainer that starts at its best deal, and gives way as the deadline nears."""

from typing import Any

from dealhall import Agent, Table


class Negotiator(Agent):
    capacity = 32  # Episodes at once. Lower it if decide() becomes slow.

    def decide(self, table: Table) -> Any:
        points = table.points  # What any terms are worth to us. The other side's points are secret.
        if points.highest < points.no_deal:
            return table.leave()
        # Progress goes from 0 at our first offer to 1 at our last.
        aim = points.no_deal + (points.highest - points.no_deal) * (1 - table.limits.progress**3)
        terms = points.best
        if not table.offer:
            return table.propose(terms)
        if points.of(table.offer) >= aim:
            return table.accept()
        if "offer" not in table.legal:  # The closing round has answers only.
            return table.reject()
        # Issue by issue, move towards their offer as far as our aim allows.
        for issue, values in points.issues.items():
            tries = (
                terms | {issue: to} for to in compromises(values, table.offer.terms[issue], terms[issue])
            )
            terms = next((one for one in tries if points.of(one) >= aim), terms)
        return table.propose(terms)


def compromises(values: Any, theirs: Any, ours: Any) -> list[Any]:
    """The values to try on one issue, theirs first. A number goes from there to ours in twenty strides."""
    if isinstance(theirs, str):
        return [theirs]
    start, end = values.index(theirs), values.index(ours)
    return [values[start + ((end - start) * stride + 10) // 20] for stride in range(20)]
