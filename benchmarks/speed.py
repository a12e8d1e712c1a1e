"""Nine R engines a side, or the paper's study, over sockets with the journal on, against NegMAS's loop.

With --readme-agent, the README's own agent, which is confined and puts text on every offer, against R.
"""

import argparse
import json
import re
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from playing import played

from dealhall.journal.entries import Kind
from dealhall.journal.store import Journal

STUDY = """
game = "freight"
seed = 1
rules = {{ preset = "published" }}
agents = [{{ {agent}, copies = 9 }}]
conditions = [{{ blocks = 128, episodes = {days} }}]
"""
ENGINES = STUDY.format(agent='name = "r"', days=12)


class Played(NamedTuple):
    offers: int
    moves: int
    days: int
    journal_bytes: int
    playing: float  # Seconds.
    whole: float


def play(study: str, transport: str) -> Played:
    with played(study, "--transport", transport) as (folder, whole), Journal(folder) as journal:
        offers = sum(e["type"] == "offer" for turn in journal.of_kind(Kind.TURN) for e in turn.body)
        seats = [seat for outcome in journal.of_kind(Kind.OUTCOME) for seat in outcome.body]
        if any(seat["defaults"] for seat in seats):
            raise SystemExit("An agent missed moves, so the rate would mean nothing.")
        moves = sum(seat["moves"] for seat in seats)
        playing = next(journal.of_kind(Kind.FINISH)).time - next(journal.of_kind(Kind.BLOCK)).time
        return Played(offers, moves, journal.header.episodes, journal.path.stat().st_size, playing, whole)


def compare_readme_agent(transport: str) -> None:
    readme = (Path(__file__).parents[1] / "README.md").read_text()
    (code,) = (block for block in re.findall(r"(?s)```python\n(.*?)```", readme) if "class Patient" in block)
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "patient.py")).write_text(code)
        agent = f'name = "patient", use = {json.dumps(f"{file}:Patient")}'
        # It makes twice as many offers a day.
        runs = play(ENGINES, transport), play(STUDY.format(agent=agent, days=6), transport)
    rates = [run.offers / run.playing for run in runs]
    for name, run, rate in zip(("R engine", "README's agent"), runs, rates, strict=True):
        print(f"{name:16} {rate:8,.0f} offers/s {run.moves / run.playing:8,.0f} moves/s {run.playing:6.1f} s")
    print(f"An offer of the README's agent takes {rates[0] / rates[1]:.2f} times as long as an engine's.")


def baseline(python: str) -> float:
    return float(subprocess.check_output([python, Path(__file__).with_name("negmas_baseline.py")]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("negmas_python", nargs="?", help="a Python that has negmas==0.16.0")
    parser.add_argument("--transport", default="zmq")
    parser.add_argument("--paper", action="store_true", help="play freight-paper")
    parser.add_argument("--readme-agent", action="store_true", help="compare it with R, and not with NegMAS")
    arguments = parser.parse_args()
    if arguments.readme_agent:
        compare_readme_agent(arguments.transport)
        return
    if not arguments.negmas_python:
        parser.error("Name a Python that has NegMAS, or give --readme-agent.")
    before = baseline(arguments.negmas_python)
    run = play("freight-paper" if arguments.paper else ENGINES, arguments.transport)
    negmas = statistics.fmean([before, baseline(arguments.negmas_python)])
    print(f"{run.moves:,} moves ({run.moves / run.days:.0f} a day), {run.offers:,} of them offers")
    print(f"{run.journal_bytes / run.moves:.0f} bytes of journal a move")
    print(f"NegMAS           {negmas:8,.0f} offers/s")
    for name, seconds in (("while playing", run.playing), ("whole process", run.whole)):
        rates = {"offers": run.offers / seconds, "moves": run.moves / seconds}
        shown = (f"{rate:8,.0f} {unit}/s {rate / negmas:5.1f} times" for unit, rate in rates.items())
        print(f"{name:16}", *shown, f"{seconds:6.1f} s")


if __name__ == "__main__":
    main()
