"""The Gymnasium environment of the bargain game."""

import re
from contextlib import chdir
from statistics import fmean

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

from dealhall import Agent, UserError
from dealhall.games.bargain.agents.policy import FEATURES
from dealhall.games.bargain.environment import BargainEnv
from dealhall.games.bargain.rules.generator import draw_case
from tests.support.commands import ROOT, dealhall, rows

JOB = "issue,option,A,B\nPay,low,0,30\n,fair,14,20\n,high,20,0\nStart,June,8,0\n,July,0,4\nNo deal,,3,2\n"
GUIDE = (ROOT / "docs/guides/training.md").read_text().partition("## Bargain")[2]


def played(env, policy, seed=None):
    seen, over = [env.reset(seed=seed)[0]], False
    while not over:
        observation, reward, over, _, outcome = env.step(policy(seen[-1]))
        assert observation in env.observation_space
        seen.append(observation)
    return np.array(seen).tolist(), reward, outcome


def conceding(observation):
    return 0.9 - 0.8 * observation[0]


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")
@pytest.mark.parametrize("parties", [2, 3])
def test_it_passes_gymnasiums_check_and_repeats_by_seed(parties):
    env = gymnasium.make("dealhall/Bargain-v1", rules={"parties": parties, "issues": 3}).unwrapped
    check_env(env)
    assert played(env, conceding, 1) == played(env, conceding, 1) != played(env, conceding, 2)
    with pytest.raises(ResetNeeded):
        env.step(0.5)


def test_the_learner_sees_nothing_of_the_other_sides_points():
    class Blind(Agent):
        def decide(self, table):
            return table.propose({name: table.rng.choice(own) for name, own in table.points.issues.items()})

    case, other = (draw_case(["a", "b"], 3, 4, seed) for seed in (1, 2))
    changed = case.model_copy(update={"sides": [case.sides[0], other.sides[1]]})
    envs = [BargainEnv([Blind], {"scenarios": [one]}, side=0) for one in (case, changed)]
    assert played(envs[0], conceding, 3) == played(envs[1], conceding, 3)


@pytest.mark.process
def test_a_seated_policy_earns_what_it_did_in_the_environment(tmp_path):
    (tmp_path / "job.csv").write_text(JOB)
    (tmp_path / "mine.py").write_text(
        "from dealhall.games.bargain.agents.policy import PolicyAgent\n"
        "class Mine(PolicyAgent):\n    def act(self, observation): return 0.9 - 0.8 * observation[0]\n"
    )
    (tmp_path / "study.toml").write_text(
        'game = "bargain"\nrules = { scenarios = "job.csv" }\n'
        'agents = [{ name = "mine", use = "mine.py:Mine" }, { name = "boulware" }]'
    )
    dealhall("run", "study.toml", "--blocks", 1, "--out", "run", cwd=tmp_path)
    earned = {
        (r["role"], float(r["payoff"])) for r in rows(tmp_path / "run/outcomes.csv") if r["agent"] == "mine"
    }
    for side, role in enumerate("AB"):
        _, reward, outcome = played(
            BargainEnv(["boulware"], {"scenarios": tmp_path / "job.csv"}, side), conceding
        )
        assert (role, outcome["payoff"]) in earned
        assert reward == (outcome["payoff"] - (3, 2)[side]) / (25, 32)[side]


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"opponents": "linear"}, "list of opponents"),
        ({"opponents": ["lineal"]}, "no agent called"),
        ({"rules": {"turns": 0}}, "turns"),
        ({"rules": {"pacing": "open"}}, "no clock"),
        ({"side": 2}, "from 0 to 1"),
    ],
)
def test_a_mistake_is_named(given, words):
    with pytest.raises(UserError, match=words):
        BargainEnv(**given)


def test_an_action_must_be_a_number():
    env = BargainEnv(rules={"issues": 1})
    env.reset(seed=1)
    with pytest.raises(UserError, match="one number"):
        env.step([np.nan])


def test_the_guide_names_every_feature():
    assert [name for name in FEATURES if f"`{name}`" not in GUIDE] == []


@pytest.mark.train
def test_the_guides_policy_beats_a_random_one_and_takes_a_seat(tmp_path):
    pytest.importorskip("stable_baselines3")
    pytest.importorskip("torch").set_num_threads(1)
    training, agent, study = re.findall(r"(?s)```\w+\n(.*?)```", GUIDE)
    with chdir(tmp_path):
        exec(training.replace("50_000", "6000"), names := {})
    env, draws = names["env"], np.random.default_rng(0)
    trained, random = (
        fmean(played(env, policy, 1000 + seed)[1] for seed in range(100))
        for policy in (
            lambda seen: names["model"].predict(seen, deterministic=True)[0],
            lambda _: draws.random(),
        )
    )
    print(trained, random)
    assert trained > random + 0.05
    (tmp_path / "mine.py").write_text(agent)
    (tmp_path / "study.toml").write_text(study)
    dealhall("run", "study.toml", "--blocks", 1, "--out", "run", cwd=tmp_path)
    assert {row["defaults"] for row in rows(tmp_path / "run/outcomes.csv")} == {"0"}
