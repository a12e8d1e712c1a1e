"""Boulware, linear and conceder on the same cases in dealhall and in NegMAS: the agreements, and the speed.

dealhall plays over sockets, with a process for each agent and side, and the journal on. It fails if any
agreement differs in its terms or its round. bargain_speed_negmas.py says how NegMAS is set up.
"""

import argparse
import csv
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from playing import played

from dealhall.games.bargain.public import rounds_gone
from dealhall.games.bargain.public.ranking import MOST_LISTED, Scorer
from dealhall.games.bargain.rules.case import Case
from dealhall.games.bargain.rules.generator import draw_case
from dealhall.journal.entries import Kind
from dealhall.journal.store import Journal
from dealhall.journal.transcript import transcripts
from dealhall.study.scenarios import read_scenarios

STUDY = """
game = "bargain"
seed = 1
rules = {{ turns = {turns}, scenarios = {paths} }}
agents = [{{ name = "boulware" }}, {{ name = "linear" }}, {{ name = "conceder" }}]
conditions = [{{ blocks = {blocks}, episodes = 1 }}]
"""
DRAWN = 8

Lineup = tuple[str, tuple[str, ...]]  # A case, and the strategy of each side.


def write_drawn_cases(folder: Path) -> None:
    for seed in range(DRAWN):
        case = draw_case(["Buyer", "Seller"], issues=4, options=5, seed=seed)
        with (folder / f"drawn-{seed}.csv").open("w", newline="") as file:
            sheet = csv.writer(file)
            sheet.writerow(["issue", "option", *(side.name for side in case.sides)])
            for issue, options in case.values.items():
                sheet.writerows(
                    [issue, one, *(side.points[issue][one] for side in case.sides)] for one in options
                )
            sheet.writerow(["No deal", "", *(side.no_deal for side in case.sides)])


def comparable(folder: Path) -> dict[Path, Case]:
    """Beyond those, each library searches a sample of the deals, and not the same one."""
    cases = {}
    for path in sorted(one.resolve() for one in folder.iterdir()):
        (case,) = read_scenarios(path, "bargain", playing=True).found
        if case.deals > MOST_LISTED or len(case.sides) > 2 or any(side.bonuses for side in case.sides):
            print(f"Left out {case.id}: not an additive case for two, of up to {MOST_LISTED:,} deals.")
        else:
            cases[path] = case
    return cases


def described(case: Case) -> dict[str, Any]:
    sides = [
        {"points": [column.tolist() for column in Scorer(facts).columns], "no_deal": facts["no_deal"]}
        for facts in case.facts()
    ]
    return {"issues": {name: list(values) for name, values in case.values.items()}, "sides": sides}


def our_ends(journal: Journal, cases: dict[str, Case]) -> tuple[list[tuple[Lineup, Any]], int]:
    """Each episode's terms and round, if it had an agreement, and the number of offers in all."""
    ends, offers = [], 0
    for episode in transcripts(journal):
        case, briefs = cases[episode.plan.condition], episode.of_type("brief")
        agents = {place.seat: place.agent for place in episode.plan.places}
        by_side = {brief["facts"]["side"]: agents[brief["seat"]] for brief in briefs}
        end = None
        for match in episode.of_type("match"):
            gone = rounds_gone(briefs[0]["rules"], episode.of_type("accept")[-1]["turn"])
            end = [[match["terms"][issue] for issue in case.issues], gone + 1]
        ends.append(((case.id, tuple(by_side[side.name] for side in case.sides)), end))
        offers += len(episode.of_type("offer"))
    return ends, offers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("negmas_python", help="a Python that has negmas==0.16.0")
    parser.add_argument(
        "cases", type=Path, nargs="?", help=f"a folder of cases, in place of {DRAWN} drawn ones"
    )
    parser.add_argument("--turns", type=int, default=100)
    parser.add_argument("--blocks", type=int, default=50, help="plays of each pair on each case and side")
    parser.add_argument("--seconds", type=float, default=5, help="the least for which NegMAS is timed")
    parser.add_argument(
        "--stock", action="store_true", help="leave NegMAS's settings alone, and expect differences"
    )
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as drawn:
        write_drawn_cases(Path(drawn))
        if not (found := comparable(given.cases or Path(drawn))) or given.turns < 2:
            parser.error("It takes at least one case, and two turns.")
        cases = {case.id: case for case in found.values()}
        study = STUDY.format(turns=given.turns, paths=json.dumps(list(map(str, found))), blocks=given.blocks)
        with played(study) as (folder, whole), Journal(folder) as journal:
            ours, offers = our_ends(journal, cases)
            play = next(journal.of_kind(Kind.FINISH)).time - next(journal.of_kind(Kind.BLOCK)).time
    lineups = list(dict(ours))
    job = {key: getattr(given, key) for key in ("turns", "seconds", "stock")}
    job |= {"cases": {id: described(case) for id, case in cases.items()}, "lineups": lineups}
    command = [given.negmas_python, Path(__file__).with_name("bargain_speed_negmas.py")]
    negmas = json.loads(subprocess.check_output(command, input=json.dumps(job), text=True))
    theirs = dict(zip(lineups, negmas["ends"], strict=True))
    differing = {lineup: end for lineup, end in ours if end != theirs[lineup]}
    for lineup, end in differing.items():
        print(f"{lineup}: {end} here, {theirs[lineup]} in NegMAS")
    agreed = statistics.fmean(end is not None for _, end in ours)
    print(f"{len(cases)} cases, {len(ours):,} negotiations, {agreed:.0%} agreed, {offers:,} offers")
    print(f"{len(lineups) - len(differing)} of {len(lineups)} pairings end on NegMAS's terms and round")
    print(f"NegMAS           {negmas['rate']:8,.0f} offers/s, {1e6 * negmas['cost']:,.0f} µs of CPU each")
    for name, seconds in (("while playing", play), ("whole process", whole)):
        rate = offers / seconds
        print(f"{name:16} {rate:8,.0f} offers/s {rate / negmas['rate']:5.1f} times {seconds:6.1f} s")
    sys.exit(bool(differing) and not given.stock)


if __name__ == "__main__":
    main()
