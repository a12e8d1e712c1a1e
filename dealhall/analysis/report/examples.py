"""The report's findings in full, each with its evidence: the costliest, and then some of the other kinds."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from dealhall.analysis.grounding.episode import Episode, Finding
from dealhall.analysis.grounding.tally import Example, Tally
from dealhall.analysis.moments import address_of, command_of
from dealhall.analysis.report.page import Part, cut, parts_with
from dealhall.base.words import counted
from dealhall.journal.store import Journal
from dealhall.journal.transcript import Narrator, read_transcript
from dealhall.protocol.games import public_half
from dealhall.protocol.shapes import Event

_COSTLIEST, _OF_A_KIND = 10, 2
_CONTEXT = 2  # Events on either side of a piece of evidence.


class Shown(NamedTuple):
    id: str
    title: str
    episode: int
    condition: str
    finding: Finding
    cost: str
    lines: list[tuple[int, str, bool]]  # An event's id, its words, and whether it is evidence.
    quotes: list[tuple[str, str]]  # Who said them, and the words.
    address: str
    command: str


def example_parts(journal: Journal, tally: Tally, *, losses_compare: bool) -> Iterator[Part]:
    part = parts_with({})
    costliest = [one for one in tally.examples if losses_compare and one.cost > 0][:_COSTLIEST]
    if costliest:
        explanation = (
            f"Of {counted(tally.costly, 'finding')} with a known loss, these lost most, the costliest first. "
            "Findings of one episode can rest on the same loss."
        )
        shown = [_shown(journal, one) for one in costliest]
        title = "The costliest findings"
        yield part("examples", title, id="costliest", explanation=explanation, examples=shown, ranked=True)
    if others := _others(tally, costliest):
        explanation = "Up to two of each kind" + " that is not among the costliest" * bool(costliest) + "."
        if tally.costly and not losses_compare:
            explanation += " The cases have different units, so losses are not ranked."
        shown = [_shown(journal, one) for one in others]
        title = f"{'Other' if costliest else 'Some'} findings in full"
        yield part("examples", title, explanation=explanation, examples=shown, ranked=False)


def _others(tally: Tally, costliest: list[Example]) -> list[Example]:
    """Those of one kind are from different episodes."""
    kinds = Counter({one.finding.kind: _OF_A_KIND for one in costliest})
    chosen: dict[tuple[str, int], Example] = {}
    for one in tally.examples:
        if kinds[kind := one.finding.kind] < _OF_A_KIND and (kind, one.episode) not in chosen:
            chosen[kind, one.episode] = one
            kinds[kind] += 1
    return list(chosen.values())


def _shown(journal: Journal, example: Example) -> Shown:
    number, finding, game = example.episode, example.finding, public_half(journal.header.study.game)
    episode = Episode(transcript := read_transcript(journal, number), game)
    move = next((id for id in finding.evidence if transcript.events[id - 1]["type"] != "brief"), None)
    cost = ""
    if finding.lost:  # It is below 0 where a breach paid.
        amount = game.payoff_in_words(next(iter(episode.briefs.values())), abs(finding.lost))
        cost = f"{'lost' if finding.lost > 0 else 'gained'} {amount}"
    return Shown(
        f"finding-{number}-{example.place}",
        finding.kind.replace("_", " ").capitalize(),
        number,
        transcript.plan.condition,
        finding,
        cost,
        list(_lines(episode, finding)),
        [(transcript.events[one.event - 1]["seat"], cut(one.words)) for one in finding.quotes],
        address_of(journal.header, number, move, example.place),
        command_of(number, move),
    )


def _lines(episode: Episode, finding: Finding) -> Iterator[tuple[int, str, bool]]:
    narrator, shown = Narrator(episode.transcript, episode.game), dict[int, Event]()
    for event in (episode.transcript.events[id - 1] for id in finding.evidence):
        table = episode.tables.get(event.get("table", 0), [event])
        at = table.index(event)
        shown |= {near["id"]: near for near in table[max(0, at - _CONTEXT) : at + _CONTEXT + 1]}
    for id, event in sorted(shown.items()):
        if event["type"] == "brief":
            facts = event["facts"] and episode.game.show_facts(event["facts"])
            told = [f"{event['seat']} knows: {facts or 'its lanes'}"]
        else:
            told = [" ".join(one.split()) for one in narrator.tell(event) if "private note:" not in one[:200]]
        yield id, "\n".join(map(cut, told)), id in finding.evidence
