"""Intervals for means, shares and differences of shares, by independent units. The manual gives the
method, and how often each covers the truth.
"""

import math
from typing import NamedTuple

import numpy as np
import scipy  # It loads `special`, which is slow, at first use.
from numpy.typing import NDArray

Values = NDArray[np.float64]
Flags = NDArray[np.bool_]
Interval = tuple[float, float] | None  # None where the units are too few, or too alike, to give one.

# A sample that misses a long tail understates both its spread and its skew, so the usual allowance for skew
# is too small. This multiple of it brings real payoffs to their stated level from five blocks up.
_SKEW_ALLOWANCE = 3


class Ratio(NamedTuple):
    """A total over a count, each kept by unit."""

    totals: Values
    counts: Values

    def first(self, units: int) -> "Ratio":
        return Ratio(self.totals[:units], self.counts[:units])

    @property
    def value(self) -> float:
        return float(self.totals.sum() / self.counts.sum())

    @property
    def units(self) -> int:
        """Those with anything to count."""
        return int(np.count_nonzero(self.counts))

    @property
    def by_unit(self) -> Values:
        """Values whose mean is the ratio, and whose spread is its error, however uneven the counts."""
        spread: Values = self.value + (self.totals - self.value * self.counts) / self.counts.mean()
        return spread


def mean_interval(sample: Values, alpha: float, units: int | None = None) -> Interval:
    """Student's interval, lengthened on the side of the longer tail by Cornish and Fisher's term for skew.

    `units` is how many of the sample's units bear on the mean, where not all do.
    """
    if (len(sample) if units is None else units) < 2:
        return None
    (low,), (high,) = mean_intervals(sample[None], alpha, units).tolist()
    return None if math.isnan(low) else (low, high)


def mean_intervals(samples: Values, alpha: float, units: int | None = None) -> Values:
    """The low and the high ends of `mean_interval` for each row, or NaN where it has none."""
    if (n := samples.shape[1] if units is None else units) < 2:
        return np.full((2, len(samples)), np.nan)
    mean = samples.mean(axis=1)
    shares = (samples - mean[:, None]) / samples.shape[1]
    spread = np.linalg.norm(shares, axis=1)
    # Units that all agree give no scale for doubt, which is not the same as leaving none.
    spread[spread <= 1e-12 * (1 + abs(mean))] = np.nan
    error, t = spread * math.sqrt(n / (n - 1)), -float(scipy.special.stdtrit(n - 1, alpha / 2))
    scaled = shares / spread[:, None]
    skew_of_mean = (scaled**2 * scaled).sum(axis=1) * (math.sqrt(n * (n - 1)) / (n - 2) if n > 2 else 0)
    lean = _SKEW_ALLOWANCE * skew_of_mean * (2 * t**2 + 1) / 6
    return np.array([mean - error * (t + np.maximum(0, -lean)), mean + error * (t + np.maximum(0, lean))])


def share_interval(share: Ratio, alpha: float) -> Interval:
    """Gaffke's bounds: each end allows for one more unit, in which the thing never or always happens.

    So a run that saw no failure is not taken to rule out a block full of them. With one episode to a unit,
    this is the exact interval of Clopper and Pearson.
    """
    if share.units < 2:
        return None
    return _with_one_more(share, 0, alpha / 2), _with_one_more(share, 1, 1 - alpha / 2)


def bounded_interval(sample: Values, alpha: float) -> tuple[float, float]:
    """Gaffke's bounds for a mean of scores from 0 to 1. Units that all agree leave doubt, and so does one."""
    ratio, least, most = Ratio(sample, np.ones(len(sample))), min(0, sample.min()), max(1, sample.max())
    low, high = _with_one_more(ratio, least, alpha / 2), _with_one_more(ratio, most, 1 - alpha / 2)
    return min(low, ratio.value), max(high, ratio.value)


def count_interval(count: Ratio, alpha: float) -> Interval:
    """For a mean of what cannot be below zero, and may be rare."""
    span = mean_interval(count.by_unit, alpha, count.units)
    return span and (max(span[0], _with_one_more(count, 0, alpha / 2)), span[1])


def difference_interval(first: Ratio, second: Ratio, alpha: float) -> Interval:
    """For one share less another, paired by unit.

    Each end allows for one more unit, in which either share alone goes to its extreme.
    """
    if (units := min(first.units, second.units)) < 2:
        return None
    counted = first.counts + second.counts > 0
    a, b = (Ratio(ratio.totals[counted], ratio.counts[counted]) for ratio in (first, second))
    differences, value = a.by_unit - b.by_unit, a.value - b.value
    weight_a, weight_b = (float(ratio.counts.max() / ratio.counts.mean()) for ratio in (a, b))
    least = min(value - max(weight_a * a.value, weight_b * (1 - b.value)), differences.min())
    most = max(value + max(weight_a * (1 - a.value), weight_b * b.value), differences.max())
    paired = Ratio(differences, np.ones(len(differences)))
    low, high = _with_one_more(paired, least, alpha / 2), _with_one_more(paired, most, 1 - alpha / 2)
    reach = _student_reach(differences, units, alpha)
    return max(-1, min(low, value - reach)), min(1, max(high, value + reach))


def unpaired_interval(first: Ratio, second: Ratio, alpha: float) -> Interval:
    """For one share less another, of different units. It joins their own intervals by Newcombe's rule."""
    if not ((a := share_interval(first, alpha)) and (b := share_interval(second, alpha))):
        return None
    value = first.value - second.value
    down = math.hypot(first.value - a[0], b[1] - second.value)
    return value - down, value + math.hypot(a[1] - first.value, second.value - b[0])


def welch_interval(first: Values, second: Values, alpha: float) -> Interval:
    """For one mean less another, of different units."""
    if min(len(first), len(second)) < 2:
        return None
    value = float(first.mean() - second.mean())
    a, b = (float(sample.var(ddof=1)) / len(sample) for sample in (first, second))
    if (error := math.sqrt(a + b)) <= 1e-12 * (1 + abs(first.mean()) + abs(second.mean())):
        return None
    freedom = (a + b) ** 2 / (a**2 / (len(first) - 1) + b**2 / (len(second) - 1))
    reach = -error * float(scipy.special.stdtrit(freedom, alpha / 2))
    return value - reach, value + reach


def _student_reach(sample: Values, units: int, alpha: float) -> float:
    error = float(sample.std()) * math.sqrt(units / (units - 1) / len(sample))
    return -error * float(scipy.special.stdtrit(units - 1, alpha / 2))


def _with_one_more(ratio: Ratio, extreme: float, quantile: float) -> float:
    """A quantile of the ratio under random (Dirichlet) weights, with a full unit at `extreme` added.

    It is read from the beta distribution of the same range, mean and variance, so nothing is drawn.
    """
    counted = ratio.counts > 0
    values = np.append(ratio.totals[counted] / ratio.counts[counted], extreme)
    weights = np.append(ratio.counts[counted], ratio.counts.max())
    low, span, n = float(values.min()), float(np.ptp(values)), len(values)
    if span <= 1e-12:
        return low
    scaled, weights = (values - low) / span, weights / weights.sum()
    mean = float(weights @ scaled)
    variance = float(((weights * (scaled - mean)) ** 2).sum()) * n / (n + 1)
    size = mean * (1 - mean) / variance - 1
    return low + span * float(scipy.special.betaincinv(mean * size, (1 - mean) * size, quantile))
