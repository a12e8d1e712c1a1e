"""The report's part on grounding: rates of failure, reliability, and the costliest findings in context."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from dealhall.analysis.grounding.episode import Episode, Finding
from dealhall.analysis.grounding.ledger import FATES
from dealhall.analysis.grounding.tally import ALL, Rate, Reliability, Tally, losses
from dealhall.analysis.parts import part_of
from dealhall.analysis.report.charts import MOST_IN_DETAIL
from dealhall.journal.store import Journal
from dealhall.journal.transcript import Narrator, read_transcript
from dealhall.protocol.games import public_half

_MOST_AGENTS = 40  # In one condition. The files have them all.
_CONTEXT = 2  # Events on either side of a piece of evidence.
_LONGEST_LINE = 600


class Shown(NamedTuple):
    episode: int
    condition: str
    finding: Finding
    lost: str
    lines: list[tuple[int, str, bool]]  # An event's id, its words, and whether it is evidence.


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
        "fates": FATES,
        "lost": losses(journal, tally),
        "rates": rates,
        "overall": {who[0]: found for who, found in rates.items() if who[1:] == ("", ALL)},
        "agents": {
            name: sorted(found, key=lambda one: one.who)[:_MOST_AGENTS]
            for name, found in list(agents.items())[:most]
        },
        "cut": len(agents) > most or any(len(found) > _MOST_AGENTS for found in agents.values()),
        "riskiest": [
            row | {"spoken": row["spoken"] and game.show_terms(row["spoken"])}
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
            words = "\n".join(line[:_LONGEST_LINE] + " …" * (len(line) > _LONGEST_LINE) for line in told)
            lines.append((id, words, id in finding.evidence))
        lost = "" if finding.lost is None else game.show_payoff(finding.lost)
        yield Shown(number, transcript.plan.condition, finding, lost, lines)
