"""TOML cases, the built-in ones, Genius and GeniusWeb folders, and the commands that take them."""

import json
import re
from itertools import product
from pathlib import Path

import pytest

from dealhall.base.errors import UserError
from dealhall.games.bargain.public.points import score
from dealhall.study.loading import load_study
from dealhall.study.scenarios import read_scenarios
from tests.support.commands import dealhall, rows
from tests.support.simulation import Simulation

TABLE = "issue,option,Ann,Bo\nTerm,short,1,2\n,long,3,4\nNo deal,,5,6\n"
CASE = """\
story = '''
[issues.Other]
min = 3'''
[sides.Ann]
brief = "Hers."
no_deal = 4
[sides.Bo]
discount = 0.9
[issues."Rent ($)"]
min = 1
max = 2
step = 0.25
at = [1, 1.5, 2]
points.Ann = [10, 8, 0]
points.bo = [0, 5, 10]
[issues.Floor]
options = [1, "top"]
points.Ann = [0, 1]
points.Bo = [2, 0]
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def read(path):
    (case,) = read_scenarios(Path(path), playing=True).found
    return case


def payoffs(case, *values):
    return [score(facts, dict(zip(case.issues, values, strict=True))) for facts in case.facts()]


def test_a_toml_case_has_ranges_choices_and_private_briefs(tmp_path):
    case = read(write(tmp_path, {"flat.toml": CASE}) / "flat.toml")
    assert (case.id, case.deals, payoffs(case, 1.75, "1")) == ("flat", 10, [4, 9.5])
    assert [(one.brief, one.no_deal, one.discount) for one in case.sides] == [("Hers.", 4, 1), ("", 0, 0.9)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("no_deal", "nodeal", "line 6.*Did you mean 'no_deal'"),
        ("0.9", "90", "line 8.*at most 1"),
        ("0.25", "0.3", "line 9.*do not reach max"),
        ("1.5, 2]", "1.5]", "line 13.*must rise from min"),
        ("[10, 8, 0]", "[1,000, 8, 0]", "line 14.*thousands"),
        ("[10, 8, 0]", "[1,500, 8, 0]", "line 14.*needs 3 numbers"),
        ("points.bo", "points.Bob", "line 15.*Did you mean 'Bo'"),
        ('"top"', '"1"', "line 17.*given twice"),
        ("[0, 1]", '[0, "x"]', "line 18.*must be a number"),
        ("points.Bo = [2, 0]", "", "line 16.*Bo has no points"),
        ("issues.Floor", "issues.Top floor", "line 16.*goes in quotes"),
        ("[2, 0]", "[2, 0]\nno_deal = 1", "line 20.*belongs under a side"),
    ],
)
def test_a_mistake_in_a_toml_case_names_its_line(tmp_path, old, new, message):
    with pytest.raises(UserError, match=message.replace(".*", "(?s:.*)")):
        read(write(tmp_path, {"flat.toml": CASE.replace(old, new)}) / "flat.toml")


def test_a_case_takes_a_table_which_is_as_secret_as_the_case_and_no_case_itself(tmp_path):
    text = 'table = "../t/points.csv"\n' + CASE.replace("no_deal = 4", "") + '[issues.term]\nabout = "Years."'
    study = 'game = "bargain"\nrules.scenarios = "c"\nagents = [{name = "linear"}, {name = "boulware"}]'
    write(tmp_path, {"c/flat.toml": text, "t/points.csv": TABLE, "study.toml": study})
    case = read(tmp_path)
    assert payoffs(case, "long", 1, "top") == [14, 4]
    assert (case.issues["Term"].about, case.sides[1].no_deal) == ("Years.", 6)
    assert (tmp_path / "t/points.csv").resolve() in load_study(tmp_path / "study.toml").secrets
    write(tmp_path, {"c/flat.toml": text.replace("discount", "no_deal")})
    with pytest.raises(UserError, match=r"line 9.*points\.csv gives 6"):
        read(tmp_path)


@pytest.mark.parametrize("name", ["used-car", "job-offer", "festival"])
def test_a_built_in_case_has_deals_that_all_prefer_and_briefs_that_agree_with_it(name):
    case = read(name)
    best = read_scenarios(Path(name), playing=False).reader.solve(case).figures["nash"]["payoffs"]
    for side, payoff in zip(case.sides, best, strict=True):
        assert payoff > side.no_deal
        assert not side.no_deal or f"worth {side.no_deal:,} points" in side.brief


def test_a_file_comes_before_a_built_in_case_of_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"festival/points.csv": TABLE}))
    assert (read("festival").id, read("bargain.festival").id) == ("points", "festival")


def test_new_writes_a_case_that_solves_plays_and_can_be_served(tmp_path):
    assert "dealhall serve class.toml" in dealhall("new", tmp_path / "shop", "--case").stdout
    assert dealhall("solve", tmp_path / "shop/case.toml").stdout.startswith("shop: 189 deals")
    assert any(agent.human for agent in load_study(tmp_path / "shop/class.toml").study.agents)
    study = (tmp_path / "shop/study.toml").read_text() + "[[conditions]]\nblocks = 1\n"
    run = Simulation(write(tmp_path, {"shop/short.toml": "seed = 1\n" + study}) / "shop/short.toml").run()
    assert run.events("accept") and not run.events("refused", "defaulted")
    assert "already exists" in dealhall("new", tmp_path / "shop", "--case", status=2).stderr
    assert "bargain game" in dealhall("new", tmp_path / "x", "--case", "--game", "duo", status=2).stderr


@pytest.mark.parametrize("name", ["flat.toml", "points.csv"])
def test_running_a_case_gives_a_study_that_plays_it(tmp_path, name):
    write(tmp_path, {"flat.toml": CASE, "points.csv": TABLE})
    study = dealhall("run", name, cwd=tmp_path, status=2).stderr.split("\n\n")[1]
    assert load_study(write(tmp_path, {"s.toml": study}) / "s.toml").study.roles == ["Ann", "Bo"]


@pytest.mark.full_size
def test_the_built_in_study_plays_every_built_in_case(tmp_path):
    dealhall("run", "bargain", "--blocks", 1, "--out", tmp_path / "run", cwd=tmp_path)
    summary = rows(tmp_path / "run/summary.csv")
    assert {row["condition"] for row in summary} >= {"used-car", "job-offer", "festival"}


ISSUES = """<issue index="1" name="Tea" type="discrete">
<item value="green" {0}/><item value="black" {1}/></issue>
<issue index="2" name="Cups" type="integer" lowerbound="2" upperbound="8">{2}</issue>"""
DOMAIN = f"<negotiation_template><utility_space><objective>{ISSUES.format('', '', '')}"
DOMAIN += "</objective></utility_space></negotiation_template>"
LINEAR = 'ftype="linear" slope="0.2" offset="0.1"'
WEIGHTS = '<weight index="2" value="0.25"/><weight index="1" value="0.75"/>'
PROFILE = f"""<utility_space><objective index="0">
{ISSUES.format('evaluation="2"', 'evaluation="8"', f"<evaluator {LINEAR}/>")}
{WEIGHTS}</objective>
<reservation value="0.3"/><discount_factor value="0.0"/></utility_space>"""
NONLINEAR = """<utility_space type="nonlinear"><objective><utility maxutility="100">
<ufun type="PlainUfun" weight="2" aggregation="sum">
<hyperRectangle utility="10"><INCLUDES index="2" min="3" max="6"/><INCLUDES index="2" min="5" max="8"/>
</hyperRectangle><hyperRectangle utility="4" weight="0.5"><EXCLUDES index="2" min="3" max="5"/>
</hyperRectangle></ufun></utility></objective></utility_space>"""


def genius(folder, first=PROFILE):
    files = {"tea.xml": DOMAIN, "b.xml": PROFILE, "a.xml": first, "pareto.xml": "0.5, 1", "log.json": "{"}
    return write(folder, files)


@pytest.mark.parametrize(
    ("old", "new", "cups"),
    [
        (LINEAR, LINEAR, [0.1, 0.3, 0.5, 0.7, 0.9, 1, 1]),
        (LINEAR, 'ftype="linear" parameter0="1.2" parameter1="-0.2"', [0.8, 0.6, 0.4, 0.2, 0, 0, 0]),
        (
            LINEAR,
            'ftype="triangular" parameter0="3" parameter1="7" parameter2="5"',
            [0, 0, 0.5, 1, 0.5, 0, 0],
        ),
        (WEIGHTS, WEIGHTS.replace("0.", ""), [0.1, 0.3, 0.5, 0.7, 0.9, 1, 1]),
        ('name="Cups"', 'name="Mugs"', [0.1, 0.3, 0.5, 0.7, 0.9, 1, 1]),
    ],
)
def test_a_genius_profile_is_a_weighted_sum_of_shares(tmp_path, old, new, cups):
    case = read(genius(tmp_path, PROFILE.replace(old, new)))
    assert [(one.name, one.no_deal, one.discount) for one in case.sides] == [("a", 0.3, 1), ("b", 0.3, 1)]
    for (tea, share), count in product([("green", 0.25), ("black", 1)], range(2, 9)):
        assert payoffs(case, tea, count)[0] == pytest.approx(0.75 * share + 0.25 * cups[count - 2])


def test_an_objectives_weight_is_shared_among_its_issues(tmp_path):
    nested = PROFILE.replace('<issue index="2"', '<objective index="3"><issue index="2"').replace(
        '<weight index="2" value="0.25"/>',
        '<weight index="2" value="1"/></objective><weight index="3" value=".25"/>',
    )
    first, second = read(genius(tmp_path, nested)).sides
    assert first.points == second.points


def test_a_real_issue_has_a_hundred_steps_or_more(tmp_path):
    real = PROFILE.replace("integer", "real")
    case = read(write(tmp_path, {"a.xml": real, "b.xml": real}))
    assert (case.issues["Cups"].step, payoffs(case, "black", 2.5)[0]) == (0.01, 0.8)


def test_a_nonlinear_profile_adds_the_boxes_whose_bounds_all_hold(tmp_path):
    case = read(genius(tmp_path, NONLINEAR))
    assert [payoffs(case, "green", count)[0] for count in range(2, 9)] == [0.04, 0, 0, 0.2, 0.24, 0.04, 0.04]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PROFILE.replace('"linear"', '"faratin"'), "line 4: Evaluators of ftype 'faratin'"),
        (PROFILE.replace('"black"', '"blak"'), "line 2: The domain's option 'black' has no evaluation"),
        (PROFILE.replace('"0.75"', '"0,75"'), "line 5: value must be a number"),
        (PROFILE.replace('<weight index="1" value="0.75"/>', ""), "line 2: This issue has no <weight"),
        (PROFILE.replace("<reservation", "<rules"), "line 6: <rules> within <utility_space> is not read"),
        (NONLINEAR.replace('"sum"', '"max"'), "line 2: A <ufun> with aggregation 'max'"),
        ("\n" + PROFILE.replace("</objective>", ""), "line 7: This is not valid XML"),
        ('<!DOCTYPE a [<!ENTITY b "c">]>' + PROFILE, "line 1: A DOCTYPE with declarations"),
        ("<utility_space>" * 100, "line 1: Elements may be nested 64 deep"),
    ],
    ids=lambda value: value[:12],
)
def test_what_a_genius_reader_cannot_follow_is_refused_by_name_and_line(tmp_path, text, message):
    with pytest.raises(UserError, match=re.escape(f"a.xml, {message}")):
        read(genius(tmp_path, text))


def geniusweb(folder, old="", new=""):
    issues = {"Tea": {"values": ["green", "black"]}, "Cups": {"range": {"low": 1, "high": 2.1, "step": 0.5}}}
    line = {"lowValue": 1, "lowUtility": 1, "highValue": 3, "highUtility": 0}
    profile = {
        "domain": {"issuesValues": issues},
        "issueUtilities": {
            "Tea": {"discreteutils": {"valueUtilities": {"green": 0.2, "black": 0.5}}},
            "Cups": {"NumberValueSetUtilities": line},
        },
        "issueWeights": {"Tea": 0.6, "Cups": 0.4},
        "reservationBid": {"issuevalues": {"Cups": 1.5}},
    }
    text = json.dumps({"LinearAdditiveUtilitySpace": profile})
    files = {"a.json": text, "b.json": text.replace(old, new), "d.json": json.dumps(profile["domain"])}
    return write(folder, files | {"specials.json": '{"size": 6}'})


def test_a_geniusweb_profile_has_values_ranges_and_a_reservation_bid(tmp_path):
    case = read(geniusweb(tmp_path))
    assert list(case.values["Cups"]) == [1, 1.5, 2]
    assert (payoffs(case, "black", 2), case.sides[0].no_deal) == ([0.5, 0.5], 0.3)
    assert read(tmp_path / "d.json") == case


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("LinearAdditiveUtilitySpace", "DefaultPartialOrdering", "'DefaultPartialOrdering' is not read"),
        ('"black": 0.5', '"blue": 0.5', "'black' differs"),
        ('"step": 0.5', '"step": 1', "differs from that of a in 'Cups'"),
        ('"Cups": 1.5', '"Cups": 9', "has no 'Cups' of '9'"),
        ("reservationBid", "fallback", "Unknown key 'fallback'"),
    ],
)
def test_what_a_geniusweb_reader_cannot_follow_is_refused_by_name(tmp_path, old, new, message):
    with pytest.raises(UserError, match=rf"b\.json.*{message}"):
        read(geniusweb(tmp_path, old, new))


def test_a_folder_gives_its_cases_at_any_depth_and_nothing_else(tmp_path):
    genius(tmp_path / "anac/2031/tea")
    geniusweb(tmp_path / "web")
    strays = {"marks.csv": "name,group,first,second\nKim,a,1,2\n", "index.json": "{}", "~$x.xlsx": ""}
    write(tmp_path, {"own/points.csv": TABLE, "pyproject.toml": "[project]", **strays})
    with pytest.warns(UserWarning, match="marks.csv is passed over"):
        found = read_scenarios(tmp_path, playing=True).found
    assert [case.id for case in found] == ["tea", "points", "web"]
