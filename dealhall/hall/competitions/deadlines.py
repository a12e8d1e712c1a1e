"""Reads a deadline in its host's time zone, and writes it so that nobody can mistake it."""

import time
from datetime import UTC, datetime, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from dealhall.base.errors import UserError
from dealhall.base.words import counted

_MOST_DAYS = 730


@cache
def zones() -> list[str]:
    """Without those like Etc/GMT+1, which is an hour behind."""
    return ["UTC", *sorted(one for one in available_timezones() if "/" in one and not one.startswith("Etc/"))]


def read_deadline(typed: str, zone: str) -> float:
    """`typed` is as a browser sends a date and time."""
    if zone not in zones():
        raise UserError("Choose the deadline's time zone.")
    try:
        local = datetime.fromisoformat(typed.strip())
    except ValueError:
        local = None
    if not local or local.tzinfo or ":" not in typed:
        raise UserError("Give the deadline as a date and a time, as in 2030-05-31 17:00.")
    if abs(local.year - datetime.now(UTC).year) > 3:  # Some years have no time stamp.
        first = second = (local.year - 1970) * 365 * 86_400.0
    else:
        first, second = (local.replace(tzinfo=_zone(zone), fold=fold).timestamp() for fold in (0, 1))
    if first != second:
        how = "comes twice" if first < second else "is skipped"
        raise UserError(f"The clocks change in {zone} then, and {local:%H:%M} {how}. Choose another time.")
    if first <= time.time():
        raise UserError(f"That deadline has passed. It is now {in_words(time.time(), zone)}.")
    if first > time.time() + _MOST_DAYS * 86_400:
        raise UserError(f"The deadline may be at most {_MOST_DAYS} days away.")
    return first


def as_typed(moment: float, zone: str) -> str:
    return f"{datetime.fromtimestamp(moment, _zone(zone)):%Y-%m-%dT%H:%M}"


def in_words(moment: float, zone: str) -> str:
    local = datetime.fromtimestamp(moment, _zone(zone))
    offset = "" if zone == "UTC" else f" (UTC{local.isoformat()[-6:]})"
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M} {zone.replace('_', ' ')}{offset}"


def time_left(moment: float) -> str:
    """Rounded down, so that it never promises too much."""
    left = int(moment - time.time())
    for unit, seconds in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if left >= 2 * seconds:
            return counted(left // seconds, unit)
    return counted(max(left, 0), "second")


def _zone(name: str) -> tzinfo:
    return UTC if name == "UTC" else ZoneInfo(name)
