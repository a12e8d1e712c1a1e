"""An episode's events, and the same as lines that a person can read."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from dealhall.base.errors import UserError
from dealhall.journal.entries import EVENT_KINDS, Kind
from dealhall.journal.makers import StoodIn, stood_in
from dealhall.journal.outcomes import as_played, players_only
from dealhall.journal.plan import Plan
from dealhall.journal.store import Journal
from dealhall.protocol import REFEREE
from dealhall.protocol.games import Public, listed
from dealhall.protocol.shapes import MOVE_TYPES, Event
from dealhall.protocol.talk import Talk

INJECTED = "Injected by dealhall fork. The seat's agent did not write this."
WITHDRAWN = "Edited by dealhall withdraw. What a person wrote is missing here."  # It ends a move's note.
FORK_MARK = "fork"  # The id and the kind of the record that marks where a seat changed hands.
CAUSES = {
    "missed": "misses the deadline",
    "absent": "is absent",
    "refused": "has no tries left",
    "failed": "fails to decide",
}


@dataclass(frozen=True)
class Transcript:
    number: int
    plan: Plan
    events: list[Event]  # An event's id is its position here, from 1.
    records: list[dict[str, Any]]
    stood_in: dict[str, StoodIn] = field(default_factory=dict)  # By seat. `plan` counts those for a stand-in.

    @property
    def agents(self) -> dict[str, str]:
        return {place.seat: place.agent for place in self.plan.places}

    @property
    def where(self) -> dict[str, Any]:
        """The columns with which a row about this episode begins."""
        return {"condition": self.plan.condition, "block": self.plan.block, "episode": self.number}

    @property
    def position(self) -> int:
        """In its block, from 1."""
        return self.number - self.plan.first + 1

    def agent_of(self, move: Event) -> str | None:
        """Whoever made it, which in a shared seat may not be whom the seat counts for. None if unknown."""
        shared = self.stood_in.get(move["seat"])
        return shared.agent(move) if shared else self.plan.place(move["seat"]).agent

    def of_type(self, kind: str) -> list[Event]:
        return [event for event in self.events if event["type"] == kind]


def read_transcript(journal: Journal, number: int) -> Transcript:
    total = journal.header.episodes
    if not 1 <= number <= total and not journal.header.study.people:
        raise UserError(f"There is no episode {number}. This run has episodes 1 to {total}.")
    if 0 < number < 2**53 and (opening := journal.last_before(Kind.BLOCK, number)):
        transcript = transcript_in(journal, number, Plan.from_body(opening.body))
        if transcript.events:
            return transcript
    raise UserError(f"Episode {number} has not been played yet.")


def transcripts(journal: Journal, agents: Collection[str] | None = None) -> Iterator[Transcript]:
    """Every episode that has begun, in order, or just those in which one of these agents sat."""
    for opening in journal.of_kind(Kind.BLOCK):
        plan = Plan.from_body(opening.body)
        if agents is not None and not any(place.agent in agents for place in plan.places):
            continue
        for number in plan.episodes:
            if (transcript := transcript_in(journal, number, plan)).events:
                yield transcript


def transcript_in(journal: Journal, number: int, plan: Plan) -> Transcript:
    """Of an episode in this block. It has no events until the episode begins."""
    entries, players = list(journal.of_episodes(range(number, number + 1))), players_only(plan)
    transcript, refereed = Transcript(number, as_played(players, entries), [], []), players is not plan
    for entry in entries:
        if entry.kind in EVENT_KINDS:
            transcript.events.extend(
                [e for e in entry.body if e.get("seat") != REFEREE] if refereed else entry.body
            )
        elif entry.kind == Kind.STAND_IN and (seat := entry.body["seat"]) not in transcript.stood_in:
            transcript.stood_in[seat] = stood_in(players.place(seat), entries)
        elif entry.kind == Kind.AGAIN:
            for event in takewhile(lambda event: event["type"] == "refused", reversed(transcript.events)):
                event["void"] = True
        elif entry.kind == Kind.RECORD and not (refereed and entry.body["seat"] == REFEREE):
            transcript.records.append(entry.body)
    return transcript


def harmless(text: str) -> str:
    """Text that cannot steer a terminal, nor pass itself off as a line of ours."""
    return "".join(
        c if c.isprintable() or c == "\u200d" else c.encode("unicode_escape").decode() for c in text
    )


def matched_in_words(game: Public, matched: bool | None) -> str:
    word = game.matched_word
    if matched is None:
        return "outcome unknown"
    return word if matched else "unmatched" if word == "matched" else f"not {word}"


def outcome_in_words(game: Public, result: Event, events: Iterable[Event]) -> str:
    """How it went for this one seat. A deal that passed is not everybody's agreement."""
    if "tied" in result and not result["matched"]:
        return "tied" if result["tied"] else "lost"
    if game.matched_word == "agreed" and result["matched"] is False:
        return "no deal"
    if game.acceptance == "votes" and result["matched"]:
        own = [
            e
            for e in events
            if e.get("seat") == result["seat"] and e["type"] in ("offer", "accept", "reject")
        ]
        if own and own[-1]["type"] == "reject":
            return "did not vote" if "default" in own[-1] else "outvoted"
    return matched_in_words(game, result["matched"])


def match_in_words(game: Public) -> str:
    """The words before a match's terms."""
    return "Matched at" if game.matched_word == "matched" else f"{game.matched_word.capitalize()} on"


def waiting_in_words(event: Event) -> str:
    """What follows an accept that is no deal yet."""
    return f" (waiting for {listed(event['waiting'])})" if "waiting" in event else ""


def _quoted(text: str) -> str:
    return harmless(json.dumps(text, ensure_ascii=False))


def _outline(value: Any, indent: str) -> Iterator[str]:
    """Nested data, with long text set line by line behind a bar."""
    if isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value, start=1):
            nested = isinstance(part, dict | list) or (isinstance(part, str) and "\n" in part)
            yield f"{indent}{harmless(str(key))}: {'' if nested else harmless(str(part))}".rstrip()
            yield from _outline(part, indent + "  ") if nested else ()
    else:
        yield from (f"{indent}| {harmless(line)}" for line in str(value).split("\n"))


class Narrator:
    """Tells an episode table by table, since each table is one conversation."""

    def __init__(self, transcript: Transcript, game: Public, *, whole_records: bool = False) -> None:
        self._whole_records = whole_records
        self._transcript = transcript
        self._game = game
        self._imported = game.name == Talk.name
        self._names = {
            p.seat: harmless(p.seat)
            if self._imported or not p.agent
            else f"{p.seat} ({p.agent}{f' #{p.person}' * bool(p.person)})"
            for p in transcript.plan.places
        }
        self._names |= {seat: f"{seat} ({one.name()})" for seat, one in transcript.stood_in.items()}
        makers = (self._name(event["seat"], event) for event in transcript.events if "stand_in" in event)
        self._width = max(map(len, (*self._names.values(), *makers)))
        tables = {table["table"] for brief in transcript.of_type("brief") for table in brief["tables"]}
        self._matched = "Matched by the clearinghouse at" if len(tables) > 1 else match_in_words(game)
        self._briefs = {brief["seat"]: brief for brief in transcript.of_type("brief")}
        self._offers = {(e["table"], e["offer"]): e["terms"] for e in transcript.of_type("offer")}

    def lines(self, title: str = "", only_table: int | None = None) -> Iterator[str]:
        transcript, game, plan = self._transcript, self._game, self._transcript.plan
        if title:
            yield title
        elif self._imported:
            source = harmless(str(transcript.of_type("truth")[0]["source"]))
            yield f"Episode {transcript.number}: imported from {plan.condition}, source {source}"
        else:
            yield f"Episode {transcript.number}: {game.name}, condition {plan.condition}, block {plan.block}"
        briefs = transcript.of_type("brief")
        known = {b["seat"]: harmless(game.show_facts(b["facts"])) for b in briefs if b["facts"]}
        yield from self._section("Briefs", [self._row(seat, facts) for seat, facts in known.items() if facts])
        tables: dict[Any, list[str]] = {}
        titles: dict[Any, str] = {}
        for brief in briefs:
            for table in brief["tables"]:
                number = table["table"]
                titles[number] = f"Table {number}: " + listed([self._names[s] for s in table["seats"]])
                lines = tables.setdefault(number, [])
                if words := table["facts"] and game.show_facts(table["facts"]):
                    lines.append(f"  {self._names[brief['seat']]} knows: {harmless(words)}")
        strays: list[str] = []
        told_apart = ("brief", "result", "tick", "bell", *(["truth"] if self._imported else []))
        for event in transcript.events:
            if event["type"] not in told_apart:
                tables.get(event.get("table"), strays).extend(self.tell(event))
        for number in sorted(tables):
            if only_table in (None, number):
                yield from self._section(titles[number], tables[number])
        yield from self._section("At no table", strays)
        records = [self._row(r["seat"], self._record(r)) for r in transcript.records]
        yield from self._section("Private records", records)
        results = [self._row(e["seat"], self._result(e)) for e in transcript.of_type("result")]
        yield from self._section("Results", results or ["  The episode is unfinished."])

    @staticmethod
    def _section(title: str, lines: list[str]) -> list[str]:
        return ["", title, *lines] if lines else []

    def _name(self, seat: str, event: Event | None) -> str:
        shared = self._transcript.stood_in.get(seat)
        return f"{seat} ({shared.name(event)})" if shared else self._names[seat]

    def _row(self, seat: str, words: str, event: Event | None = None) -> str:
        return f"  {self._name(seat, event):<{self._width}}  {words}"

    def _record(self, record: dict[str, Any]) -> str:
        if self._whole_records:
            return "\n".join([f"{harmless(record['kind'])}:", *_outline(record["data"], "    ")])
        data = json.dumps(record["data"], ensure_ascii=False)
        return harmless(f"{record['kind']}: {data[:200]}{' ...' * (len(data) > 200)}")

    def _result(self, event: Event) -> str:
        if "void" in event:
            return f"void. {event['void']}"
        released = ", ".join(f"table {number}" for number in event.get("released", ()))
        payoff = "payoff unknown"
        if event["payoff"] is not None:
            payoff = harmless(
                self._game.payoff_in_words(self._briefs.get(event["seat"], {}), event["payoff"])
            )
        words = f"{outcome_in_words(self._game, event, self._transcript.events):<10}  {payoff:>11}"
        return f"{words}  (not kept: {released})" if released else words

    def tell(self, event: Event) -> Iterator[str]:
        kind, show = event["type"], self._game.show_terms
        if kind == "match":
            yield f"  {self._matched} {harmless(show(event['terms']))}."
            return
        if kind in MOVE_TYPES:
            words = self._move(event)
        elif kind == "refused":
            void = ", in a turn that a restart cut short" * ("void" in event)
            words = f"is refused ({event['code']}){void}: {harmless(self._game.refusal_in_words(event))}"
        elif kind == "defaulted":
            words = CAUSES[event["cause"]] + (f": {harmless(event['reason'])}" if "reason" in event else "")
        else:
            yield f"  {harmless(self._game.show_event(event) or str(event))}"
            return
        yield f"  turn {event['turn']:>2}{self._row(event['seat'], words, event)}"
        indent = " " * (self._width + 13)
        if "note" in event:
            yield f"{indent}private note: {_quoted(event['note'])}"
        if "belief" in event:
            belief = harmless(show(event["belief"])) if event["belief"] else "nothing is agreed"
            yield f"{indent}private belief: {belief}"

    def _move(self, event: Event) -> str:
        kind = event["type"]
        terms = event.get("terms") or self._offers.get((event["table"], event.get("offer")))
        words = f"{kind}s {harmless(self._game.show_terms(terms))}" if terms else f"{kind}s"
        words += waiting_in_words(event)
        if kind == "say" and not event["text"]:
            words = "passes"
        elif "text" in event:
            words += f" {_quoted(event['text'])}" if kind == "say" else f", saying {_quoted(event['text'])}"
        return f"{words} (by default)" if "default" in event else words
