"""The champion's estimate of which deals an opponent would accept, by Gaussian process regression.

A deal's *margin* is its worth to the opponent less the level that the opponent is holding out for, in
standard deviations of that worth over all deals. Worth adds up over the issues, and the level falls with
time. Each offer of the opponent's is a reading of a margin near 0.
"""

from typing import NamedTuple

import numpy as np

from dealhall.games.bargain.public.issues import Steps
from dealhall.games.bargain.public.ranking import Choices, Payoffs, Scorer


class Prior(NamedTuple):
    """Fitted to opponents' offers on the tuning cases. A doubt is a standard deviation."""

    opposition: float = 1.0  # How much of our gain is their loss.
    opposition_doubt: float = 0.3
    level: float = 4.5  # At the start.
    level_doubt: float = 0.5
    steady: float = 1.1  # The fall of the level that is spread over the whole time.
    steady_doubt: float = 0.4
    late: float = 0.3  # And that which comes near the deadline.
    late_doubt: float = 0.6
    scatter: float = 0.3  # Of offers around the level.
    slack: float = 0.2  # How far below its offers an opponent accepts.
    slack_doubt: float = 0.15
    collapse: float = 5.25  # The same, for one that gives in at the deadline.
    collapse_doubt: float = 2.25
    refused: float = 0.4  # The least by which an offer that it turned down fell short.
    refused_doubt: float = 0.35


PRIOR = Prior()
_LATE_EXPONENT = 6
_PROBIT = 1.7  # With this slope, the logistic curve is within 0.01 of the normal one.


class Deals(NamedTuple):
    """Some deals, each with our payoff and the progress of the negotiation when it is offered."""

    choices: Choices
    payoffs: Payoffs
    times: Payoffs

    def only(self, which: Choices) -> "Deals":
        return Deals(self.choices[which], self.payoffs[which], self.times[which])

    def joined(self, other: "Deals") -> "Deals":
        return Deals._make(np.concatenate(pair) for pair in zip(self, other, strict=True))


class Space:
    """What is believed of any opponent before its first offer."""

    def __init__(self, scorer: Scorer, payoffs: Payoffs) -> None:
        self.sizes = scorer.sizes
        self._numeric = [isinstance(values, Steps) for values in scorer.issues.values()]
        self._middle, self.spread = payoffs.mean(), payoffs.std() or 1
        self._issues = sum(size > 1 for size in self.sizes) or 1

    def likeness(self, issue: int, some: Choices, others: Choices) -> Payoffs:
        """The covariance of the worth of two values of an issue. A number's worth is mostly a slope."""
        if (size := self.sizes[issue]) == 1:
            return np.zeros((len(some), len(others)))
        if self._numeric[issue]:
            left, right = some[:, None] / (size - 1) - 0.5, others / (size - 1) - 0.5
            covariance = 9 * left * right + 0.25 * np.exp(-8 * (left - right) ** 2)
        else:
            covariance = ((some[:, None] == others) * size - 1) / (size - 1)
        return np.asarray(covariance / self._issues)

    def variances(self, choices: Choices) -> Payoffs:
        """Of each deal's worth: its likeness to itself, over all issues."""
        total = np.zeros(len(choices))
        for size, numeric, chosen in zip(self.sizes, self._numeric, choices.T, strict=True):
            if size > 1:
                total += 9 * (chosen / (size - 1) - 0.5) ** 2 + 0.25 if numeric else 1
        return total / self._issues

    def trends(self, deals: Deals) -> Payoffs:
        """What lowers a margin apart from the issues: our own payoff, and the parts of the level."""
        ours, times = (deals.payoffs - self._middle) / self.spread, deals.times
        return np.column_stack([ours, np.ones(len(ours)), -times, -(times**_LATE_EXPONENT)])


class Acceptance:
    """One opponent, as its offers and its refusals of ours show it."""

    def __init__(self, space: Space, offered: Deals, refused: Deals, prior: Prior = PRIOR) -> None:
        self._space, self._prior = space, prior
        self._means = np.array([prior.opposition, prior.level, prior.steady, prior.late])
        self._doubts = np.array(
            [prior.opposition_doubt, prior.level_doubt, prior.steady_doubt, prior.late_doubt]
        )
        self._fit(offered, np.zeros(len(offered.times)), np.full(len(offered.times), prior.scatter))
        # A refusal is only a bound, so it counts as a reading just where it comes as a surprise.
        if len(surprises := np.flatnonzero(self._margins(refused)[0] > -prior.refused)):
            counts = len(offered.times), len(surprises)
            margins = np.repeat([0, -prior.refused], counts)
            errors = np.repeat([prior.scatter, prior.refused_doubt], counts)
            self._fit(offered.joined(refused.only(surprises)), margins, errors)

    def _covariance(self, deals: Deals) -> Payoffs:
        space, seen = self._space, self._seen
        covariance = (space.trends(deals) * self._doubts**2) @ space.trends(seen).T
        for issue in range(len(space.sizes)):
            covariance += space.likeness(issue, deals.choices[:, issue], seen.choices[:, issue])
        return np.asarray(covariance)

    def _fit(self, seen: Deals, margins: Payoffs, errors: Payoffs) -> None:
        self._seen = seen
        self._inverse = np.linalg.inv(self._covariance(seen) + np.diag(errors**2))
        self._weights = self._inverse @ (margins + self._space.trends(seen) @ self._means)

    def _margins(self, deals: Deals) -> tuple[Payoffs, Payoffs]:
        """Their means and variances."""
        covariance, trends = self._covariance(deals), self._space.trends(deals)
        before = self._space.variances(deals.choices) + trends**2 @ self._doubts**2
        explained = ((covariance @ self._inverse) * covariance).sum(axis=1)
        return covariance @ self._weights - trends @ self._means, np.maximum(before - explained, 0)

    def worth(self, issue: int, values: Choices) -> Payoffs:
        """To the opponent, of some values of one issue, apart from what our own payoff tells."""
        return np.asarray(self._space.likeness(issue, values, self._seen.choices[:, issue]) @ self._weights)

    def chances(self, deals: Deals) -> tuple[Payoffs, Payoffs]:
        """That it accepts each deal, if it holds to its level and if it gives in."""
        (means, variances), prior = self._margins(deals), self._prior

        def within(slack: float, doubt: float) -> Payoffs:
            return np.asarray(
                0.5 + 0.5 * np.tanh(_PROBIT / 2 * (means + slack) / np.sqrt(variances + doubt**2))
            )

        return within(prior.slack, prior.slack_doubt), within(prior.collapse, prior.collapse_doubt)
