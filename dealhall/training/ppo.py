"""Trains a policy with Stable-Baselines3's PPO, and turns it into plain arrays."""

from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import DummyVecEnv

from dealhall.agents.trained.models import Arrays, Network
from dealhall.agents.trained.weights import write_weights
from dealhall.base.errors import UserError
from dealhall.games.freight.agents.features import NAMES
from dealhall.market.seeds import derive
from dealhall.training.gymnasium_env import FreightEnv
from dealhall.training.job import Job, Trained, versions
from dealhall.training.learner import action_space
from dealhall.training.seating import known_role
from dealhall.training.settings import AmongRivals, FullMarket, LoneTable

SETTINGS: dict[str, Callable[[str], FreightEnv]] = {
    "rl": LoneTable,
    "rl2": AmongRivals,
    "rl2-fixed": FullMarket,
}
DECISIONS = 300_000
ENVIRONMENTS = 8
# All else is Stable-Baselines3's default.
PARAMETERS: dict[str, Any] = {"n_steps": 256, "learning_rate": 3e-4, "gamma": 0.99}
_EVALUATION_DAYS = 2000


class InputRange(BaseCallback):  # type: ignore[misc]
    """Pass it to `learn`. It keeps the lowest and highest value of each input that the policy is shown."""

    def __init__(self, progress: Callable[[int], None] = lambda steps: None) -> None:
        super().__init__()
        self.lowest: Any = np.inf
        self.highest: Any = -np.inf
        self._progress = progress

    def _on_step(self) -> bool:
        seen = self.locals["obs_tensor"].cpu().numpy()
        self.lowest = np.minimum(self.lowest, seen.min(axis=0))
        self.highest = np.maximum(self.highest, seen.max(axis=0))
        self._progress(self.num_timesteps)
        return True


def policy_arrays(model: PPO, inputs: InputRange) -> Arrays:
    policy = model.policy
    layers = [*policy.mlp_extractor.policy_net, policy.action_net]
    if policy.squash_output or not all(isinstance(layer, torch.nn.Tanh) for layer in layers[1:-1:2]):
        raise UserError("Only an MlpPolicy with tanh between its layers, and none after them, can be saved.")
    if _reshaped(model):
        raise UserError(
            "This policy would play differently, since in play the features and the action are raw. "
            "Train it without VecNormalize, a features extractor, or a wrapper that changes either."
        )
    if np.ndim(inputs.lowest) == 0:
        raise UserError("The InputRange has seen nothing. Pass it to learn() as the callback.")
    arrays = {"lowest": inputs.lowest, "highest": inputs.highest}
    for number, layer in enumerate(layers[::2]):
        for key, tensor in layer.state_dict().items():
            arrays[f"policy.{key[0]}{number}"] = tensor.cpu().numpy().T
    return arrays


def _reshaped(model: PPO) -> bool:
    envs, changers = model.get_env(), (gymnasium.ObservationWrapper, gymnasium.ActionWrapper)
    return bool(
        model.action_space != action_space()
        or model.observation_space.shape != (len(NAMES),)
        or not isinstance(model.policy.pi_features_extractor, FlattenExtractor)
        or model.get_vec_normalize_env()
        or (envs and any(any(envs.env_is_wrapped(changer)) for changer in changers))
    )


def save_policy(model: PPO, inputs: InputRange, folder: str | Path, role: str) -> None:
    """Write a policy of your own as weights that the engine `rl` can play."""
    record = {"engine": "rl", "role": known_role(role), "decisions": model.num_timesteps, "seed": model.seed}
    write_weights(Path(folder), role, policy_arrays(model, inputs), record | {"versions": _versions()})


class _SharedSeed(gymnasium.Wrapper[Any, Any, Any, Any]):
    """As published, all the environments draw the same markets and opponents."""

    def __init__(self, env: FreightEnv, seed: int) -> None:
        super().__init__(env)
        self._seed = seed

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        return self.env.reset(seed=None if seed is None else self._seed)


def learn(job: Job) -> tuple[PPO, InputRange]:
    torch.set_num_threads(1)  # Quicker for so small a network, and the same on any number of cores.
    torch.distributions.Distribution.set_default_validate_args(False)
    decisions = job.share_of(DECISIONS)
    environments = DummyVecEnv(
        [lambda: _SharedSeed(SETTINGS[job.engine](job.role), job.derive("markets"))] * ENVIRONMENTS
    )
    model = PPO(
        "MlpPolicy",
        environments,
        seed=job.derive("policy") % 2**31,
        device="cpu",
        # The default optimiser, with its arithmetic in one call.
        policy_kwargs={"optimizer_kwargs": {"eps": 1e-5, "fused": True}},
        **PARAMETERS,
    )
    inputs = InputRange(lambda steps: job.progress(steps / decisions))
    return model.learn(decisions, callback=inputs), inputs


def train(job: Job) -> Trained:
    model, inputs = learn(job)
    arrays, draws = policy_arrays(model, inputs), np.random.default_rng(job.derive("random"))
    policies: dict[str, Callable[[Any], Any]] = {
        "trained": Network(arrays, "policy"),
        "random": lambda seen: draws.random(),
    }
    return Trained(
        arrays,
        {"setting": SETTINGS[job.engine].__name__, "decisions": model.num_timesteps}
        | {"environments": ENVIRONMENTS, **PARAMETERS},
        {name: evaluate(job, policy) for name, policy in policies.items()},
        _versions(),
    )


def evaluate(job: Job, policy: Callable[[Any], Any]) -> dict[str, float]:
    """In the training setting, on days that no training draws. They are the same for every seed."""
    env, days = SETTINGS[job.engine](job.role), []
    for day in range(job.share_of(_EVALUATION_DAYS)):
        seen, over = env.reset(seed=None if day else derive(0, "evaluation"))[0], False
        while not over:
            seen, reward, over, _, outcome = env.step(policy(seen))
        days.append(outcome | {"reward": reward})
    means = {
        key: round(fmean(day[key] for day in days), 4) for key in ("reward", "closed", "matched", "payoff")
    }
    return {"days": len(days), **means}


def _versions() -> dict[str, str]:
    return versions("stable-baselines3", "torch", "gymnasium")
