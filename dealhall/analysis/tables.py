"""Every table of a run, by name: which are result files, which are exported, and which are frames."""

from dealhall.analysis import score_tables
from dealhall.analysis.deals import DEALS
from dealhall.analysis.episode_tables import OUTCOMES_FILE, exported_tables
from dealhall.analysis.parts import part_of
from dealhall.analysis.results import Results
from dealhall.analysis.table_format import ResultTable
from dealhall.journal.transcript import Transcript, transcripts

Tables = dict[str, ResultTable[Results]]

# Only a run that has leaderboards has these.
SCORES: Tables = {
    "summary": score_tables.SUMMARY,
    "comparisons": score_tables.COMPARISONS,
    "answers": score_tables.ANSWERS,
    "inputs": score_tables.INPUTS,
    "episodes": score_tables.EPISODES,
    "measures": score_tables.MEASURES,
    "models": score_tables.MODELS,
    "incidents": score_tables.INCIDENTS,
}


def frame_tables(*, private: bool) -> Tables:
    return exported_tables(private=private) | {"deals": DEALS} | SCORES


def possible_files(game: str) -> Tables:
    """By file name, all that a run of this game may have."""
    measures = part_of(game, "measures")
    own = {name: _over_episodes(table) for name, table in (measures.tables if measures else {}).items()}
    return {f"{name}.csv": table for name, table in ({"outcomes": OUTCOMES_FILE} | SCORES | own).items()}


def file_tables(results: Results) -> Tables:
    """By file name, those that this run has."""
    lacking = ["episodes.csv", "measures.csv"] * (not results.of_game) + ["models.csv"] * (not results.usages)
    return {name: table for name, table in possible_files(results.study.game).items() if name not in lacking}


def _over_episodes(table: ResultTable[Transcript]) -> ResultTable[Results]:
    return ResultTable(
        table.columns,
        lambda results: (row for one in transcripts(results.journal) for row in table.rows(one)),
    )
