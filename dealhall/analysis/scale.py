"""What a game says of its cases, where each has a unit and sides of its own."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from dealhall.journal.study import Condition
from dealhall.protocol.shapes import Event


class Setting(NamedTuple):
    """What one condition plays."""

    case: str | None  # None where each block draws its own.
    unit: str
    sides: Mapping[str, str] = {}  # What the case calls each role.


class Scale(NamedTuple):
    """A manifest's `scale`. With it, a run gets one score for each agent, over all conditions and roles."""

    span: Callable[[Event], tuple[float, float]]  # From a brief: the payoffs that score 0 and 1.
    what: str  # Those two ends, as in "from {what}".
    setting: Callable[[Condition], Setting]
