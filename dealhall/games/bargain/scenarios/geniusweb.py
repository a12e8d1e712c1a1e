"""Reads a folder of GeniusWeb JSON: a profile for each side, each with a copy of the domain."""

from decimal import Decimal
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field, field_validator

from dealhall.base.documents import MOST_BYTES, Layout, Number, as_number, read_document
from dealhall.base.errors import UserError
from dealhall.base.files import read_text
from dealhall.base.sources import KeyPath, Source
from dealhall.games.bargain.public.issues import plain
from dealhall.games.bargain.public.points import on_curve
from dealhall.games.bargain.rules.case import Case, Choice, Range
from dealhall.study.scenarios import visible

_KIND = "LinearAdditiveUtilitySpace"
_DISCRETE = ("DiscreteValueSetUtilities", "discreteutils")
_NUMERIC = ("NumberValueSetUtilities", "numberutils")

_Issues = dict[str, Choice | Range]


class _Closed(Layout):
    """An unknown key might change what a deal is worth."""

    model_config = ConfigDict(extra="forbid")


class _Span(_Closed):
    low: Number
    high: Number
    step: Number


class _Values(_Closed):
    values: list[str] | None = None
    range: _Span | None = None

    @field_validator("range", mode="before")
    @classmethod
    def _from_list(cls, given: Any) -> Any:
        is_list = isinstance(given, list) and len(given) == 3
        return dict(zip(_Span.model_fields, given, strict=True)) if is_list else given


class _Domain(Layout):
    issues: dict[str, _Values] = Field(alias="issuesValues")


class _Discrete(_Closed):
    utilities: dict[str, Number] = Field(alias="valueUtilities")


class _Line(_Closed):
    low: Number = Field(alias="lowValue")
    at_low: Number = Field(alias="lowUtility")
    high: Number = Field(alias="highValue")
    at_high: Number = Field(alias="highUtility")


class _Bid(_Closed):
    issuevalues: dict[str, str]


class _Profile(_Closed):
    name: str = ""
    domain: _Domain
    utilities: dict[str, dict[str, Any]] = Field(alias="issueUtilities")
    weights: dict[str, Number] = Field(alias="issueWeights")
    reservation: _Bid | None = Field(None, alias="reservationBid")
    # NegMAS adds these two.
    reserved_value: Number | None = None
    discount_factor: Number = 1


def is_geniusweb(path: Path) -> bool:
    """A domain or a profile, even one with a mistake in it."""
    if path.suffix.casefold() != ".json" or not path.is_file():
        return False
    text = read_text(path, MOST_BYTES)
    return '"issuesValues"' in text or f'"{_KIND}"' in text


def read_folder(folder: Path) -> Case:
    issues: _Issues = {}
    sides: list[dict[str, Any]] = []
    for path in filter(is_geniusweb, visible(folder)):
        source, document = Source(path), read_document(path)
        if not isinstance(document, dict):
            continue
        kinds = [
            key
            for key, one in document.items()
            if key == _KIND or (isinstance(one, dict) and "domain" in one)
        ]
        if not kinds:
            continue
        if list(document) != [_KIND]:
            other = next(key for key in (*kinds, *document) if key != _KIND)
            raise source.error((), f"{other!r:.80} is not read. A profile must be just a {_KIND}.")
        profile = source.validate(_Profile, document[_KIND], (_KIND,))
        own = {name: _issue(source, name, values) for name, values in profile.domain.issues.items()}
        issues = issues or own
        if odd := [
            name for name in issues | own if _unordered(issues.get(name)) != _unordered(own.get(name))
        ]:
            raise source.error(
                (_KIND, "domain"), f"It differs from that of {sides[0]['name']} in {odd[0]!r}."
            )
        sides.append(_side(source, profile, issues))
    if len(sides) < 2:
        raise UserError(
            f"{folder} needs a GeniusWeb profile for each of two or more sides, and has {len(sides)}."
        )
    case = {"id": folder.resolve().name[:200], "unit": "utility", "issues": issues, "sides": sides}
    return Source(folder).validate(Case, case)


def _unordered(issue: Choice | Range | None) -> object:
    return set(issue.options) if isinstance(issue, Choice) else issue


def _issue(source: Source, name: str, given: _Values) -> Choice | Range:
    here = (_KIND, "domain", "issuesValues", name)
    if (given.values is None) == (given.range is None):
        raise source.error(here, "An issue has either values or a range.")
    if not (span := given.range):
        return source.validate(Choice, {"options": list(dict.fromkeys(given.values or ()))}, here)
    if span.step < 1e-6 or not 0 <= (span.high - span.low) / span.step < 1e15:
        raise source.error(here, "A range must rise from low to high, by a step of 0.000001 or more.")
    low, high, step = (Decimal(str(number)) for number in (span.low, span.high, span.step))
    last = plain(float(low + (high - low) // step * step))  # The steps need not reach `high`.
    return source.validate(Range, {"min": span.low, "max": last, "step": span.step}, here)


def _side(source: Source, profile: _Profile, issues: _Issues) -> dict[str, Any]:
    for key, given in (("issueUtilities", profile.utilities), ("issueWeights", profile.weights)):
        if odd := given.keys() ^ issues.keys():
            raise source.error(
                (_KIND, key), f"It must have just the domain's issues, and {min(odd)!r} differs."
            )
    points = {
        name: _points(
            source, (_KIND, "issueUtilities", name), profile.utilities[name], issue, profile.weights[name]
        )
        for name, issue in issues.items()
    }
    no_deal = 0.0
    for name, value in (profile.reservation.issuevalues if profile.reservation else {}).items():
        issue, number = issues.get(name), as_number(value)
        if isinstance(issue, Choice) and value in points[name]:
            no_deal += points[name][value]
        elif isinstance(issue, Range) and number is not None and issue.min <= number <= issue.max:
            no_deal += on_curve(points[name], number)
        else:
            raise source.error((_KIND, "reservationBid"), f"The domain has no {name!r:.80} of {value!r:.80}.")
    if profile.discount_factor < 0:
        raise source.error((_KIND, "discount_factor"), "It cannot be negative.")
    return {
        "name": source.path.stem,
        "points": points,
        "no_deal": plain(no_deal if profile.reservation else profile.reserved_value or 0),
        "discount": min(profile.discount_factor, 1) or 1,
    }


def _points(
    source: Source, here: KeyPath, given: dict[str, Any], issue: Choice | Range, weight: float
) -> Any:
    kinds = _DISCRETE if isinstance(issue, Choice) else _NUMERIC
    if len(given) != 1 or (kind := next(iter(given))) not in kinds:
        raise source.error(here, f"This issue needs {kinds[0]}. {list(given)!r:.80} is not read.")
    if isinstance(issue, Choice):
        utilities = source.validate(_Discrete, given[kind], (*here, kind)).utilities
        if odd := utilities.keys() ^ set(issue.options):
            raise source.error(here, f"It must have just the domain's values, and {min(odd)!r:.80} differs.")
        return {option: weight * utilities[option] for option in issue.options}
    line = source.validate(_Line, given[kind], (*here, kind))
    if not line.low <= issue.min <= issue.max <= line.high or line.low == line.high:
        raise source.error(
            here, f"lowValue and highValue must span the range, from {issue.min} to {issue.max}."
        )
    ends = [[line.low, line.at_low], [line.high, line.at_high]]
    return [[value, weight * on_curve(ends, value)] for value in sorted({issue.min, issue.max})]
