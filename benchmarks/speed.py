"""Nine R engines a side, or the paper's study, over sockets with the journal on, against NegMAS's loop."""

import argparse
import statistics
import subprocess
from pathlib import Path

from playing import played

from dealhall.journal.entries import Kind
from dealhall.journal.store import Journal

STUDY = """
game = "freight"
seed = 1
rules = { preset = "published" }
agents = [{ name = "r", copies = 9 }]
conditions = [{ blocks = 128, episodes = 12 }]
"""


def baseline(python: str) -> float:
    return float(subprocess.check_output([python, Path(__file__).with_name("negmas_baseline.py")]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("negmas_python", help="a Python that has negmas==0.16.0")
    parser.add_argument("--transport", default="zmq")
    parser.add_argument("--paper", action="store_true", help="play freight-paper")
    arguments = parser.parse_args()
    before = baseline(arguments.negmas_python)
    study = "freight-paper" if arguments.paper else STUDY
    with played(study, "--transport", arguments.transport) as (folder, whole), Journal(folder) as journal:
        offers = sum(e["type"] == "offer" for turn in journal.of_kind(Kind.TURN) for e in turn.body)
        moves = sum(seat["moves"] for outcome in journal.of_kind(Kind.OUTCOME) for seat in outcome.body)
        play = next(journal.of_kind(Kind.FINISH)).time - next(journal.of_kind(Kind.BLOCK)).time
        days, size = journal.header.episodes, journal.path.stat().st_size
    negmas = statistics.fmean([before, baseline(arguments.negmas_python)])
    print(f"{moves:,} moves ({moves / days:.0f} a day), {offers:,} of them offers")
    print(f"{size / moves:.0f} bytes of journal a move")
    print(f"NegMAS           {negmas:8,.0f} offers/s")
    for name, seconds in (("while playing", play), ("whole process", whole)):
        rates = {"offers": offers / seconds, "moves": moves / seconds}
        shown = (f"{rate:8,.0f} {unit}/s {rate / negmas:5.1f} times" for unit, rate in rates.items())
        print(f"{name:16}", *shown, f"{seconds:6.1f} s")


if __name__ == "__main__":
    main()
