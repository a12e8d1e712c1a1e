"""Reads what a study says of people, and finds what a live event cannot do."""

from collections.abc import Sequence
from typing import Any

from dealhall.base.sources import KeyPath, Source
from dealhall.journal.outcomes import IDLE
from dealhall.journal.people import CheckQuestion, People, SurveyQuestion
from dealhall.journal.plan import STAND_IN
from dealhall.journal.study import Roster, Study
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
    begun: Study | None = None,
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
    table["survey"] = _survey(source, _questions(source, table, "survey"))
    table["check"] = _check(source, _questions(source, table, "check"))
    if "pay" in table:
        table["pay"] = read_pay(source, table["pay"])
    people = source.validate(People, table, ("people",))
    if people.on_prolific and not begun:  # A study cannot be changed once its event has begun.
        _check_prolific_codes(source, people)
    return people


def _check_prolific_codes(source: Source, people: People) -> None:
    key_path, codes, linked = ("people", "completion_url"), people.fixed_codes, people.code_in_url
    missing = [key for key in ("completion_code", "timeout_code") if not getattr(people, key)]
    if "{code}" in (people.completion_url or "") and missing:
        raise source.error(
            key_path,
            "Prolific knows only the codes that are fixed for a study, and {code} would be a random one. "
            f"Set {' and '.join(missing)} under [people], as on Prolific.",
        )
    if linked and [stage for stage, code in codes.items() if code == linked] != ["done"]:
        raise source.error(
            key_path,
            f"Its code {linked!r} is for those who finish, so it must be the completion_code, and no other. "
            "Or write {code} in its place.",
        )


def _questions(source: Source, table: dict[str, Any], key: str) -> list[dict[str, Any]]:
    if isinstance(raw := table.get(key, []), list) and all(isinstance(one, dict) for one in raw):
        return raw
    raise source.error(("people", key), f"Start each question with [[people.{key}]].")


def _check(source: Source, tables: list[dict[str, Any]]) -> list[CheckQuestion]:
    for index, raw in enumerate(tables):
        if type(raw.get("answer", "")) not in (str, int, float):
            raise source.error(("people", "check", index, "answer"), "It must be one choice, or a number.")
    return [source.validate(CheckQuestion, raw, ("people", "check", n)) for n, raw in enumerate(tables)]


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
