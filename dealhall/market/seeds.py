"""Derives independent seeds from one, and draws that stay the same across Python versions."""

import hashlib
from collections.abc import Iterable
from random import Random
from statistics import NormalDist
from typing import TypeVar

T = TypeVar("T")

_NORMAL = NormalDist()


def derive(seed: int, *path: str | int) -> int:
    """A 53-bit seed for one purpose. The parent seed can be found from it only by trying seeds."""
    digest = hashlib.blake2b(repr((seed, *path)).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "big") >> 11


class Draws:
    """Everything is built on `Random.random`, the one sequence that Python promises never to change."""

    def __init__(self, seed: int, *path: str | int) -> None:
        self.fraction = Random(derive(seed, *path)).random

    def uniform(self, low: float, high: float) -> float:
        return low + (high - low) * self.fraction()

    def normal(self, deviation: float) -> float:
        return deviation * _NORMAL.inv_cdf(self.fraction() or 0.5)

    def index(self, count: int) -> int:
        return int(self.fraction() * count)

    def between(self, low: int, high: int) -> int:
        """A whole number, either end included."""
        return low + self.index(high - low + 1)

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self.fraction())
