"""Tells the people in a chat from the prompts and tool results that are logged as if somebody spoke them."""

from collections import defaultdict

from dealhall.analysis.importers.corpus import Corpus, plain
from dealhall.analysis.importers.messages import API_SPEAKERS, NOBODY, Message

_DEVELOPER = "developer"  # Also a party to many a negotiation.


def keep_speech(conversations: dict[str, list[Message]], corpus: Corpus) -> dict[str, list[Message]]:
    """The conversations of one file, with what people said in each. Reasoning goes with their next words."""
    # In a short conversation there is little to go by, so the file's fuller ones settle what a name means.
    nobody = {name for talk in conversations.values() if len(_cast(talk)) > 2 for name in _nobody_in(talk)}
    kept = {}
    for source, talk in conversations.items():
        own, said = _nobody_in(talk), []
        for message in talk:
            if (name := _doubtful(message)) in own or name in nobody:
                corpus.counts[f"Messages from {name!r}, left out as nobody's speech"] += 1
            else:
                said.append(message)
        kept[source] = _with_reasoning(_named(said, corpus), corpus)
    return kept


def _doubtful(message: Message) -> str:
    """The word that may make a message nobody's. A role that is a person's outweighs any name."""
    word = message.role or message.speaker
    return word if plain(word) in NOBODY else ""


def _cast(talk: list[Message]) -> set[str]:
    return {plain(_doubtful(message) or message.speaker) for message in talk}


def _nobody_in(talk: list[Message]) -> set[str]:
    doubtful = [_doubtful(message) for message in talk]
    if not any(doubtful):
        return set()
    of_api = any(plain(message.role or message.speaker) in API_SPEAKERS for message in talk)
    first_person = doubtful.index("") if "" in doubtful else len(talk)
    answering, size, nobody = set(doubtful[first_person:]), len(_cast(talk)), set()
    for name, message in zip(doubtful, talk, strict=True):
        if not name:
            continue
        is_role, is_prompt = message.in_json and message.role.islower(), name not in answering
        if plain(name) == _DEVELOPER:
            is_nobody = (of_api and (is_role or is_prompt or size > 2)) or (
                is_role and is_prompt and size != 2
            )
        else:
            is_nobody = is_role or size != 2 or (is_prompt and (of_api or message.role.islower()))
        if is_nobody:
            nobody.add(name)
    return nobody


def _named(talk: list[Message], corpus: Corpus) -> list[Message]:
    """A log may give the name beside a role on only some of that role's messages."""
    names = defaultdict(set)
    for message in talk:
        if plain(message.role) in API_SPEAKERS and message.speaker != message.role:
            names[message.role].add(message.speaker)
    named = []
    for message in talk:
        if message.speaker == message.role and len(known := names[message.role]) == 1:
            corpus.counts["Messages with no name, given the one name that their role has"] += bool(
                message.text
            )
            message = message._replace(speaker=min(known))
        named.append(message)
    return named


def _with_reasoning(talk: list[Message], corpus: Corpus) -> list[Message]:
    said, waiting = [], defaultdict(list)
    for message in talk:
        if message.note:
            waiting[message.speaker].append(message.note)
        if message.text:
            note = "\n\n".join(waiting.pop(message.speaker, ()))
            corpus.counts["Messages with reasoning, which is kept as a private note"] += bool(note)
            said.append(message._replace(note=note))
    corpus.counts["Pieces of reasoning that no words follow, left out"] += sum(map(len, waiting.values()))
    return said
