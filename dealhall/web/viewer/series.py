"""One kind of private record over an episode's block, for a panel that charts what agents carry along."""

from collections.abc import Iterable
from typing import Any

from dealhall.journal.transcript import Transcript, read_transcript
from dealhall.web.viewer.reader import Reader
from dealhall.web.viewer.seat_view import records_for

_REACH = 25  # Episodes on either side, so that a long block is as quick as a short one.


def series(reader: Reader, number: int, kind: str, seat: str | None) -> list[dict[str, Any]]:
    """A seat is shown only its own, and none from later episodes."""
    block = read_transcript(reader, number).plan.episodes
    first, last = max(block[0], number - _REACH), number if seat else min(block[-1], number + _REACH)
    numbers = (one for one in reader.after(first - 1, last - first + 1) if one <= last)
    return series_in((read_transcript(reader, one) for one in numbers), kind, seat)


def series_in(episodes: Iterable[Transcript], kind: str, seat: str | None) -> list[dict[str, Any]]:
    return [
        {"episode": one.number, "seat": record["seat"], "data": record["data"]}
        for one in episodes
        for record in records_for(one, seat)
        if record["kind"] == kind
    ]
