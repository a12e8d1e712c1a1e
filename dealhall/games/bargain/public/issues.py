"""The issues of a case, and the values that each can take."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any, overload

from dealhall.protocol.games import Facts, listed
from dealhall.protocol.shapes import Terms

Number = int | float
_MOST_SHOWN = 12


def plain(number: float) -> Number:
    """Without the noise of arithmetic, and an integer where it is whole."""
    if number % 1 == 0:  # Rounding is slow, and most points are whole.
        return int(number)
    number = round(number, 10)
    return int(number) if number % 1 == 0 else number


class Steps(Sequence[Number]):
    """The values of a numeric issue, such as a price. None is made until it is asked for."""

    def __init__(self, least: Number, most: Number, step: Number) -> None:
        exact = [Decimal(str(number)) for number in (least, most, step)]
        self.min, self.max, self.step = least, most, step
        self._scale: int = 10 ** max(0, *(-int(n.normalize().as_tuple().exponent) for n in exact))
        first, last, stride = (int(number * self._scale) for number in exact)
        self._scaled = range(first, last + 1, stride)

    def __len__(self) -> int:
        return len(self._scaled)

    @overload
    def __getitem__(self, index: int) -> Number: ...
    @overload
    def __getitem__(self, index: slice) -> list[Number]: ...
    def __getitem__(self, index: int | slice) -> Number | list[Number]:
        if isinstance(index, slice):
            return [self[one] for one in range(len(self))[index]]
        whole, part = divmod(scaled := self._scaled[index], self._scale)
        return scaled / self._scale if part else whole

    def __contains__(self, value: Any) -> bool:
        return type(value) in (int, float) and self.min <= value <= self.max and self.nearest(value) == value

    def index(self, value: Any, start: int = 0, stop: int = 0) -> int:
        """Of the value that is nearest."""
        return min(max(round((float(value) - self.min) / self.step), 0), len(self) - 1)

    def nearest(self, value: float) -> Number:
        return self[self.index(value)]

    def __str__(self) -> str:
        return f"a number from {self.min} to {self.max}, in steps of {self.step}"

    def __repr__(self) -> str:
        return f"Steps({self.min}, {self.max}, {self.step})"


Values = list[str] | Steps


def values_of(issues: Facts) -> dict[str, Values]:
    """From the `issues` of a brief."""
    return {
        name: issue["options"] if "options" in issue else Steps(issue["min"], issue["max"], issue["step"])
        for name, issue in issues.items()
    }


def _some(names: Sequence[str], word: str) -> str:
    shown = [repr(name) for name in names[:_MOST_SHOWN]]
    return listed(shown + [f"{len(names) - len(shown)} more"] * (len(names) > len(shown)), word)


def fault_in(terms: Terms, issues: dict[str, Values], *, whole: bool = True) -> str | None:
    """Why these terms are no deal of the case. Unless they must be `whole`, issues may be left out."""
    for name, value in terms.items():
        if (values := issues.get(name)) is None:
            return f"There is no issue {name!r:.80}. The issues are {_some(list(issues), 'and')}."
        if value not in values:
            choice = values if isinstance(values, Steps) else _some(values, "or")
            return f"{name} cannot be {value!r:.80}. Choose {choice}."
    if whole and len(terms) < len(issues):
        return f"The terms leave out {_some([name for name in issues if name not in terms], 'and')}."
    return None
