"""Every table of a run, by name. Result files, `open_run` and `export` all read this one list.

To add a table, define a `ResultTable[Results]` in a module of its own, and give it a line in `_LISTED`.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from dealhall.analysis import grounding_tables, overall_tables, tables
from dealhall.analysis.deals import DEALS
from dealhall.analysis.diagnosis.tables import COSTLIEST, DIAGNOSIS
from dealhall.analysis.episode_tables import OUTCOMES_FILE, exported_tables
from dealhall.analysis.experiments.tables import EFFECTS, LEVEL_MEANS, POWER, has_factors
from dealhall.analysis.grounding.games import grounding_of
from dealhall.analysis.incidents import INCIDENTS
from dealhall.analysis.levels import with_levels
from dealhall.analysis.one_pass import ByEpisode
from dealhall.analysis.parts import part_of
from dealhall.analysis.results import Results
from dealhall.analysis.table_format import ResultTable


class Listing(NamedTuple):
    about: str
    table: ResultTable[Results]
    when: Callable[[Results], object] = bool  # Whether a run has it. Its frame is otherwise empty.
    is_file: bool = True  # NAME.csv is written after every run that has it.
    is_score: bool = True  # Only a run with leaderboards has it.
    is_long: bool = False  # Its rows grow with the episodes, so it is no table for a paper.
    is_private: bool = False  # An ordinary export leaves it out.


def _of_any_run(about: str, table: ResultTable[Results], **more: Any) -> Listing:
    return Listing(about, table, is_file=False, is_score=False, **more)


_LISTED = {
    "summary": Listing("Each agent's scores, by condition and role.", tables.SUMMARY),
    "comparisons": Listing("Each ordered pair of agents, by condition and role.", tables.COMPARISONS),
    "overall": Listing("One score for each agent.", overall_tables.OVERALL),
    "overall_comparisons": Listing("Each pair, by overall score.", overall_tables.COMPARISONS),
    "overall_parts": Listing("What each overall score is made of.", overall_tables.PARTS),
    "grades": Listing("The grade sheet.", overall_tables.GRADES, overall_tables.has_entrants),
    "answers": Listing("The answers to the study's questions.", tables.ANSWERS),
    "effects": Listing("Each factor's effects and interactions.", EFFECTS, has_factors),
    "level_means": Listing("The planned measures, by level.", LEVEL_MEANS, has_factors),
    "power": Listing("The size that a next study needs.", POWER, has_factors),
    "conditions": Listing("The people in each condition.", tables.CONDITIONS, lambda r: r.between_conditions),
    "condition_comparisons": Listing(
        "Each pair of conditions of people.", tables.CONDITION_COMPARISONS, lambda r: r.between_conditions
    ),
    "inputs": Listing("Inputs outside a trained agent's training.", tables.INPUTS),
    "episodes": Listing(
        "The game's measures, by episode.", tables.EPISODES, lambda r: r.of_game, is_long=True
    ),
    "measures": Listing("The game's measures, by condition.", tables.MEASURES, lambda r: r.of_game),
    "models": Listing("Calls to language models.", tables.MODELS, lambda r: r.usages),
    "incidents": Listing("Agents' trouble, by kind.", INCIDENTS),
    "diagnosis": Listing("Each agent's play beside the leader's.", DIAGNOSIS, is_file=False),
    "costliest": Listing("The episodes that cost each agent the most.", COSTLIEST, is_file=False),
    "failures": _of_any_run("How often each kind of finding names each agent.", grounding_tables.FAILURES),
    "reliability": _of_any_run("How each agent's commitments ended.", grounding_tables.RELIABILITY),
    "finding_kinds": _of_any_run(
        "The count and loss of each kind of finding.", grounding_tables.FINDING_KINDS
    ),
    "coverage": _of_any_run("The dialogues whose terms were read, and the rest.", grounding_tables.COVERAGE),
    "offer_changes": _of_any_run("How far later offers lay from the first.", grounding_tables.OFFER_CHANGES),
    "endings": _of_any_run("How tables ended, by condition.", grounding_tables.ENDINGS),
    "deals": _of_any_run("Each deal: its parties, terms, turn and fate.", DEALS, is_long=True),
}
_EVENTS = {
    "moves": "Every move.",
    "outcomes": "What each seat got from each episode.",
    "commitments": "Each offer, acceptance and promise, with its fate.",
    "findings": "Each finding, with its evidence.",
    "dialogues": "Each seat's part in each dialogue.",
    "briefs": "What each seat was told.",
    "records": "What agents recorded.",
}


def listings(game: str, *, private: bool) -> dict[str, Listing]:
    """All that a run of this game may have. Without `private`, none has a note, belief, brief or record."""
    events = {
        name: _of_any_run(_EVENTS[name], table, is_long=True)
        for name, table in exported_tables(private=private).items()
    }
    found = events | _LISTED
    return found | {name: one for name, one in _own(game).items() if name not in found}


def _own(game: str) -> dict[str, Listing]:
    """A game's table can hold anything, so it is private unless it says which of its columns are."""
    measures, about, found = part_of(game, "measures"), f"The {game} game's own.", dict[str, Listing]()
    for name, table in (measures.tables if measures else {}).items():
        found[name] = Listing(about, replace(table, rows=_of_transcripts(table)))
    for name, table in (measures.summaries if measures else {}).items():
        found[name] = Listing(about, replace(table, rows=_of_measures(table)))
    for name, table in grounding_of(game).tables.items():
        found[name] = _of_any_run(about, grounding_tables.over_episodes(table))
    return {
        name: one._replace(is_long="episode" in one.table.columns, is_private=one.table.private is None)
        for name, one in found.items()
    }


def _of_transcripts(table: ResultTable[Any]) -> Callable[[Results], Any]:
    return ByEpisode(lambda visit: table.rows(visit.transcript) if visit.transcript else ())


def _of_measures(table: ResultTable[Any]) -> Callable[[Results], Any]:
    return lambda results: table.rows(results.of_game)


def tables_of(results: Results, *, private: bool) -> dict[str, Listing]:
    """Those that this run has, each with its factors' levels."""
    return {
        name: one._replace(table=with_levels(one.table, results.journal.header.study))
        for name, one in listings(results.study.game, private=private).items()
        if (results.is_ranked or not one.is_score) and one.when(results)
    }


def _files(game: str) -> dict[str, Listing]:
    found = listings(game, private=False) | {"outcomes": Listing(_EVENTS["outcomes"], OUTCOMES_FILE)}
    return {f"{name}.csv": one for name, one in found.items() if one.is_file}


def possible_files(game: str) -> dict[str, ResultTable[Results]]:
    """The CSV files that a run of this game may have, by name."""
    return {name: one.table for name, one in _files(game).items()}


def file_tables(results: Results) -> dict[str, ResultTable[Results]]:
    """By file name, those that this run has."""
    study = results.journal.header.study
    return {
        name: with_levels(one.table, study) for name, one in _files(study.game).items() if one.when(results)
    }
