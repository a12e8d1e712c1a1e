"""Plays a policy that was trained in `BargainEnv`, which observes and acts through this module too."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dealhall.agents.agent import Agent
from dealhall.agents.trained.actions import share_in
from dealhall.agents.view import Offer, Table
from dealhall.games.bargain.public.points import Points, score
from dealhall.protocol.shapes import Move

Observation = NDArray[np.float32]

FEATURES = (
    "progress",
    "last_chance",
    "offer_stands",
    "their_last",
    "their_previous",
    "their_first",
    "their_best",
    "my_last",
    "delay_loss",
)
_RECENT = 10


def share(points: Points, payoff: float) -> float:
    """0 for no deal and 1 for the best deal, both without delay. So it means the same in every case."""
    return (payoff - points.no_deal) / (points.highest - points.no_deal)


def is_hopeless(table: Table) -> bool:
    return bool(table.points.highest <= table.points.no_deal)


def observe(table: Table) -> Observation:
    """The `FEATURES`, from what the seat is told and nothing else."""
    points, limits, offers = table.points, table.limits, table.their_offers

    def worth(offer: Offer) -> float:
        return share(points, score(points.facts, offer.terms))

    recent = [worth(offer) for offer in offers[-_RECENT:]]
    values = [
        limits.progress,
        limits.offers_left <= 0,
        table.offer is not None,
        *((recent[-1], recent[-2:][0], worth(offers[0]), max(recent)) if offers else (0, 0, 0, 0)),
        worth(table.my_offer) if table.my_offer else 1,
        1 - share(points, table.payoff(points.best)),
    ]
    return np.array(values, float).clip(-1, 1).astype(np.float32)


def move_for(table: Table, action: ArrayLike) -> Move:
    """An action is the share to aim for. It takes an offer that is as good, or else proposes such terms."""
    wanted = share_in(action)
    points = table.points
    aim = points.no_deal + min(max(wanted, 0), 1) * (points.highest - points.no_deal)
    terms = points.at_least(aim)
    if table.offer and points.of(table.offer) >= min(aim, points.of(terms)):
        return table.accept()
    return table.reject() if "offer" not in table.legal else table.propose(terms)


class PolicyAgent(Agent, ABC):
    games = ("bargain",)
    rehearses = False

    @abstractmethod
    def act(self, observation: Observation) -> ArrayLike:
        """The policy's action."""

    def decide(self, table: Table) -> Move:
        if is_hopeless(table):
            return table.leave()
        return move_for(table, self.act(observe(table)))
