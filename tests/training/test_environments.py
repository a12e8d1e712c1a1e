"""Both environments pass their libraries' checks, and are the game that a hub plays."""

from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

from dealhall.agents.loading import load_agent
from dealhall.base.errors import UserError
from dealhall.games.freight.agents.engine import Engine
from dealhall.games.freight.agents.features import OUTLOOK, features
from dealhall.games.freight.agents.rl import aim_at
from dealhall.journal.entries import Kind
from dealhall.runtime.local import LocalBlock
from dealhall.study.lineups import plans
from dealhall.training.gymnasium_env import FreightEnv
from dealhall.training.pettingzoo_env import FreightParallelEnv
from dealhall.training.seating import NINE, OTHER_ROLE, makers, rules_with_defaults, seat
from dealhall.training.settings import AmongRivals, FullMarket, LoneTable
from tests.support.commands import TEST_AGENTS
from tests.support.simulation import Simulation
from tests.support.studies import write_study

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("role", OTHER_ROLE)
def test_the_gymnasium_environment_passes_gymnasiums_check(role):
    check_env(gymnasium.make("dealhall/Freight-v1", role=role, rules={"turns": 9}).unwrapped)


def test_the_parallel_environment_passes_pettingzoos_checks():
    parallel_api_test(FreightParallelEnv(3, 2, others={"carrier": ["opt"]}), num_cycles=200)
    parallel_seed_test(FreightParallelEnv)


@pytest.mark.parametrize("make", [partial(gymnasium.make, "dealhall/Freight-v1"), FreightParallelEnv])
def test_a_render_mode_of_none_is_accepted_and_draws_nothing(make):
    env = make(render_mode=None)
    env.reset(seed=1)
    assert (env.render_mode, env.unwrapped.render()) == (None, None)
    with pytest.raises(UserError, match="render_mode must be None"):
        type(env.unwrapped)(render_mode="human")


def test_a_block_played_in_this_process_ends_as_it_does_at_a_hub(tmp_path):
    run = Simulation(
        write_study(tmp_path, [*NINE, "champion"], blocks=1, rules={"preset": "published"})
    ).run()
    (plan,) = plans(run.study)
    local = LocalBlock("freight", plan, [load_agent(place.agent)() for place in plan.places])
    for outcome in run.bodies(Kind.OUTCOME):
        local.open_episode()
        assert {s: view.payoff for s, view in local.views.items()} == {
            o["seat"]: o["payoff"] for o in outcome
        }
    assert local.block.over


def policy(seen):
    return 1 - float(seen[0]) * (1 - float(seen[OUTLOOK]))


class Deployed(Engine):
    def __init__(self):
        self.seen, self.payoffs = [], []

    def weigh(self, at):
        self.seen.append(np.float32(features(at)).tolist())
        return aim_at(at, policy(self.seen[-1]))

    def end(self, episode):
        if any(table.my_offers or table.deal for table in episode.tables.values()):
            self.payoffs.append(episode.payoff / 100)


def deploy(rosters, seed):
    local = seat(rosters, rules_with_defaults({}), int(np.random.default_rng(seed).integers(2**53)), 12)
    while not local.block.over:
        local.open_episode()


@pytest.mark.parametrize("role", OTHER_ROLE)
def test_a_learner_sees_and_earns_what_the_same_policy_would_in_play(role):
    rivals, others = ["opt2"], ["r", "is", "opt"]
    own = [*(make() for make in makers(rivals)), deployed := Deployed()]
    deploy({role: own, OTHER_ROLE[role]: [make() for make in makers(others)]}, 4)
    env, seen, rewards = FreightEnv(role, rivals, others), [], []
    for day in range(len(deployed.payoffs)):
        observation, over = env.reset(seed=None if day else 4)[0], False
        while not over:
            seen.append(observation.tolist())
            observation, reward, over, _, _ = env.step([policy(observation)])
        rewards.append(reward)
    assert (seen, rewards) == (deployed.seen, deployed.payoffs)
    assert len({row[OUTLOOK] for row in seen}) > 1
    assert any(rewards)


def test_parallel_learners_see_and_earn_what_the_same_policies_would_in_play():
    deployed = {f"{role}_{n}": Deployed() for role in OTHER_ROLE for n in range(3)}
    deploy({role: [d for name, d in deployed.items() if name.startswith(role)] for role in OTHER_ROLE}, 4)
    env, seen, earned = FreightParallelEnv(3, 3), {name: [] for name in deployed}, dict.fromkeys(deployed, 0)
    for day in range(3):
        observations, infos = env.reset(seed=None if day else 4)
        while env.agents:
            due = [name for name in env.agents if infos[name]["due"]]
            assert all(observations[name].any() == (name in due) for name in env.agents)
            for name in due:
                seen[name].append(observations[name].tolist())
            observations, rewards, _, _, infos = env.step({name: policy(observations[name]) for name in due})
            earned = {name: total + rewards[name] for name, total in earned.items()}
    assert all(seen[name] == d.seen[: len(seen[name])] != [] for name, d in deployed.items())
    assert earned["carrier_0"] == sum(deployed["carrier_0"].payoffs[:3]) != 0


def days(env, share, count=60):
    for day in range(count):
        seen, over = [env.reset(seed=None if day else 1)[0]], False
        while not over:
            assert env.observation_space.contains(seen[-1])
            observation, reward, over, _, outcome = env.step(share)
            seen.append(observation)
        yield np.array(seen[:-1]), reward, outcome


def test_at_the_lone_table_the_reward_is_the_utility_of_any_deal_and_a_shipper_gets_one_more_chance():
    carrier = list(days(LoneTable("carrier"), 1.0))
    assert {reward for _, reward, outcome in carrier if outcome["closed"]} == {1.0}
    assert {reward for _, reward, outcome in carrier if not outcome["closed"]} == {0.0}
    assert {value for seen, *_ in carrier for value in seen[:, OUTLOOK]} == {0.5}
    assert max(round(12 * seen[-1, 0]) for seen, *_ in days(LoneTable("shipper"), 1.0)) == 13


def test_among_rivals_the_reward_tells_a_match_from_a_deal_from_none_and_nothing_is_accepted_by_force():
    played = list(days(AmongRivals("shipper"), 1.0, 100))
    assert {reward for _, reward, outcome in played if not outcome["matched"] and outcome["closed"]} == {
        -0.15
    }
    assert {reward for _, reward, outcome in played if not outcome["closed"]} == {-0.5}
    assert {round(reward, 3) for _, reward, outcome in played if outcome["matched"]} == {1.0}
    assert {value for seen, *_ in played for value in seen[:, OUTLOOK]} == {0.5}


def test_the_full_market_shows_the_whole_range_of_the_outlook():
    outlooks = np.concatenate([seen[:, OUTLOOK] for seen, *_ in days(FullMarket("carrier"), 0.6, 6)])
    assert (outlooks.min(), outlooks.max()) == (0, 1)


@pytest.mark.parametrize(("kind", "action"), [(FreightEnv, 0.5), (FreightParallelEnv, {})])
def test_a_step_before_any_reset_is_refused(kind, action):
    with pytest.raises(gymnasium.error.ResetNeeded):
        kind().step(action)


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: FreightEnv("carier"), "Did you mean 'carrier'"),
        (lambda: FreightEnv(rivals=["optt"]), "Did you mean 'opt'"),
        (lambda: FreightEnv(rivals="opt"), "a list of agents"),
        (lambda: FreightEnv(counterparts=[]), "at least one counterpart"),
        (lambda: FreightEnv(rules={"turn": 3}), "Did you mean 'turns'"),
        (lambda: FreightEnv(rules={"turns": 1}), "turns"),
        (
            lambda: FreightEnv("shipper", [], ["r"], {"sale_price": 1500.0, "volatility": 0.0}).reset(),
            "anything to choose",
        ),
        (lambda: FreightEnv(counterparts=[f"{TEST_AGENTS}:Cheat"]).reset(seed=1), "illegal move"),
        (lambda: next(days(FreightEnv(), np.nan)), "one number from 0 to 1"),
        (lambda: next(days(FreightEnv(), [0.1, 0.2])), "one number from 0 to 1"),
        (lambda: FreightEnv(rivals=[Deployed()]), "its name or its class"),
        (lambda: FreightEnv(rules="published"), "must be a dict"),
        (lambda: FreightEnv(days=1.5), "days must be a whole number"),
        (lambda: FreightParallelEnv(others=["carrier"]), "for a role"),
        (lambda: FreightParallelEnv(2, 0), "a seat in each role"),
    ],
)
def test_a_mistake_is_explained(attempt, words):
    with pytest.raises(UserError, match=words):
        attempt()
