"""Scores the reader of free text on Deal-or-No-Deal and CaSiNo, a third of each being held out."""

import argparse
import json
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, pvariance
from typing import NamedTuple

from scoring import is_held_out, percent

from dealhall.analysis.reading import Line, read_dialogue

SEATS = ("a", "b")
GOODS = ("book", "hat", "ball")
SUPPLIES = {"Food": 3, "Water": 3, "Firewood": 3}
BUTTONS = {"Submit-Deal", "Accept-Deal", "Reject-Deal", "Walk-Away"}
NO_AGREEMENT = "where all who chose said no agreement"
DISPUTED = "where one said no agreement and the other entered a share"
DISCONNECTED = "with a disconnection"
ONE_VIEW = "with one share, the other's view being absent"
WALKED_AWAY = "where a side walked away"
RESUBMITTED = "resubmitted"


class Dialogue(NamedTuple):
    id: int
    talk: list[Line]
    items: dict[str, int]
    entered: dict[str, dict[str, int]] | None
    ending: str = ""
    """How it ended, where that was not a deal entered at the first try."""

    @property
    def consistent(self) -> bool:
        shares = (self.entered or {}).values()
        return all(sum(share[item] for share in shares) == count for item, count in self.items.items())


class View(NamedTuple):
    talk: list[Line]
    items: dict[str, int]
    share: dict[str, int] | None
    choice: str


def view(line: str, you: str, them: str) -> View:
    head, _, tail = line.partition("<selection>")
    *numbers, turns = head.split(maxsplit=6)
    said = (turn.strip().partition(":") for turn in turns.split("<eos>"))
    talk = [Line(you if who == "YOU" else them, text.strip()) for who, _, text in said if text.strip()]
    share = [int(word.partition("=")[2]) for word in tail.split() if word.startswith("item")]
    items = dict(zip(GOODS, map(int, numbers[::2]), strict=True))
    return View(talk, items, dict(zip(GOODS, share, strict=True)) if share else None, tail)


def ending_of(views: list[View]) -> str:
    if any("disconnect" in one.choice for one in views):
        return DISCONNECTED
    refusals = sum("no agreement" in one.choice for one in views)
    if refusals:
        return NO_AGREEMENT if refusals == len(views) else DISPUTED
    return "" if len(views) == 2 else ONE_VIEW


def deal_or_no_deal(path: Path) -> Iterator[Dialogue]:
    """Each dialogue once, under the number of its first line."""
    lines = path.read_text(encoding="utf-8").splitlines()
    n = 0
    while n < len(lines):
        first = view(lines[n], "a", "b")
        following = [view(line, "b", "a") for line in lines[n + 1 : n + 2]]
        views = [first, *(one for one in following if one[:2] == first[:2])]
        shares = {seat: one.share for seat, one in zip(SEATS, views, strict=False) if one.share}
        yield Dialogue(n + 1, first.talk, first.items, shares if len(shares) == 2 else None, ending_of(views))
        n += len(views)


def casino(path: Path) -> Iterator[Dialogue]:
    for record in json.loads(path.read_text(encoding="utf-8")):
        log = [("a" if m["id"] == "mturk_agent_1" else "b", m) for m in record["chat_logs"]]
        talk = [Line(seat, m["text"]) for seat, m in log if m["text"] not in BUTTONS]
        buttons = [(seat, m) for seat, m in log if m["text"] in BUTTONS]
        if buttons[-1][1]["text"] != "Accept-Deal":
            yield Dialogue(record["dialogue_id"], talk, SUPPLIES, None, WALKED_AWAY)
            continue
        seat, submitted = buttons[-2]
        shares = {s: submitted["task_data"]["issue2youget" if s == seat else "issue2theyget"] for s in SEATS}
        entered = {s: {item: int(n) for item, n in share.items()} for s, share in shares.items()}
        yield Dialogue(record["dialogue_id"], talk, SUPPLIES, entered, RESUBMITTED if buttons[2:] else "")


def auroc(high: list[float], low: list[float]) -> str:
    """With DeLong's 95% interval."""
    wins = [[(h > x) + (h == x) / 2 for x in low] for h in high]
    rows, columns = [fmean(row) for row in wins], [fmean(column) for column in zip(*wins, strict=True)]
    error = (pvariance(rows) / len(rows) + pvariance(columns) / len(columns)) ** 0.5
    return f"{fmean(rows):.3f} ± {1.96 * error:.3f}"


def score(title: str, dialogues: list[Dialogue]) -> None:
    began = time.process_time()
    read = [(d, read_dialogue(d.talk, SEATS, d.items)) for d in dialogues]
    print(f"{title} ({1000 * (time.process_time() - began) / len(read):.1f} ms a dialogue)")
    deals = [(d, r) for d, r in read if d.entered and d.consistent]
    once = [(d, r) for d, r in deals if d.ending != RESUBMITTED]
    print(f"  exactly right     {percent([r.spoken == d.entered for d, r in once])}")
    if len(once) < len(deals):
        print(
            f"  exactly right     {percent([r.spoken == d.entered for d, r in deals])} with those resubmitted"
        )
    print(f"  abstained         {percent([r.spoken is None for _, r in once])}")
    failed = [(d.ending, r.spoken is not None) for d, r in read if not d.entered]
    if failed:
        print(f"  a deal claimed    {percent([claimed for _, claimed in failed])} that lack a side's share")
    for ending in sorted({ending for ending, _ in failed}):
        print(
            f"                    {percent([claimed for how, claimed in failed if how == ending])} {ending}"
        )
    if conflicts := [r.risk or 0 for d, r in read if d.entered and not d.consistent]:
        area = auroc(conflicts, [r.risk or 0 for _, r in deals])
        print(f"  AUROC of risk     {area} with {len(conflicts)} conflicts")
        for low, high in ((0.0, 0.05), (0.05, 0.1), (0.1, 0.25), (0.25, 1.01)):
            if band := [(d, r) for d, r in read if d.entered and r.risk and low <= r.risk < high]:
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
        score(f"{name}, development", [d for d in dialogues if not is_held_out(d.id)])
        if not args.development:
            score(f"{name}, held out", [d for d in dialogues if is_held_out(d.id)])
            score(f"{name}, all", dialogues)


if __name__ == "__main__":
    main()
