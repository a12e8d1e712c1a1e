"""The tidy table of an event: a row for each person and episode. The manual explains its columns."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from dealhall.analysis import groups
from dealhall.analysis.deals import DEALS
from dealhall.analysis.results import Results
from dealhall.analysis.table_format import NESTED, Columns, ResultTable, Row, typed
from dealhall.hosted.participants import Answers
from dealhall.hosted.participation import PAID, Part
from dealhall.hosted.progress import Progress
from dealhall.hosted.timing import times_of
from dealhall.journal.entries import Kind
from dealhall.journal.plan import STAND_IN, Place
from dealhall.journal.store import Journal
from dealhall.journal.transcript import Transcript, transcripts
from dealhall.protocol.registry import short_name
from dealhall.protocol.shapes import MOVE_TYPES

_NUMERIC = ("scale", "number")
_UNDONE = ("released", "superseded", "withdrawn")  # The fates of deals that did not stand at the end.
_WHOSE = {"no_move": "idle", "no_turn": "idle"}
_PARTNER_KINDS = {"own": "person", "stand_in": "program"}


class Private(NamedTuple):
    """What the tables need of a person that the journal does not hold."""

    stage: str
    left_after: int | None
    answers: Answers


class _Partner(NamedTuple):
    name: str
    kind: str
    person: int | None  # Only if they played in it.


def _whose(part: Part) -> str:
    return _WHOSE.get(part.credit, part.credit)


class PeopleData:
    def __init__(self, journal: Journal, private: Mapping[int, Private]) -> None:
        assert journal.header.study.people
        self._journal, self._settings = journal, journal.header.study.people
        self._results, self._progress = Results(journal), Progress.of(journal)
        self._private = {n: one for n, one in private.items() if n not in journal.header.withdrawn}

    @cached_property
    def rows(self) -> list[Row]:
        deals, times, rows = defaultdict[int, list[Row]](list), times_of(self._journal), []
        for deal in (deal for deal in DEALS.rows(self._results) if isinstance(deal, dict)):
            deals[deal["episode"]] += [deal] * (deal["fate"] not in _UNDONE)
        for transcript in transcripts(self._journal):
            for seat, part in self._progress.people_in[transcript.number].items():
                if part.over and part.place.person not in self._journal.header.withdrawn:
                    own = [deal for deal in deals[part.episode] if seat in deal["seats"]]
                    row = self._of_seat(transcript, part) | times[part.episode, seat]._asdict()
                    rows.append(row | self._of_partners(transcript, seat, own) | self._of_deals(own))
        return sorted(rows, key=lambda row: (row["person"], row["episode"]))

    def _of_seat(self, transcript: Transcript, part: Part) -> Row:
        place, market = part.place, self._progress.market_of[part.place.person]
        result = next(one for one in transcript.of_type("result") if one["seat"] == place.seat)
        position = part.episode - market.first
        row = {
            "person": place.person,
            "market": market.number,
            "condition": part.condition,
            "part": position // market.length + 1,
            "round": position + 1,
            "episode": part.episode,
            "seat": place.seat,
            "role": place.role,
            "side": self._results.labels.side(part.condition, place.role),
            "whose": _whose(part),
            "moves": part.moves,
            "committed": [c["terms"] for c in transcript.of_type("commit") if c["seat"] == place.seat]
            or None,
            "matched": result["matched"],
            "payoff": part.payoff and part.payoff / 10**self._results.game.decimals,
        }
        if private := self._private.get(place.person):
            stayed = private.left_after is None or position < private.left_after
            row["in_earnings"] = stayed and part.credit in PAID and part.payoff is not None
            row["stage"] = private.stage
            row |= {f"survey_{name}": answer for name, answer in private.answers.items()}
        return row

    def _of_partners(self, transcript: Transcript, seat: str, deals: Sequence[Row]) -> Row:
        brief = next(one for one in transcript.of_type("brief") if one["seat"] == seat)
        parts, row = self._progress.people_in[transcript.number], dict[str, object]()
        for column, tables in (("partner", brief["tables"]), ("deal_partner", deals)):
            seats = {other for table in tables for other in table["seats"]} - {seat}
            places = (place for place in transcript.plan.places if place.seat in seats)
            if others := [self._partner(transcript.number, place, parts.get(place.seat)) for place in places]:
                row[column] = "; ".join(sorted(one.name for one in others))
                row[f"{column}_kind"] = others[0].kind if len({o.kind for o in others}) == 1 else "mixed"
                row[f"{column}_person"] = others[0].person if len(others) == 1 else None
        return row

    @cached_property
    def _stood_in(self) -> dict[tuple[int, str], set[str]]:
        """By episode and seat, the programs that moved in it, where the study has a stand-in of its own."""
        own = {one.agent.role: one.agent.name for one in self._journal.header.study.stand_ins}
        firsts = {episode: plan.first for plan in self._results.plans for episode in plan.episodes}
        holders, found = dict[tuple[int, str], str](), defaultdict[tuple[int, str], set[str]](set)
        for kind, episode, body, *_ in self._journal.of_episodes(range(2**62)) if own else ():
            if kind == Kind.TAKEOVER:
                name = self._built_in(body["role"]) if body["agent"] == STAND_IN else own[body["role"]]
                holders[body["block"], body["seat"]] = name
            elif kind == Kind.TURN:
                for seat in {e["seat"] for e in body if e["type"] in MOVE_TYPES and "default" not in e}:
                    if holder := holders.get((firsts[episode], seat)):
                        found[episode, seat].add(holder)
            elif kind == Kind.OUTCOME:  # If none moved, it is whichever held the seat last.
                for seat in (one["seat"] for one in body if (firsts[episode], one["seat"]) in holders):
                    found.setdefault((episode, seat), {holders[firsts[episode], seat]})
        return found

    def _built_in(self, role: str) -> str:
        return short_name(self._settings.stand_in.get(role, ""))

    def _partner(self, episode: int, place: Place, part: Part | None) -> _Partner:
        programs = self._stood_in.get((episode, place.seat)) or [self._built_in(place.role)]
        stand_in = f"{STAND_IN} ({' and '.join(sorted(programs))})"
        if not part:
            return _Partner(stand_in if place.agent == STAND_IN else place.agent, "program", None)
        person, whose = f"person {place.person}", _whose(part)
        names = {"shared": f"{person} and {stand_in}", "stand_in": f"{stand_in} for {person}"}
        played = place.person if part.credit in PAID else None
        return _Partner(names.get(whose, person), _PARTNER_KINDS.get(whose, whose), played)

    def _of_deals(self, deals: Sequence[Row]) -> Row:
        """Where a table makes one deal at most, its terms also get a column each."""
        game, terms = self._results.game, [deal["terms"] for deal in deals]
        row = {"deals": len(deals), "deals_kept": sum(deal["kept"] for deal in deals), "terms": terms or None}
        if len(terms) == 1 and game.table_kind.deal_is_final:
            for name, value in terms[0].items():
                row[f"term_{name}"] = (
                    value / 10**game.decimals if game.decimals and name == "price" else value
                )
        return row

    def more_columns(self) -> Columns:
        game, terms = self._results.game, dict[str, set[type]]()
        for name, value in (cell for row in self.rows for cell in row.items() if cell[0].startswith("term_")):
            terms.setdefault(name, set()).add(type(value))
        kinds: dict[str, type | str] = {"scale": int, "number": ".15g"}
        return (
            {"payoff": ".15g" if game.fractional else f".{game.decimals}f"}
            | {name: _kind_of(terms[name]) for name in sorted(terms)}
            | {f"survey_{one.name}": kinds.get(one.kind, str) for one in self._settings.survey}
        )

    @property
    def compares_answers(self) -> bool:
        numeric = any(question.kind in _NUMERIC for question in self._settings.survey)
        return numeric and len(self._journal.header.study.conditions) > 1

    def survey_comparisons(self) -> Iterator[Row]:
        study, market_of = self._journal.header.study, self._progress.market_of
        seated = [(market_of[n], one.answers) for n, one in self._private.items() if n in market_of]
        family = []
        for name in (question.name for question in self._settings.survey if question.kind in _NUMERIC):
            given = ((m.condition, m.number, answers.get(name)) for m, answers in seated)
            means = groups.group_means((c, group, float(one)) for c, group, one in given if one is not None)
            family.append(groups.Measured(name, "", means))
        conditions = [condition.name for condition in study.conditions]
        return (one.row for one in groups.compare(family, conditions, study.statistics.alpha))


def _kind_of(types: set[type]) -> type | str:
    return ".15g" if types <= {int, float} else NESTED if types & {dict, list} else str


PERSON_EPISODES = ResultTable[PeopleData](
    {"person": int, "market": int, "condition": str, **typed(int, "part round episode")}
    | typed(str, "seat role side whose partner partner_kind")
    | {"partner_person": int, "moves": int, **typed("z.3f", "reading_seconds seconds episode_seconds")}
    | {"interrupted": bool, **typed(int, "deals deals_kept"), **typed(str, "deal_partner deal_partner_kind")}
    | {"deal_partner_person": int, **typed(NESTED, "terms committed"), "matched": bool, "payoff": float}
    | {"in_earnings": bool, "stage": str},
    lambda data: data.rows,
    PeopleData.more_columns,
)
SURVEY_COMPARISONS = ResultTable(
    {name: kind for name, kind in groups.COLUMNS.items() if name != "side"}, PeopleData.survey_comparisons
)
