"""The learned engines in play: what they see, how they read their weights, and what they report."""

import json
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest

from dealhall.agents.trained.weights import read_arrays
from dealhall.base.errors import UserError
from dealhall.games.freight.agents import WEIGHTS
from dealhall.games.freight.agents.features import NAMES, OUTLOOK
from dealhall.games.freight.agents.rl import RL, RL2, RL2Fixed
from dealhall.journal.entries import Kind
from dealhall.study.loading import load_study
from dealhall.training.seating import PUBLISHED, makers, rules_with_defaults, seat
from dealhall.training.trainers import TRAINERS
from tests.support.commands import dealhall
from tests.support.haggling import haggle
from tests.support.simulation import Faults, Simulation
from tests.support.studies import write_study


def spied(kind, share=None, **options):
    class Spy(kind):
        def choose(self, at, outputs):
            self.seen.append(self.see(at))
            return super().choose(at, outputs) if share is None else (at.price_at(share), False)

    spy = Spy(**options)
    spy.seen = []
    return spy


def test_the_twelve_features_are_the_published_ones():
    haggle(shipper := spied(RL, 1.0), "shipper", [215_000])
    assert shipper.seen[0] == [1 / 12, 0, 0, 0.5, 0, 0.5, 0, 0, 0.5, 0, 0, 0.5]
    haggle(carrier := spied(RL, 0.9), "carrier", [100, 188_000, 191_000, 203_000])
    assert carrier.seen[0] == [2 / 12, 0, 1 / 6, 0, 1, 0.5, 0, 0, 0, 1, 1, 0.5]
    line = np.polyfit(range(4), [0, 0.1, 0.2, 0.6], 1)
    assert carrier.seen[3] == pytest.approx([8 / 12, 3 / 6, 4 / 6, 0.6, 1, 0.9, 1, *line, 1, 4, 0.5])


@pytest.mark.parametrize(
    ("kind", "option", "blind"),
    [
        (RL, None, False),
        (RL2, None, True),
        (RL2Fixed, None, False),
        (RL2, False, False),
        (RL2Fixed, True, True),
    ],
)
def test_rl2_alone_is_blind_to_its_other_tables_unless_an_option_says_otherwise(kind, option, blind):
    others = [make() for make in makers(["r", "rv", "opt", "is"])]
    seat(
        {"carrier": [spy := spied(kind, blind=option)], "shipper": others},
        rules_with_defaults(PUBLISHED),
        1,
        1,
    ).open_episode()
    assert ({seen[OUTLOOK] for seen in spy.seen} == {0.5}) == blind


def test_playing_loads_numpy_and_no_training_library():
    code = (
        "import sys; from dealhall.agents.loading import load_agent\n"
        f"for name in {list(TRAINERS)}: load_agent(name)().load('carrier')\n"
        "print(*{'numpy', 'scipy', 'sklearn', 'torch', 'gymnasium', 'pydantic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "numpy\n"


def test_all_shipped_weights_are_small_and_have_the_record_of_a_full_training():
    files = sorted(WEIGHTS.glob("*/*/*.npz"))
    assert {path.parts[-3] for path in files} == set(TRAINERS)
    for path in files:
        record, (engine, seed) = json.loads(path.with_suffix(".json").read_text()), path.parts[-3:-1]
        assert record["command"] == f"dealhall train {engine} --role {path.stem} --seed {seed}"
        assert path.stat().st_size < 200_000


def test_a_policy_reports_the_outlook_that_it_never_trained_on_and_a_restart_loses_no_count(tmp_path):
    study = write_study(tmp_path, ["rl", "rl2", "opt", "r"], rules={"preset": "published"})
    run = Simulation(study).run()
    records = [(e.episode, e.body["seat"], e.body["data"]) for e in run.entries if e.kind == Kind.RECORD]
    agents = {
        (p["first"] + n, s["seat"]): s["agent"]
        for p in run.bodies(Kind.BLOCK)
        for s in p["places"]
        for n in (0, 1)
    }
    outlooks = [
        (agents[episode, who], data["outlook"]) for episode, who, data in records if "outlook" in data
    ]
    assert {agent for agent, _ in outlooks} == {"rl"}
    assert all(found["trained"] == [0.5, 0.5] for _, found in outlooks)
    shaken = Simulation(study, Faults(agent_death=0.05)).run()
    assert shaken.deaths["agent"] > 3
    assert sorted(map(str, shaken.bodies(Kind.RECORD))) == sorted(map(str, run.bodies(Kind.RECORD)))


class Bomb:
    def __reduce__(self):
        return pytest.fail, ("a pickle was loaded",)


def edited(**changes):
    def write(path):
        np.savez(path, **{k: v for k, v in (read_arrays(path) | changes).items() if v is not None})

    return write


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda path: path.unlink(), "No such file"),
        (lambda path: path.write_bytes(pickle.dumps(Bomb())), "not a file of plain arrays"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "not a file of plain arrays"),
        (edited(lowest=np.array([Bomb()])), "not a file of plain arrays"),
        (edited(lowest=np.full(len(NAMES), np.nan)), "finite numbers"),
        (edited(lowest=np.zeros(3), highest=np.ones(3)), "it takes 3 inputs, not 12"),
        (edited(**{"policy.w2": None}), "gives 64 numbers, not 1"),
        (lambda path: shutil.copy(WEIGHTS / "ml/1/carrier.npz", path), "no array 'policy.w0'"),
        (lambda path: shutil.copytree(WEIGHTS / "rl2/1", path.parent, dirs_exist_ok=True), "for 'rl2' as a"),
        (
            lambda path: shutil.copy(path.with_name("shipper.json"), path.with_suffix(".json")),
            "as a 'shipper'",
        ),
        (lambda path: path.with_suffix(".json").write_text("[]"), "not a record"),
    ],
    ids=[
        "missing",
        "pickle",
        "cut",
        "objects",
        "nan",
        "inputs",
        "outputs",
        "trees",
        "engine",
        "role",
        "record",
    ],
)
def test_bad_weights_are_refused_before_a_run_begins(tmp_path, damage, words):
    damage(shutil.copytree(WEIGHTS / "rl/1", tmp_path / "mine") / "carrier.npz")
    with pytest.raises(UserError, match=words):
        load_study(write_study(tmp_path, [{"name": "rl", "options": {"weights": "mine"}}]))


@pytest.mark.parametrize("change", [{"offer.depth": np.array(10**9)}, {"offer.feature": np.array([0, 99])}])
def test_trees_that_would_hang_or_fail_in_play_are_refused(tmp_path, change):
    edited(**change)(shutil.copytree(WEIGHTS / "ml/1", tmp_path / "mine") / "carrier.npz")
    with pytest.raises(UserError, match="malformed"):
        load_study(write_study(tmp_path, [{"name": "ml", "options": {"weights": "mine"}}]))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"training_seed": 99}, "dealhall train rl --seed N"),
        ({"training_seed": 1, "weights": "x"}, "not both"),
        ({"blind": "no"}, "true or false"),
        ({"weights": 3}, "must name a folder"),
        ({"weight": "x"}, "Did you mean 'weights'"),
    ],
)
def test_a_bad_option_is_explained(tmp_path, options, words):
    with pytest.raises(UserError, match=words):
        load_study(write_study(tmp_path, [{"name": "rl", "options": options}]))


def test_results_of_old_weights_are_not_passed_off_as_those_of_new_ones(tmp_path):
    shutil.copytree(WEIGHTS / "rl/1", tmp_path / "mine")
    study = write_study(tmp_path, [{"name": "rl", "options": {"weights": "mine"}}])
    dealhall("run", study, "--out", tmp_path / "run")
    shutil.copy(WEIGHTS / "rl2/1/carrier.npz", tmp_path / "mine")
    assert (
        "mine/carrier.npz has changed" in dealhall("run", study, "--out", tmp_path / "run", status=2).stderr
    )


@pytest.mark.parametrize("name", ["ml", "ml2", "rl"])
def test_a_model_gives_a_row_the_very_same_number_in_any_company(name):
    (engine,) = (make() for make in makers([name]))
    engine.load("carrier")
    rows = np.random.default_rng(1).random((67, 12))
    for model in engine.models.values():
        alone = [model.each(row[None])[0] for row in rows]
        assert model.each(rows) == alone and model.each(rows[3:8]) == alone[3:8]


def test_learned_engines_play_the_same_in_waves_as_table_by_table(tmp_path):
    agents = ["ml", "ml2", "rl", {"name": "rl2", "replicates": [{"training_seed": 1}, {"training_seed": 2}]}]
    played = [
        Simulation(write_study(tmp_path, agents, blocks=6, episodes=1, hub={"blocks_at_once": n})).run()
        for n in (1, 6)
    ]
    for kind in (Kind.TURN, Kind.RECORD):
        alone, together = (sorted(map(repr, run.bodies(kind))) for run in played)
        assert alone == together != []
