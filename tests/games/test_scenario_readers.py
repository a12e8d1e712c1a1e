import json

import pytest

from dealhall.base.errors import UserError
from dealhall.study.loading import load_study
from dealhall.study.scenarios import read_scenarios
from tests.support.commands import dealhall, rows
from tests.support.scenarios import FOLDER, FOLDER_SOLVED, POOL, POOL_SOLVED, YAML, YAML_SOLVED, write_folder
from tests.support.studies import write_study

PARTIES = [{"name": "general", "copies": 2}, "hard-bargainer", "blocker"]


def write_all(folder, save=str.encode):
    write_folder(folder, {"pool.json": POOL, "pier.yaml": YAML}, save)
    return folder / "pool.json", folder / "pier.yaml", write_folder(folder / "pier", save=save)


def test_solve_answers_for_all_three_layouts_and_ignores_the_files_own_optima(tmp_path):
    for path, solved in zip(write_all(tmp_path), (POOL_SOLVED, YAML_SOLVED, FOLDER_SOLVED), strict=True):
        assert json.loads(dealhall("solve", path, "--json").stdout) == solved
    assert "café: solo 10 and 10, joint 12" in dealhall("solve", tmp_path / "pool.json").stdout
    assert "among them cafe and town" in dealhall("solve", tmp_path / "pier/config.txt").stdout


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: (text + "\n\n").encode("utf-16"),
        lambda text: text.replace("\n", "\r").encode("cp1252"),
    ],
    ids=["windows", "utf-16", "old"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, save):
    for clean, saved in zip(write_all(tmp_path / "a"), write_all(tmp_path / "b", save), strict=True):
        assert read_scenarios(saved, playing=True) == read_scenarios(clean, playing=True)


def test_a_folder_that_went_through_a_spreadsheet_reads_like_a_clean_one(tmp_path):
    scores = {"scores_files/CAFE.TXT": '"50";0;\n50;20;0\n;;\n50;;\n'}
    saved = {name: text for name, text in FOLDER.items() if name != "scores_files/cafe.txt"} | scores
    clean = read_scenarios(write_folder(tmp_path / "a/pier"), playing=True)
    assert read_scenarios(write_folder(tmp_path / "b/pier", saved), playing=True) == clean


@pytest.mark.parametrize(
    ("name", "old", "new", "why"),
    [
        (
            "pool.json",
            '"reward": 5',
            '"reward": "lots"',
            r"scenarios\[1\].agent_projects\[1\]\[1\].reward.*number",
        ),
        ("pool.json", '"reward": 5', '"reward": 5, "reward": 6', "given twice"),
        ("pool.json", '{"r1": 2}', '{"r9": 2}', "'r9', which is not in the pool"),
        ("pool.json", '{"r1": 2}', "{}", "needs nothing"),
        ("pool.json", "agent_budget", "agent_budgit", "no 'agent_budget'"),
        ("pool.json", "]\n}", "", "not valid JSON"),
        ("pier.yaml", "{1: 40, 2: 20, 010: 0}", "{1: 40, 2: 20}", "ann has no score for option '010'"),
        ("pier.yaml", "{yes: 60, no: 0}", "{yes: 60, no: 0, maybe: 1}", "unknown option 'maybe'"),
        ("pier.yaml", "{yes: 60, no: 0}", "{yes: 60, yes: 0}", "line 16 gives the key 'yes' again"),
        ("pier.yaml", "id: bo", "id: ann", "'ann' is given twice"),
        ("pier.yaml", "min_threshold: 101", "min_threshold: 70", "or malicious_blocker, not 'spoiler'"),
        ("pier.yaml", "[ignored]", "!!python/object/apply:os.getpid []", "not valid YAML"),
        ("pier/scores_files/port.txt", "0, 10, 70", "0, ten, 70", "line 2: 'ten' is not a number"),
        ("pier/scores_files/port.txt", "0, 10, 70", "0, 10, 70, 5", "port scores an unknown option 'B4'"),
        ("pier/scores_files/port.txt", "70\n30", "70", "then the threshold alone"),
        ("pier/config.txt", ",p2,", ",player,", "p2 to another"),
        ("pier/config.txt", ",port,", ",../port,", "plain names"),
        ("pier/initial_deal.txt", "B1", "B4", "opening deal"),
        ("pier/individual_instructions/cooperative/port.txt", "B3_", "C3_", "#C3_NUM"),
    ],
)
def test_a_bad_scenario_is_refused_with_its_cause(tmp_path, name, old, new, why):
    write_all(tmp_path)
    text = (tmp_path / name).read_text()
    assert old in text
    (tmp_path / name).write_text(text.replace(old, new))
    with pytest.raises(UserError, match=why):
        read_scenarios(tmp_path / name.partition("/")[0], playing=True)


@pytest.mark.parametrize(
    ("game", "name", "why"),
    [
        (None, "notes.json", "notes.json is no scenario. An allocation pool has .* A committee's YAML has"),
        (None, "", "scenarios of one game"),
        ("committee", "notes.json", "notes.json is no scenario. A committee's YAML has"),
        ("allocation", "pier", "pier is for the committee game"),
    ],
)
def test_what_no_reader_knows_is_refused_with_the_layouts_that_would_do(tmp_path, game, name, why):
    write_all(tmp_path)
    (tmp_path / (name if name.endswith(".json") else "notes.txt")).write_text('{"notes": 1}')
    with pytest.raises(UserError, match=why):
        read_scenarios(tmp_path / name, game, playing=True)


def test_a_folders_placeholders_vetoes_and_opening_reach_the_scenario(tmp_path):
    (scenario,) = read_scenarios(write_folder(tmp_path), playing=True).found
    assert scenario.parties[0].goal == "A1 is worth 50, and B at most 50."
    assert (scenario.veto, scenario.opener, scenario.opening) == (
        ["cafe", "town"],
        "cafe",
        {"A": "A1", "B": "B1"},
    )


def test_prose_may_be_null_or_a_list_and_a_blocker_needs_no_scores(tmp_path):
    text = YAML.replace("Ann's secret aim.", "[Tolls., Soon.]").replace("Whether to charge.", "null")
    (tmp_path / "pier.yaml").write_text(text[: text.index("101")] + ".inf\n")
    (scenario,) = read_scenarios(tmp_path, playing=True).found
    assert (scenario.parties[0].goal, scenario.issues["tolls"].about) == ("Tolls.\nSoon.", "Tolls")
    assert scenario.parties[2].role == "blocker"


def test_ids_that_would_give_the_blocker_away_are_not_shown(tmp_path):
    (tmp_path / "pier.yaml").write_text(YAML.replace("id: cy", "id: the_blocker"))
    assert {party.name for party in read_scenarios(tmp_path, playing=True).found[0].parties} == {""}


@pytest.mark.parametrize(
    ("game", "name"), [("allocation", "pool.json"), ("committee", "pier.yaml"), ("committee", "pier")]
)
@pytest.mark.process
def test_a_study_plays_each_layout_and_its_journal_needs_no_file(tmp_path, game, name):
    write_all(tmp_path / "given")
    agents = PARTIES if game == "committee" else [{"name": "careful", "copies": 2}]
    study = write_study(tmp_path, agents, game=game, rules={"scenarios": f"given/{name}"})
    dealhall("run", study, "--out", tmp_path / "run")
    (tmp_path / "given").rename(tmp_path / "gone")
    assert "Verified: 4 episodes" in dealhall("replay", tmp_path / "run", "--verify", "--episode", 1).stdout
    assert {row.get("optimal") or row["agreement"] for row in rows(tmp_path / "run/episodes.csv")} == {"1"}


@pytest.mark.parametrize(
    ("game", "rules", "why"),
    [
        ("committee", {"scenarios": "pool.json"}, "is for the allocation game"),
        ("committee", {"scenarios": "pier.yaml", "issues": 3}, "issues would have no effect"),
        ("committee", {"veto": ["mayor"]}, "The veto names 'mayor'"),
        ("committee", {"scenarios": ["pier.yaml", "pier"]}, "need different seats"),
        ("committee", {"quorum": 9}, "A quorum of 9"),
        ("committee", {"issues": 20}, "too many to count"),
        ("allocation", {"scenarios": "pool.json", "compatibility": 0.8}, "Theirs run from 0.60 to 1.00"),
        ("allocation", {"scenarios": "none.json"}, "Cannot read"),
        ("allocation", {"compatibility": 0.5, "budget": 2}, "hardly ever"),
    ],
)
def test_rules_that_cannot_be_played_are_refused_before_the_run(tmp_path, game, rules, why):
    write_all(tmp_path)
    agents = PARTIES if game == "committee" else ["careful", "anchorer"]
    with pytest.raises(UserError, match=why):
        load_study(write_study(tmp_path, agents, game=game, rules=rules))


MALICIOUS = YAML.replace("spoiler", "malicious_blocker").replace("min_threshold: 101", "min_threshold: 50")


def test_a_malicious_blockers_threshold_is_only_its_cover(tmp_path):
    (path := tmp_path / "pier.yaml").write_text(MALICIOUS + "swing_deal_counts: {ann: 2}\n")
    blocker = read_scenarios(path, playing=True).found[0].parties[2]
    assert (blocker.role, blocker.threshold) == ("blocker", 150)
    assert "were 50" in blocker.goal
    assert json.loads(dealhall("solve", path, "--json").stdout) == YAML_SOLVED


def test_an_unknown_type_is_not_solved_as_an_honest_party(tmp_path):
    (path := tmp_path / "pier.yaml").write_text(MALICIOUS.replace("malicious_blocker", "spoiler"))
    with pytest.raises(UserError, match="not 'spoiler'"):
        read_scenarios(path, playing=False)


def test_a_key_that_may_be_a_rule_is_not_passed_over_in_silence(tmp_path):
    (path := tmp_path / "pier.yaml").write_text(MALICIOUS + "    has_veto: true\ngame: {max_rounds: 3}\n")
    with pytest.warns(UserWarning, match=r"game.max_rounds, agents\[3\].has_veto may bear"):
        read_scenarios(path, playing=False)
