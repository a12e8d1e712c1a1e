"""Keeps where each seat stands on each issue, so that a counter-offer can carry over what it leaves alone."""

from collections import defaultdict
from collections.abc import Collection

from dealhall.analysis.reading.steps import Act, Step
from dealhall.protocol.shapes import Terms


class Stands:
    """`extras` are the issues on which a deal may give nothing, such as a bonus."""

    def __init__(self, extras: Collection[str]) -> None:
        self._extras = extras
        self.held: dict[str, Terms] = defaultdict(dict)  # What each seat has itself named or accepted.
        self._refused: dict[str, Terms] = defaultdict(dict)
        self.raised: set[str] = set()  # The issues on which anybody has put an option forward.
        self.unclear: set[str] = set()  # Those last spoken of in a way that gave no one option.
        self.fresh: Terms = {}  # What the latest proposal itself stated.

    def note(self, seat: str, stated: Terms, refused: Terms, unclear: set[str]) -> None:
        self.held[seat] = _less(self.held[seat], refused) | stated
        self._refused[seat] = _less(self._refused[seat] | refused, stated)
        self.raised |= stated.keys()
        self.unclear = (self.unclear | unclear) - stated.keys()

    def follow(self, step: Step, stated: Terms, *, of_all: bool, of_any: bool) -> None:
        """With what a line turned out to do. A yes may be `of_all` issues, and a no `of_any` by name."""
        seat, terms = step.seat, step.terms or {}
        if step.act is Act.PROPOSES:
            self.fresh = stated
        elif step.act is Act.ACCEPTS:
            taken = terms if of_all else {issue: terms[issue] for issue in self.fresh if issue in terms}
            self.held[seat] |= taken
            self._refused[seat] = _less(self._refused[seat], taken)
        elif step.act is Act.REFUSES and not of_any:
            meant = {
                i: option for i, option in self.fresh.items() if len(self.fresh) == 1 or i in self._extras
            }
            self._refused[seat] |= _less(meant, self.held[seat])
        elif step.act is Act.RETRACTS:
            self.held[seat] = _less(self.held[seat], self.fresh)

    def is_anothers(self, seat: str, issue: str, option: object) -> bool:
        return any(other != seat and own.get(issue, ()) == option for other, own in self.held.items())

    def carried(self, seat: str, table: Terms, named: Collection[str]) -> Terms:
        """An extra that was refused lapses, unless it is `named` again."""
        terms = self.held[seat] | _less(table, self._refused[seat])
        for other, refused in self._refused.items():
            if other != seat:
                terms = _less(terms, {i: refused[i] for i in refused if i in self._extras and i not in named})
        return {issue: option for issue, option in terms.items() if issue not in self.unclear}


def _less(terms: Terms, others: Terms) -> Terms:
    return {issue: option for issue, option in terms.items() if others.get(issue, ()) != option}
