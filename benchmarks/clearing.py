"""The clearinghouse against the `matching` package, and its cost for each deal as markets grow."""

import sys
import threading
import time
from collections.abc import Callable
from random import Random
from typing import Any

from matching.games import StableMarriage

from dealhall.market.clearinghouse import stable_matching

Ranks = dict[int, dict[int, float]]


def market(side: int, deals_each: int) -> tuple[Ranks, Ranks]:
    draws = Random(side)
    left = {a: {b: draws.random() for b in draws.sample(range(side), deals_each)} for a in range(side)}
    right: Ranks = {b: {} for b in range(side)}
    for a, partners in left.items():
        for b in partners:
            right[b][a] = draws.random()
    return left, right


def timed(work: Callable[[], Any], times: int = 3) -> tuple[float, Any]:
    runs = []
    for _ in range(times):
        start = time.process_time()
        result = work()
        runs.append(time.process_time() - start)
    return sorted(runs)[times // 2], result


def main() -> None:
    left, right = market(200, 200)
    lists = [
        {f"{tag}{m}": [f"{other}{p}" for p in sorted(r, key=r.get)] for m, r in s.items()}
        for s, tag, other in ((left, "a", "b"), (right, "b", "a"))
    ]
    theirs, solved = timed(lambda: StableMarriage.create_from_dictionaries(*lists).solve())
    ours, pairs = timed(lambda: stable_matching(left, right))
    assert {(f"a{a}", f"b{b}") for a, b in pairs} == {(a.name, b.name) for a, b in solved.items()}
    print(f"200 a side: {1000 * ours:.1f} ms against {1000 * theirs:,.0f}, {theirs / ours:.0f} times as fast")
    for side, each in ((100, 100), (316, 316), (1000, 1000), (1000, 10), (10_000, 10), (100_000, 10)):
        ranks = market(side, each)
        seconds, _ = timed(lambda ranks=ranks: stable_matching(*ranks))
        print(f"{side:>7,} a side, {side * each:>9,} deals: {1e6 * seconds / (side * each):.2f} µs a deal")


if __name__ == "__main__":
    sys.setrecursionlimit(10**6)  # `matching` copies its players recursively.
    threading.stack_size(2**29)
    threading.Thread(target=main).start()
