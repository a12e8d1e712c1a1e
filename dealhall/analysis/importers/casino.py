"""Reads CaSiNo (Chawla et al.), in which two campers share food, water and firewood."""

from pathlib import Path
from typing import Any

from dealhall.analysis.importers.corpus import (
    MOST_BYTES,
    PLACEHOLDER,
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

ITEMS = {"Food": 3, "Water": 3, "Firewood": 3}
_OTHER = {"mturk_agent_1": "mturk_agent_2", "mturk_agent_2": "mturk_agent_1"}
_SEATS = {plain(seat): seat for seat in _OTHER}
_ITEM_NAMES = {plain(item): item for item in ITEMS}
_POINTS = {"high": 5, "medium": 4, "low": 3}
_WALK_AWAY_POINTS = 5
_BUTTONS = {"submit-deal": "offer", "accept-deal": "accept", "reject-deal": "reject", "walk-away": "leave"}


def read(path: Path) -> Corpus:
    corpus, sources = Corpus(), set()
    for place, found in json_records(read_text(path, MOST_BYTES), corpus):
        record = by_plain_key(found)
        source = _whole(record.get("dialogueid"))
        name = label(record.get("dialogueid")) if source is None else source
        if not isinstance(record.get("chatlogs"), list):
            corpus.skip(place, "it has no list of chat_logs", found)
        elif name == "":
            corpus.skip(place, "it has no dialogue_id", found)
        elif name in sources:
            corpus.skip(place, f"an earlier record has the dialogue_id {name}", found)
        else:
            sources.add(name)
            corpus.dialogues.append(_dialogue(name, record, corpus))
    return corpus


def _whole(value: object) -> int | None:
    number = as_number(value)
    return number if isinstance(number, int) and abs(number) < 2**53 else None


def _dialogue(source: int | str, record: dict[str, Any], corpus: Corpus) -> Dialogue:
    people = {
        seat: by_plain_key(by_plain_key(record.get("participantinfo")).get(plain(seat))) for seat in _OTHER
    }
    dialogue = Dialogue(source, {seat: _facts(person) for seat, person in people.items()})
    standing: Event | None = None
    for number, found in enumerate(record["chatlogs"], start=1):
        message, place = by_plain_key(found), f"dialogue {source}, message {number}"
        seat, text = _SEATS.get(plain(message.get("id"))), message.get("text")
        task = by_plain_key(message.get("taskdata"))
        kind = _kind(label(text), task)
        if not seat:
            corpus.skip(place, "its id is neither mturk_agent_1 nor mturk_agent_2", found)
        elif not kind:
            corpus.skip(place, "its text is missing or blanked", found)
        elif kind == "say":
            dialogue.add(seat, kind, text=spoken(str(text)))
        elif kind == "offer":
            shares = {seat: _share(task.get("issue2youget")), _OTHER[seat]: _share(task.get("issue2theyget"))}
            if all(shares.values()):
                standing = dialogue.offer(seat, terms={one: shares[one] for one in _OTHER})
            else:
                standing = None
                corpus.skip(place, "its submitted deal has no readable quantities", found)
        elif kind == "leave":
            dialogue.add(seat, kind)
            dialogue.matched, dialogue.payoffs = False, dict.fromkeys(_OTHER, _WALK_AWAY_POINTS)
        elif not standing:
            corpus.skip(place, "it answers a deal that is not in the record", found)
        else:
            dialogue.add(seat, kind, offer=standing["offer"])
            if kind == "accept":
                dialogue.matched, dialogue.payoffs = True, _worth(dialogue, standing)
            standing = None
    for seat, person in people.items():
        if (points := _whole(by_plain_key(person.get("outcomes")).get("pointsscored"))) is not None:
            dialogue.payoffs[seat] = points
    return dialogue


def _kind(text: str, task: dict[str, Any]) -> str | None:
    """A button is known by its text, or else by its task_data where the text was blanked."""
    if button := _BUTTONS.get(text.casefold()):
        return button
    if text and not PLACEHOLDER.fullmatch(text):
        return "say"
    return "offer" if "issue2youget" in task else _BUTTONS.get(label(task.get("data")).replace("_", "-"))


def _facts(person: dict[str, Any]) -> Facts:
    ranks = by_plain_key(person.get("value2issue"))
    values = {_ITEM_NAMES.get(plain(ranks.get(rank))): points for rank, points in _POINTS.items()}
    known = values.keys() == ITEMS.keys()
    return {"items": ITEMS} | ({"values": {item: values[item] for item in ITEMS}} if known else {})


def _share(found: object) -> dict[str, int | None] | None:
    share = {item: _whole(by_plain_key(found).get(key)) for key, item in _ITEM_NAMES.items()}
    return None if None in share.values() else share


def _worth(dialogue: Dialogue, offer: Event) -> dict[str, int]:
    return {
        seat: sum(facts["values"][item] * n for item, n in offer["terms"][seat].items())
        for seat, facts in dialogue.facts.items()
        if "values" in facts
    }
