"""Puts the differences that the blocks support into words, the largest first."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dealhall.analysis.diagnosis.contrast import Contrast, Gap
from dealhall.analysis.diagnosis.examples import Example, example_of
from dealhall.analysis.diagnosis.record import FirstError, Record
from dealhall.analysis.diagnosis.traits import CHOICE, ERROR, RESULT, Trait
from dealhall.analysis.labels import figure, opening, places_for
from dealhall.journal.plan import AgentId

_LEAST = 0.02  # Of a trait's range. A smaller difference is not worth a sentence, however certain.
_THIN_MARGIN = 0.15  # Where both get less of what was to be had, a few points of it are still much.
_MOST_OF_IT = 0.75  # Of the whole shortfall. Then the opponent explains more than any habit does.


class Difference(NamedTuple):
    heading: str  # Empty if it is no weakness.
    size: float
    gap: Gap
    contrast: Contrast

    @property
    def is_error(self) -> bool:
        return is_error(self.gap)

    @property
    def first_error(self) -> FirstError | None:
        contrast, name = self.contrast, self.gap.trait.name if self.gap.trait else ""
        keys = ((one.condition, AgentId(contrast.agent, one.role), name) for one in contrast.matches)
        return next(filter(None, map(contrast.record.errors.get, keys)), None)

    def words(self, rivals_name: str | None) -> str:
        """A clause, with the rival's figure too if it is given a name."""
        gap, record = self.gap, self.contrast.record
        own, rival = (show(record, gap, value) for value in (gap.own, gap.rival))
        if gap.trait:
            own += " of what was to be had" * (gap.trait.form == "worth" and bool(record.part.span))
            words = in_words(record, gap.trait.words, own) + " there" * bool(gap.opponent)
        else:
            words = f"its mean {'score' if record.is_pooled else 'payoff'} there is {own}"
        return f"{words}, against {rival} for {rivals_name}" if rivals_name else words


def is_error(gap: Gap) -> bool:
    return gap.trait is not None and gap.trait.weight == ERROR


def in_words(record: Record, words: str, value: str = "") -> str:
    episodes = f"{record.part.episode}s"
    return words.format(value, episodes=episodes, Episodes=opening(episodes))


def is_share(record: Record, trait: Trait | None) -> bool:
    if trait is None:
        return record.is_pooled
    return trait.form == "share" or (trait.form == "worth" and bool(record.part.span))


def show(record: Record, gap: Gap, value: float | None, sign: str = "") -> str:
    """A value in the gap's unit, with enough decimals to tell its two figures apart."""
    if value is None:
        return "·"
    if is_share(record, gap.trait):
        return figure(100 * value, int(0 < abs(gap.difference or 0) < 0.02), sign) + "%" * (not sign)
    if gap.trait and gap.trait.form == "turn":
        return figure(value, 1, sign)
    fractional = record.results.game.fractional
    return figure(value, places_for([gap.own or 0, gap.rival or 0]) if fractional else 2, sign)


def differences(contrast: Contrast, alpha: float) -> Iterator[Difference]:
    record = contrast.record
    shown = {gap.trait.name for gap in contrast.traits if gap.trait and gap.is_shown(alpha)}
    if shown & {"deals", "all_dropped"}:  # Either says why it has fewer matches.
        shown.discard("matched")
    for gap in contrast.traits:
        if (trait := gap.trait) and trait.name in shown and gap.difference:
            size = abs(gap.difference)
            if trait.form == "turn":
                size /= max(record.turns[match.condition] for match in contrast.matches)
            elif trait.form == "worth" and record.part.span:
                size /= max(abs(gap.own or 0), abs(gap.rival or 0), _THIN_MARGIN)
            elif not is_share(record, trait):
                size /= max(abs(gap.own or 0), abs(gap.rival or 0))
            if size >= _LEAST or is_error(gap):
                heading = trait.more if gap.difference > 0 else trait.less
                yield Difference(heading, trait.weight * min(size, 1), gap, contrast)
    for gap in contrast.opponents:
        if gap.opponent and gap.is_shown(alpha) and (size := abs(gap.relative)) >= _LEAST:
            size = RESULT * min(size, 1) + CHOICE * (gap.part_of_all >= _MOST_OF_IT)
            yield Difference(f"It does worse with {gap.opponent.agent}", size, gap, contrast)


class Finding(NamedTuple):
    heading: str
    differences: list[Difference]  # The largest, and any others under its heading in the same contrast.
    also: list[Contrast]  # The others in which it holds.

    @property
    def contrast(self) -> Contrast:
        return self.differences[0].contrast

    def example(self) -> Example | None:
        """It reads the journal."""
        return example_of(self.contrast, self.differences[0].gap)


def gather(found: Iterable[Difference]) -> list[Finding]:
    """One for each heading, the largest first. Those with no heading are kept apart by trait and sign."""
    findings: dict[object, Finding] = {}
    for one in sorted(found, key=lambda one: -one.size):
        key = one.heading or (one.gap.trait, (one.gap.difference or 0) > 0)
        if not (finding := findings.get(key)):
            findings[key] = Finding(one.heading, [one], [])
        elif one.contrast is finding.contrast:
            finding.differences.append(one)
        elif one.contrast not in finding.also:
            finding.also.append(one.contrast)
    return list(findings.values())
