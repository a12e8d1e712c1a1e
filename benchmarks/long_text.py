"""Times the reader of free text on awkward talk, and on ten times as much of it."""

import time
import timeit

from dealhall.analysis.reading import Line, read_dialogue

SEATS = ("ann", "bo")
GOODS = {"lamp": 1, "mug": 4, "ball": 2}
PIECES = ("I take 1 mug and ", "mug ", "mug is ", "1", "a", "the ", "\n", "no, ", "a mug for me|")


def seconds(text: str) -> float:
    """The best of five readings. "|" passes the turn."""
    talk = [Line(SEATS[n % 2], line) for n, line in enumerate(text.split("|"))]
    return min(timeit.repeat(lambda: read_dialogue(talk, SEATS, GOODS), timer=time.process_time, number=1))


def main() -> None:
    for piece in PIECES:
        short, long = seconds(piece * 2_000), seconds(piece * 20_000)
        print(f"{piece!r:22} {1000 * short:8.2f} ms {1000 * long:8.2f} ms {long / short:5.1f} times")


if __name__ == "__main__":
    main()
