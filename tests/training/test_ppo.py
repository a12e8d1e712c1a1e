"""Short trainings with Stable-Baselines3."""

from importlib import import_module

import numpy as np
import pytest
from gymnasium.wrappers import RescaleAction, TransformObservation

from dealhall.agents.trained.models import Network
from dealhall.base.errors import UserError
from dealhall.training.gymnasium_env import FreightEnv
from dealhall.training.job import Job

pytestmark = pytest.mark.train


@pytest.fixture
def ppo():
    return import_module("dealhall.training.ppo")


def test_a_short_training_learns_and_our_network_gives_stable_baselines_actions(ppo):
    job = Job("rl", "carrier", 1, 0.013)
    model, inputs = ppo.learn(job)
    arrays = ppo.policy_arrays(model, inputs)
    seen = model.rollout_buffer.observations.reshape(-1, 12)
    assert (arrays["lowest"] <= seen).all()
    assert (seen <= arrays["highest"]).all()
    ours = Network(arrays, "policy")
    assert ours(seen).clip(0, 1) == pytest.approx(model.predict(seen, deterministic=True)[0], abs=1e-5)
    assert 0 < np.median(ours(seen)) < 1
    assert ppo.evaluate(job, ours)["reward"] > ppo.evaluate(job, lambda seen: 0.0)["reward"] + 0.1


def test_a_policy_that_would_play_differently_is_not_saved(tmp_path, ppo):
    import torch
    from stable_baselines3 import PPO

    model = PPO("MlpPolicy", FreightEnv(), policy_kwargs={"activation_fn": torch.nn.ReLU})
    with pytest.raises(UserError, match="tanh"):
        ppo.save_policy(model, ppo.InputRange(), tmp_path, "carrier")
    for env in (
        RescaleAction(FreightEnv(), np.float32(-1), np.float32(1)),
        TransformObservation(FreightEnv(), np.sqrt, None),
    ):
        with pytest.raises(UserError, match="play differently"):
            ppo.save_policy(PPO("MlpPolicy", env), ppo.InputRange(), tmp_path, "carrier")
    with pytest.raises(UserError, match="Did you mean 'carrier'"):
        ppo.save_policy(model, ppo.InputRange(), tmp_path, "Carrier")
    with pytest.raises(UserError, match="seen nothing"):
        ppo.save_policy(PPO("MlpPolicy", FreightEnv()), ppo.InputRange(), tmp_path, "carrier")
