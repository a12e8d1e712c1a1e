"""An episode as one seat saw it: what the hub's own routing tells that seat, and what the seat wrote."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from dealhall.analysis.bundles.masking import Mask
from dealhall.base.errors import UserError, suggest
from dealhall.journal.block import PRIVATE, route
from dealhall.journal.header import Header, RunKind
from dealhall.journal.outcomes import Incident
from dealhall.journal.plan import Place, Plan
from dealhall.journal.store import Journal
from dealhall.journal.transcript import Narrator, Transcript, transcripts
from dealhall.market.table import Table
from dealhall.protocol import REFEREE
from dealhall.protocol.games import Public
from dealhall.protocol.shapes import Event

_NO_VIEWS = {
    RunKind.IMPORT: "An imported run does not record who was told what",
    RunKind.FORK: "In a fork, one seat may have had two agents",
}


@dataclass(frozen=True)
class SeatView:
    """It holds no plan and no study, so nothing made from it can give those away."""

    agent: str
    episode: int
    seat: str
    role: str
    events: list[Event]
    records: list[dict[str, Any]]

    def lines(self, game: Public, *, whole_records: bool, only_table: int | None = None) -> Iterator[str]:
        named = [seat for table in self.events[0]["tables"] for seat in table["seats"]]
        aliases = dict.fromkeys([self.seat, *named, *(e["seat"] for e in self.events if "seat" in e)])
        places = tuple(Place(seat, "", self.agent * (seat == self.seat), 0) for seat in aliases)
        records = [{"seat": self.seat, **record} for record in self.records]
        transcript = Transcript(
            self.episode, Plan("", 0, self.episode, 1, 0, {}, places), self.events, records
        )
        title = f"Episode {self.episode}: {game.name}, as {self.seat} saw it"
        return Narrator(transcript, game, whole_records=whole_records).lines(title, only_table)


class Viewpoint:
    """The views of some of a run's agents."""

    def __init__(self, header: Header, agents: Collection[str]) -> None:
        if why := _NO_VIEWS.get(header.kind):
            raise UserError(f"{why}, so it cannot be held to one agent's view.")
        self.agents = set(agents)
        known = {entrant.name for entrant in header.study.programs if entrant.role != REFEREE}
        if (name := min(self.agents - known, default=None)) is not None:
            if any(entrant.human and entrant.name == name for entrant in header.study.agents):
                raise UserError(f"All the people of an event share the name {name!r}, so it has no one view.")
            raise UserError(f"This run has no agent {name!r}. {suggest(name, sorted(known))}")
        self.mask = Mask(header.study.agents)

    def of_run(self, journal: Journal) -> Iterator[SeatView]:
        return (view for one in transcripts(journal, self.agents) for view in self.of_episode(one))

    def of_episode(self, transcript: Transcript) -> Iterator[SeatView]:
        """An agent that sat in two roles has two, since each role is a process of its own."""
        briefed = (table for brief in transcript.of_type("brief") for table in brief["tables"])
        tables = {table["table"]: Table(table["table"], tuple(table["seats"])) for table in briefed}
        seen = route(transcript.events, [*transcript.agents, REFEREE], tables, own=PRIVATE)
        for place in transcript.plan.places:
            if place.agent in self.agents:
                events = [self._masked(event) for event in seen[place.seat]]
                own = (record for record in transcript.records if record["seat"] == place.seat)
                records = [self.mask({"kind": one["kind"], "data": one["data"]}) for one in own]
                yield SeatView(place.agent, transcript.number, place.seat, place.role, events, records)

    def incidents(self, found: list[Incident]) -> list[Incident]:
        own = (one for one in found if one.agent in self.agents and one.role != REFEREE)
        return [one._replace(detail=self.mask(one.detail)) for one in own]

    def _masked(self, event: Event) -> Event:
        if "note" in event or "reason" in event:
            event = event | {key: self.mask(event[key]) for key in ("note", "reason") if key in event}
        return event | {"text": self.mask.without_keys(event["text"])} if "text" in event else event
