"""Reads anyone's table of conversation, speaker and text."""

import re
import unicodedata
from pathlib import Path

from dealhall.analysis.importers.columns import Wanted
from dealhall.analysis.importers.corpus import Corpus, Dialogue, label
from dealhall.analysis.importers.messages import Message, read_messages
from dealhall.base.errors import UserError

_ITEM = re.compile(r"([^=:]+?) ?[=:] ?([0-9]{1,9})")


def read_items(option: str) -> dict[str, int]:
    items: dict[str, int] = {}
    for part in filter(None, map(label, re.split("[,;]", option))):
        if not (found := _ITEM.fullmatch(part)):
            raise UserError(f'--items has {part!r:.80}. Give each item with its count, as in "book=3,hat=2".')
        if found[1].casefold() in map(str.casefold, items):
            raise UserError(f"--items names {found[1]!r} twice.")
        items[found[1]] = int(found[2])
    return items


def read(path: Path, items: dict[str, int], wanted: Wanted, sheet: str | None = None) -> Corpus:
    corpus = Corpus()
    conversations = _conversations(read_messages(path, wanted, sheet, corpus), label(path.stem), corpus)
    if not wanted.conversation and len(conversations) > 2 and max(map(len, conversations.values())) == 1:
        raise UserError(
            f"Each message in {path} would be a conversation of its own. "
            "Name the column that tells conversations apart, with --conversation."
        )
    reordered = respelt = 0
    for source, messages in conversations.items():
        dialogue, seats = Dialogue(source, {}), dict[str, str]()
        reordered += (ordered := _in_order(messages)) != messages
        for message in ordered:
            seat = seats.setdefault(_key(message.speaker), message.speaker)
            respelt += seat != message.speaker
            dialogue.facts[seat] = {"items": items} if items else {}
            dialogue.add(seat, "say", text=message.text)
        corpus.dialogues.append(dialogue)
    counts = {
        "Conversations put in the order of their turn numbers": reordered,
        "Messages whose speaker was spelt a little differently, and taken as the same": respelt,
        "Conversations that have not just two speakers": sum(len(d.facts) != 2 for d in corpus.dialogues),
    }
    corpus.remarks += [f"{what}: {count:,}." for what, count in counts.items() if count]
    return corpus


def _key(speaker: str) -> str:
    return unicodedata.normalize("NFKC", speaker).casefold().rstrip(".: ")


def _conversations(messages: list[Message], whole: str, corpus: Corpus) -> dict[str, list[Message]]:
    named = [message.conversation for message in messages if message.conversation]
    # With merged cells, a conversation is named on its first row alone.
    carried = len(set(named)) == len(named) and 0 < 2 * len(named) <= len(messages)
    if carried:
        corpus.remarks.append("Rows that name no conversation were taken to continue the one above.")
    conversations: dict[str, list[Message]] = {}
    above = ""
    for message in messages:
        above = whole if message.conversation is None else message.conversation or (above if carried else "")
        if above:
            conversations.setdefault(above, []).append(message)
        else:
            corpus.skip(message.place, "it names no conversation", f"{message.speaker} | {message.text}")
    return conversations


def _in_order(messages: list[Message]) -> list[Message]:
    turns = {int(m.turn): m for m in messages if re.fullmatch("[0-9]{1,18}", m.turn)}
    return [turns[turn] for turn in sorted(turns)] if len(turns) == len(messages) else messages
