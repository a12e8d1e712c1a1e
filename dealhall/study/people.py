"""Reads what a study says of people, and finds what a live event cannot do."""

from collections.abc import Sequence
from typing import Any

from dealhall.base.sources import KeyPath, Source
from dealhall.journal.outcomes import IDLE
from dealhall.journal.people import People, SurveyQuestion
from dealhall.journal.plan import STAND_IN
from dealhall.journal.study import Roster
from dealhall.market.game import Game
from dealhall.protocol.registry import manifest_of
from dealhall.study.agents import AgentEntries
from dealhall.study.file_format import ConditionTable
from dealhall.study.pay import read_pay
from dealhall.study.stand_ins import read_stand_ins

HUB_DEFAULTS = {"move_seconds": 90, "break_seconds": 15, "blocks_at_once": 1024}


def read_people(
    source: Source,
    given: dict[str, Any] | None,
    game: type[Game],
    roles: Sequence[str],
    entries: AgentEntries,
) -> People | None:
    if not any(entrant.human for entrant, *_ in entries):
        if given is not None:
            raise source.error(("people",), "No agent has human = true, so nobody could join.")
        return None
    if not manifest_of(game.public.name).page:
        raise source.error(("agents",), f"The {game.public.name} game has no page for people to play on.")
    for name in {entrant.name.casefold() for entrant, *_ in entries} & {STAND_IN, IDLE}:
        raise source.error(("agents",), f"In a study with people, no agent may be named {name!r}.")
    table = {**game.people_defaults, **(given or {})}
    table["stand_in"] = read_stand_ins(source, table.get("stand_in", {}), game, roles)
    if isinstance(raw := table.get("survey", []), list) and all(isinstance(one, dict) for one in raw):
        table["survey"] = _survey(source, raw)
    else:
        raise source.error(("people", "survey"), "Start each question with [[people.survey]].")
    if "pay" in table:
        table["pay"] = read_pay(source, table["pay"])
    return source.validate(People, table, ("people",))


def _survey(source: Source, tables: list[dict[str, Any]]) -> list[SurveyQuestion]:
    questions: dict[str, SurveyQuestion] = {}
    for index, raw in enumerate(tables):
        question = source.validate(SurveyQuestion, raw, key_path := ("people", "survey", index))
        if questions.setdefault(question.name.casefold(), question) is not question:
            raise source.error((*key_path, "name"), f"There is already a question named {question.name!r}.")
    return list(questions.values())


def check_condition(
    source: Source, key_path: KeyPath, table: ConditionTable, roster: Roster, entries: AgentEntries
) -> None:
    for key in table.model_fields_set & {"after", "lineups"}:
        raise source.error((*key_path, key), "It has no meaning in a study with people.")
    if not any(entrant.human and entrant.name in roster.get(entrant.role, ()) for entrant, *_ in entries):
        raise source.error(key_path, "In a study with people, every condition needs a seat for one.")
