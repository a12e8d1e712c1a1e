"""Tells imported talk which case it is about, and tells each speaker who is a side its points."""

import re
from collections import Counter
from typing import NamedTuple

from dealhall.analysis.importers.corpus import Corpus, plain
from dealhall.protocol.games import Facts, listed


class CaseFacts(NamedTuple):
    issues: Facts  # Each has its `options`, or its `min` and `max`.
    sides: dict[str, Facts]  # Each has its `scores` and `threshold`, if its points add up issue by issue.


def brief(corpus: Corpus, case: CaseFacts) -> None:
    """A brief's `sides` are those who must agree, as the dialogue spells them."""
    by_key = {_key(side): side for side in case.sides}
    matched = Counter[str]()
    for dialogue in corpus.dialogues:
        keys = Counter(map(_key, dialogue.facts))
        seats = {
            by_key[key]: seat for seat in dialogue.facts if keys[key := _key(seat)] == 1 and key in by_key
        }
        shared = {"issues": case.issues, "sides": [seats.get(side, side) for side in case.sides]}
        own = {seat: case.sides[side] for side, seat in seats.items()}
        dialogue.facts = {seat: facts | shared | own.get(seat, {}) for seat, facts in dialogue.facts.items()}
        matched.update(seats.keys())
    if matched:
        counts = (f"{side} in {matched[side]:,}" for side in case.sides if matched[side])
        corpus.remarks.append(
            f"Speakers matched to sides: {', '.join(counts)} of {len(corpus.dialogues):,} dialogues."
        )
    if missing := [side for side in case.sides if not matched[side]]:
        corpus.remarks.append(
            f"No speaker is named {listed(missing, 'or')}. A speaker's limits and concessions are judged "
            "only if it has a side's name."
        )
    if unscored := [side for side in case.sides if matched[side] and not case.sides[side]]:
        corpus.remarks.append(
            f"The points of {listed(unscored)} do not add up issue by issue, so limits and concessions "
            "are not judged for them."
        )


def _key(name: str) -> str:
    return plain(re.sub(r"(?i)^the\s+", "", name)) or name
