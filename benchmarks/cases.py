"""Scores the reader of cases: on dialogues that a model wrote, and on LLM-Deliberation's logs if given.

    python benchmarks/cases.py [--logs FOLDER --game FOLDER] [--development] [--errors]

A log's answers are read with their <DEAL> elements cut out, and then held against those.
"""

import argparse
import re
import tomllib
from pathlib import Path

from scoring import is_held_out, percent

from dealhall.analysis.importers.formats import Options, read_corpus
from dealhall.analysis.reading import Line, read_dialogue
from dealhall.analysis.reading.issues import issues_in
from dealhall.analysis.reading.steps import Outcome

_DEAL = re.compile(r"(?is)<DEAL>.*?(?:</DEAL>|\Z)")


def score_written(held_out: bool, errors: bool) -> None:
    file = tomllib.loads(Path(__file__).with_name("case_dialogues.toml").read_text())
    right: dict[str, list[bool]] = {"deals exact": [], "none read as none": [], "different terms caught": []}
    wrong = []
    for number, one in enumerate(file["dialogues"]):
        if is_held_out(number) != held_out:
            continue
        talk = [Line(*line.replace("\\n", "\n").split(": ", 1)) for line in one["talk"].splitlines()]
        issues, deal = file["cases"][one["case"]], one["deal"]
        reading = read_dialogue(talk, one.get("sides") or sorted({seat for seat, _ in talk}), issues=issues)
        truth = {} if isinstance(deal, str) else {i: o for i, o in zip(issues, deal, strict=True) if o != ""}
        clash = reading.outcome is Outcome.DIFFERENT_TERMS
        hit = (reading.spoken or {}) == truth and clash == (deal == "different")
        kind = "deals exact" if truth else "none read as none" if deal == "none" else "different terms caught"
        right[kind].append(hit)
        wrong.append(not (reading.spoken or {}).items() <= truth.items() or (clash and not hit))
        if errors and not hit:
            print(f"\n{number}: {deal}, read as {reading.outcome} {reading.spoken}\n{one['talk']}")
            print(*(f"  {step.line} {step.act} {step.terms}" for step in reading.steps), sep="\n")
    for kind, hits in (right | {"a wrong option, deal or clash claimed": wrong}).items():
        print(f"Model-written, {kind}: {sum(hits)} of {len(hits)}")


def score_logs(logs: Path, game: Path, held_out: bool, errors: bool) -> None:
    marked, found, whole = [], [], []
    for dialogue in read_corpus("llm-deliberation", logs, Options(game=game)).dialogues:
        if is_held_out(dialogue.source) != held_out:
            continue
        seats, moves = list(dialogue.facts), dialogue.moves
        issues = issues_in(dialogue.facts[seats[0]])
        for cut in (True, False):
            talk = [Line(m["seat"], _DEAL.sub(" ", m["text"]) if cut else m["text"]) for m in moves]
            steps = {step.line: step for step in read_dialogue(talk, seats, issues=issues).steps}
            for at, move in enumerate(moves):
                if not (typed := move.get("terms")):
                    continue
                step = steps.get(at)
                said = {i: o for mark in (step.marks if step else ()) for i, o in mark.terms.items()}
                if cut:
                    marked += [typed.get(issue) == option for issue, option in said.items()]
                    found += [
                        said.get(i) == o for i, o in typed.items() if re.search(rf"\b{o}\b", talk[at].text)
                    ]
                    missed = not said.items() <= typed.items()
                else:
                    whole.append(bool(step and step.terms == typed))
                    missed = not whole[-1]
                if errors and missed:
                    print(f"\n{typed}, read as {step and step.act} {said}\n{talk[at].text}")
    print("Logs, options read from the prose alone that are in the typed deal:", percent(marked))
    print("Logs, options of the typed deal that the prose names, and are read:", percent(found))
    print("Logs, whole answers read as just their typed deal:", percent(whole))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--logs", type=Path)
    parser.add_argument("--game", type=Path)
    parser.add_argument("--development", action="store_true", help="score the part that is not held out")
    parser.add_argument("--errors", action="store_true", help="print what was misread")
    given = parser.parse_args()
    score_written(not given.development, given.errors)
    if given.logs:
        score_logs(given.logs, given.game, not given.development, given.errors)
