"""Agents' pages as HTML: in the report, as a file of their own, and in a form that is safe to hand over."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from dealhall.analysis.bundles.masking import Mask
from dealhall.analysis.diagnosis.contrast import Gap
from dealhall.analysis.diagnosis.findings import in_words, is_error, show
from dealhall.analysis.diagnosis.pages import MOST_FINDINGS, Diagnoses, Page, Standing, subjects
from dealhall.analysis.diagnosis.record import FEWEST_UNITS
from dealhall.analysis.diagnosis.wording import Wording
from dealhall.analysis.moments import address_of, command_of
from dealhall.analysis.one_pass import Gathered, Reader
from dealhall.analysis.report.page import Part, cut, parts_with
from dealhall.analysis.results import Results

MOST_PAGES = 12  # In a report.
_MOST_STANDINGS, _MOST_OPPONENTS, _LONGEST_ERROR = 8, 10, 300


class Line(NamedTuple):
    label: str
    own: str
    rival: str
    difference: str = ""
    interval: str = ""
    mark: str = ""  # "worse" for a weakness that the blocks support, and "differs" for any other difference.


@Gathered
def diagnoses_shown(results: Results) -> Reader[Diagnoses | None]:
    if not (names := subjects(results)):
        return None
    return (yield from Diagnoses(results, names[:MOST_PAGES]).reader())


def agent_parts(results: Results) -> Iterator[Part]:
    if not (diagnoses := diagnoses_shown(results)):
        return
    names = subjects(results)
    part = parts_with(_shared(diagnoses))
    if versions := diagnoses.versions():
        yield part("agents", "Two versions", id="versions", pages=[versions], left_out=0)
    pages = [diagnoses.page(name) for name in names[:MOST_PAGES]]
    yield part("agents", "Why each agent loses", pages=pages, left_out=len(names) - len(pages))


def own_page(diagnoses: Diagnoses, pages: Sequence[Page]) -> str:
    """For whoever holds the run. Its links open in the viewer."""
    return str(parts_with(_shared(diagnoses))("agent_file", pages=pages).html)


def shareable_page(
    diagnoses: Diagnoses, agent: str, link: Callable[[int], str], mask: Mask | None = None
) -> str:
    """For an entrant. `link` gives the address of an episode that the agent played.

    Of other agents it has only means over several blocks, nothing of their errors, and no entrant's name.
    """
    wording, mask = Wording(diagnoses.results, shareable=True), mask or Mask(diagnoses.results.study.agents)
    values = _shared(diagnoses, wording) | {
        "link": lambda episode, move: link(episode),
        "quote": lambda words: cut(mask(words), _LONGEST_ERROR),
    }
    return str(parts_with(values)("agent_file", pages=[diagnoses.page(agent)]).html)


def _shared(diagnoses: Diagnoses, wording: Wording | None = None) -> dict[str, Any]:
    results = diagnoses.results
    wording = wording or Wording(results)
    return {
        "record": diagnoses.record,
        "game": results.game,
        "alpha": results.method.alpha,
        "wording": wording,
        "shareable": wording.shareable,
        "fewest": FEWEST_UNITS,
        "most_findings": MOST_FINDINGS,
        "most_opponents": _MOST_OPPONENTS,
        "in_detail": _in_detail,
        "trait_lines": partial(_trait_lines, wording),
        "opponent_lines": partial(_opponent_lines, wording),
        "link": partial(address_of, results.header),
        "command_of": command_of,
        "quote": partial(cut, most=_LONGEST_ERROR),
    }


def _in_detail(page: Page) -> list[Standing]:
    """In the study's order. Of too many, those that the findings speak of are kept first."""
    spoken_of = [one.contrast for one in page.findings[:MOST_FINDINGS]]
    kept = sorted(page.standings, key=lambda one: (not one.contrast.by_case, one.contrast not in spoken_of))
    contrasts = [one.contrast for one in kept[:_MOST_STANDINGS]]
    return [one for one in page.standings if one.contrast in contrasts]


def _trait_lines(wording: Wording, standing: Standing) -> Iterator[Line]:
    for gap in standing.contrast.traits:
        if gap.trait and (gap.own or gap.rival or is_error(gap)):
            is_weak = gap.trait.more if (gap.difference or 0) > 0 else gap.trait.less
            yield from _line(
                wording, standing, gap, in_words(standing.contrast.record, gap.trait.label), bool(is_weak)
            )


def _opponent_lines(wording: Wording, standing: Standing, *, of_deals: bool) -> list[Line]:
    """The worst first."""
    named = wording.named_opponents(standing.contrast)
    gaps = {
        gap.opponent: gap
        for gap in standing.contrast.opponents
        if gap.opponent and gap.opponent.agent in named and bool(gap.trait) == of_deals
    }
    names, lines = Counter(who.agent for who in gaps), list[Line]()
    for who, gap in gaps.items():
        label = who.agent if names[who.agent] == 1 else str(who)
        lines += _line(wording, standing, gap, label, gap.stands_out)
    return lines


def _line(wording: Wording, standing: Standing, gap: Gap, label: str, is_weak: bool) -> Iterator[Line]:
    shown, alpha = partial(show, standing.contrast.record, gap), standing.contrast.record.results.method.alpha
    if wording.shareable and is_error(gap):  # Even its decimals would tell of the rival's.
        yield Line(label, "·" if gap.own is None else f"{gap.own:.1%}", "·")
    elif not wording.shareable or gap.units >= FEWEST_UNITS:  # A mean of few would give its parts away.
        interval = " to ".join(shown(end, "+") for end in gap.interval(alpha) or ())
        is_weak = is_weak and (standing.is_behind or is_error(gap))
        mark = ("worse" if is_weak else "differs") * gap.is_shown(alpha)
        yield Line(label, shown(gap.own), shown(gap.rival), shown(gap.difference, "+"), interval, mark)
