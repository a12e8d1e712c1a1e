"""Factors become conditions, and a mistake in them is placed where it was written."""

import pytest

from dealhall.base.errors import UserError
from dealhall.study.loading import load_study

FREIGHT = 'game = "freight"\nseed = 1\nagents = [{ name = "r" }, { name = "rv" }]\n'
BARGAIN = 'game = "bargain"\nseed = 1\nagents = [{ name = "boulware" }, { name = "conceder" }]\n'
CASE = "issue,option,A,B\nPrice,low,0,9\n,high,{},0\n"


@pytest.fixture
def load(tmp_path):
    for points, name in enumerate(("one", "two", "three"), start=5):
        (tmp_path / f"{name}.csv").write_text(CASE.format(points))

    def read(text):
        (tmp_path / "study.toml").write_text(text)
        return load_study(tmp_path / "study.toml")

    return read


def test_rules_roles_and_named_levels_are_crossed_with_the_conditions(load):
    study = load(
        FREIGHT + 'conditions = [{ name = "a", rules.lanes = 2 }, { name = "b", after = "a" }]\n'
        '[factors]\nturns = [6, 12]\ncarrier = ["r", "rv"]\n'
        "market.usual = {}\nmarket.tight = { seats.shipper = 1, rules.spread = 0.05 }"
    ).study
    assert len(study.conditions) == 16
    first, last = study.conditions[0], study.conditions[-1]
    assert (first.name, first.rules["turns"], first.rules["lanes"]) == (
        "a turns=6 carrier=r market=usual",
        6,
        2,
    )
    assert last.levels == {"turns": 12, "carrier": "rv", "market": "tight"}
    assert (last.rules["spread"], last.seats["shipper"], list(last.roster["carrier"])) == (0.05, 1, ["rv"])
    assert last.after == "a turns=12 carrier=rv market=tight"


def test_options_are_crossed_with_cases_which_are_no_levels(load):
    top = BARGAIN + 'rules.scenarios = ["one.csv", "two.csv"]\n'
    study = load(top + "factors.boulware.exponent = [0.1, 0.5]").study
    assert [one.name for one in study.conditions][1:3] == [
        "boulware_exponent=0.1/two",
        "boulware_exponent=0.5/one",
    ]
    assert study.conditions[2].roster["A"] == {"boulware": {"exponent": 0.5}, "conceder": {}}
    assert study.conditions[2].levels == {"boulware_exponent": 0.5}
    everyone = load(top + "factors.exponent = [0.1, 0.5]").study.conditions[0].roster["A"]
    assert everyone == {"boulware": {"exponent": 0.1}, "conceder": {"exponent": 0.1}}


def test_a_case_that_a_level_names_is_kept_from_agents(load):
    loaded = load(BARGAIN + 'factors.scenarios = ["one.csv", "two.csv"]')
    assert {path.name for path in loaded.secrets} == {"study.toml", "one.csv", "two.csv"}


def test_a_study_without_factors_stores_nothing_of_them(load):
    stored = load(FREIGHT).study.as_stored()
    assert not {"factors", "measures", "levels", "stratum"} & {*stored, *stored["conditions"][0]}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (FREIGHT + "[factors]\nturnz = [1, 2]", "line 5, factors.turnz: There is no rule.*'turns'"),
        (FREIGHT + '[factors]\nturns = [6, "x"]', "line 5, factors.turns: It must be a whole number"),
        (FREIGHT + '[factors]\ncarrier = ["r", "x"]', "line 5, factors.carrier: There is no carrier 'x'"),
        (FREIGHT + "[factors]\nr.pace = [1, 2]", "line 5, factors.r.pace: .* no option 'pace'"),
        (
            FREIGHT + "[factors.m]\na = {}\nb.seats.carrier = 9",
            "line 6, factors.m.b.seats.carrier: 9 carrier",
        ),
        (FREIGHT + "[factors.m]\na = {}\nb.turns = 9", "write rules.turns"),
        (FREIGHT + "[factors.m]\na = {}\nb.blocks = 9", "A level cannot set it"),
        (FREIGHT + "factors.turns = [6]", "from 2 to 16 levels"),
        (FREIGHT + "factors.turns = 6", "List its levels"),
        (FREIGHT + "factors.spread = [1, 1.0]", "given twice"),
        (FREIGHT + "factors.spread = [1, nan]", "finite"),
        (FREIGHT + 'factors.m = { "=1" = {}, b = {} }', "formula"),
        (FREIGHT + "factors.turns = [6, 8]\nconditions = [{ rules.turns = 4 }]", "Set it in one place"),
        (FREIGHT + "[factors]\nturns = [6, 8]\nm = { a = {}, b.rules.turns = 4 }", "factors.turns sets"),
        (FREIGHT + f"factors = {{ turns = {[*range(2, 14)]}, lanes = {[*range(1, 13)]} }}", "144 ways"),
        (FREIGHT + 'measures = ["payof"]\nfactors.turns = [6, 8]', "line 4, measures.*'payoff'"),
        (FREIGHT + "measures.carrier.match_rate = 5\nfactors.turns = [6, 8]", "write 0.05"),
        (FREIGHT + 'measures = ["payoff"]', "there are none"),
        (FREIGHT + '[factors]\nturns = [6, 8]\nmeasures = ["payoff"]', "at the top of the file"),
        (
            BARGAIN + 'factors.boulware.exponent = [1, 2]\nconditions = [{ agents = ["conceder"] }]',
            "change nothing",
        ),
        (
            BARGAIN.replace('" }', '", replicates = [{ exponent = 3 }] }') + "factors.exponent = [1, 2]",
            "replicates of boulware",
        ),
        (
            BARGAIN
            + '[factors.m]\na.rules.scenarios = "one.csv"\nb.rules.scenarios = ["two.csv", "three.csv"]',
            "the same cases",
        ),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_a_mistake_names_its_cause(load, text, words):
    with pytest.raises(UserError, match=words):
        load(text)
