"""Finds an episode that shows a difference, by reading a few of the block in which it is widest."""

from typing import NamedTuple

from dealhall.analysis.diagnosis.contrast import Contrast, Gap
from dealhall.analysis.diagnosis.seats import EpisodeReader, Totals
from dealhall.journal.plan import AgentId
from dealhall.journal.transcript import read_transcript


class Example(NamedTuple):
    episode: int
    move: int | None


def example_of(contrast: Contrast, gap: Gap) -> Example | None:
    """The block's worst paid episode among those that differ at least as much as the block does."""
    record, sign = contrast.record, 1 if (gap.difference or 0) > 0 else -1
    if not (widest := contrast.widest(gap.key, sign)):
        return None
    match, cell = widest
    usual, who = cell.totals.mean(gap.key) or 0, AgentId(contrast.agent, match.role)
    for played in sorted(cell.played, key=lambda one: one.score):
        transcript = read_transcript(record.results.journal, played.episode)
        reader = EpisodeReader(transcript, record.results.game, record.part)
        for seat in (place.seat for place in transcript.plan.places if place.who == who):
            reader.add(seat, totals := Totals(), *record.scale(reader.briefs[seat]))
            if (value := totals.mean(gap.key)) is not None and sign * (value - usual) > -1e-9:
                return Example(played.episode, reader.moment_of(seat, gap.key, sign))
    return None
