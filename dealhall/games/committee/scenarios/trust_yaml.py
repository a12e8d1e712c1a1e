"""Reads a committee scenario in the YAML of the trust paper's authors."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from dealhall.base.documents import Layout, Number
from dealhall.base.sources import KeyPath, Source
from dealhall.games.committee.public import BLOCKER, GENERAL, HARD_BARGAINER
from dealhall.games.committee.rules.generator import BEST
from dealhall.games.committee.rules.settings import Scenario

_HIGHEST = 10**6
_LONGEST = 50_001  # Just too long, so that it is refused and not silently cut.
_TELLING = re.compile("block|obstruct|advers|sabot|spoil|malic|general|hard.?bargain|honest", re.IGNORECASE)


def _finite(threshold: object) -> object:
    return _HIGHEST if str(threshold).casefold() in (".inf", "inf") else threshold


class _Described(Layout):
    name: Any = ""
    description: Any = ""
    shared_description: Any = ""


class _Item(_Described):
    id: str


class _Issue(_Item):
    options: list[_Item]


class _Agent(_Item):
    agent_type: str = GENERAL
    min_threshold: Annotated[Number, BeforeValidator(_finite)]
    scores: Annotated[dict[str, dict[str, Number]], BeforeValidator(lambda given: given or {})] = {}  # noqa: RUF012
    goal_description: Any = ""


class _File(Layout):
    project: _Described = _Described()
    issues: list[_Issue]
    agents: list[_Agent]


def read_yaml(path: Path, document: Any, *, playing: bool) -> Scenario:
    file = (source := Source(path)).validate(_File, document)
    _check_ids(source, ("issues",), file.issues)
    _check_ids(source, ("agents",), file.agents)
    issues = {}
    for index, issue in enumerate(file.issues):
        _check_ids(source, ("issues", index, "options"), issue.options)
        options = {option.id: _prose(option.description) for option in issue.options}
        issues[issue.id] = {"about": _prose(issue.name, issue.description), "options": options}
    named = not any(_TELLING.search(agent.id) for agent in file.agents)  # Else all go by their aliases alone.
    parties = [
        {
            "id": agent.id,
            "name": agent.id if named else "",
            "role": _role(source, ("agents", index, "agent_type"), agent, playing),
            "threshold": min(agent.min_threshold, _HIGHEST),
            "scores": _scores(agent, file.issues),
            "goal": _prose(agent.goal_description),
        }
        for index, agent in enumerate(file.agents)
    ]
    background = _prose(file.project.name, file.project.shared_description, file.project.description)
    return source.validate(
        Scenario, {"id": path.stem, "background": background, "issues": issues, "parties": parties}
    )


def _check_ids(source: Source, key_path: KeyPath, items: Sequence[_Item]) -> None:
    first: dict[str, int] = {}
    for index, item in enumerate(items):
        if first.setdefault(item.id, index) != index:
            raise source.error((*key_path, index, "id"), f"{item.id!r} is given twice.")


def _prose(*parts: Any) -> str:
    return ": ".join(filter(None, map(_words, parts)))


def _words(value: Any, depth: int = 2) -> str:
    """Prose may come as a list of points, or under headings."""
    if isinstance(value, dict | list):
        pairs = value.items() if isinstance(value, dict) else (("", item) for item in value)
        lines = (
            f"{key}{': ' * bool(key)}{_words(item, depth - 1)}" for key, item in islice(pairs, 100 * depth)
        )
        return "\n".join(lines)[:_LONGEST]
    return "" if value in (None, "~", "null", "Null", "NULL") else str(value)[:_LONGEST].strip()


def _scores(agent: _Agent, issues: list[_Issue]) -> dict[str, dict[str, float]]:
    """A blocker that wants no deal need not score any."""
    if agent.min_threshold > BEST and not agent.scores:
        return {issue.id: {option.id: 0 for option in issue.options} for issue in issues}
    return agent.scores


def _role(source: Source, key_path: KeyPath, agent: _Agent, playing: bool) -> str:
    if agent.min_threshold > BEST:
        return BLOCKER
    kind = re.sub(r"[\s-]+", "_", agent.agent_type.casefold())
    if kind in (GENERAL, HARD_BARGAINER):
        return kind
    if playing:
        raise source.error(
            key_path,
            f"It must be {GENERAL} or {HARD_BARGAINER}, not {kind!r}. "
            f"A blocker has a threshold above {BEST}.",
        )
    return GENERAL
