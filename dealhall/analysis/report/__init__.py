"""The report: one HTML file that needs no network."""

from datetime import UTC, datetime

from dealhall.analysis.grounding.census import quick_census
from dealhall.analysis.grounding.tally import Tally
from dealhall.analysis.report.grounding import grounding_parts
from dealhall.analysis.report.outcomes import outcome_parts
from dealhall.analysis.report.page import notice, whole_page
from dealhall.analysis.report.scores import ranked_parts
from dealhall.analysis.results import Results
from dealhall.base.words import counted
from dealhall.journal.entries import Kind

_UNFINISHED = "The run is unfinished. These are the episodes that have ended so far."
_UNANALYSED = "To add offers, concessions and misunderstandings to this report, run: dealhall analyze DIR"


def render(results: Results, tally: Tally | None = None) -> str:
    """`tally` is what `analyze` found. A run that is imported, forked or unfinished has no leaderboards."""
    journal, header = results.journal, results.header
    census = tally.census if tally else quick_census(journal)
    outcomes = list(outcome_parts(journal, census))
    analysis = list(grounding_parts(journal, tally)) if tally else []
    if results.is_ranked and (header.episodes or not tally):
        played = datetime.fromtimestamp(next(journal.of_kind(Kind.RUN)).time, UTC)
        facts = [results.game.name, counted(header.episodes, "episode"), counted(results.moves, "move")]
        facts += [f"seed {results.study.seed}", f"{played:%Y-%m-%d}"]
        return whole_page(header, facts, list(ranked_parts(results, outcomes, analysis)))
    notices = [notice(_UNFINISHED)] * (not journal.finished) + [notice(_UNANALYSED)] * (not tally)
    facts = ["imported" if header.imported else results.game.name]
    facts.append(counted(journal.count(Kind.OUTCOME), "episode"))
    return whole_page(header, facts, [*notices, *outcomes, *analysis])
