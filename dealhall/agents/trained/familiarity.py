"""Notices inputs that lie outside the range that a policy saw in training, and puts them on record."""

from collections.abc import Sequence
from typing import Any

from dealhall.agents.view import Episode
from dealhall.protocol import UNFAMILIAR_RECORD

_MARGIN = 0.01  # Of a range's width. The extremes of a sample always fall a little short.


class Familiarity:
    """Call `check` once for each move that the policy decides, and `report` at the end of each episode."""

    def __init__(self, names: Sequence[str], lowest: Sequence[float], highest: Sequence[float]) -> None:
        self._trained = [
            (name, float(a), float(b)) for name, a, b in zip(names, lowest, highest, strict=True)
        ]
        self._bounds = [
            (low - (margin := _MARGIN * (high - low) + 1e-6), high + margin) for _, low, high in self._trained
        ]
        self._found: dict[str, dict[str, Any]] = {}

    def check(self, inputs: Sequence[float]) -> None:
        for index, ((low, high), value) in enumerate(zip(self._bounds, inputs, strict=True)):
            if not low <= value <= high:
                name, *trained = self._trained[index]
                found = self._found.setdefault(name, {"moves": 0, "trained": trained, "met": [value, value]})
                found["moves"] += 1
                found["met"] = [float(min(found["met"][0], value)), float(max(found["met"][1], value))]

    def report(self, episode: Episode) -> None:
        if self._found:
            found, self._found = self._found, {}
            episode.record(UNFAMILIAR_RECORD, found)
