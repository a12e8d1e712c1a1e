"""Takes some people's words out of a journal's entries, and leaves every typed move as it was."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from dealhall.hosted.withdrawal.quotes import GONE, Quotes
from dealhall.journal.entries import EVENT_KINDS, Entry, Kind
from dealhall.journal.plan import Plan
from dealhall.journal.transcript import WITHDRAWN
from dealhall.protocol import limits
from dealhall.protocol.model_records import BILLED_RECORDS
from dealhall.protocol.shapes import MOVE_TYPES, Event

# The details of these incidents are the hub's own sentences.
_UNQUOTING = ("missed", "absent", "late", "flooded", "dropped", "idle", "replaced", "quit", "removed")
_FOR_RESULTS = ("model", "served", "finish")  # Of a model call's strings.
_ERRORS = "errors of those who heard them"  # A content filter's may quote a cut piece of what it flagged.


class _Round:
    def __init__(self, plan: Plan, people: Collection[int]) -> None:
        self.agents = {place.seat: place.agent for place in plan.places}
        self.theirs = {place.seat for place in plan.places if place.person in people}
        self.tables: dict[int, list[str]] = {}
        self.hearers: set[str] = set()  # The seats that have been sent their words so far.


class Redaction:
    def __init__(self, people: Collection[int], programs: Collection[str], quotes: Quotes) -> None:
        self.removed = Counter[str]()
        self._people, self._programs, self._quotes = people, programs, quotes
        self._rounds: dict[int, _Round] = {}  # By episode.
        self._hearers: set[str] = set()  # Agents, in any round so far.

    def of(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        """The entries come in the order written, and their bodies are changed in place."""
        for entry in entries:
            kind, episode, body = entry[:3]
            if kind == Kind.BLOCK:
                plan = Plan.from_body(body)
                self._rounds |= dict.fromkeys(plan.episodes, _Round(plan, self._people))
            elif kind in EVENT_KINDS:
                self._events(self._rounds[episode], body)
            elif kind == Kind.RECORD:
                if body["seat"] in self._rounds[episode].theirs:
                    self.removed["records"] += 1
                    continue
                self._record(self._rounds[episode], body)
            elif kind == Kind.INCIDENT:
                if body["kind"] == "failed" and body["agent"] in self._hearers:
                    self._blank(body, "detail", _ERRORS)
                elif body["agent"] in self._programs or body["kind"] in _UNQUOTING:
                    self._unquote(body, "detail")
                else:  # An incident does not say which person it was.
                    self._blank(body, "detail", "details of people's incidents")
            elif kind == Kind.HOST and "text" in body:
                text = self._quotes.without(body["text"], by_host=True)
                self.removed["mentions in announcements"] += text != body["text"]
                body["text"] = text
            yield entry

    def _events(self, round: _Round, events: list[Event]) -> None:
        said: dict[str, str] = {}
        for event in events:
            if event["type"] == "brief":
                round.tables |= {table["table"]: table["seats"] for table in event["tables"]}
            elif event["type"] in (*MOVE_TYPES, "refused", "defaulted"):
                if event["seat"] in round.theirs:
                    self._own(round, event)
                else:
                    if event["seat"] in round.hearers:
                        self._blank(event, "reason", _ERRORS)
                    self._someone_elses(event)
                said[event["seat"]] = event.get("text", "")
            elif event.get("text"):  # The game passes on the words of the seat's move.
                event["text"] = said[event["seat"]]

    def _own(self, round: _Round, event: Event) -> None:
        text, note = event.get("text", ""), event.pop("note", "")
        believed = event.pop("belief", None) is not None
        written = note.removesuffix(WITHDRAWN)
        for words in (text, written, event.get("reason", "")):
            self._quotes.note_theirs(words)
        if text:
            round.hearers.update(seats := round.tables[event["table"]])
            self._hearers.update(round.agents[seat] for seat in seats)
        self._blank(event, "text", "messages")
        self._blank(event, "message", "refusal messages")
        self._blank(event, "reason", "reasons for forfeits")
        self.removed.update(notes=int(bool(written)), beliefs=int(believed))
        if event["type"] in MOVE_TYPES and (text or believed or note != written):
            event["note"] = WITHDRAWN

    def _someone_elses(self, event: Event) -> None:
        note = event.get("note", "")
        marked = note.endswith(WITHDRAWN)
        if note:
            event["note"] = note.removesuffix(WITHDRAWN)
        for key, most in (("note", limits.NOTE_CHARS), ("reason", None), ("message", None)):
            self._unquote(event, key, most)
        if self._unquote(event, "text", limits.TEXT_CHARS) or marked:
            kept = event.get("note", "")[: limits.NOTE_CHARS - len(WITHDRAWN) - 1]
            event["note"] = f"{kept.rstrip()} {WITHDRAWN}".lstrip()
        if event.get("text"):
            self._quotes.note_others(event["text"])

    def _record(self, round: _Round, record: dict[str, Any]) -> None:
        data, kept = record["data"], {}
        if record["kind"] in BILLED_RECORDS and isinstance(data, dict):
            kept = {key: data[key] for key in _FOR_RESULTS if key in data}
            if record["seat"] in round.hearers:  # A prompt cuts, joins and escapes what it quotes.
                self._blank(data, "messages", "prompts of models that heard them")
                self._blank(data, "error", _ERRORS)
        cleaned = self._quotes.throughout(data, round.agents)  # A person may have been named like a seat.
        cleaned = cleaned | kept if kept else cleaned
        self.removed["quotations and mentions by others"] += cleaned != data
        record["data"] = cleaned
        self._unquote(record, "id")
        if record["kind"] not in BILLED_RECORDS:
            self._unquote(record, "kind")

    def _blank(self, holder: dict[str, Any], key: str, what: str) -> None:
        if holder.get(key) and holder[key] != GONE:
            holder[key] = GONE
            self.removed[what] += 1

    def _unquote(self, holder: dict[str, Any], key: str, most: int | None = None) -> bool:
        if not holder.get(key) or (text := self._quotes.without(holder[key])) == holder[key]:
            return False
        holder[key] = text[:most]  # The mark may be longer than the name that it replaces.
        self.removed["quotations and mentions by others"] += 1
        return True
