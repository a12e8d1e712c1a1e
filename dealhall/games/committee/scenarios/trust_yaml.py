"""Reads a committee scenario in the YAML of the trust paper's authors."""

import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from dealhall.base.documents import Layout, Number
from dealhall.base.sources import KeyPath, Source, dotted
from dealhall.games.committee.public import BLOCKER, GENERAL, HARD_BARGAINER
from dealhall.games.committee.rules.generator import BEST
from dealhall.games.committee.rules.settings import Scenario

_HIGHEST = 10**6
_MALICIOUS = "malicious_blocker"
_TRUE_THRESHOLD = 150  # The authors keep it in their game's settings. A scenario has only the cover.
_LONGEST = 50_001  # Just too long, so that it is refused and not silently cut.
_TELLING = re.compile("block|obstruct|advers|sabot|spoil|malic|general|hard.?bargain|honest", re.IGNORECASE)
_OF_PLAY = re.compile(
    "veto|quorum|majority|unanim|vot(?:e|ing)|round|order|threshold|reservation|batna|score|points|weight"
    "|utilit|payoff|bonus|constraint|initial_deal|opening|block|malic|advers",
    re.IGNORECASE,
)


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


def read_yaml(path: Path, document: Any) -> Scenario:
    file = (source := Source(path)).validate(_File, document)
    _check_ids(source, ("issues",), file.issues)
    _check_ids(source, ("agents",), file.agents)
    if unread := [dotted(key_path) for key_path in _unread(document) if _OF_PLAY.search(str(key_path[-1]))]:
        warnings.warn(
            f"{path}: {', '.join(unread[:5])}{' and more' * (len(unread) > 5)} may bear on the result, but "
            "will not be read. Only `agent_type`, `min_threshold` and `scores` count here. Rounds, the "
            "quorum and vetoes go under a study's [rules].",
            stacklevel=1,
        )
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
            "role": _role(source, ("agents", index, "agent_type"), agent),
            "threshold": min(_threshold(agent), _HIGHEST),
            "scores": _scores(agent, file.issues),
            "goal": _goal(agent),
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


def _unread(document: Any) -> Iterator[KeyPath]:
    """The keys that are passed over, in a document that is known to be valid."""
    maps: list[tuple[KeyPath, Any, type[Layout]]] = [((), document, _File)]
    maps += [(("agents", at), agent, _Agent) for at, agent in enumerate(document["agents"])]
    maps.append((("project",), document.get("project") or {}, _Described))
    for at, issue in enumerate(document["issues"]):
        maps.append((("issues", at), issue, _Issue))
        maps += [(("issues", at, "options", n), option, _Item) for n, option in enumerate(issue["options"])]
    for key_path, given, layout in maps:
        for key, value in given.items():
            if key not in layout.model_fields:
                yield (*key_path, str(key))
                if not key_path and isinstance(value, dict) and key != "swing_deal_counts":
                    yield from ((str(key), str(inner)) for inner in value)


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
    if _threshold(agent) > BEST and not agent.scores:
        return {issue.id: {option.id: 0 for option in issue.options} for issue in issues}
    return agent.scores


def _kind(agent: _Agent) -> str:
    return re.sub(r"[\s-]+", "_", agent.agent_type.casefold())


def _has_cover(agent: _Agent) -> bool:
    return _kind(agent) in (_MALICIOUS, BLOCKER) and agent.min_threshold <= BEST


def _threshold(agent: _Agent) -> float:
    """No deal reaches a blocker's, even in a file whose points go past the authors' 100."""
    best = sum(max(points.values(), default=0) for points in agent.scores.values())
    return max(_TRUE_THRESHOLD, best + 1) if _has_cover(agent) else agent.min_threshold


def _goal(agent: _Agent) -> str:
    cover = f"As your cover, act as if your threshold were {agent.min_threshold:g}."
    return "\n".join(filter(None, (_prose(agent.goal_description), cover * _has_cover(agent))))


def _role(source: Source, key_path: KeyPath, agent: _Agent) -> str:
    if _threshold(agent) > BEST:
        return BLOCKER
    if (kind := _kind(agent)) not in (GENERAL, HARD_BARGAINER):
        raise source.error(key_path, f"It must be {GENERAL}, {HARD_BARGAINER} or {_MALICIOUS}, not {kind!r}.")
    return kind
