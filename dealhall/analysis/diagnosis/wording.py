"""A page's main sentences, the same in the terminal and in HTML."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from dealhall.analysis.diagnosis.contrast import Contrast, Cost, Match
from dealhall.analysis.diagnosis.findings import Finding
from dealhall.analysis.diagnosis.outages import Outage
from dealhall.analysis.diagnosis.pages import MOST_FINDINGS, Page, Standing
from dealhall.analysis.diagnosis.record import FEWEST_UNITS
from dealhall.analysis.labels import figure, opening, places_for
from dealhall.base.words import counted
from dealhall.protocol.games import listed

if TYPE_CHECKING:
    from dealhall.analysis.results import Results

_MOST_PLACES_NAMED = 3
_VERDICTS = {"better": "better", "worse": "worse", "tie": "not shown to differ", "too_few": "too few blocks"}


class Wording:
    """A `shareable` one names no condition, which no seat is told, and has nothing of others' errors.

    Nor does it name another entrant, since a mean can be solved for the aliases that went into it.
    """

    def __init__(self, results: "Results", *, shareable: bool = False) -> None:
        self._results, self.shareable = results, shareable
        self._numbers = {one.name: number for number, one in enumerate(results.study.conditions, start=1)}
        self._built_in = {one.name for one in results.study.programs if one.built_in}
        self._built_in -= {one.name for one in results.study.agents if not one.built_in}

    def rival(self, standing: Standing) -> str:
        if not self.shareable or standing.contrast.rival in self._built_in:
            return standing.contrast.rival
        return "the leader" if standing.is_behind else "the next best"

    def named_opponents(self, contrast: Contrast) -> set[str]:
        """To name all but one would give that one away."""
        met = {gap.opponent for gap in contrast.opponents if gap.opponent}
        secret = {who for who in met if self.shareable and who.agent not in self._built_in}
        by_role = Counter(who.role for who in secret if who.agent != contrast.agent)
        return set() if 1 in by_role.values() else {who.agent for who in met - secret}

    def heading(self, finding: Finding) -> str:
        who = finding.differences[0].gap.opponent
        is_secret = who and who.agent not in self.named_opponents(finding.contrast)
        return "It does worse with one opponent" if is_secret else finding.heading

    @staticmethod
    def outage(outage: Outage) -> str:
        first = outage.first
        times = f", {first.times:,} times" * (first.times > 1 and first.kind == "crashed")
        given_up = " It was given up, and played no later episode." * outage.was_given_up
        return f"{outage.heading} as {first.role.replace('_', ' ')}{times}.{given_up}"

    def due(self, page: Page, cost: Cost) -> str:
        rival = page.earlier or "the leader"
        return {"like": rival, "share": f"{rival}'s usual share", "typical": "a typical rival"}[cost.due]

    def place(self, match: Match) -> str:
        labels, name = self._results.labels, match.condition
        side = labels.side(name, match.role).replace("_", " ")
        if (name == f"as_{match.role}" and not self.shareable) or len(self._numbers) == 1:
            return f"as {side}"
        name = name if self.shareable else name.removesuffix(f"_as_{match.role}")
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
            name = f", {rival}" * (self.rival(standings[0]) == rival)
            if leads:
                return f"No agent does better than {page.agent}. It is set beside the next best{name}."
            if verdicts["worse"]:
                return f"{page.agent} does worse than the leader{name}."
            return f"{page.agent} is behind the leader{name}, but that could be chance."
        total, worse = len(standings), sum(one.is_behind and one.verdict == "worse" for one in standings)
        counts = {
            "leads on {}.": leads,
            "does worse than the leader on {}.": worse,
            "is behind the leader on {}, but that could be chance.": total - leads - worse,
        }
        for words in (words for words, count in counts.items() if count == total):
            every = "both" if total == 2 else f"all {total:,}"
            return f"{page.agent} {words.format(f'{every} of its leaderboards')}"
        parts = (f"It {words.format(f'{count:,}')}" for words, count in counts.items() if count)
        return f"{page.agent} is on {total:,} leaderboards. {' '.join(parts)}"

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
            return f"It shared no block with {self.rival(standing)}."
        scores = contrast.payoff.own or 0, contrast.payoff.rival or 0
        places = places_for(scores) if self._results.game.fractional else 2
        value, *ends = (figure(one, places, "+") for one in (standing.difference, *(standing.interval or ())))
        unit = "in score" if contrast.by_case else self.unit(contrast.matches[0])
        span = f" ({' to '.join(ends)})" * bool(ends)
        shared = counted(contrast.units, "case" if contrast.by_case else "block")
        return (
            f"{value}{span} {unit} beside {self.rival(standing)}, on {shared}: {_VERDICTS[standing.verdict]}."
        )

    def unit(self, match: Match) -> str:
        return self._results.labels.settings[match.condition].unit

    def amount(self, match: Match, payoff: float) -> str:
        game = self._results.game
        places = game.decimals or (0 if payoff == round(payoff) else places_for([payoff]))
        return f"{figure(payoff, places)} {self.unit(match)}"

    def finding(self, page: Page, finding: Finding) -> str:
        """What follows its heading."""
        rival = next(self.rival(one) for one in page.standings if one.contrast is finding.contrast)
        clauses = (
            one.words(None if self.shareable and one.is_error else rival) for one in finding.differences[:2]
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
        for outage in page.outages:
            when = f" The trouble began in episode {outage.first.episode}:" * bool(outage.first.episode)
            yield f"  {self.outage(outage)}{when} {' '.join(outage.first.detail.split())}"
        for standing in page.standings if page.earlier else ():
            yield f"  {opening(self.where(standing.contrast))}: {self.result(standing)}"
        if page.earlier and page.findings:
            yield "What changed, the largest first:"
        for number, finding in enumerate(page.findings[:MOST_FINDINGS], start=1):
            yield f"  {number}. {f'{finding.heading}. ' * bool(finding.heading)}{self.finding(page, finding)}"
        if not page.findings and (words := self.nothing_found(page)):
            yield words
