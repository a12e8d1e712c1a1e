"""Reads the messages in JSON, as chat APIs, their logs and data sets lay them out."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from dealhall.analysis.importers.columns import ONE, Columns, Wanted, find_columns
from dealhall.analysis.importers.content import Content, joined, read_content, unspoken
from dealhall.analysis.importers.corpus import Corpus, label, plain
from dealhall.analysis.importers.json_records import records_by_array
from dealhall.analysis.importers.messages import API_SPEAKERS, NOBODY, NOT_SPEECH, Message, message_of
from dealhall.base.errors import UserError
from dealhall.protocol.games import listed

Record = dict[str, Any]

_DEEPEST = 3  # Wrappers around a message.
_PROMPTS = ("system", "system_instruction", "systemInstruction", "instructions")  # Beside the messages.
_REPLIES = ("choices", "candidates", "output")  # Of a response: OpenAI's, Gemini's, and the Responses API's.
_REASONING = ("reasoning_content", "reasoning", "thinking")
_PARTS = ("content", "parts")
_CALLS = ("tool_calls", "function_call")
_TYPED_ROLES = ("human", "ai", "system", "tool", "function")  # LangChain gives the role as `type`.
# Keys that surely do not tell conversations apart.
_OF_A_MESSAGE = {*map(plain, (*_REASONING, *_CALLS)), "id", "name", "type", "toolcallid", "refusal", "weight"}
_OF_A_MESSAGE |= {"model", "status", "phase", "stopreason", "time", "timestamp", "ts", "date", "createdat"}


def read_json(path: Path, text: str, wanted: Wanted, corpus: Corpus, *, alone: bool) -> list[Message]:
    """A file that is not `alone` in its folder may well be one conversation, whatever keys it has."""
    reader, arrays = _Reader(wanted, corpus), defaultdict[int, list[Message]](list)
    for array, place, record in records_by_array(text, corpus):
        arrays[array] += reader.read(place, record, None, 0)
    messages = [message for array in arrays.values() for message in array]
    ids = [message.conversation for message in messages if message.conversation is not None]
    of_api = any(plain(message.role) in API_SPEAKERS for message in messages)
    numbered = reader.id_keys == {"id"} and len(set(ids)) == len(ids) and (of_api or not alone)
    if (ids and not numbered) or reader.sources:
        return [one._replace(conversation=one.conversation or "") for one in messages]
    if reader.unknown_keys and alone and not wanted.conversation:
        raise UserError(
            f"{path} has no key for the conversation. Its messages also have: "
            f"{', '.join(map(repr, reader.unknown_keys)):.300}. Name one with --conversation. "
            f"If it is all one conversation, give --conversation {ONE}."
        )
    if len(lists := [array for array in arrays.values() if array]) == 1 or wanted.conversation == ONE:
        return [one._replace(conversation=None) for one in messages]
    return [
        one._replace(conversation=f"list {number}", unnamed=True)
        for number, array in enumerate(lists, start=1)
        for one in array
    ]


class _Reader:
    def __init__(self, wanted: Wanted, corpus: Corpus) -> None:
        self._wanted, self._corpus = wanted, corpus
        self._columns = lru_cache(maxsize=256)(self._find_columns)
        self.sources: set[str] = set()  # Of the records that are whole conversations.
        # Of the messages that stand in no such record: the keys that gave their conversation, and the rest.
        self.id_keys: set[str] = set()
        self.unknown_keys: dict[str, None] = {}

    def _find_columns(self, keys: tuple[str, ...]) -> Columns:
        return find_columns(keys, self._wanted)

    def read(
        self, place: str, record: object, within: Message | None, depth: int, *, sole: bool = False
    ) -> Iterator[Message]:
        """`within` has only the conversation that the record stands in. A `sole` record is all of it."""
        if not isinstance(record, dict):
            self._corpus.skip(place, "it is not a JSON object", record)
            return
        record = self._unwrapped(record)
        if _is_call(record):
            self._corpus.counts[NOT_SPEECH] += 1
        elif (
            not self._is_message(record)
            and depth < _DEEPEST
            and (inner := self._inside(place, record)) is not None
        ):
            within = self._conversation(place, record, within if sole else None)
            if any(record.get(key) for key in _PROMPTS):
                self._corpus.counts["System prompts beside the messages, left out"] += 1
            for number, one in enumerate(inner, start=1):
                yield from self.read(f"{place}, item {number}", one, within, depth + 1, sole=len(inner) == 1)
        else:
            yield from self._message(place, record, within)

    def _unwrapped(self, record: Record) -> Record:
        """With its role, name and content at the top, where a tool has put them a level down."""
        kind = record.get("type")
        if kind == "reasoning" and "role" not in record:
            return {"role": "assistant", "content": [record]}
        if (
            kind in _TYPED_ROLES
            and self._columns(tuple(key for key in record if key != "name")).speaker is None
        ):
            data = record.get("data")
            return {"role": kind} | (data if isinstance(data, dict) else record)
        for key in ("message", "content"):
            if isinstance(inner := record.get(key), dict) and inner.keys() & {"role", "author"}:
                record = {name: value for name, value in record.items() if name not in (key, "index")} | inner
        at = self._columns(tuple(record)).speaker
        if at is not None and isinstance(who := record[key := list(record)[at]], dict):
            name = who.get("name") or who.get("username") or who.get("role") or who.get("id")
            record = record | {key: name} | ({"role": who["role"]} if "role" in who else {})
        return record

    def _is_message(self, record: Record) -> bool:
        columns, cells = self._columns(tuple(record)), list(record.values())
        if columns.speaker is None or not label(cells[columns.speaker]):
            return False
        if columns.text is None:
            return any(key in record for key in (*_CALLS, *_REASONING))
        in_parts = "role" in record and list(record)[columns.text] in _PARTS
        return in_parts or not self._holds_messages(cells[columns.text])

    def _holds_messages(self, value: object) -> bool:
        if not isinstance(value, list):
            return False
        records = (self._unwrapped(one) for one in value[:20] if isinstance(one, dict) and not _is_call(one))
        found = (self._columns(tuple(one)) for one in records)
        return any(columns.speaker is not None and columns.text is not None for columns in found)

    def _inside(self, place: str, record: Record) -> list[Any] | None:
        """The messages of a record that is a whole conversation, or the records that a wrapper holds."""
        lists = {
            key: value for key, value in record.items() if isinstance(value, list) and key not in _PROMPTS
        }
        speaker, text = (columns := self._columns(tuple(lists))).speaker, columns.text
        talks = sorted((key for key in lists if self._holds_messages(lists[key])), key=_REPLIES.__contains__)
        if not talks and speaker is not None and text is not None:
            speakers, texts = (list(lists.values())[at] for at in (speaker, text))
            if len(speakers) == len(texts):
                return [dict(zip(lists, row, strict=True)) for row in _rows(lists, len(texts))]
            reason = f"its lists have {len(speakers):,} speakers for {len(texts):,} messages"
            self._corpus.skip(place, reason, _keys(record))
            return []
        if talks:  # The other choices and candidates were never said.
            kept = talks[:1] + [key for key in talks[1:] if key in _REPLIES]
            self._corpus.counts["Records with several lists of messages, of which the first was read"] += (
                kept != talks
            )
            return [one for key in kept for one in lists[key][: None if key not in _REPLIES[:2] else 1]]
        text = self._columns(tuple(record)).text
        if text is not None and isinstance(said := list(record.values())[text], str) and said:
            return None
        maps = [
            value
            for key, value in lists.items()
            if value and isinstance(value[0], dict) and key not in _PARTS
        ]
        # Such as a request and its response, side by side.
        nested = [value for value in record.values() if isinstance(value, dict) and _has_lists(value)]
        if nested and not maps:
            return [{key: value for part in reversed(nested) for key, value in part.items()}]
        return max(maps, key=len, default=None)

    def _conversation(self, place: str, record: Record, within: Message | None) -> Message:
        names = {key: value for key, value in record.items() if label(value)}
        if "id" in names and not self._wanted.conversation:
            names.pop("source", None)  # In a data set, it is where the records came from.
        at = self._columns(tuple(names)).conversation
        source = "" if at is None else label(list(names.values())[at])
        if not source and within:
            return within
        if source in self.sources and not self._wanted.conversation:
            self._corpus.counts["Conversations that repeat an earlier one's id, and were kept apart"] += 1
            source = f"{source} ({place})"
        self.sources.add(source or place)
        return Message(place, source or place, "", "", unnamed=not source)

    def _message(self, place: str, record: Record, within: Message | None) -> Iterator[Message]:
        keys, cells = tuple(record), list(record.values())
        columns = self._columns(keys)
        beside = [unspoken(read_content(record[key])) for key in _REASONING if key in record]
        beside += [
            read_content(record.get("refusal")),
            Content(others=sum(bool(record.get(k)) for k in _CALLS)),
        ]
        excused = {"text": any(joined(beside)), "conversation": within or not self._wanted.conversation}
        excused["speaker"] = plain(record.get("role")) in NOBODY
        if missing := [role for role in columns.missing(self._wanted) if not excused.get(role)]:
            reason = f"it has no {listed(missing, 'or')} (name the key with --{missing[0]})"
            self._corpus.skip(place, reason, _keys(record))
            return
        id_key = None if columns.conversation is None else plain(keys[columns.conversation])
        if not within:
            self.id_keys.update([id_key] if id_key else [])
            others = (key for at, key in enumerate(keys) if at not in columns and label(cells[at]))
            self.unknown_keys |= dict.fromkeys(key for key in others if plain(key) not in _OF_A_MESSAGE)
        sharegpt = columns.role is None and {"from", "value"} <= record.keys()
        for message in message_of(place, cells, columns, self._corpus, joined(beside)):
            message = message._replace(in_json=True, role=message.speaker if sharegpt else message.role)
            if within and id_key in (None, "id", "source"):
                message = message._replace(conversation=within.conversation, unnamed=within.unnamed)
            yield message


def _is_call(record: Record) -> bool:
    """The Responses API lists a tool's call and its output among the messages, with no role."""
    kind = label(record.get("type"))
    endings = ("_call", "_output", "_reference", "_request", "_response", "_tools", "tool_use", "tool_result")
    return kind.endswith(endings) and "role" not in record


def _rows(lists: dict[str, list[Any]], length: int) -> Iterator[list[Any]]:
    return ([cells[at] if len(cells) == length else None for cells in lists.values()] for at in range(length))


def _has_lists(record: Record) -> bool:
    return any(isinstance(value, list) and value for value in record.values())


def _keys(record: Record) -> str:
    """For an excerpt. The values may be a prompt or reasoning."""
    return f"keys: {', '.join(record)}"
