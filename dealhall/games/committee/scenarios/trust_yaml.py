"""Reads a committee scenario in the YAML of the trust paper's authors."""

import re
from itertools import islice
from pathlib import Path
from typing import Any

from dealhall.base.documents import Node
from dealhall.games.committee.public import BLOCKER, GENERAL, HARD_BARGAINER
from dealhall.games.committee.rules.generator import BEST
from dealhall.games.committee.rules.settings import Scenario

_HIGHEST = 10**6
_LONGEST = 50_001  # Just too long, so that it is refused and not silently cut.
_TELLING = re.compile("block|obstruct|advers|sabot|spoil|malic|general|hard.?bargain|honest", re.IGNORECASE)


def read_yaml(path: Path, document: Any, *, playing: bool) -> Scenario:
    top = Node(path, document)
    issues = {
        id: {
            "about": _prose(issue, "name", "description"),
            "options": {id: _prose(option, "description") for id, option in _by_id(issue["options"]).items()},
        }
        for id, issue in _by_id(top["issues"]).items()
    }
    agents = _by_id(top["agents"])
    named = not any(map(_TELLING.search, agents))  # Then all go by their aliases alone.
    parties = [
        {
            "id": id,
            "name": id if named else "",
            "role": _role(agent, playing),
            "threshold": _threshold(agent),
            "scores": _scores(agent, issues),
            "goal": _prose(agent, "goal_description"),
        }
        for id, agent in agents.items()
    ]
    background = _prose(top.get("project", {}), "name", "shared_description", "description")
    return top.settle(
        Scenario, {"id": path.stem, "background": background, "issues": issues, "parties": parties}
    )


def _by_id(listing: Node) -> dict[str, Node]:
    found: dict[str, Node] = {}
    for node in listing:
        if found.setdefault(id := node["id"].text(), node) is not node:
            raise node["id"].error(f"{id!r} is given twice.")
    return found


def _prose(node: Node, *keys: str) -> str:
    return ": ".join(filter(None, (_words(node.get(key, "").value) for key in keys)))


def _words(value: Any, depth: int = 2) -> str:
    """Prose may come as a list of points, or under headings."""
    if isinstance(value, dict | list):
        pairs = value.items() if isinstance(value, dict) else (("", item) for item in value)
        lines = (
            f"{key}{': ' * bool(key)}{_words(item, depth - 1)}" for key, item in islice(pairs, 100 * depth)
        )
        return "\n".join(lines)[:_LONGEST]
    return "" if value in (None, "~", "null", "Null", "NULL") else str(value)[:_LONGEST].strip()


def _threshold(agent: Node) -> float:
    node = agent["min_threshold"]
    return _HIGHEST if str(node.value).casefold() in (".inf", "inf") else min(node.number(), _HIGHEST)


def _scores(agent: Node, issues: dict[str, Any]) -> dict[str, dict[str, float]]:
    """A blocker that wants no deal need not score any."""
    if _threshold(agent) > BEST and not agent.get("scores", {}).value:
        return {name: dict.fromkeys(issue["options"], 0) for name, issue in issues.items()}
    return {issue: points.numbers() for issue, points in agent["scores"].items()}


def _role(agent: Node, playing: bool) -> str:
    if _threshold(agent) > BEST:
        return BLOCKER
    kind = re.sub(r"[\s-]+", "_", agent.get("agent_type", GENERAL).text().casefold())
    if kind in (GENERAL, HARD_BARGAINER):
        return kind
    if playing:
        raise agent["agent_type"].error(
            f"It must be {GENERAL} or {HARD_BARGAINER}, not {kind!r}. A blocker has a threshold above {BEST}."
        )
    return GENERAL
