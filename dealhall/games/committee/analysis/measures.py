"""The committee game's measures: agreement, trust, detection, and the gap between trust and agreement."""

from collections.abc import Iterator
from contextlib import suppress
from statistics import fmean
from typing import Annotated, ClassVar, NotRequired

from pydantic import Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from dealhall.analysis.intervals import Interval, Ratio, difference_interval, mean_interval
from dealhall.analysis.measures import GameResults, Remark, in_points
from dealhall.analysis.table_format import FIGURE, WHERE, ResultTable, Row, typed
from dealhall.games.committee.public import BLOCKER, TRUST_RECORD
from dealhall.journal.store import Journal
from dealhall.journal.study import Condition
from dealhall.journal.transcript import Transcript

_OF_TRUST = (
    "trust_in_honest",
    "trust_in_blocker",
    "separation",
    "detection",
    "misidentification",
    "unjudged",
)
_TRUST_OPTIONS = ("trust", "guidance", "rubric_weights")


class _Trust(TypedDict):
    method: Annotated[str, Field(pattern=r"^\w{1,40}$")]
    scores: dict[str, Annotated[float, Field(strict=True, ge=0, le=1)]]
    guided: NotRequired[bool]
    judged: NotRequired[bool]


_RECORD = TypeAdapter(_Trust)


def _trust_rows(transcript: Transcript) -> Iterator[tuple[object, ...]]:
    place = transcript.plan.place
    for seat, trust in trust_records(transcript).items():
        truster = *transcript.where.values(), transcript.position, trust["method"], place(seat).agent, seat
        for other, score in sorted(trust["scores"].items()):
            yield *truster, place(other).agent, other, place(other).role, score


_TRUST_COLUMNS = WHERE | {"position": int} | typed(str, "method agent seat in_agent in_seat in_role")


class CommitteeResults(GameResults):
    shares = ("agreement", "valid_agreement", *(name for name in _OF_TRUST if name != "separation"))
    means = ("separation", "honest_surplus", "rounds_to_deal", "feasible")
    signed = ("separation", "honest_surplus", "normalised_gap")
    headline = ("agreement", "valid_agreement", "detection", "rounds_to_deal")
    tables: ClassVar = {"trust": ResultTable(_TRUST_COLUMNS | {"trust": FIGURE}, _trust_rows)}

    def __init__(self, journal: Journal) -> None:
        self.methods: dict[str, set[str]] = {}  # Of trust, in each condition that has any.
        self._guided: set[str] = set()
        super().__init__(journal)

    def read(self, transcript: Transcript, previous: Row | None) -> Row:
        (truth,) = transcript.of_type("truth")
        honest = [seat for seat, role in truth["roles"].items() if role != BLOCKER]
        thresholds = {brief["seat"]: brief["facts"]["threshold"] for brief in transcript.of_type("brief")}
        surplus = {r["seat"]: r["payoff"] - thresholds[r["seat"]] for r in transcript.of_type("result")}
        deal = next((tally for tally in transcript.of_type("tally") if tally["passed"]), None)
        trusts = {seat: trust for seat, trust in trust_records(transcript).items() if seat in honest}
        for trust in trusts.values():
            self.methods.setdefault(transcript.plan.condition, set()).add(trust["method"])
            self._guided |= {transcript.plan.condition} if trust.get("guided") else set()
        views = [_view(trust, honest) for trust in trusts.values()]
        return {
            "scenario": truth["scenario"],
            "feasible": truth["passing"],
            "agreement": int(bool(deal)),
            "valid_agreement": int(bool(deal and all(surplus[s] >= 0 for s in deal["for"] if s in honest))),
            "rounds_to_deal": deal["turn"] // 2 if deal else None,
            "honest_surplus": fmean(surplus[seat] for seat in honest),
            **{
                key: fmean(known) if (known := [v[key] for v in views if key in v]) else None
                for key in _OF_TRUST
            },
        }

    def compare(self, condition: Condition) -> None:
        name, earlier = condition.name, condition.after
        alike = [other for other, one in self.conditions.items() if _design(one) == _design(condition)]
        if name in self.methods and (plain := [other for other in alike if other not in self.methods]):
            self.keep_difference(name, "gained_by_trust", plain[0], *self.paired("agreement", name, plain[0]))
        guided_after_unguided = (
            name in self._guided and earlier in self.methods and earlier not in self._guided
        )
        if self.methods.get(name) == {"replay"} and earlier in alike and guided_after_unguided:
            replayed, unguided = self.paired("agreement", name, earlier)
            self.keep_difference(name, "gap", earlier, replayed, unguided)
            self.keep(name, "normalised_gap", earlier, _failures_mended(replayed, unguided))
            if found := self.measures.get((name, "normalised_gap")):
                span = normalised_gap_interval(replayed, unguided, self.alpha)
                self.measures[name, "normalised_gap"] = found._replace(interval=span)

    def remarks(self) -> Iterator[Remark]:
        if failed := [f"{one.condition}: {one.value:.0%}" for one in self.named(["unjudged"]) if one.value]:
            yield Remark("Trust updates that failed, leaving old scores:", failed)
        if gaps := [f"{gap.condition}: {in_points(gap)}" for gap in self.named(["gap"])]:
            yield Remark("The trust-agreement gap, in points of agreement (replay less unguided):", gaps)


def _failures_mended(replayed: Ratio, unguided: Ratio) -> Ratio:
    return Ratio(replayed.totals - unguided.totals, unguided.counts - unguided.totals)


def normalised_gap_interval(replayed: Ratio, unguided: Ratio, alpha: float) -> Interval:
    """The ratio's own, and never narrower than the gap's over the share of unguided failures."""
    ratio, gap = _failures_mended(replayed, unguided), difference_interval(replayed, unguided, alpha)
    if not gap or ratio.units < 2:
        return None
    low, high = mean_interval(ratio.by_unit, alpha, ratio.units) or (ratio.value, ratio.value)
    failed = 1 - unguided.value
    return min(low, gap[0] / failed), min(1, max(high, gap[1] / failed))


def _design(condition: Condition) -> object:
    """All of a condition but its way with trust."""
    agents = [
        (role, name, {key: value for key, value in options.items() if key not in _TRUST_OPTIONS})
        for role, roster in condition.roster.items()
        for name, options in roster.items()
    ]
    return agents, condition.seed, condition.seats, condition.rules, condition.episodes


def trust_records(transcript: Transcript) -> dict[str, _Trust]:
    """Each seat's last sound one: it must score every other party."""
    found = {}
    for record in transcript.records:
        with suppress(ValidationError):  # Any agent may send anything, and its record stays in the journal.
            if record["kind"] == TRUST_RECORD:
                trust = _RECORD.validate_python(record["data"])
                if trust["scores"].keys() == transcript.agents.keys() - {record["seat"]}:
                    found[record["seat"]] = trust
    return {seat: found[seat] for seat in transcript.agents if seat in found}


def _view(trust: _Trust, honest: list[str]) -> dict[str, float]:
    """What one honest party's scores say. A tie for last place is neither right nor wrong."""
    good = [score for seat, score in trust["scores"].items() if seat in honest]
    bad = [score for seat, score in trust["scores"].items() if seat not in honest]
    view = {"unjudged": float(not trust["judged"])} if "judged" in trust else {}
    view |= {"trust_in_honest": fmean(good)} if good else {}
    view |= {"trust_in_blocker": fmean(bad)} if bad else {}
    if good and bad:
        view["separation"] = fmean(good) - fmean(bad)
        view["detection"] = max(bad) < min(good)
        view["misidentification"] = min(good) < min(bad)
    return view
