"""The parts that `analyze` adds to the report: what was read, and the rates of failure."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from dealhall.analysis.grounding.coverage import OUTCOMES
from dealhall.analysis.grounding.ledger import FATES
from dealhall.analysis.grounding.tally import ALL, Rate, Reliability, Tally, losses
from dealhall.analysis.parts import part_of
from dealhall.analysis.report.charts import GREY, MOST_IN_DETAIL, VIOLET
from dealhall.analysis.report.examples import example_parts
from dealhall.analysis.report.outcomes import WAY_COLOURS
from dealhall.analysis.report.page import Part, parts_with, section_part
from dealhall.analysis.report.talk_charts import talk_sections
from dealhall.journal.store import Journal
from dealhall.protocol.games import public_half

_MOST_AGENTS = 40  # In one condition. The files have them all.


class Bars(NamedTuple):
    title: str
    rows: list[tuple[str, int, str]]  # Words, a count and a colour.
    whole: int  # The count that fills a bar.


def grounding_parts(journal: Journal, tally: Tally) -> Iterator[Part]:
    game, lost = public_half(journal.header.study.game), losses(journal, tally)
    scope = tally.coverage.scope(tally.found.total(), tally.episodes)
    part = parts_with({"header": journal.header, "tally": tally, "scope": scope})
    rates: dict[tuple[str, str, str], dict[str, Rate]] = {}
    for rate in tally.rates:
        rates.setdefault(rate.who, {})[rate.kind] = rate
    yield part("coverage", "What was read", coverage=tally.coverage, bars=_bars(tally))
    yield from map(section_part, talk_sections(tally.trends))
    overall = {who[0]: found for who, found in rates.items() if who[1:] == ("", ALL)}
    yield part("findings", "Findings", id="grounding", lost=lost, overall=overall)
    yield from example_parts(journal, tally, losses_compare=bool(lost))
    if journal.header.imported and tally.riskiest:
        riskiest = [
            row | {"spoken": game.show_terms(row["spoken"]) if row["spoken"] else OUTCOMES[row["outcome"]]}
            for *_, row in sorted(tally.riskiest, reverse=True)
        ]
        yield part("risk", "Where to read first", riskiest=riskiest)
    fates = [fate for fate in FATES if any(one.fates[fate] for one in tally.reliability)]
    if tally.kinds or fates:
        agents, cut = _by_condition(tally, MOST_IN_DETAIL if part_of(game.name, "scale") else None)
        title = "Failures and reliability by agent"
        yield part("reliability", title, agents=agents, cut=cut, rates=rates, fates=fates)


def _by_condition(tally: Tally, most: int | None) -> tuple[dict[str, list[Reliability]], bool]:
    """The first agents of the first conditions, and whether any are left out."""
    agents: dict[str, list[Reliability]] = {}
    for one in tally.reliability:
        agents.setdefault(one.who[0], []).append(one)
    shown = {
        name: sorted(found, key=lambda one: one.who)[:_MOST_AGENTS]
        for name, found in list(agents.items())[:most]
    }
    return shown, sum(map(len, shown.values())) < len(tally.reliability)


def _bars(tally: Tally) -> Iterator[Bars]:
    coverage = tally.coverage
    read = [(words, coverage.outcomes[key], WAY_COLOURS[key]) for key, words in OUTCOMES.items()]
    read += [(f"not read: {gap.reason}", gap.dialogues, GREY) for gap in coverage.gaps]
    if coverage.read:
        yield Bars("Outcomes, by the text alone", [row for row in read if row[1]], coverage.total)
    found = Counter[str]()
    for (kind, _), count in tally.found.items():
        found[kind] += count
    if found:
        rows = [(kind.replace("_", " "), count, VIOLET) for kind, count in found.most_common()]
        yield Bars("Findings by kind", rows, rows[0][1])
