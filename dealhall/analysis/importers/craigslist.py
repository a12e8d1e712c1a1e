"""Reads CraigslistBargain (He et al.), in which a buyer and a seller haggle over a listing."""

from pathlib import Path
from typing import Any, NamedTuple

from dealhall.analysis.importers.corpus import (
    MOST_BYTES,
    Corpus,
    Dialogue,
    by_plain_key,
    label,
    plain,
    spoken,
)
from dealhall.analysis.importers.json_records import json_records
from dealhall.base.documents import as_number
from dealhall.base.files import read_text
from dealhall.protocol.games import Facts
from dealhall.protocol.shapes import Event

_OTHER = {"buyer": "seller", "seller": "buyer"}
_KINDS = {"message": "say", "offer": "offer", "accept": "accept", "reject": "reject", "quit": "leave"}
_ANSWERS = ("accept", "reject")


class _Action(NamedTuple):
    place: str
    seat: str
    kind: str
    data: Any


def read(path: Path) -> Corpus:
    corpus, sources = Corpus(), set()
    for place, found in json_records(read_text(path, MOST_BYTES), corpus):
        record = by_plain_key(found)
        source, sides = label(record.get("uuid")), _sides(record)
        if not isinstance(record.get("events"), list):
            corpus.skip(place, "it has no list of events", found)
        elif not source:
            corpus.skip(place, "it has no uuid", found)
        elif source in sources:
            corpus.skip(place, f"an earlier record has the uuid {source:.80}", found)
        elif sides.keys() != _OTHER.keys():
            corpus.skip(place, "its scenario's kbs are not a buyer's and a seller's", found)
        else:
            sources.add(source)
            dialogue = Dialogue(source, {seat: sides[seat] for seat in _OTHER})
            actions = _actions(record["events"], list(sides), f"dialogue {source:.80}", corpus)
            _play(dialogue, actions, by_plain_key(record.get("outcome")), corpus)
            corpus.dialogues.append(dialogue)
            corpus.counts["Dialogues with no message"] += not any("text" in move for move in dialogue.moves)
    return corpus


def _cents(dollars: object) -> int | None:
    number = as_number(dollars)
    return round(number * 100) if number is not None and abs(number) < 2**53 / 100 else None


def _sides(record: dict[str, Any]) -> dict[str, Facts]:
    """In the order of the kbs, by which an event numbers its agent."""
    kbs, sides = by_plain_key(record.get("scenario")).get("kbs"), {}
    for kb in map(by_plain_key, kbs if isinstance(kbs, list) and len(kbs) == len(_OTHER) else ()):
        personal, item = by_plain_key(kb.get("personal")), by_plain_key(kb.get("item"))
        facts = {
            "side": (side := plain(personal.get("role"))),
            "title": label(item.get("title")) or None,
            "listing": _cents(item.get("price")),
            "target": _cents(personal.get("target")),
            "limit": _cents(personal.get("bottomline")),
        }
        sides[side] = {name: fact for name, fact in facts.items() if fact is not None}
    return sides


def _actions(events: list[Any], seats: list[str], where: str, corpus: Corpus) -> list[_Action]:
    actions: list[_Action] = []
    numbered, offered = {str(number): seat for number, seat in enumerate(seats)}, False
    for number, found in enumerate(events, start=1):
        event, place = by_plain_key(found), f"{where}, event {number}"
        seat, kind = numbered.get(label(event.get("agent"))), _KINDS.get(plain(event.get("action")))
        if not seat:
            corpus.skip(place, "its agent is neither 0 nor 1", found)
        elif not kind:
            corpus.skip(place, f"its action is none of {', '.join(_KINDS)}", found)
        else:
            # The corpus can log an answer just ahead of the offer that it answers.
            early = kind == "offer" and not offered and bool(actions) and actions[-1].kind in _ANSWERS
            actions.insert(len(actions) - early, _Action(place, seat, kind, event.get("data")))
            offered |= kind == "offer"
    return actions


def _play(dialogue: Dialogue, actions: list[_Action], outcome: dict[str, Any], corpus: Corpus) -> None:
    """Both sides can offer in the same moment, and then each can answer the other. One deal is recorded."""
    standing: dict[str, Event] = {}
    recorded, closed = {"price": _cents(by_plain_key(outcome.get("offer")).get("price"))}, False
    for place, seat, kind, data in actions:
        if kind == "say":
            if label(data):
                dialogue.add(seat, kind, text=spoken(data) if isinstance(data, str) else label(data))
            else:
                corpus.skip(place, "it has no text", data)
        elif kind == "offer":
            fields = by_plain_key(data)
            extras = {"text": sides} if (sides := label(fields.get("sides"))) else {}  # Such as delivery.
            standing.pop(seat, None)
            if (price := _cents(fields.get("price"))) is not None:
                standing[seat] = dialogue.offer(seat, terms={"price": price}, **extras)
            elif label(fields.get("price")) or label(data):
                corpus.skip(place, "its offer has no readable price", data)
            else:
                corpus.counts["Offers sent with the price left empty, and so left out"] += 1
                if extras:
                    dialogue.add(seat, "say", **extras)
        elif kind == "leave":
            dialogue.add(seat, kind)
        elif not (offer := standing.pop(_OTHER[seat], None)):
            corpus.counts["Answers to an offer that is not in the record, and so left out"] += 1
        elif kind == "reject":
            dialogue.add(seat, kind, offer=offer["offer"])
        elif closed or (seat in standing and standing[seat]["terms"] == recorded != offer["terms"]):
            corpus.counts["Crossed offers that were both accepted, and taken as one deal"] += 1
        else:
            dialogue.add(seat, kind, offer=offer["offer"])
            closed = True
    if (reward := as_number(outcome.get("reward"))) is not None:  # 1 for a deal, and nobody's payoff.
        dialogue.matched = reward > 0
    elif closed or any(move["type"] in ("reject", "leave") for move in dialogue.moves):
        dialogue.matched = closed
