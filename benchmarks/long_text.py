"""Times the reader of free text on awkward talk, and on ten times as much of it."""

import time
import timeit
from collections.abc import Mapping
from typing import Any

from dealhall.analysis.reading import Line, read_dialogue

SEATS = ("ann", "bo")
ANY = ("1", "1 ", "a", "the ", " ", "\n", "no, ", "?", "not ", "\x1b[")
SUBJECTS: dict[str, tuple[dict[str, Any], tuple[str, ...]]] = {
    "price": ({}, ("I can do $90 and ", "$1,", "one hundred and ", "plus $5 for delivery ", "I offer $#|")),
    "items": (
        {"items": {"lamp": 1, "mug": 4, "ball": 2}},
        ("I take 1 mug and ", "mug ", "mug is ", "a mug for me|"),
    ),
    "case": (
        {"issues": {"Start": ["June", "August"], "Salary": {"min": 1, "max": 10**6}}},
        ("June or ", "start in June, ", "salary 90 and ", "a salary of # and June|"),
    ),
}


def seconds(piece: str, times: int, subject: Mapping[str, Any]) -> float:
    """The best of three readings. "|" passes the turn, and "#" is a number that goes up."""
    text = "Can you take this? " + "".join(piece.replace("#", str(n + 1)) for n in range(times))
    talk = [Line(SEATS[n % 2], line) for n, line in enumerate(text.split("|"))]
    timer = timeit.Timer(lambda: read_dialogue(talk, SEATS, **subject), timer=time.process_time)
    return min(timer.repeat(3, number=1))


def main() -> None:
    for name, (subject, pieces) in SUBJECTS.items():
        for piece in (*pieces, *ANY):
            short, long = seconds(piece, 1_000, subject), seconds(piece, 10_000, subject)
            print(
                f"{name:6}{piece!r:28}{1000 * short:9.2f} ms {1000 * long:9.2f} ms {long / short:5.1f} times"
            )


if __name__ == "__main__":
    main()
