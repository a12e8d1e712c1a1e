"""The report: one HTML file that needs no network."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from dealhall.analysis.grounding.census import quick_census
from dealhall.analysis.grounding.tally import Tally
from dealhall.analysis.one_pass import Gathered, gather
from dealhall.analysis.report.agents import diagnoses_shown
from dealhall.analysis.report.grounding import grounding_parts
from dealhall.analysis.report.outcomes import outcome_parts
from dealhall.analysis.report.page import notice, whole_page
from dealhall.analysis.report.sample import sample_episode
from dealhall.analysis.report.scores import ranked_parts
from dealhall.analysis.results import GAME_MEASURES, USAGES, Results
from dealhall.base.words import counted
from dealhall.journal.entries import Kind

_UNFINISHED = "The run is unfinished. These are the episodes that have ended so far."
_UNANALYSED = "To add offers, concessions and misunderstandings to this report, run: dealhall analyze DIR"
_CENSUS = Gathered(lambda results: quick_census())


def read_for_report(results: Results, tally: Tally | None = None) -> list[Gathered[Any]]:
    """All that it needs from the episodes, so that one pass can find it."""
    scores: list[Gathered[Any]] = [GAME_MEASURES, USAGES, diagnoses_shown, sample_episode]
    return [*([] if tally else [_CENSUS]), *(scores if _has_scores(results, tally) else [])]


def _has_scores(results: Results, tally: Tally | None) -> bool:
    """A run that is imported, forked or unfinished has no leaderboards."""
    return results.is_ranked and bool(results.header.episodes or not tally)


def render(results: Results, tally: Tally | None = None) -> str:
    """`tally` is what `analyze` found."""
    return "".join(in_pieces(results, tally))


def in_pieces(results: Results, tally: Tally | None = None) -> Iterator[str]:
    """For writing to a file, without ever holding the whole page."""
    journal, header = results.journal, results.header
    gather(results, *read_for_report(results, tally))
    census = tally.census if tally else _CENSUS(results)
    outcomes = list(outcome_parts(journal, census))
    analysis = list(grounding_parts(journal, tally)) if tally else []
    if _has_scores(results, tally):
        played = datetime.fromtimestamp(next(journal.of_kind(Kind.RUN)).time, UTC)
        facts = [results.game.name, counted(header.episodes, "episode"), counted(results.moves, "move")]
        facts += [f"seed {results.study.seed}", f"{played:%Y-%m-%d}"]
        return whole_page(header, facts, list(ranked_parts(results, outcomes, analysis)))
    notices = [notice(_UNFINISHED)] * (not journal.finished) + [notice(_UNANALYSED)] * (not tally)
    facts = ["imported" if header.imported else results.game.name]
    facts.append(counted(journal.count(Kind.OUTCOME), "episode"))
    return whole_page(header, facts, [*notices, *outcomes, *analysis])
