"""Scores the reader of prices on CraigslistBargain, from the text alone. A third is held out."""

import argparse
import json
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from scoring import is_held_out, percent

from dealhall.analysis.reading import Line, read_dialogue
from dealhall.analysis.reading.prices.numbers import numbers
from dealhall.analysis.reading.text import readable


class Haggle(NamedTuple):
    id: str
    talk: list[Line]
    deal: dict[str, int] | None  # The typed offer that was accepted.


def haggles(path: Path) -> Iterator[Haggle]:
    for record in json.loads(path.read_text(encoding="utf-8")):
        roles = [brief["personal"]["Role"] for brief in record["scenario"]["kbs"]]
        talk = [Line(roles[e["agent"]], e["data"]) for e in record["events"] if e["action"] == "message"]
        outcome = record["outcome"] or {}
        price = (outcome.get("offer") or {}).get("price") if outcome.get("reward") else None
        if talk:
            yield Haggle(record["uuid"], talk, None if price is None else {"price": round(100 * price)})


def is_spoken(haggle: Haggle) -> bool:
    said = (number for line in haggle.talk for number in numbers(readable(line.text)))
    return any({"price": number.cents} == haggle.deal for number in said)


def score(title: str, dialogues: list[Haggle]) -> None:
    began = time.process_time()
    read = [(one, read_dialogue(one.talk, ("buyer", "seller"))) for one in dialogues]
    print(f"{title} ({len(read) / (time.process_time() - began):,.0f} dialogues a second)")
    deals = [(one, reading) for one, reading in read if one.deal]
    print(f"  exactly right     {percent([r.spoken == one.deal for one, r in deals])}")
    print(f"  a wrong price     {percent([r.spoken not in (None, one.deal) for one, r in deals])}")
    print(f"  price ever said   {percent([is_spoken(one) for one, _ in deals])}")
    print(f"  claimed, no deal  {percent([r.spoken is not None for one, r in read if not one.deal])}")
    groups = Counter((r.outcome, r.spoken == one.deal) for one, r in read if r.spoken)
    for outcome in sorted({outcome for outcome, _ in groups}, key=str):
        right = [True] * groups[outcome, True] + [False] * groups[outcome, False]
        print(f"  right, of those given as {outcome}: {percent(right)}")
    for low, high in ((0.0, 0.05), (0.05, 0.15), (0.15, 1.01)):
        if band := [(one, r) for one, r in deals if r.spoken and r.risk and low <= r.risk < high]:
            print(
                f"  risk from {low:.2f}, typed price differs {percent([r.spoken != o.deal for o, r in band])}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("craigslist", type=Path, help="one of its JSON files")
    parser.add_argument("--development", action="store_true", help="leave the held-out third unscored")
    args = parser.parse_args()
    dialogues = list(haggles(args.craigslist))
    score("Development", [one for one in dialogues if not is_held_out(one.id)])
    if not args.development:
        score("Held out", [one for one in dialogues if is_held_out(one.id)])


if __name__ == "__main__":
    main()
