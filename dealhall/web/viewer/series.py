"""One kind of private record over an episode's block, for a panel that charts what agents carry along."""

from typing import Any

from dealhall.journal.transcript import read_transcript
from dealhall.web.viewer.reader import Reader
from dealhall.web.viewer.seat_view import records_for

_REACH = 25  # Episodes on either side, so that a long block is as quick as a short one.


def series(reader: Reader, number: int, kind: str, seat: str | None) -> list[dict[str, Any]]:
    """A seat is shown only its own, and none from later episodes."""
    block = read_transcript(reader, number).plan.episodes
    first, last = max(block[0], number - _REACH), number if seat else min(block[-1], number + _REACH)
    return [
        {"episode": one, "seat": record["seat"], "data": record["data"]}
        for one in reader.after(first - 1, last - first + 1)
        if one <= last
        for record in records_for(read_transcript(reader, one), seat)
        if record["kind"] == kind
    ]
