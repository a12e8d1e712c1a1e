"""The report's part on grounding: what was read, rates of failure, and the costliest findings in context."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from dealhall.analysis.grounding.coverage import OUTCOMES
from dealhall.analysis.grounding.episode import Episode, Finding
from dealhall.analysis.grounding.ledger import FATES
from dealhall.analysis.grounding.tally import ALL, Rate, Reliability, Tally, losses
from dealhall.analysis.parts import part_of
from dealhall.analysis.reading.steps import Outcome
from dealhall.analysis.report.charts import BLUE, GREEN, GREY, MOST_IN_DETAIL, ORANGE, RED, VIOLET
from dealhall.analysis.report.talk_charts import talk_sections
from dealhall.journal.store import Journal
from dealhall.journal.transcript import Narrator, read_transcript
from dealhall.protocol.games import public_half

_MOST_AGENTS = 40  # In one condition. The files have them all.
_CONTEXT = 2  # Events on either side of a piece of evidence.
_LONGEST_LINE = 600
_COLOURS = {
    Outcome.DEAL: GREEN,
    Outcome.DIFFERENT_TERMS: RED,
    Outcome.UNANSWERED: ORANGE,
    Outcome.NO_DEAL: BLUE,
}


class Shown(NamedTuple):
    episode: int
    condition: str
    finding: Finding
    lost: str
    lines: list[tuple[int, str, bool]]  # An event's id, its words, and whether it is evidence.
    quotes: list[tuple[str, str]]  # Who said them, and the words.


class Bars(NamedTuple):
    title: str
    rows: list[tuple[str, int, str]]  # Words, a count and a colour.
    whole: int  # The count that fills a bar.


def grounding(journal: Journal, tally: Tally) -> dict[str, Any]:
    game = public_half(journal.header.study.game)
    rates: dict[tuple[str, str, str], dict[str, Rate]] = {}
    for rate in tally.rates:
        rates.setdefault(rate.who, {})[rate.kind] = rate
    agents: dict[str, list[Reliability]] = {}
    for one in tally.reliability:
        agents.setdefault(one.who[0], []).append(one)
    most = MOST_IN_DETAIL if part_of(game.name, "scale") else len(agents)
    return {
        "tally": tally,
        "meanings": tally.meanings,
        "scope": tally.coverage.scope(tally.found.total(), tally.episodes),
        "bars": list(_bars(tally)),
        "sections": list(talk_sections(tally.trends)),
        "fates": FATES,
        "has_commitments": any(one.fates[fate] for one in tally.reliability for fate in FATES),
        "lost": losses(journal, tally),
        "rates": rates,
        "overall": {who[0]: found for who, found in rates.items() if who[1:] == ("", ALL)},
        "agents": {
            name: sorted(found, key=lambda one: one.who)[:_MOST_AGENTS]
            for name, found in list(agents.items())[:most]
        },
        "cut": len(agents) > most or any(len(found) > _MOST_AGENTS for found in agents.values()),
        "riskiest": [
            row | {"spoken": game.show_terms(row["spoken"]) if row["spoken"] else OUTCOMES[row["outcome"]]}
            for *_, row in sorted(tally.riskiest if journal.header.imported else [], reverse=True)
        ],
        "examples": list(_examples(journal, tally)),
    }


def _examples(journal: Journal, tally: Tally) -> Iterator[Shown]:
    game = public_half(journal.header.study.game)
    for _, _, number, finding in tally.examples:
        episode = Episode(transcript := read_transcript(journal, number), game)
        narrator, shown = Narrator(transcript, game), dict[int, Any]()
        for event in (transcript.events[id - 1] for id in finding.evidence):
            table = episode.tables.get(event.get("table", 0), [event])
            at = table.index(event)
            shown |= {near["id"]: near for near in table[max(0, at - _CONTEXT) : at + _CONTEXT + 1]}
        lines = []
        for id, event in sorted(shown.items()):
            if event["type"] == "brief":
                facts = event["facts"] and game.show_facts(event["facts"])
                told = [f"{event['seat']} knows: {facts or 'its lanes'}"]
            else:
                told = [
                    " ".join(line.split())
                    for line in narrator.tell(event)
                    if "private note:" not in line[:200]
                ]
            words = "\n".join(map(_cut, told))
            lines.append((id, words, id in finding.evidence))
        lost = "" if finding.lost is None else game.show_payoff(finding.lost)
        quotes = [(transcript.events[one.event - 1]["seat"], _cut(one.words)) for one in finding.quotes]
        yield Shown(number, transcript.plan.condition, finding, lost, lines, quotes)


def _cut(line: str) -> str:
    return line[:_LONGEST_LINE] + " …" * (len(line) > _LONGEST_LINE)


def _bars(tally: Tally) -> Iterator[Bars]:
    coverage, recorded = tally.coverage, tally.trends.outcomes
    read = [(words, coverage.outcomes[key], _COLOURS[key]) for key, words in OUTCOMES.items()]
    read += [(f"not read: {gap.reason}", gap.dialogues, GREY) for gap in coverage.gaps]
    if coverage.read:
        yield Bars("Outcomes, by the text alone", [row for row in read if row[1]], coverage.total)
    if coverage.typed and recorded:
        rows = [(words, recorded[key], _COLOURS[key]) for key, words in OUTCOMES.items()]
        rows.append(("not known", recorded[None], GREY))
        yield Bars("Outcomes, with typed moves", [row for row in rows if row[1]], recorded.total())
    found = Counter[str]()
    for (kind, _), count in tally.found.items():
        found[kind] += count
    if found:
        rows = [(kind.replace("_", " "), count, VIOLET) for kind, count in found.most_common()]
        yield Bars("Findings by kind", rows, rows[0][1])
