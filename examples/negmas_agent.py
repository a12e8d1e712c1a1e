"""Seats a stock NegMAS negotiator in freight or in bargain. See negmas.toml and negmas-bargain.toml.

NegMAS is AGPL and large, so this runs as a `command`, in the environment that `make negmas` sets up.
The version is pinned because freight drives a negotiator through private calls.
"""

import os
import random
from functools import partial
from pkgutil import resolve_name
from typing import Any

import negmas_bargain
import numpy as np
from negmas import ResponseType, SAOMechanism, make_issue
from negmas.preferences import LinearAdditiveUtilityFunction
from negmas.preferences.value_fun import AffineFun
from negmas.sao import AspirationNegotiator

from dealhall import Agent, Episode, Table
from dealhall.agents.connect import run

STEPS = 40  # Prices on the grid. Many negotiators fail on a continuous issue, or concede one step a turn.


class FreightTalk:
    """One negotiator at one table, in a mechanism that is never stepped. Outcome n is worth n / STEPS."""

    def __init__(self, kind: Any, table: Table) -> None:
        if table.role == "carrier":
            self.worst, self.best = table.facts["lane_price"], table.facts["ceiling"]
        else:
            facts = table.episode.facts
            self.worst = min(table.limits.max, facts["estimate"] + facts["spread"])
            self.best = min(self.worst, facts["estimate"]) - facts["spread"]
        issues = [make_issue(STEPS + 1, "share")]
        utility = LinearAdditiveUtilityFunction([AffineFun(1 / STEPS, 0)], issues=issues, reserved_value=0.0)
        self.moves = table.episode.turns // 2
        mechanism = SAOMechanism(issues=issues, n_steps=self.moves)
        self.negotiator, self.peer = kind(), AspirationNegotiator()
        mechanism.add(self.negotiator, ufun=utility)
        mechanism.add(
            self.peer, ufun=LinearAdditiveUtilityFunction([AffineFun(-1 / STEPS, 1)], issues=issues)
        )
        self.state = mechanism.state
        self.state.running = self.state.started = True
        self.negotiator._on_negotiation_start(self.state)

    def respond(self, table: Table) -> Any:
        state = self.state
        state.step = (table.turn - 1) // 2
        state.relative_time = (state.step + 1) / (self.moves + 1)
        # Rounded against the negotiator. A price past its worst is no outcome that it could accept.
        share = (
            (table.offer.price - self.worst) * STEPS // (self.best - self.worst or 1) if table.offer else -1
        )
        state.current_offer = (min(STEPS, max(0, share)),) if table.offer else None
        state.current_proposer = self.peer.id if table.offer else None
        if table.offer:
            self.negotiator.on_partner_proposal(state, self.peer.id, state.current_offer)
        answer = self.negotiator(state)
        if answer.response == ResponseType.END_NEGOTIATION:
            return table.leave()
        if answer.response == ResponseType.ACCEPT_OFFER and share >= 0 and "accept" in table.legal:
            return table.accept()
        # NegMAS lets a negotiator take back a concession, and this market does not.
        wanted = answer.outcome[0] if answer.outcome else STEPS
        return table.propose(price=table.limits.clamp(self.worst + (self.best - self.worst) * wanted / STEPS))


class NegMAS(Agent):
    """`settings` are the negotiator's own arguments. `grid` and `discounted` are for bargain."""

    games = ("freight", "bargain")

    def __init__(
        self,
        negotiator: str = "negmas.sao:AspirationNegotiator",
        settings: dict[str, Any] | None = None,
        grid: int = 100,
        discounted: bool = False,
    ) -> None:
        if type(grid) is not int or grid < 1:
            raise ValueError(f"grid must be a whole number above 0, not {grid!r:.80}.")
        self.kind = partial(resolve_name(negotiator), **settings or {})
        self.grid, self.discounted = grid, discounted

    def begin(self, episode: Episode) -> None:
        self.talks: dict[int, Any] = {}

    def decide(self, table: Table) -> Any:
        seed = table.rng.getrandbits(32)  # NegMAS draws from the global generators.
        random.seed(seed)
        np.random.seed(seed)
        if table.id not in self.talks:
            self.talks[table.id] = (
                negmas_bargain.Talk(self.kind(), table, self.grid, self.discounted, seed)
                if table.episode.game.name == "bargain"
                else FreightTalk(self.kind, table)
            )
        return self.talks[table.id].respond(table)

    def end(self, episode: Episode) -> None:
        if episode.game.name == "bargain":
            for talk in self.talks.values():
                talk.end()


if __name__ == "__main__":
    run(NegMAS, os.environ["DEALHALL_URL"], os.environ["DEALHALL_TOKEN"])
