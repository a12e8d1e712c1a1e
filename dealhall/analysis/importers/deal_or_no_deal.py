"""Reads Deal-or-No-Deal (Lewis et al.), in which a line is one side's view of a dialogue.

A line of the tagged splits is a line of data.txt with tags around its parts. Its `<output>` has both
sides' shares, or else `<disagree>`, `<no_agreement>` or `<disconnect>`, and it gives no reward.
"""

import re
from pathlib import Path
from typing import NamedTuple

from dealhall.analysis.importers.corpus import MOST_BYTES, PLACEHOLDER, Corpus, Dialogue
from dealhall.base.files import read_text

ITEMS = ("book", "hat", "ball")
_OTHER = {"you": "them", "them": "you"}
_HEAD = re.compile(r"\b(YOU|THEM) ?:")
_NUMBER = re.compile(r"[0-9]{1,9}")
_OPENING = re.compile(r"\s*(<input>\s*)?([0-9]{1,9}\s+){5}[0-9]{1,9}[\s</>a-z]{1,40}(YOU|THEM) ?:")
_TAG = re.compile(r"</?(input|dialogue|output|partner_input)>")
_OUTCOME = re.compile(
    r"<selection>|</dialogue>|\bitem[0-2] ?=|\breward ?=|( (dis)?agree)?( \d+){6}$", re.IGNORECASE
)
_SHARE = re.compile(r"item0 ?= ?(\d{1,9}) item1 ?= ?(\d{1,9}) item2 ?= ?(\d{1,9})\b")
_REWARD = re.compile(r"reward ?= ?(\d{1,9})\b")

Quantities = dict[str, int]


class _View(NamedTuple):
    line: int
    counts: Quantities
    values: Quantities | None
    partners_values: Quantities | None
    talk: list[tuple[str, str]]
    ending: str  # Whatever follows the talk. Any part of it may have been blanked.

    @property
    def share(self) -> Quantities | None:
        return _quantities(found.groups()) if (found := _SHARE.search(self.ending)) else None

    def partners_view(self) -> "_View | None":
        """As much of it as a tagged line tells, which has the partner's share after its own."""
        shares = [found[0] for found in _SHARE.finditer(self.ending)]
        return self._replace(values=self.partners_values, ending=shares[1]) if len(shares) == 2 else None

    def mirrors(self, other: "_View") -> bool:
        return self.counts == other.counts and self.talk == [(_OTHER[s], text) for s, text in other.talk]


def recognises(text: str) -> bool:
    return bool(_OPENING.match(text))


def read(path: Path) -> Corpus:
    corpus, views = Corpus(), []
    for number, line in enumerate(read_text(path, MOST_BYTES).split("\n"), start=1):
        if line := " ".join(line.lstrip("\ufeff").split()):
            try:
                views.append(_view(number, line))
            except ValueError as error:
                corpus.skip(f"line {number}", str(error), line)
    at = 0
    while at < len(views):
        sides = {"you": views[at]}
        if at + 1 < len(views) and views[at + 1].mirrors(views[at]):
            sides["them"] = views[at + 1]
        at += len(sides)
        if "them" not in sides and (partners := sides["you"].partners_view()):
            sides["them"] = partners
        corpus.dialogues.append(_dialogue(sides))
    return corpus


def _quantities(words: tuple[str, ...] | list[str]) -> Quantities | None:
    if len(words) == len(ITEMS) and all(map(_NUMBER.fullmatch, words)):
        return dict(zip(ITEMS, map(int, words), strict=True))
    return None


def _view(number: int, line: str) -> _View:
    if not (first := _HEAD.search(line)):
        raise ValueError("it has no turn headed YOU: or THEM:")
    opening = _TAG.sub(" ", line[: first.start()]).split()
    if len(opening) != 6 or not (counts := _quantities(opening[0::2])):
        raise ValueError("it does not begin with three pairs of count and value")
    cut = outcome.start() if (outcome := _OUTCOME.search(line)) else len(line)
    pieces, ending = line[first.start() : cut].split("<eos>"), line[cut:]
    if len(pieces) > 1 and not _HEAD.match(pieces[-1].strip()):
        ending = (pieces.pop() + ending).strip()
    talk: list[tuple[str, str]] = []
    for piece in filter(None, map(str.strip, pieces)):
        if head := _HEAD.match(piece):
            talk.append((head[1].lower(), piece[head.end() :].strip()))
        else:
            talk.append((talk[-1][0], piece))
    talk = [(seat, text) for seat, text in talk if text]
    if talk and not ending.lower().startswith("<selection>") and PLACEHOLDER.fullmatch(talk[-1][1]):
        ending = f"{talk.pop()[1]} {ending}"
    ending = _TAG.sub(" ", ending).replace("<disagree>", " disagree ")
    last = ending.split()[-6:]
    partners = _quantities(last[1::2]) if _quantities(last[0::2]) == counts else None
    return _View(number, counts, _quantities(opening[1::2]), partners, talk, ending.lower())


def _dialogue(sides: dict[str, _View]) -> Dialogue:
    first = sides["you"]
    values = {"you": first.values, "them": sides["them"].values if "them" in sides else first.partners_values}
    facts = {seat: {"items": first.counts} | ({"values": own} if own else {}) for seat, own in values.items()}
    dialogue = Dialogue(first.line, facts)
    for seat, text in first.talk:
        dialogue.add(seat, "say", text=text)
    for seat, view in sides.items():
        if share := view.share:
            rest = {item: max(count - share[item], 0) for item, count in view.counts.items()}
            split = {one: share if one == seat else rest for one in _OTHER}
            dialogue.add(seat, "commit", to=[seat], terms={seat: share}, belief=split)
        elif re.search("no[ _]agreement", view.ending):
            dialogue.add(seat, "leave", belief={})
        elif "disconnect" in view.ending:
            dialogue.add(seat, "leave")
    _pay_out(dialogue, sides)
    return dialogue


def _pay_out(dialogue: Dialogue, sides: dict[str, _View]) -> None:
    """The game pays nothing unless the shares add up. A line's reward is its share's worth regardless."""
    entered = [move for move in dialogue.moves if move["type"] != "say"]
    flags = {word for view in sides.values() for word in view.ending.split()} & {"agree", "disagree"}
    if any("belief" not in move for move in entered):  # The corpus does not say what a disconnect paid.
        dialogue.matched = False
        return
    if any(move["type"] == "leave" for move in entered) or "disagree" in flags:
        dialogue.matched = False
    elif entered and flags:
        dialogue.matched = True
    elif len(entered) == 2:
        dialogue.matched = entered[0]["belief"] == entered[1]["belief"]
    if dialogue.matched is False:
        dialogue.payoffs = dict.fromkeys(_OTHER, 0)
    elif dialogue.matched:
        for seat, facts in dialogue.facts.items():
            view = sides.get(seat)
            if view and (reward := _REWARD.search(view.ending)):
                dialogue.payoffs[seat] = int(reward[1])
            elif "values" in facts:
                share = (view and view.share) or entered[0]["belief"][seat]
                dialogue.payoffs[seat] = sum(facts["values"][item] * n for item, n in share.items())
