"""Each game's starters, and the commands that `new` says to run next."""

import shlex
import shutil
import tomllib

import pytest

from dealhall.protocol.games import public_half
from dealhall.protocol.registry import game_names
from dealhall.study.authoring import authoring_of
from dealhall.study.loading import load_study
from tests.support.authors import ENVIRONMENT, plays_cleanly
from tests.support.commands import ROOT, dealhall, node, rows
from tests.support.contracts import case
from tests.support.scenarios import write_folder

every_game = pytest.mark.parametrize("game", [case(game) for game in game_names()])


def new(folder, *flags, **options):
    """The next commands, by name."""
    lines = dealhall("new", folder, *flags, **options).stdout.splitlines()
    return {words[1]: words[2:] for words in map(shlex.split, lines) if words[:1] == ["dealhall"]}


@pytest.mark.parametrize("game", game_names())
def test_the_study_seats_the_starter_in_each_role_that_is_tried(tmp_path, game):
    new(tmp_path / 'my "bot"', "--game", game.upper())
    study = load_study(tmp_path / 'my "bot"/study.toml').study
    assert study.game == game
    assert [one.role for one in study.agents if one.name == 'my "bot"'] == authoring_of(game).roles_for(None)


def test_the_next_commands_repeat_the_game_and_the_role_that_were_given(tmp_path):
    assert new(tmp_path / "a")["benchmark"] == ["agent.py:Negotiator"]
    commands = new(tmp_path / "blocker", "--game", "committee", "--role", "Blocker")
    assert commands["check"][:5] == ["--game", "committee", "--role", "blocker", "--"]
    own = tomllib.loads((tmp_path / "blocker/study.toml").read_text())["agents"][0]
    assert (own["name"], own["roles"]) == ("my-blocker", ["blocker"])


def test_nothing_is_overwritten(tmp_path):
    new(tmp_path / "a")
    assert "already exists" in dealhall("new", tmp_path / "a", "--lang", "js", status=2).stderr
    assert not (tmp_path / "a/agent.mjs").exists()


@pytest.mark.parametrize("command", ["new", "check", "benchmark"])
def test_an_unknown_game_or_a_role_of_another_game_is_refused(tmp_path, command):
    for flags, why in (
        (("--game", "comittee"), "There is no game 'comittee'. Did you mean 'committee'?"),
        (("--role", "buyer"), "There is no freight role 'buyer'."),
    ):
        assert why in dealhall(command, *flags, "r", status=2, cwd=tmp_path).stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.node
@every_game
def test_both_starters_run_and_get_the_same_outcomes(tmp_path, game):
    node()
    outcomes = []
    for language in ("python", "js"):
        commands = new(folder := tmp_path / language / "my bot", "--game", game, "--lang", language)
        dealhall("run", *commands["run"], "--blocks", 2, "--seed", 1, "--out", "run", cwd=folder)
        plays_cleanly(folder / "run", "my bot")
        outcomes.append(rows(folder / "run/outcomes.csv"))
    assert outcomes[0] == outcomes[1] or not authoring_of(game).starter


@pytest.mark.parametrize(
    "language",
    [pytest.param("python", marks=pytest.mark.process), pytest.param("js", marks=pytest.mark.node)],
)
@every_game
def test_a_starter_passes_the_check_in_each_role(tmp_path, game, language):
    commands = new(tmp_path / "bot", "--game", game, "--lang", language)
    said = dealhall("check", *commands["check"], cwd=tmp_path / "bot", env=ENVIRONMENT).stdout
    assert said.count("  ok  ") == 6 * len(authoring_of(game).roles_for(None))


@pytest.mark.process
@every_game
def test_a_starter_is_ranked_by_the_benchmark(tmp_path, game):
    role = public_half(game).roles[-1]
    commands = new(tmp_path / "bot", "--game", game, "--role", role)
    flags = "--blocks", 1, "--seed", 1, "--name", "mine", "--out", "run"
    said = dealhall("benchmark", *flags, *commands["benchmark"], cwd=tmp_path / "bot").stdout
    assert "missed, refused or failed" not in said
    assert f"in {public_half(game).unit}, with" in said and f", {role}: " in said
    assert "needs more --blocks against" in said


@pytest.fixture(scope="module")
def with_ultimatum(tmp_path_factory):
    """An environment in which the example game is installed."""
    site, source = tmp_path_factory.mktemp("site"), ROOT / "examples/ultimatum"
    shutil.copytree(source / "ultimatum", site / "ultimatum")
    groups = tomllib.loads((source / "pyproject.toml").read_text())["project"]["entry-points"]
    lines = (
        f"[{group}]\n" + "".join(f"{k} = {v}\n" for k, v in points.items())
        for group, points in groups.items()
    )
    files = {"METADATA": "Name: ultimatum\nVersion: 1.0\n", "entry_points.txt": "".join(lines)}
    write_folder(site / "ultimatum-1.0.dist-info", files)
    return ENVIRONMENT | {"PYTHONPATH": str(site)}


@pytest.mark.process
@pytest.mark.parametrize("language", ["python", pytest.param("js", marks=pytest.mark.node)])
def test_an_outside_game_with_no_authoring_is_served_from_its_manifest(tmp_path, with_ultimatum, language):
    commands = new(tmp_path / "bot", "--game", "ultimatum", "--lang", language, env=with_ultimatum)
    here = {"cwd": tmp_path / "bot", "env": with_ultimatum}
    assert dealhall("check", *commands["check"], **here).stdout.count("  ok  ") == 12
    flags = "--blocks", 5, "--seed", 1, "--name", "mine", "--out", "run"
    said = dealhall("benchmark", *flags, *commands["benchmark"], **here).stdout
    assert "as_proposer, proposer: " in said and "as_responder, responder: " in said
    plays_cleanly(tmp_path / "bot/run", "mine")
    own = [row for row in rows(tmp_path / "bot/run/summary.csv") if row["agent"] == "mine"]
    assert all(float(row["match_rate"]) > 0.7 and float(row["mean_payoff"]) > 5 for row in own)
