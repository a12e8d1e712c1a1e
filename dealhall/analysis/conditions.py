"""Sets the conditions of a live event against each other, with the market as the independent group."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dealhall.analysis.groups import GroupComparison, Measured, compare, group_means
from dealhall.analysis.labels import USUAL_PLACES, Labels, figure, opening, places_for
from dealhall.analysis.measures import GameResults
from dealhall.analysis.parts import part_of
from dealhall.journal.outcomes import Outcome, outcomes
from dealhall.journal.plan import STAND_IN
from dealhall.journal.store import Journal
from dealhall.protocol.games import listed, public_half

PAYOFF, MATCH_RATE = "payoff", "match_rate"
_VERDICTS = {"tie": "not shown to differ", "too_few": "too few groups to test"}
_MOST_LINES, _MOST_NAMED = 4, 6


class Size(NamedTuple):
    """It counts only episodes that were a person's own."""

    condition: str
    groups: int
    people: int
    episodes: int


class Worded(NamedTuple):
    what: str
    mean: str
    against_mean: str
    difference: str
    interval: str
    verdict: str


class BetweenConditions:
    """People's own results are one family of tests, and the game's measures are another."""

    def __init__(self, journal: Journal, of_game: GameResults | None) -> None:
        study = journal.header.study  # With the conditions that nobody has played.
        self._game, self._alpha = public_half(study.game), study.statistics.alpha
        self._labels = Labels(study, self._game, part_of(study.game, "scale"))
        self._own = [
            one
            for one in outcomes(journal)
            if one.person and one.agent != STAND_IN and one.payoff is not None
        ]
        names = [condition.name for condition in study.conditions]
        self.sizes = [self._size(name) for name in names]
        pays_wins = bool(of_game and of_game.pays_wins)
        of_people = [*([] if pays_wins else self._payoffs()), *self._match_rates()]
        self.of_people = compare(of_people, names, self._alpha)
        self.of_game = compare(_measures(of_game) if of_game else (), names, self._alpha)
        self.comparisons = [*self.of_people, *self.of_game]

    def _size(self, condition: str) -> Size:
        own = [one for one in self._own if one.condition == condition]
        groups, people, episodes = ({getattr(o, key) for o in own} for key in ("block", "person", "episode"))
        return Size(condition, len(groups), len(people), len(episodes))

    def _by_side(self, *, with_unit: bool) -> Iterator[tuple[str, list[Outcome]]]:
        sides: dict[tuple[str, str], list[Outcome]] = {}
        for one in self._own:
            unit = self._labels.settings[one.condition].unit if with_unit else ""
            sides.setdefault((self._labels.side(one.condition, one.role), unit), []).append(one)
        return ((side, own) for (side, _), own in sides.items())

    def _payoffs(self) -> list[Measured]:
        scale = 10**self._game.decimals
        return [
            Measured(PAYOFF, side, group_means((one.condition, one.block, one.payoff / scale) for one in own))
            for side, own in self._by_side(with_unit=True)
        ]

    def _match_rates(self) -> list[Measured]:
        """Where all sides sit at one table, they share its outcome, and it is tested once."""

        def rate(side: str, own: Sequence[Outcome]) -> Measured:
            return Measured(
                MATCH_RATE, side, group_means((o.condition, o.block, o.matched) for o in own), True
            )

        endings = {(one.episode, one.matched) for one in self._own}
        sides = list(self._by_side(with_unit=False))
        if len(sides) > 1 and len(endings) == len(dict(endings)):
            return [rate("", self._own)]
        return [rate(*side) for side in sides]

    def worded(self, one: GroupComparison) -> Worded:
        fine = self._game.fractional or one.measure != PAYOFF
        places = places_for([one.mean, one.against_mean]) if fine else USUAL_PLACES

        def shown(value: float, sign: str = "") -> str:
            return f"{figure(100 * value, 1, sign)}%" if one.is_share else figure(value, places, sign)

        what = {MATCH_RATE: f"share {self._game.matched_word}"}.get(
            one.measure, one.measure.replace("_", " ")
        )
        span = " to ".join(shown(end, "+") for end in one.interval or ())
        figures = shown(one.mean), shown(one.against_mean), shown(one.difference, "+"), span
        verdict = _VERDICTS.get(one.verdict, f"{one.verdict} in {one.condition}")
        return Worded(opening(what) + f" as {one.side}" * bool(one.side), *figures, verdict)

    @property
    def groups_in_words(self) -> str:
        counts = [size.groups for size in self.sizes]
        each = listed([f"{size.groups} in {size.condition}" for size in self.sizes])
        if len(counts) > _MOST_NAMED:
            each = f"from {min(counts)} to {max(counts)} in each of {len(counts)} conditions"
        return f"Conditions are compared by independent groups of people (markets): {each}."

    def in_short(self) -> list[str]:
        """The count of groups, and then the differences that are shown, or why none is."""
        shown = [one for one in self.comparisons if one.verdict in ("higher", "lower")]
        lines = [self.groups_in_words]
        for one in shown[:_MOST_LINES]:
            words = self.worded(one)
            lines.append(
                f"{words.what} is significantly {one.verdict} in {one.condition} than in {one.against}: "
                f"{words.mean} against {words.against_mean}."
            )
        untested = sum(one.verdict == "too_few" for one in self.comparisons)
        if untested == len(self.comparisons):
            return [*lines, "That is too few groups for any verdict."]
        rest = {
            "with a significant difference": len(shown[_MOST_LINES:]),
            "with no significant difference": len(self.comparisons) - len(shown) - untested,
            "with too few groups for a verdict": untested,
        }
        if counts := [f"{count} {words}" for words, count in rest.items() if count]:
            lines.append(f"{'Other comparisons' if shown else 'Comparisons'}: {listed(counts)}.")
        return lines


def _measures(of_game: GameResults) -> Iterator[Measured]:
    for name in (*of_game.shares, *of_game.means):
        ratios = {condition: of_game.ratio(condition, name) for condition in of_game.conditions}
        values = (
            (condition, block, total / count)
            for condition, ratio in ratios.items()
            for block, (total, count) in enumerate(zip(*ratio, strict=True))
            if count
        )
        yield Measured(name, "", group_means(values), name in of_game.shares)
