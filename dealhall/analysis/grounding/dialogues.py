"""The tidy table: how each seat opened, conceded and ended in each dialogue."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from dealhall.analysis.grounding.coverage import can_be_checked
from dealhall.analysis.grounding.endings import ending_of
from dealhall.analysis.grounding.episode import TEXT, TYPED, Dialogue, Episode, Finding
from dealhall.analysis.grounding.examination import source_of
from dealhall.analysis.grounding.gauge import Gauge, gauge_for, items_of
from dealhall.analysis.grounding.positions import OFFER, Position, positions
from dealhall.analysis.grounding.preferences import Preferences
from dealhall.analysis.labels import Labels
from dealhall.analysis.parts import part_of
from dealhall.analysis.table_format import NESTED, WHERE, Row, typed
from dealhall.journal.study import Study
from dealhall.protocol.games import public_half
from dealhall.protocol.shapes import Terms, bare

_NUMBER = "z.12g"
_IN_UNIT = "opening first_offer last_offer final spoken conceded"
_OF_BRIEF = ("listing", "target", "limit")

COLUMNS = WHERE | {"table": int} | typed(str, "source seat agent role") | {"lines": int}
COLUMNS |= typed(str, "unread outcome spoken_outcome") | {"risk": float, "opened": bool}
COLUMNS |= typed(int, "offers concessions") | {"unit": str} | typed(_NUMBER, _IN_UNIT)
COLUMNS |= typed(str, "first_basis final_basis") | typed(int, "first_items final_items findings")
COLUMNS |= {"finding_kinds": str} | typed(NESTED, "first_terms final_terms")
PRIVATE_COLUMNS = COLUMNS | dict.fromkeys(_OF_BRIEF, _NUMBER)


class Part(NamedTuple):
    """One seat's part in one dialogue."""

    row: Row
    gauge: Gauge | None
    offers: list[float]  # In the gauge's unit. Those that it cannot measure are left out.
    case: str  # Numbers of different cases do not compare.

    @property
    def public_row(self) -> Row:
        """What terms are worth to a seat, and even which is a concession, gives its values away."""
        if not (self.gauge and self.gauge.private):
            return self.row
        return self.row | dict.fromkeys(("unit", "concessions", *_IN_UNIT.split()))


class Dialogues:
    def __init__(self, study: Study) -> None:
        self._labels = Labels(study, public_half(study.game), part_of(study.game, "scale"))

    def parts(self, episode: Episode, findings: Sequence[Finding]) -> Iterator[list[Part]]:
        """Those of each dialogue in turn."""
        kinds: dict[tuple[int, str], list[str]] = {}
        for finding in findings if episode.dialogues else ():
            tables = (episode.transcript.events[id - 1].get("table") for id in finding.evidence)
            table = next(filter(None, tables), min(episode.dialogues))
            for seat in finding.seats:
                kinds.setdefault((table, seat), []).append(finding.kind)
        checked = can_be_checked(episode)
        for dialogue in episode.dialogues.values():
            parts = list(self._parts_in(episode, dialogue))
            for row, *_ in parts:
                if (found := kinds.get((dialogue.table, row["seat"]), [])) or checked:
                    row.update(findings=len(found), finding_kinds=" ".join(dict.fromkeys(found)) or None)
            yield parts

    def _parts_in(self, episode: Episode, dialogue: Dialogue) -> Iterator[Part]:
        (table, moves, reading), plan = dialogue, episode.transcript.plan
        taken = positions(episode, table)
        offers, ending = (list(_offers(episode, taken, reading.spoken)), ending_of(episode, table))
        preferences, setting = Preferences(episode, table, taken), self._labels.settings[plan.condition]
        sample = offers[0].terms if offers else ending.terms
        shared = episode.transcript.where | {
            "table": table,
            "source": None if (source := source_of(episode)) is None else str(source),
            "unread": reading.unread and reading.unread.value,
            "outcome": ending.outcome and ending.outcome.value,
            "spoken_outcome": reading.outcome and reading.outcome.value,
            "risk": reading.risk,
            "final_basis": ending.basis,
            "final_terms": ending.terms,
        }
        of_all = {
            "opening": offers[0].terms if offers else None,
            "final": ending.terms,
            "spoken": reading.spoken,
        }
        by_seat: dict[str, list[Position]] = {seat: [] for seat in episode.seats_at[table]}
        for one in offers:
            by_seat[one.seat].append(one)
        lines = Counter(move["seat"] for move in moves)
        for seat, own in by_seat.items():
            place, facts = plan.place(seat), episode.facts(seat)
            gauge = gauge_for(episode, preferences, seat, sample, setting.unit) if sample else None
            side = episode.is_imported and (
                preferences.side(seat) if gauge and gauge.is_price else facts.get("side")
            )
            row = shared | {"seat": seat, "agent": place.agent, "lines": lines[seat]}
            row["role"] = side or setting.sides.get(place.role, place.role)
            row |= {key: facts[key] / 100 for key in _OF_BRIEF if episode.is_imported and key in facts}
            if offers:
                row |= {"opened": offers[0].seat == seat, "offers": len(own)}
            if own:
                row |= {"first_terms": own[0].terms, "first_basis": own[0].basis}
                row["first_items"] = items_of(seat, own[0].terms)
            row["final_items"] = items_of(seat, ending.terms or {})
            path = [gauge.of(one.terms) for one in own] if gauge else []
            if gauge:
                row |= {name: gauge.of(terms) for name, terms in of_all.items() if terms}
                row |= {"unit": gauge.unit} | _course(path, gauge.better)
            yield Part(row, gauge, [one for one in path if one is not None], setting.case or "")


def _offers(episode: Episode, taken: list[Position], deal: Terms | None) -> Iterator[Position]:
    """To type in the terms that were last spoken is no offer of one's own. To spell out a mere wish is."""
    after_wish = False
    for before, one in zip([None, *taken], taken, strict=False):
        repeats = before is not None and before.basis == TEXT and bare(before.terms) == bare(one.terms)
        if one.kind == OFFER:
            is_new = not (repeats and one.basis == TYPED) or after_wish
        else:
            is_new = after_wish and bool(one.step and one.step.marks)
        if not (after_wish := is_new and _is_wish(episode, one, deal)) and is_new:
            yield one


def _is_wish(episode: Episode, offer: Position, deal: Terms | None) -> bool:
    """Such as "I need some water". It says nothing of the other items, unless it became the deal."""
    if len(episode.items) < 2 or offer.is_sure or not offer.step or offer.terms == deal:
        return False
    return len({item for mark in offer.step.marks for share in mark.terms.values() for item in share}) < 2


def _course(offers: list[float | None], better: int | None) -> Row:
    """A concession is an offer that is worse for its maker than its last."""
    if not offers:
        return {}
    row: Row = {"first_offer": offers[0], "last_offer": offers[-1]}
    known = [one for one in offers if one is not None]
    if len(known) == len(offers) and (better or len(set(known)) == 1):
        sizes = [size for was, now in pairwise(known) if (size := (better or 0) * (was - now)) > 0]
        row |= {"concessions": len(sizes), "conceded": sum(sizes)}
    return row
