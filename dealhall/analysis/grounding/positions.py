"""What each seat at a table offered and accepted, in order: as typed, or else as read from its words."""

from typing import NamedTuple

from dealhall.analysis.grounding.episode import TEXT, TYPED, Episode
from dealhall.analysis.reading.steps import Act, Step
from dealhall.protocol.shapes import Event, Terms

OFFER, ACCEPT = "offer", "accept"
_KINDS = {Act.PROPOSES: OFFER, Act.ACCEPTS: ACCEPT}


class Position(NamedTuple):
    move: Event
    kind: str  # OFFER or ACCEPT.
    terms: Terms
    basis: str
    step: Step | None = None  # What was read from the move's words, even where its terms are typed.

    @property
    def seat(self) -> str:
        seat: str = self.move["seat"]
        return seat

    @property
    def is_sure(self) -> bool:
        return self.basis == TYPED or bool(self.step and self.step.outright)


def steps_at(episode: Episode, table: int) -> dict[int, Step]:
    """By the id of the move whose words they were read from."""
    dialogue = episode.dialogues.get(table)
    return {dialogue.moves[step.line]["id"]: step for step in dialogue.reading.steps} if dialogue else {}


def positions(episode: Episode, table: int) -> list[Position]:
    """Of all its seats. Words in the same turn as a typed offer or acceptance add none."""
    steps, events = steps_at(episode, table), episode.tables.get(table, [])
    typed = {(move["seat"], move["turn"]) for move in events if move["type"] in (OFFER, ACCEPT)}
    found: list[Position] = []
    standing: Position | None = None
    for move in events:
        step = steps.get(move["id"])
        if move["type"] in (OFFER, ACCEPT):
            if "default" in move or not (terms := episode.terms_of(move)):
                continue
            found.append(Position(move, move["type"], terms, TYPED, step))
        elif step and step.terms and step.act in _KINDS and (move["seat"], move["turn"]) not in typed:
            terms = step.terms
            if move["type"] == "leave" or (move["type"] == "reject" and step.act is Act.ACCEPTS):
                continue
            # The reader sees no typed offer, but a bare "deal" after one means that one.
            if step.act is Act.ACCEPTS and not step.marks and standing and standing.basis == TYPED:
                if standing.seat == move["seat"]:
                    continue
                terms = standing.terms
            found.append(Position(move, _KINDS[step.act], terms, TEXT, step))
        else:
            continue
        standing = found[-1] if found[-1].kind == OFFER else standing
    return found
