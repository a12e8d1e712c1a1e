"""The episode that a game's part of the report may draw as its example."""

from dealhall.analysis.grounding.episode import Episode
from dealhall.analysis.one_pass import Gathered, Reader
from dealhall.analysis.results import Results
from dealhall.journal.outcomes import outcomes


@Gathered
def sample_episode(results: Results) -> Reader[Episode | None]:
    """The first in which anyone was matched, or else the first of all."""
    number = next((outcome.episode for outcome in outcomes(results.journal) if outcome.matched), 1)
    while visit := (yield):
        if visit.number == number and visit.transcript:
            return visit.episode or Episode(visit.transcript, results.game)
    return None
