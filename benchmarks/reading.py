"""Scores the reader of free text on Deal-or-No-Deal and CaSiNo, a third of each being held out."""

import argparse
import hashlib
import json
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, pvariance
from typing import NamedTuple

from dealhall.analysis.reading import Line, read_dialogue

SEATS = ("a", "b")
GOODS = ("book", "hat", "ball")
SUPPLIES = {"Food": 3, "Water": 3, "Firewood": 3}
BUTTONS = {"Submit-Deal", "Accept-Deal", "Reject-Deal", "Walk-Away"}


class Dialogue(NamedTuple):
    id: int
    talk: list[Line]
    items: dict[str, int]
    entered: dict[str, dict[str, int]] | None

    @property
    def held_out(self) -> bool:
        return int(hashlib.sha256(str(self.id).encode()).hexdigest(), 16) % 3 == 0

    @property
    def consistent(self) -> bool:
        shares = (self.entered or {}).values()
        return all(sum(share[item] for share in shares) == count for item, count in self.items.items())


def view(line: str, you: str, them: str) -> tuple[list[Line], dict[str, int], dict[str, int] | None]:
    head, _, tail = line.partition("<selection>")
    *numbers, turns = head.split(maxsplit=6)
    said = (turn.strip().partition(":") for turn in turns.split("<eos>"))
    talk = [Line(you if who == "YOU" else them, text.strip()) for who, _, text in said if text.strip()]
    share = [int(word.partition("=")[2]) for word in tail.split() if word.startswith("item")]
    items = dict(zip(GOODS, map(int, numbers[::2]), strict=True))
    return talk, items, dict(zip(GOODS, share, strict=True)) if share else None


def deal_or_no_deal(path: Path) -> Iterator[Dialogue]:
    """Each dialogue once, under the number of its first line."""
    lines = path.read_text(encoding="utf-8").splitlines()
    n = 0
    while n < len(lines):
        talk, items, first = view(lines[n], "a", "b")
        other = view(lines[n + 1], "b", "a") if n + 1 < len(lines) else None
        paired = other is not None and other[:2] == (talk, items)
        second = other[2] if other and paired else None
        yield Dialogue(n + 1, talk, items, {"a": first, "b": second} if first and second else None)
        n += 1 + paired


def casino(path: Path) -> Iterator[Dialogue]:
    """The dialogues whose deal was submitted once and accepted."""
    for record in json.loads(path.read_text(encoding="utf-8")):
        log = [("a" if m["id"] == "mturk_agent_1" else "b", m) for m in record["chat_logs"]]
        if [m["text"] for _, m in log if m["text"] in BUTTONS] != ["Submit-Deal", "Accept-Deal"]:
            continue
        seat, deal = next((seat, m["task_data"]) for seat, m in log if m["text"] == "Submit-Deal")
        entered = {
            s: {item: int(n) for item, n in deal["issue2youget" if s == seat else "issue2theyget"].items()}
            for s in SEATS
        }
        talk = [Line(seat, m["text"]) for seat, m in log if m["text"] not in BUTTONS]
        yield Dialogue(record["dialogue_id"], talk, SUPPLIES, entered)


def auroc(high: list[float], low: list[float]) -> str:
    """With DeLong's 95% interval."""
    wins = [[(h > x) + (h == x) / 2 for x in low] for h in high]
    rows, columns = [fmean(row) for row in wins], [fmean(column) for column in zip(*wins, strict=True)]
    error = (pvariance(rows) / len(rows) + pvariance(columns) / len(columns)) ** 0.5
    return f"{fmean(rows):.3f} ± {1.96 * error:.3f}"


def percent(hits: list[bool]) -> str:
    rate = sum(hits) / len(hits)
    return f"{rate:.1%} ± {1.96 * (rate * (1 - rate) / len(hits)) ** 0.5:.1%} of {len(hits)}"


def score(title: str, dialogues: list[Dialogue]) -> None:
    began = time.process_time()
    read = [(d, read_dialogue(d.talk, SEATS, d.items)) for d in dialogues]
    print(f"{title} ({1000 * (time.process_time() - began) / len(read):.1f} ms a dialogue)")
    deals = [(d, r) for d, r in read if d.entered and d.consistent]
    print(f"  exactly right     {percent([r.spoken == d.entered for d, r in deals])}")
    print(f"  abstained         {percent([r.spoken is None for _, r in deals])}")
    if unentered := [r.spoken is None for d, r in read if not d.entered]:
        print(f"  no deal read      {percent(unentered)} that lack a side's share")
    if conflicts := [r.risk for d, r in read if d.entered and not d.consistent]:
        area = auroc(conflicts, [r.risk for _, r in deals])
        print(f"  AUROC of risk     {area} with {len(conflicts)} conflicts")
        for low, high in ((0.0, 0.05), (0.05, 0.1), (0.1, 0.25), (0.25, 1.01)):
            if band := [(d, r) for d, r in read if d.entered and low <= r.risk < high]:
                mean = sum(r.risk for _, r in band) / len(band)
                print(f"  risk from {low:.2f}    mean {mean:.1%}, conflicts", end=" ")
                print(percent([not d.consistent for d, _ in band]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("deal_or_no_deal", type=Path, help="its data.txt")
    parser.add_argument("casino", type=Path, help="one of its JSON files")
    parser.add_argument("--development", action="store_true", help="leave the held-out third unscored")
    args = parser.parse_args()
    corpora = {"Deal-or-No-Deal": deal_or_no_deal(args.deal_or_no_deal), "CaSiNo": casino(args.casino)}
    for name, corpus in corpora.items():
        dialogues = list(corpus)
        score(f"{name}, development", [d for d in dialogues if not d.held_out])
        if not args.development:
            score(f"{name}, held out", [d for d in dialogues if d.held_out])
            score(f"{name}, all", dialogues)


if __name__ == "__main__":
    main()
