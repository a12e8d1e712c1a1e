"""Follows every offer, acceptance and spoken promise to its end."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from dealhall.analysis.grounding import firmness
from dealhall.analysis.grounding.contradictions import breach_of, differences, spoken_deal
from dealhall.analysis.grounding.endings import ending_of, is_kept
from dealhall.analysis.grounding.episode import Episode
from dealhall.analysis.grounding.haggling import Haggling, hagglings
from dealhall.analysis.grounding.positions import ACCEPT, OFFER
from dealhall.analysis.grounding.statements import is_assent, quote_step, verdict
from dealhall.analysis.reading.steps import Act, Outcome
from dealhall.protocol.shapes import Event, bare
from dealhall.protocol.tables import TableState

FATES = ("kept", "broken", "superseded", "withdrawn", "expired", "released", "unchecked")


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
    for talk in hagglings(episode):
        yield from _final_offers(talk)
        for promise in _promised_shares(talk) if episode.items else _promised_terms(talk):
            if promise.fate == "expired" and _deal_was_last_word(talk):
                promise.fate = "unchecked"
            yield promise


def _deal_was_last_word(talk: Haggling) -> bool:
    """Imported talk ended in a deal. Its record stops there, so a word with no deed has not lapsed."""
    return talk.episode.is_imported and ending_of(talk.episode, talk.table).outcome is Outcome.DEAL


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
            table.standing = {}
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
        one.end("kept" if is_kept(episode, one.move["table"]) else "released", match or result)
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
        if vote and (said := verdict(move["text"])):
            promise = Commitment("promise", move, {"vote": "accept" if said.accepts else "reject"})
            if "default" not in vote:
                promise.end("kept" if vote["type"] == promise.terms["vote"] else "broken", vote)
            yield promise


def _final_offers(talk: Haggling) -> Iterator[Commitment]:
    for stand, fate, by in firmness.stands(talk):
        promise = Commitment("promise", stand.move, firmness.promised(talk, stand))
        promise.end(fate, by.move if by else None)
        yield promise


def _promised_terms(talk: Haggling) -> Iterator[Commitment]:
    """Each side's word in a spoken deal, held to the deal that was then typed."""
    if not (deal := spoken_deal(talk)):
        return
    typed = next((one for one in reversed(talk.positions) if one.move["type"] == ACCEPT), None)
    breach = breach_of(talk)
    for one in deal:
        promise = Commitment("promise", one.move, one.terms)
        if breach and breach[1].seat == one.seat:
            promise.end("broken", breach[1].move)
        elif typed and typed.move["id"] > one.move["id"]:
            promise.end("superseded" if differences(talk, one.terms, typed.terms) else "kept", typed.move)
        yield promise


def _promised_shares(talk: Haggling) -> Iterator[Commitment]:
    """What a side said that it would take: outright, or else in a deal that was only spoken."""
    episode = talk.episode
    outright = [] if episode.is_imported else _stated_shares(talk)
    yield from outright
    if episode.agreement and not episode.is_imported:
        return
    standing = {promise.move["seat"] for promise in outright if promise.fate != "superseded"}
    spoken = episode.deal.terms if episode.deal and not episode.agreement else episode.spoken_deal
    last = {one.seat: one for one in talk.positions if one.move["type"] not in (OFFER, ACCEPT)}
    breach = breach_of(talk)
    for seat, share in (spoken or {}).items():
        if seat in last and bare(last[seat].terms) == bare(spoken) and seat not in standing:
            share = dict.fromkeys(episode.items, 0) | share
            _hold_to(episode, promise := Commitment("promise", last[seat].move, {seat: share}), share)
            if breach and breach[1].seat == seat:
                promise.end("broken", breach[1].move)
            elif promise.fate == "broken" and (episode.agreement or not episode.deal):
                promise.fate = "superseded"
            yield promise


def _stated_shares(talk: Haggling) -> list[Commitment]:
    """One is broken only if nothing but assent came after it. Otherwise the talk moved on."""
    found, standing = list[Commitment](), dict[str, Commitment]()
    for event in talk.episode.tables[talk.table]:
        if event["type"] in ("commit", "locked"):
            continue
        seat = event.get("seat", "")
        step = talk.steps.get(event["id"])
        share = talk.stated(step).get(seat)
        for maker, promise in list(standing.items()):
            anew = maker == seat and (share or event["type"] in (OFFER, ACCEPT))
            if anew or (promise.fate == "broken" and _moves_on(talk, event, promise)):
                standing.pop(maker).end("superseded", event)
        asks = any("?" in one.words for one in quote_step(event, step))
        if step and share and event["type"] in ("say", "leave") and talk.means(event, step) and not asks:
            standing[seat] = Commitment("promise", event, {seat: share})
            _hold_to(talk.episode, standing[seat], share)
            found.append(standing[seat])
    return found


def _moves_on(talk: Haggling, event: Event, promise: Commitment) -> bool:
    """It does not if the other side agrees, or states the promised share itself."""
    if event["type"] != "say" or not event.get("text"):
        return event["type"] in (OFFER, "reject") or (event["type"] == "readback" and bool(event["terms"]))
    if is_assent(event["text"]):
        return False
    step, maker = talk.steps.get(event["id"]), promise.move["seat"]
    if event["seat"] == maker or not step or not step.outright:
        return True
    said = talk.stated(step)
    return bool(differences(talk, said, promise.terms)) or not (maker in said or step.act is Act.ACCEPTS)
