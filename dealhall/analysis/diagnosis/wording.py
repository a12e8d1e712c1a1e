"""A page's main sentences, the same in the terminal and in HTML."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from dealhall.analysis.diagnosis.contrast import Contrast, Match
from dealhall.analysis.diagnosis.findings import Finding
from dealhall.analysis.diagnosis.pages import MOST_FINDINGS, Page, Standing
from dealhall.analysis.diagnosis.record import FEWEST_UNITS
from dealhall.analysis.grounding.coverage import counted
from dealhall.analysis.labels import figure, opening, places_for
from dealhall.protocol.games import listed

if TYPE_CHECKING:
    from dealhall.analysis.results import Results

_MOST_PLACES_NAMED = 3
_VERDICTS = {"better": "better", "worse": "worse", "tie": "not shown to differ", "too_few": "too few blocks"}


class Wording:
    """A `shareable` one names no condition, which no seat is told, and has nothing of others' errors."""

    def __init__(self, results: "Results", *, shareable: bool = False) -> None:
        self._results, self.shareable = results, shareable
        self._numbers = {one.name: number for number, one in enumerate(results.study.conditions, start=1)}

    def place(self, match: Match) -> str:
        labels, name = self._results.labels, match.condition
        side = labels.side(name, match.role).replace("_", " ")
        if (name == f"as_{match.role}" and not self.shareable) or len(self._numbers) == 1:
            return f"as {side}"
        return f"as {side} in {f'condition {self._numbers[name]}' if self.shareable else name}"

    def where(self, contrast: Contrast) -> str:
        return "over all cases" if contrast.by_case else self.place(contrast.matches[0])

    def headline(self, page: Page) -> str:
        standings = (
            page.standings[:1] if page.standings and page.standings[0].contrast.by_case else page.standings
        )
        if not standings:
            return f"{page.agent} has no scored episode beside a rival, so there is nothing to compare."
        verdicts = Counter(one.verdict for one in standings)
        if page.earlier:
            return self._of_versions(page, verdicts)
        leads = sum(not one.is_behind for one in standings)
        if len(standings) == 1:
            rival = standings[0].contrast.rival
            if leads:
                return f"No agent does better than {page.agent}. It is set beside the next best, {rival}."
            how = "does worse than" if verdicts["worse"] else "is not shown to do worse than"
            return f"{page.agent} {how} the leader, {rival}."
        behind = len(standings) - leads - verdicts["worse"]
        parts = [f"does worse than the leader on {verdicts['worse']}"] * bool(verdicts["worse"])
        parts += [f"is not shown to do worse than the leader on {behind}"] * bool(behind)
        parts += [f"leads on {leads}"] * bool(leads)
        return f"Of its {len(standings):,} leaderboards, {page.agent} {listed(parts)}."

    @staticmethod
    def _of_versions(page: Page, verdicts: Counter[str]) -> str:
        better, worse, total = verdicts["better"], verdicts["worse"], len(page.standings)
        if better and worse:
            scope = f"in {better} of {total} settings, and worse in {worse}"
            return f"{page.agent} is better than {page.earlier} {scope}."
        if count := better or worse:
            how, other = ("better", "worse") if better else ("worse", "better")
            scope = f" in {count} of {total} settings, and is shown to be {other} in none" * (count < total)
            return f"{page.agent} is {how} than {page.earlier}{scope}."
        gaps = [one.contrast.payoff for one in page.standings]
        if all(gap.units and not gap.differences.round(9).any() for gap in gaps):
            return f"{page.agent} and {page.earlier} earned exactly the same in every block."
        if verdicts["too_few"] == total:
            return f"There are too few blocks to tell {page.agent} from {page.earlier}. Give more --blocks."
        return f"{page.agent} is not shown to do better or worse than {page.earlier}."

    def result(self, standing: Standing) -> str:
        """Its payoff less the rival's."""
        contrast = standing.contrast
        if standing.difference is None:
            return f"It shared no block with {contrast.rival}."
        scores = contrast.payoff.own or 0, contrast.payoff.rival or 0
        places = places_for(scores) if self._results.game.fractional else 2
        value, *ends = (figure(one, places, "+") for one in (standing.difference, *(standing.interval or ())))
        unit = "in score" if contrast.by_case else self.unit(contrast.matches[0])
        span = f" ({' to '.join(ends)})" * bool(ends)
        shared = counted(contrast.units, "case" if contrast.by_case else "block")
        return f"{value}{span} {unit} beside {contrast.rival}, on {shared}: {_VERDICTS[standing.verdict]}."

    def unit(self, match: Match) -> str:
        return self._results.labels.settings[match.condition].unit

    def amount(self, match: Match, payoff: float) -> str:
        game = self._results.game
        places = game.decimals or (0 if payoff == round(payoff) else places_for([payoff]))
        return f"{figure(payoff, places)} {self.unit(match)}"

    def finding(self, finding: Finding) -> str:
        """What follows its heading."""
        clauses = (
            one.words(with_rival=not (self.shareable and one.is_error)) for one in finding.differences[:2]
        )
        words = f"{opening(self.where(finding.contrast))}, {', and '.join(clauses)}."
        also = [self.where(one) for one in finding.also]
        if len(also) > _MOST_PLACES_NAMED:
            return f"{words} The same holds in {len(also):,} other settings."
        return f"{words} The same holds {listed(also)}." if also else words

    def nothing_found(self, page: Page) -> str:
        if not page.standings or not (page.earlier or any(one.is_behind for one in page.standings)):
            return ""
        if not page.is_tested:
            return (
                f"It takes {FEWEST_UNITS} shared blocks to name any difference in play, and there are fewer."
            )
        return f"The blocks show no sizeable {'change' if page.earlier else 'weakness'} in its play."

    def lines(self, page: Page) -> Iterator[str]:
        """For a terminal."""
        yield self.headline(page)
        for standing in page.standings if page.earlier else ():
            yield f"  {opening(self.where(standing.contrast))}: {self.result(standing)}"
        if page.earlier and page.findings:
            yield "What changed, the largest first:"
        for number, finding in enumerate(page.findings[:MOST_FINDINGS], start=1):
            yield f"  {number}. {f'{finding.heading}. ' * bool(finding.heading)}{self.finding(finding)}"
        if not page.findings and (words := self.nothing_found(page)):
            yield words
