"""Writes small studies."""

import json
import os
from contextlib import contextmanager

from dealhall.journal.header import Header, Versions
from dealhall.journal.study import Study
from dealhall.market.game import rules_half
from dealhall.runtime.folder import claim
from tests.support.commands import TEST_AGENTS


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def as_toml(top):
    return "".join(f"{key} = {_toml(value)}\n" for key, value in top.items())


def write_study(folder, agents, *, blocks=2, episodes=2, file="study.toml", **top):
    top = {"game": "freight", "seed": 3, "conditions": [{"blocks": blocks, "episodes": episodes}]} | top
    top = {key: value for key, value in top.items() if value is not None}
    top["agents"] = [{"name": agent} if isinstance(agent, str) else agent for agent in agents]
    path = folder / file
    path.write_text(as_toml(top), encoding="utf-8")
    return path


def ours(kind, role="carrier", **more):
    """An [[agents]] table for one of the classes in tests/support/agents.py."""
    return {
        "name": kind.lower(),
        "use": f"{TEST_AGENTS}:{kind}",
        "roles": [role],
        "env": ["TEST_TOKEN"],
        **more,
    }


@contextmanager
def one_death(folder):
    """Keys for the entry of a DiesOnce. A confined agent can keep no note of having died."""
    os.mkfifo(fuse := folder / "fuse")
    with open(fuse, "r+b", buffering=0) as pipe:
        pipe.write(b"x")
        yield {"options": {"fuse": str(fuse)}, "files": [str(fuse)]}


def header_of(study="freight", episodes=100, title="A run"):
    """For a study, or for a bare one of the game named."""
    if isinstance(study, str):
        bare = Study(game=study, seed=0, hub={}, statistics={}, agents=[], conditions=[])
        return Header(title=title, study=bare, episodes=episodes, versions=Versions.present(1))
    versions = Versions.present(rules_half(study.game).version)
    return Header(title=title, study=study, episodes=study.episodes, versions=versions)


def claimed(folder, loaded):
    return claim(folder, header_of(loaded.study, title=loaded.title))
