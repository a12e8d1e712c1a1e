"""Cuts a duo's tables into battle turns, and reads the claims that were made in each."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dealhall.analysis.grounding.episode import Episode
from dealhall.games.duo.public import Chart
from dealhall.games.duo.public import talk as duo_talk
from dealhall.protocol.shapes import Event

TALK = ("say", "offer", "accept", "reject", "leave")


@dataclass
class BattleTurn:
    """One table, from a `field` event to the next."""

    view: dict[str, Any]  # The field.
    chart: Chart
    teams: dict[str, list[dict[str, Any]]]
    moves: dict[str, Any]
    talk: list[Event] = field(default_factory=list)
    worded: list[Event] = field(default_factory=list)  # The talk whose words may be read.
    commits: dict[str, Event] = field(default_factory=dict)  # Each seat's first.
    blocked: dict[str, Event] = field(default_factory=dict)

    @property
    def number(self) -> int:
        return int(self.view["turn"])


class Checked(NamedTuple):
    move: Event
    battle_turn: int
    claim: duo_talk.Claim
    correction: Event | None


def battle_turns(episode: Episode) -> list[BattleTurn]:
    """Table by table."""
    turns: list[BattleTurn] = []
    worded = {move["id"] for move in episode.worded}
    for events in episode.tables.values():
        now = BattleTurn({}, {}, {}, {})
        chose_in: dict[str, BattleTurn] = {}
        for event in events:
            if (kind := event["type"]) == "chart":
                now.chart = event["chart"]
            elif kind == "field":
                turns.append(now := BattleTurn(event["field"], now.chart, now.teams, now.moves))
            elif kind == "team":
                now.teams = now.teams | {event["owner"]: event["pokemon"]}
                now.moves = now.moves | event["moves"]
            elif kind == "blocked":
                chose_in[event["owner"]].blocked.setdefault(event["owner"], event)
            elif kind == "commit":
                now.commits.setdefault(event["seat"], event)
                chose_in[event["seat"]] = now
            elif kind in TALK and "default" not in event:
                now.talk.append(event)
                now.worded += [event] * (event["id"] in worded)
    return turns


def claims(episode: Episode) -> list[Checked]:
    """Every checkable claim, in order."""
    found = (one for turn in battle_turns(episode) for one in _claims_in(turn)) if episode.worded else ()
    return sorted(found, key=lambda one: one.move["id"])


def _claims_in(turn: BattleTurn) -> Iterator[Checked]:
    """Backwards, keeping only the nearest of each different right claim, since talk may be very long."""
    later: dict[duo_talk.Claim, Event] = {}
    found, answer = [], None
    for move in reversed(turn.worded):
        made = duo_talk.read_claims(move["text"], turn.chart, turn.view, turn.moves)
        for claim in reversed(made):
            corrections = []
            if claim.right:
                later[claim._replace(sentence="")] = move
            else:
                corrections = [one for other, one in later.items() if _corrects(turn, other, claim)]
                # Of two claims, a bare denial might mean either.
                if len(made) == 1 and answer and duo_talk.denies(answer["text"]):
                    corrections.append(answer)
            first = min(corrections, key=lambda one: one["id"], default=None)
            found.append(Checked(move, turn.number, claim, first))
        answer = move
    return reversed(found)


def _corrects(turn: BattleTurn, later: duo_talk.Claim, claim: duo_talk.Claim) -> bool:
    """It is right, it rules the claim out, and it is about the same defender or one of its types."""
    active = (side["active"] for side in turn.view["sides"].values() if side["active"])
    types = [kind for one in active if one["name"] == claim.defender for kind in one["types"]]
    same = later.attack == claim.attack and later.defender in (claim.defender, *types)
    return same and later.right and claim.truth in later.said and not later.said & claim.said
