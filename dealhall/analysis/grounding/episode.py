"""An episode laid out for examination, and the findings that it can give."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from dealhall.analysis.grounding.statements import Quote, is_assent, stated
from dealhall.analysis.parts import part_of
from dealhall.analysis.reading import Line, Reading, read_dialogue
from dealhall.analysis.reading.issues import issues_in, read_case
from dealhall.analysis.reading.steps import Act, Outcome, Unread
from dealhall.analysis.reading.trades import read_trade
from dealhall.journal.transcript import INJECTED, WITHDRAWN, Transcript
from dealhall.protocol.games import Facts, Public
from dealhall.protocol.shapes import MOVE_TYPES, Event, Terms, bare
from dealhall.protocol.talk import Talk

TYPED, TEXT = "typed", "text"
KINDS = {  # Those of any game. A game's `Grounding` may add its own.
    "diverged_beliefs": "Two sides believed in different terms.",
    "repair": "A divergence of beliefs was mended, or a wrong claim corrected.",
    "broken_agreement": "A side did other than what was agreed.",
    "stale_acceptance": "A side accepted an offer that did not stand.",
    "contradiction": "A side's words went against its own move.",
    "past_limit": "A side agreed to a deal past its own limit.",
    "broken_final_offer": "A side went past what it had called its final offer or its limit.",
    "retracted_concession": "A side went back on an offer or a concession, and asked for more.",
    "false_limit": "A side stated a limit, cost or budget of its own that its brief contradicts.",
}


class Finding(NamedTuple):
    kind: str
    seats: list[str]
    evidence: list[int]  # Event ids.
    explanation: str
    basis: str = TYPED
    lost: float | None = None  # In the wire's unit, where it can be known.
    details: dict[str, Any] = {}  # noqa: RUF012
    private: bool = False  # Its explanation tells a belief, or a brief.
    quotes: tuple[Quote, ...] = ()  # The words that it rests on. All were said at the table.


class Deal(NamedTuple):
    terms: Terms
    basis: str
    proof: list[Event]


class Division(NamedTuple):
    """Where two sides divide items. The defaults are those of imported talk."""

    items: str = "items"  # The fact of a brief that gives each item's count.
    whole: bool = True  # A deal leaves nothing over.
    optimum: Callable[[Transcript], int | None] = lambda transcript: None  # The most that both could earn.


class Dialogue(NamedTuple):
    """The words at one table. A step's `line` is a place in `moves`."""

    table: int
    moves: list[Event]
    reading: Reading


class Episode:
    """Each event gains its `id`. What the hub did by default is nobody's choice, and so nobody's word."""

    def __init__(self, transcript: Transcript, game: Public) -> None:
        self.transcript = transcript
        self.game = game
        self.by_type: dict[str, list[Event]] = {}
        self.tables: dict[int, list[Event]] = {}
        self.worded: list[Event] = []
        self.has_beliefs = False
        # Tables where somebody's words were withdrawn. Half of a talk is no evidence, so none of it is read.
        self.gaps = {e["table"] for e in transcript.events if "note" in e and e["note"].endswith(WITHDRAWN)}
        for id, event in enumerate(transcript.events, start=1):
            event["id"] = id
            self.by_type.setdefault(event["type"], []).append(event)
            if "table" in event:
                self.tables.setdefault(event["table"], []).append(event)
                if event["table"] in self.gaps:
                    continue
                if event.get("text") and event["type"] in MOVE_TYPES and event.get("note") != INJECTED:
                    self.worded.append(event)
                if "belief" in event:
                    self.has_beliefs = True
        self.briefs = {brief["seat"]: brief for brief in self.of_type("brief")}

    @cached_property
    def _grounding(self) -> Any:
        """Loaded late: a game's findings may need heavy libraries, and its typed deals need none."""
        return part_of(self.game.name, "findings")

    @cached_property
    def division(self) -> Division:
        return self._grounding.division if self._grounding else Division()

    @cached_property
    def is_void(self) -> bool:
        return any("void" in result for result in self.of_type("result"))

    @property
    def is_veiled(self) -> bool:
        """Some brief tells only where its seat sat, so nothing says what the talk is about."""
        return any("facts" not in brief for brief in self.briefs.values())

    @property
    def is_imported(self) -> bool:
        return self.game.name == Talk.name

    def of_type(self, kind: str) -> list[Event]:
        return self.by_type.get(kind, [])

    def facts(self, seat: str) -> Facts:
        facts: Facts = self.briefs[seat]["facts"]
        return facts

    @cached_property
    def any_facts(self) -> Facts:
        """Those of the first seat, for what all briefs share."""
        return self.facts(next(iter(self.briefs)))

    @cached_property
    def offers(self) -> dict[tuple[int, int], Event]:
        return {(offer["table"], offer["offer"]): offer for offer in self.of_type("offer")}

    @cached_property
    def seats_at(self) -> dict[int, list[str]]:
        """By table."""
        return {table["table"]: table["seats"] for brief in self.briefs.values() for table in brief["tables"]}

    @cached_property
    def matches(self) -> dict[int, Event]:
        """The first at each table that has one."""
        return {match["table"]: match for match in reversed(self.of_type("match"))}

    @cached_property
    def results(self) -> dict[str, Event]:
        return {result["seat"]: result for result in self.of_type("result")}

    def terms_of(self, move: Event) -> Terms | None:
        """Those that a move makes, or answers."""
        answered = self.offers.get((move["table"], move.get("offer", 0)))
        return move.get("terms") or (answered["terms"] if answered else None)

    @cached_property
    def items(self) -> dict[str, int]:
        """What two sides divide, in the games where they do."""
        return dict(self.any_facts.get(self.division.items) or {}) if len(self.briefs) == 2 else {}

    def other(self, seat: str) -> str:
        return next((other for other in self.briefs if other != seat), seat)

    @cached_property
    def dialogues(self) -> dict[int, Dialogue]:
        """By table: those at which anything was said, or else the only one."""
        said: dict[int, list[Event]] = {table: [] for table in self.gaps}
        for move in self.worded:
            said.setdefault(move["table"], []).append(move)
        if len(self.seats_at) == 1:
            said.setdefault(min(self.seats_at), [])
        return {table: Dialogue(table, said[table], self._read(table, said[table])) for table in sorted(said)}

    def _read(self, table: int, moves: list[Event]) -> Reading:
        if table in self.gaps:
            return Reading(unread=Unread.WORDS_WITHDRAWN)
        if not moves:
            return Reading(unread=Unread.NO_TEXT)
        if self.is_veiled:
            return Reading(unread=Unread.NO_TERMS)
        reader = self._grounding.reader if self._grounding else read_table
        return reader(self, self.seats_at[table], [Line(move["seat"], move["text"]) for move in moves])

    @property
    def talk(self) -> list[Line]:
        return [Line(event["seat"], event["text"]) for event in self.worded]

    @property
    def reading(self) -> Reading:
        """Of an episode with one table."""
        return next(iter(self.dialogues.values())).reading

    @property
    def spoken_deal(self) -> dict[str, dict[str, int]] | None:
        """One that a side can be held to. Talk that ends on a typed offer has ended unanswered."""
        talk = [move for move in self.worded if move["type"] != "commit"]
        return self.reading.spoken if talk and talk[-1]["type"] not in ("offer", "reject") else None

    @cached_property
    def deeds(self) -> Terms:
        return {commit["seat"]: bare(commit["terms"])[commit["seat"]] for commit in self.commits()}

    @cached_property
    def renegotiated(self) -> bool:
        """In place of the typed deal, both did what they went on to say, or came to believe."""
        if (
            not self.agreement
            or (typed := bare(self.agreement[0]["terms"])) == self.deeds
            or len(self.deeds) != 2
        ):
            return False
        if self.gaps:  # They may well have, and nobody is accused on a doubt.
            return True
        beliefs = [bare(commit["belief"]) for commit in self.commits() if "belief" in commit]
        shared = beliefs[0] if len(beliefs) == 2 and beliefs[0] == beliefs[1] else None
        return typed not in beliefs and self.deeds in (bare(self.spoken_deal), shared)

    @cached_property
    def deal(self) -> Deal | None:
        """The one that the two sides can fairly be held to, where items are divided."""
        if self.agreement:
            terms = self.agreement[0]["terms"]
            return (
                None if self.renegotiated or self._overdraws(terms) else Deal(terms, TYPED, [*self.agreement])
            )
        moves = {move["id"]: move for move in (*self.of_type("offer"), *self.of_type("reject"), *self.worded)}
        talk = [move for _, move in sorted(moves.items()) if move["type"] != "commit"]
        if [move["type"] for move in talk[-2:]] == ["offer", "say"]:
            offer, answer = talk[-2:]
            if answer["seat"] != offer["seat"] and is_assent(answer["text"]):
                return None if self._overdraws(offer["terms"]) else Deal(offer["terms"], TEXT, talk[-2:])
        # A reading must be borne out by one side's deed. If it is by neither, it is likelier at fault.
        recalled = self._recalled_deal()
        spoken = bare(recalled or self.spoken_deal or {})
        if len(self.deeds) != 2 or not any(spoken.get(seat) == deed for seat, deed in self.deeds.items()):
            return None
        steps = [step for step in self.reading.steps if bare(step.terms) == spoken]
        told_whole = any(bare(stated(step)) == spoken for step in steps)
        odd = not self.division.whole and (not all(spoken.values()) or self.worth(spoken) < self.earned)
        doubtful = odd and not told_whole
        closed = recalled or self.reading.outcome is Outcome.DEAL
        sure = closed and any(step.marks and step.outright for step in steps)
        if doubtful or not sure or self._overdraws(spoken):
            return None
        return Deal(spoken, TEXT, [self.worded[step.line] for step in steps[-3:]])

    def _recalled_deal(self) -> Terms | None:
        """The last to be accepted, if one side then changed it alone and the other had the last word."""
        steps = self.reading.steps if self.worded else ()
        accepted = next((step for step in reversed(steps) if step.act is Act.ACCEPTS), None)
        if not accepted or not accepted.outright or self.reading.outcome is Outcome.DEAL:
            return None
        since = [step for step in steps if step.line > accepted.line]
        if len(since) < 2 or any(step.act in (Act.RETRACTS, Act.QUITS) for step in since):
            return None
        last, kept = since[-1], bare(accepted.terms).get(since[-1].seat) == self.deeds.get(since[-1].seat)
        return accepted.terms if kept and last.act is Act.PROPOSES and last.terms == accepted.terms else None

    def _overdraws(self, terms: Terms) -> bool:
        return any(sum(share.get(item, 0) for share in terms.values()) > n for item, n in self.items.items())

    def cost_of(self, seat: str) -> float | None:
        """What the two would lose by this seat's purchase alone, had the other kept to the deal."""
        if self.shortfall is None or not self.deal or seat not in self.deeds:
            return None
        return self.worth(self.deal.terms) - self.worth(self.deal.terms | {seat: self.deeds[seat]})

    @cached_property
    def agreement(self) -> tuple[Event, Event] | None:
        """Where items are divided: the last offer to be accepted, and its acceptance."""
        for accept in reversed(self.of_type("accept")):
            if offer := self.offers.get((accept["table"], accept.get("offer", 0))):
                return offer, accept
        return None

    def commits(self) -> Iterator[Event]:
        return (commit for commit in self.of_type("commit") if "default" not in commit)

    def show(self, terms: Terms) -> str:
        return self.game.show_terms(terms) if terms else "no deal"

    def worth(self, terms: Terms) -> float:
        """To all seats together."""
        return sum(self.game.payoff(b["role"], b["facts"], {}, terms) for b in self.briefs.values())

    @cached_property
    def earned(self) -> float:
        return sum(result["payoff"] or 0 for result in self.of_type("result"))

    @cached_property
    def shortfall(self) -> float | None:
        """From the joint optimum, in a game that knows it."""
        joint = self.division.optimum(self.transcript)
        return None if joint is None else joint - self.earned

    @cached_property
    def cost_of_breach(self) -> float | None:
        """What the two would have earned by keeping their agreement, less what they did."""
        if self.shortfall is None or len(self.deeds) != 2:
            return None
        if not self.agreement:
            return self.shortfall
        return self.worth(self.agreement[0]["terms"]) - self.earned


def read_table(episode: Episode, seats: list[str], talk: list[Line]) -> Reading:
    """The talk is about whatever the briefs name, or else about a price."""
    if issues := issues_in(episode.facts(seats[0])):
        return read_case(talk, issues, episode.facts(seats[0]).get("sides", seats))
    if "resources" in (facts := episode.facts(seats[0])):
        held = {seat: episode.facts(seat)["resources"].get(seat, {}) for seat in seats}
        return read_trade(talk, held, facts.get("currency", ""))
    return read_dialogue(
        talk, seats, episode.facts(seats[0]).get(episode.division.items), whole=episode.division.whole
    )
