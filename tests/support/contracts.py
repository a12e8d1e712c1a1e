"""What the tests of every game and of every agent share."""

import asyncio
import inspect
import math
from contextlib import contextmanager
from unittest import mock

import pytest

from dealhall.agents.loading import load_agent
from dealhall.protocol.games import public_half
from dealhall.study.authoring import authoring_of


def case(game, *values, marks=()):
    """Parameters for a test that plays a game. One with a referee has the marker of that name."""
    referee = public_half(game).referee
    return pytest.param(game, *values, marks=[*marks, *([getattr(pytest.mark, referee)] if referee else [])])


def small_study(game, entry, role, rules=None, options=None, blocks=2):
    """An [[agents]] entry in one seat, with the game's own agents in the others."""
    authoring = authoring_of(game)
    study = authoring.with_newcomer(authoring.check_study(role), entry, [role])
    condition = {"blocks": blocks, "episodes": 2, "options": {"*": options or {}}}
    return study | {"seed": 3, "rules": rules or {}, "conditions": [condition]}


@contextmanager
def blocking_agents(**more):
    """A simulation has no event loop, so in it an async agent or referee is simply waited for.

    `more` has classes to use in place of the agents of those names.
    """

    def load(use):
        kind = more.get(use) or load_agent(use)

        def decide(self, table):
            table.episode.deadline = math.inf
            return runner.run(kind.decide(self, table))

        methods = {"decide": decide, "end": lambda self, episode: runner.run(kind.end(self, episode))}
        waited = {
            name: one for name, one in methods.items() if inspect.iscoroutinefunction(getattr(kind, name))
        }
        return type(kind.__name__, (kind,), waited | {"side_by_side": False}) if waited else kind

    with asyncio.Runner() as runner, mock.patch("tests.support.simulation.load_agent", load):
        yield
