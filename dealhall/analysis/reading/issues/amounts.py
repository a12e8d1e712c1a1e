"""Tells whether a number, in its unit, is a value of an issue."""

from collections.abc import Iterable
from decimal import Decimal

from dealhall.analysis.reading.issues.vocabulary import Issue, Value
from dealhall.analysis.reading.issues.words import stem
from dealhall.protocol.shapes import Terms

_TIMES = {("year", "month"): 12, ("week", "day"): 7, ("day", "hour"): 24}
_WORKING_WEEK = 5


def plain(number: Decimal, issue: str) -> int | float:
    """Never an integer under "price", which everywhere else means cents."""
    return int(number) if number % 1 == 0 and issue != "price" else float(number)


def meanings(issues: Iterable[Issue], number: Decimal, unit: str, *, money: bool) -> tuple[Terms, set[str]]:
    """What it would be for each issue that it could be meant for, and those of which it is just a value."""
    values: Terms = {}
    exact = set()
    for issue in issues:
        if not issue.span or (money and issue.units):
            continue
        in_thousands = [number * 1000] if not unit and 10 <= number < 1000 else []  # "95" for 95,000.
        for meant in (number, *in_thousands):
            if (value := value_of(issue, meant, unit)) is not None:
                values[issue.name] = value
                exact |= {issue.name} if meant == number else set()
                break
            if near := _near(issue, meant, unit):
                is_one = len(set(near)) == 1
                values[issue.name] = plain(near[0], issue.name) if is_one else f"{meant:f} {unit}s"
                break
    return values, exact


def value_of(issue: Issue, number: Decimal, unit: str) -> Value | None:
    """None unless there is just one. Three weeks of vacation are 15 days only if they cannot be 21."""
    amounts = in_own_units(issue, number, unit)
    if issue.options:
        found: list[Value] = [issue.amounts[amount] for amount in amounts if amount in issue.amounts]
    else:
        least, most = issue.span or (1, 0)
        found = [plain(value, issue.name) for value, _ in amounts if least <= value <= most]
    return found[0] if len(set(found)) == 1 else None


def _near(issue: Issue, number: Decimal, unit: str) -> list[Decimal]:
    """Of the size of the issue's values, though the case has no such one."""
    least, most = issue.span or (1, 0)
    return [value for value, _ in in_own_units(issue, number, unit) if least / 2 <= value <= most * 2]


def in_own_units(issue: Issue, number: Decimal, unit: str) -> list[tuple[Decimal, str]]:
    if not unit:
        return [(number, own) for own in ("", *issue.units)]
    if not issue.units:
        return [] if issue.money or (unit == "%" and number > 100) else [(number, "")]
    found = [(number, unit), (number, "")] if unit in issue.units else []
    for own in issue.units:
        if times := _TIMES.get((unit, own)):
            found.append((number * times, own))
        elif (times := _TIMES.get((own, unit))) and number % times == 0:
            found.append((number / times, own))
    if unit == "week" and "day" in issue.units and stem("vacation") in issue.cues:
        found.append((number * _WORKING_WEEK, "day"))
    return found
