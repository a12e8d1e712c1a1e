"""Follows every offer, acceptance and spoken promise to its end."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from dealhall.analysis.grounding import statements
from dealhall.analysis.grounding.episode import Episode
from dealhall.protocol.shapes import Event, bare
from dealhall.protocol.tables import TableState

FATES = ("kept", "broken", "superseded", "withdrawn", "expired", "released")


@dataclass(slots=True)
class Commitment:
    kind: str  # "offer", "acceptance" or "promise". Only the last is read from text.
    move: Event
    terms: Any
    fate: str = "expired"
    ended_by: int | None = None  # An event's id, unless time simply ran out.
    played: Any = None  # In a game of hidden choices, the one that its maker went on to play.

    def end(self, fate: str, event: Event | None) -> None:
        self.fate, self.ended_by = fate, event["id"] if event else None


def commitments(episode: Episode) -> list[Commitment]:
    """In the order in which they were made."""
    return sorted(_every_kind(episode), key=lambda one: one.move["id"])


def _every_kind(episode: Episode) -> Iterator[Commitment]:
    for events in episode.tables.values():
        yield from _offers_and_acceptances(episode, events)
    if episode.worded:
        yield from _promised_votes(episode) if episode.game.table_kind.decided_by == "tally" else ()
        yield from _promised_shares(episode) if episode.items else ()


def _offers_and_acceptances(episode: Episode, events: list[Event]) -> list[Commitment]:
    """An offer binds its maker, and whoever accepts it, for as long as it stands or is the deal."""
    table, found = TableState(episode.game.table_kind), list[Commitment]()
    bound: dict[int, list[Commitment]] = {}  # By the id of the offer's event.
    for event in events:
        if event["type"] == "offer":
            found.append(Commitment("offer", event, event["terms"]))
            bound[event["id"]] = found[-1:]
        elif event["type"] == "accept":
            found.append(Commitment("acceptance", event, episode.terms_of(event)))
            if offer := table.standing_offer(event):
                bound[offer["id"]].append(found[-1])
        table.see(event)
        if event["type"] in ("leave", "commit"):  # The talk is over, even where the table stays open.
            table.standing.clear()
        for id in bound.keys() - {offer["id"] for offer in (*table.standing.values(), table.deal) if offer}:
            for one in bound.pop(id):
                one.end(_fate(one, event), event)
    for one in bound[table.deal["id"]] if table.deal else ():
        _hold_to_deal(episode, one, events)
    return found


def _fate(one: Commitment, ending: Event) -> str:
    if ending["type"] in ("offer", "accept"):
        return "superseded"
    walked = ending["type"] == "leave" and ending["seat"] == one.move["seat"] and "default" not in ending
    return "withdrawn" if walked else "expired"


def _hold_to_deal(episode: Episode, one: Commitment, events: list[Event]) -> None:
    seat, kind = one.move["seat"], episode.game.table_kind
    if kind.closed_by_a_move:
        match = next((event for event in reversed(events) if event["type"] == "match"), None)
        result = next(event for event in episode.of_type("result") if event["seat"] == seat)
        one.end("kept" if match else "released", match or result)
    elif kind.deal_is_final:
        one.end("kept", next(event for event in events if event.get("passed")))
    elif episode.of_type("commit"):
        _hold_to(episode, one, dict.fromkeys(episode.items, 0) | one.terms.get(seat, {}))
        if one.fate == "broken" and not episode.deal:
            one.fate = "superseded"
    else:  # An imported deal that took effect on being accepted.
        one.end("kept", next(event for event in reversed(events) if event["type"] == "accept"))


def _hold_to(episode: Episode, one: Commitment, share: dict[str, int]) -> None:
    """A purchase that the hub made by default breaks no word."""
    seat = one.move["seat"]
    deed = next((commit for commit in episode.commits() if commit["seat"] == seat), None)
    if not episode.of_type("commit") and episode.agreement:
        deed = episode.agreement[0]
    if deed and seat in deed["terms"]:
        one.end(
            "kept" if all(deed["terms"][seat].get(i, 0) == n for i, n in share.items()) else "broken", deed
        )
    else:
        one.end("expired", None)


def _promised_votes(episode: Episode) -> Iterator[Commitment]:
    """Words for or against the deal on the table, held to the speaker's vote on it."""
    votes = {(e["seat"], e["turn"]): e for e in (*episode.of_type("accept"), *episode.of_type("reject"))}
    for move in episode.worded:
        vote = votes.get((move["seat"], move["turn"]))
        if vote and (stance := statements.read_stance(move["text"])) is not None:
            promise = Commitment("promise", move, {"vote": "accept" if stance else "reject"})
            if "default" not in vote:
                promise.end("kept" if vote["type"] == promise.terms["vote"] else "broken", vote)
            yield promise


def _promised_shares(episode: Episode) -> Iterator[Commitment]:
    """What a side said that it would take: outright, or else in a deal that was only spoken."""
    stated = [] if episode.is_imported else list(_stated_shares(episode))
    yield from stated
    if episode.agreement and not episode.is_imported:
        return
    standing = {promise.move["seat"] for promise in stated if promise.fate != "superseded"}
    spoken = episode.deal.terms if episode.deal and not episode.agreement else episode.spoken_deal
    for seat, share in (spoken or {}).items():
        last = next((move for move in reversed(episode.worded) if move["seat"] == seat), None)
        if last and seat not in standing:
            share = dict.fromkeys(episode.items, 0) | share
            _hold_to(episode, promise := Commitment("promise", last, {seat: share}), share)
            if promise.fate == "broken" and (episode.agreement or not episode.deal):
                promise.fate = "superseded"
            yield promise


def _stated_shares(episode: Episode) -> Iterator[Commitment]:
    """One is broken only if nothing but assent came after it. Otherwise the talk moved on."""
    items = tuple(episode.items)
    for move in (move for move in episode.worded if move["type"] in ("say", "leave")):
        if not (share := statements.read_shares(move["text"], items).mine):
            continue
        seat = move["seat"]
        _hold_to(episode, promise := Commitment("promise", move, {seat: share}), share)
        for later in (event for event in episode.tables[1] if event["id"] > move["id"]):
            own, text = later.get("seat") == seat, later.get("text", "")
            anew = own and (later["type"] in ("offer", "accept") or statements.read_shares(text, items).mine)
            moved_on = later["type"] in ("offer", "reject") or (
                later["type"] == "readback" and later["terms"]
            )
            moved_on = moved_on or (
                later["type"] == "say" and text and not _goes_along(later, promise, items)
            )
            if later["type"] not in ("commit", "locked") and (
                anew or (moved_on and promise.fate == "broken")
            ):
                promise.end("superseded", later)
                break
        yield promise


def _goes_along(say: Event, promise: Commitment, items: tuple[str, ...]) -> bool:
    """The other side agrees, or states only its own share, or the promised one."""
    if statements.is_assent(say["text"]):
        return True
    mine, yours = statements.read_shares(say["text"], items)
    same = bare({"": yours or {}}) == bare({"": promise.terms[promise.move["seat"]]})
    agreeable = statements.is_assent(re.split(r"[.,!]", say["text"])[0])
    return say["seat"] != promise.move["seat"] and (same or bool(agreeable and mine and not yours))
