"""The form in which a model writes terms, and how a filled one is read."""

import json
import re
from collections.abc import Sequence
from typing import Any

from dealhall.games.bargain.public.issues import Number, Steps, Values, plain, values_of
from dealhall.protocol.games import Facts, form_of, listed
from dealhall.protocol.quoting import as_json
from dealhall.protocol.shapes import Terms

_MOST_LISTED = 12
# A comma must part thousands, and a point is a decimal point. A currency's sign may come first.
_NUMBER = re.compile(r"(-?)[$€£¥]? ?([1-9]\d{0,2}(?:,\d{3}){1,4}|\d{1,15})(\.\d{1,12})?", re.ASCII)


def form_for(issues: Facts) -> dict[str, Any]:
    return form_of({name: _field(values) for name, values in values_of(issues).items()})


def _field(values: Values) -> dict[str, Any]:
    if not isinstance(values, Steps):
        return {"type": "string", "enum": values}
    if len(values) <= _MOST_LISTED:
        return {"type": "number", "enum": list(values)}
    whole = values.min % 1 == values.step % 1 == 0
    return {"type": "integer" if whole else "number", "minimum": values[0], "maximum": values[-1]}


def read_terms(issues: Facts, filled: Terms, *, whole: bool) -> Terms:
    """A near miss is read if it can mean only one thing. Otherwise, raise ValueError."""
    values, terms = values_of(issues), Terms()
    for written, value in filled.items():
        if (name := _named(written, list(values))) is None:
            raise ValueError(
                f"There is no issue {_shown(written)}. The issues are {_some(list(values), 'and')}."
            )
        if value is None:
            continue
        choices = values[name]
        meant = _step(name, value, choices) if isinstance(choices, Steps) else _option(name, value, choices)
        if terms.setdefault(name, meant) != meant:
            raise ValueError(f"The terms give {as_json(name)} twice, with different values.")
    if whole and (missing := [name for name in values if name not in terms]):
        raise ValueError(f"The terms leave out {_some(missing, 'and')}. Give every issue a value.")
    return {name: terms[name] for name in values if name in terms}


def _named(written: str, names: list[str]) -> str | None:
    if written in names:
        return written
    words = written.casefold().split()
    alike = [name for name in names if name.casefold().split() == words]
    return alike[0] if len(alike) == 1 else None


def _number(value: Any) -> Number | None:
    if type(value) in (int, float):
        return plain(value)
    found = _NUMBER.fullmatch(value.strip()) if isinstance(value, str) else None
    return plain(float("".join(found.groups("")).replace(",", ""))) if found else None


def _option(issue: str, value: Any, options: list[str]) -> str:
    if named := _named(value if isinstance(value, str) else json.dumps(value), options):
        return named
    number = _number(value)
    alike = [one for one in options if number is not None and _number(one) == number]
    if len(alike) != 1:
        raise ValueError(f"{as_json(issue)} cannot be {_shown(value)}. Choose {_some(options, 'or')}.")
    return alike[0]


def _step(issue: str, value: Any, steps: Steps) -> Number:
    if (number := _number(value)) is None:
        raise ValueError(f"{as_json(issue)} cannot be {_shown(value)}. Give {steps}, in digits alone.")
    if number not in steps:
        nearest = steps.nearest(min(max(number, steps.min), steps.max))
        raise ValueError(f"{as_json(issue)} cannot be {number}. Give {steps}. The nearest is {nearest}.")
    return number


def _shown(value: Any) -> str:
    return as_json(value if isinstance(value, int | float) else str(value)[:80])


def _some(names: Sequence[str], word: str) -> str:
    more = len(names) - _MOST_LISTED
    return listed([*map(as_json, names[:_MOST_LISTED]), *[f"{more} more"] * (more > 0)], word)
