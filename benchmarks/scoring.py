"""What the benchmarks of reading share."""

import hashlib


def is_held_out(source: object) -> bool:
    return int(hashlib.sha256(str(source).encode()).hexdigest(), 16) % 3 == 0


def percent(hits: list[bool]) -> str:
    """With a 95% interval."""
    rate = sum(hits) / len(hits)
    return f"{rate:.1%} ± {1.96 * (rate * (1 - rate) / len(hits)) ** 0.5:.1%} of {len(hits)}"
