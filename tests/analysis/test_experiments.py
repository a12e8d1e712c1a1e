"""Runs with factors: their tables, what counts as a unit, the words, and `dealhall power`."""

import polars as pl
import pytest
from statsmodels.stats.weightstats import DescrStatsW

from dealhall import open_run, run_study
from dealhall.analysis.experiments.design import Design
from dealhall.study.lineups import plans
from dealhall.study.loading import load_study
from tests.support.browsers import barriers
from tests.support.charts import assert_readable
from tests.support.commands import dealhall, rows
from tests.support.studies import as_toml, write_study

MINE = {"name": "mine", "use": "linear"}
RIVALS = [{"name": "conceder", "roles": ["second"]}, {"name": "boulware", "roles": ["second"]}]
STUDY = {
    "game": "bargain",
    "seed": 5,
    "measures": {"mine.payoff": 20, "conceder.payoff": 20, "agreed": 0.1},
    "rules": {"turns": 4},
    "agents": [MINE | {"roles": ["first"]}, *RIVALS],
    "conditions": [{"blocks": 8, "episodes": 2}],
    "factors": {
        "mine": {"exponent": [0.25, 4]},
        "turns": [3, 4, 6],
        "rival": {
            "soft": {"agents": {"second": ["conceder"]}},
            "hard": {"agents": {"second": ["boulware"]}},
        },
    },
}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("factors")
    (folder / "study.toml").write_text(as_toml(STUDY))
    return folder / "run", dealhall("run", folder / "study.toml", "--out", folder / "run").stdout


def test_an_effect_can_be_worked_out_again_from_the_outcomes_and_their_levels(played):
    run = open_run(played[0])
    own = run.outcomes.filter(agent="mine").pivot(
        "factor_mine_exponent", index="block", values="payoff", aggregate_function="mean"
    )
    theirs = DescrStatsW((own["4"] - own["0.25"]).to_numpy())
    found = run.effects.row(0, named=True)
    assert (found["measure"], found["factors"]) == ("mine.first.payoff", "mine_exponent")
    assert (found["effect"], found["ci_low"], found["ci_high"]) == pytest.approx(
        (theirs.mean, *theirs.tconfint_mean())
    )
    assert found["p"] == pytest.approx(theirs.ttest_mean()[1], rel=1e-5)
    assert (found["unit"], found["units"], found["paired"]) == ("block", 8, True)
    means = run.level_means.filter(measure="mine.first.payoff", factors="mine_exponent")["mean"]
    assert means[1] - means[0] == pytest.approx(theirs.mean)
    assert set(run.effects.filter(measure="conceder.second.payoff")["verdict"]) == {"undefined"}
    assert run.effects.filter(pl.col("planned")).height == run.power.height == 3 * 10
    assert not run.effects.filter(factors="mine_exponent × turns × rival")["planned"].any()
    assert "Payoff of mine as first" in played[1]


def test_a_conditions_mean_has_one_interval_and_its_level_one_spelling(tmp_path):
    study = {"game": "allocation", "seed": 3, "conditions": [{"blocks": 6, "episodes": 2}]}
    study |= {"agents": [{"name": "mine", "use": "forgetter"}, {"name": "careful"}]}
    study |= {
        "measures": ["efficiency", "compatibility", "mine.payoff"],
        "factors": {"readback": [False, True]},
    }
    run = run_study(study, tmp_path / "run")
    means = {name: own.sort("level") for (name,), own in run.level_means.group_by("measure")}
    others = {name: run.measures.filter(measure=name) for name in ("efficiency", "compatibility")}
    for name, other in (others | {"mine.buyer.payoff": run.summary.filter(agent="mine")}).items():
        assert list(means[name]["level"]) == list(other["factor_readback"]) == ["false", "true"]
        for end in ("ci_low", "ci_high"):
            assert list(means[name][end]) == pytest.approx(list(other[end]), abs=1e-6)
    assert {row["factor_readback"] for row in rows(tmp_path / "run/summary.csv")} == {"false", "true"}
    assert "An effect's interval is that of its test" in run.methods


def test_agents_that_are_the_levels_of_a_factor_get_no_ranking(played):
    assert 'id="overall"' not in (played[0] / "report.html").read_text()
    assert "ranked apart" not in played[1] and "No agent had a rival in the same role and" in played[1]


def test_every_table_with_a_condition_has_its_levels(played):
    dealhall("analyze", played[0])
    dealhall("export", played[0], "--format", "csv")
    tables = [found for path in played[0].rglob("*.csv") if (found := rows(path)) and "condition" in found[0]]
    assert len(tables) > 15
    for row in (row for table in tables for row in table):
        levels = row["factor_mine_exponent"], row["factor_turns"], row["factor_rival"]
        assert row["condition"] == "mine_exponent={} turns={} rival={}".format(*levels)
    dealhall("replay", played[0], "--verify")


def test_power_agrees_with_its_table_and_refuses_what_it_cannot_answer(played):
    first = rows(played[0] / "power.csv")[0]
    usual = "{:,} ({:,} to {:,})".format(
        *(int(first[key]) for key in ("needed", "needed_low", "needed_high"))
    )
    assert usual in dealhall("power", played[0]).stdout
    more = dealhall("power", played[0], "--measure", "second.payoff", "--effect", 30, "--power", 0.9).stdout
    assert all(words in more for words in ("90% power", "among 30 tests", "30.00 points", "8 blocks here"))
    for options, words in (
        (["--effect", 3], "which measure"),
        (["--measure", "agred"], "'agreed'"),
        (["--measure", "agreed", "--effect", 5], "0.05 for five points"),
        (["--effect", "nan"], "--effect must"),
        (["--power", 80], "--power must"),
    ):
        assert words in dealhall("power", played[0], *options, status=2).stderr


@pytest.mark.browser
def test_the_report_shows_the_effects_and_their_charts_on_a_phone(tmp_path, browsers):
    factors = {"turns": [4, 6], "who": {"<b>r": {"agents": ["r"]}, "rv": {"agents": ["rv"]}}}
    study = write_study(
        tmp_path, ["r", "rv"], factors=factors, measures=["carrier.payoff", "r.carrier.payoff"]
    )
    run_study(study, tmp_path / "run")
    page = browsers.open((tmp_path / "run/report.html").as_uri(), viewport={"width": 375, "height": 800})
    assert "who=<b>r" in page.inner_text("#level-means")
    assert "cannot say: no value at some level" in page.inner_text("#effects")
    assert page.locator("#level-means .chart .scatterlayer .trace").count() == 3
    assert_readable(page)
    latex = page.evaluate("report.latexOf(document.querySelector('#effects table'), '')")
    assert r"\footnotesize" in latex and r"\begin{tabular}{p{" in latex
    assert barriers(page) == []


def design_of(agents, factors, **top):
    study = load_study({"game": "freight", "agents": agents, "factors": factors, **top}).study
    return Design(study, study.conditions, plans(study))


def test_levels_are_paired_only_where_they_met_the_same_markets():
    ours, turns = [{"name": "r"}], {"turns": [6, 12]}
    both = design_of(ours, turns | {"seed": [1, 2]})
    assert (both.unit, both.is_paired(["turns"]), both.is_paired(["seed"])) == ("block", True, False)
    remote = [{"name": "r", "roles": ["shipper"]}, {"name": "far", "remote": True, "roles": ["carrier"]}]
    assert not design_of(remote, turns).is_paired(["turns"])
    trained = design_of([MINE | {"replicates": [{"exponent": 1}, {"exponent": 2}]}], turns, game="bargain")
    assert (trained.unit, trained.is_paired(["turns"])) == ("replicate", True)


def test_cases_are_units_and_the_repeats_of_one_case_prove_nothing(tmp_path):
    for number in range(3):
        options = "".join(f"Price,p{n},{n * (number + 1)},{20 - n}\n" for n in range(21))
        (tmp_path / f"case{number}.csv").write_text(f"issue,option,first,second\n{options}")
    study = STUDY | {"measures": ["first.payoff"], "factors": {"mine": {"exponent": [0.25, 4]}}}
    study |= {"rules": {"scenarios": str(tmp_path), "turns": 6}, "agents": STUDY["agents"][:2]}
    effects = run_study(study, tmp_path / "runs" / "run").effects.filter(measure="first.payoff")
    overall, *cases = effects.rows(named=True)
    assert (overall["unit"], overall["units"], overall["verdict"]) == ("case", 3, "too_few")
    assert [(one["within"], one["verdict"], one["p"]) for one in cases] == [
        (f"case{n}", "repeats", None) for n in range(3)
    ]
    assert overall["effect"] == pytest.approx(sum(one["effect"] for one in cases) / 3) != 0
