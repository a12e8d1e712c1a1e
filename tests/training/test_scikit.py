"""Short trainings with scikit-learn."""

import numpy as np
import pytest

from dealhall.agents.trained.models import Network, Trees
from dealhall.agents.trained.weights import read_arrays
from dealhall.games.freight.agents import WEIGHTS
from dealhall.games.freight.agents.champion import Champion
from dealhall.training import hindsight, trees
from dealhall.training.job import Job
from dealhall.training.seating import NINE, OTHER_ROLE, PUBLISHED, makers, rules_with_defaults, seat


def test_our_trees_give_scikit_learns_predictions():
    job = Job("ml2", "shipper", 1, 0.01)
    for part, rows in trees.watch_teacher(job).items():
        assert 0.1 < rows.held_out.mean() < 0.3
        model, inputs = trees.fit(job, part, rows), rows.inputs[::5]
        ours = Trees(trees.tree_arrays(model, part) | {"lowest": inputs[0]}, part)
        theirs = model.predict(inputs) if part == "offer" else model.decision_function(inputs)
        assert [ours(row) for row in inputs] == pytest.approx(theirs, abs=1e-12)
        assert theirs.std() > 0.01


def test_our_network_gives_scikit_learns_chances():
    inputs = np.random.default_rng(1).normal(3, [0.1, 1, 5], (500, 3))
    predict, arrays = hindsight.fit(inputs, inputs > 3, 1)
    assert 1 / (1 + np.exp(-Network(arrays, "kept")(inputs))) == pytest.approx(predict(inputs), abs=1e-4)


@pytest.mark.parametrize("role", OTHER_ROLE)
def test_hindsight_foretells_which_of_the_champions_own_deals_is_kept(role):
    pupil = hindsight.Pupil(role, read_arrays(WEIGHTS / f"champion/1/{role}.npz"))
    rosters = {r: [make() for make in makers(NINE[2:])] for r in OTHER_ROLE}
    rosters[role].append(pupil)
    local, right = seat(rosters, rules_with_defaults(PUBLISHED), 3, 20), 0
    me = next(name for name, agent in local.agents.items() if isinstance(agent, Champion))
    while not local.block.over:
        local.open_episode()
        looking_back, kept = hindsight.Hindsight(local, me), []
        for turn, prospect in {p.table.id: (turn, p) for turn, p in pupil.weighed if p.table.deal}.values():
            deal = prospect.table.deal
            choice = prospect.prices.index(deal.price) if deal.seat == me else prospect.take
            kept += [prospect.deal(choice)] * bool(looking_back.kept(turn, prospect)[choice])
        right += (max(kept).payoff if kept else 0) == local.views[me].payoff
        pupil.weighed.clear()
    assert right >= 17
