"""Reads anyone's record of who said what: a table, a chat API's log, a Slack export, or a folder of them."""

import re
import unicodedata
from contextlib import suppress
from pathlib import Path

from dealhall.analysis.importers.chat_files import ChatFiles
from dealhall.analysis.importers.columns import ONE, Wanted
from dealhall.analysis.importers.corpus import Corpus, Dialogue, label
from dealhall.base.errors import UserError

_ITEM = re.compile(r"([^=:]+?) ?[=:] ?([0-9]{1,9})")
_RESPELT = "Messages whose speaker was spelt a little differently, and taken as the same"


def read_items(option: str) -> dict[str, int]:
    items: dict[str, int] = {}
    for part in filter(None, map(label, re.split("[,;]", option))):
        if not (found := _ITEM.fullmatch(part)):
            raise UserError(f'--items has {part!r:.80}. Give each item with its count, as in "book=3,hat=2".')
        if found[1].casefold() in map(str.casefold, items):
            raise UserError(f"--items names {found[1]!r} twice.")
        items[found[1]] = int(found[2])
    return items


def read(path: Path, items: dict[str, int], files: ChatFiles) -> Corpus:
    corpus = Corpus()
    for source, messages in files.read(path, corpus).items():
        if not messages:
            corpus.skip(f"conversation {source!r:.80}", "nobody says anything in it")
            continue
        dialogue, seats = Dialogue(source, {}), dict[str, str]()
        for message in messages:
            seat = seats.setdefault(_key(message.speaker), message.speaker)
            corpus.counts[_RESPELT] += seat != message.speaker
            dialogue.facts[seat] = {"items": items} if items else {}
            dialogue.add(seat, "say", text=message.text, **({"note": message.note} if message.note else {}))
        corpus.counts["Conversations that have not just two speakers"] += len(seats) != 2
        corpus.dialogues.append(dialogue)
    return corpus


def recognises(text: str) -> bool:
    """Whether speakers and their words can be found with no help."""
    with suppress(UserError):
        files = ChatFiles(Wanted(conversation=ONE))
        return any(files.conversations(Path(), text, "chat", Corpus(), alone=False).values())
    return False


def _key(speaker: str) -> str:
    return unicodedata.normalize("NFKC", speaker).casefold().rstrip(".: ")
