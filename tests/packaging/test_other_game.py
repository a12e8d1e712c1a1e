"""examples/ultimatum, installed as a package of its own."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from statistics import fmean

import pytest
from playwright.sync_api import expect

from dealhall.journal.store import Journal
from dealhall.journal.transcript import read_transcript
from tests.support.browsers import PHONE
from tests.support.commands import ROOT, dealhall, rows, start
from tests.support.events import Event
from tests.support.players import accessible, button, join, ready, sees
from tests.support.studies import write_study

pytestmark = pytest.mark.packaging

EXAMPLE = ROOT / "examples/ultimatum"


def install(source):
    """The environment in which it is installed."""
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--target", site := source.with_name("site"), source], check=True)
    paths = [str(site), *filter(None, [os.environ.get("PYTHONPATH")])]
    return os.environ | {"PYTHONPATH": os.pathsep.join(paths)}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return install(shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("example") / "source"))


@pytest.fixture(scope="module")
def run(installed, tmp_path_factory):
    dealhall(
        "run",
        "ultimatum",
        "--seed",
        1,
        "--out",
        folder := tmp_path_factory.mktemp("example") / "run",
        env=installed,
    )
    return folder


@contextmanager
def viewer(browsers, run, env):
    with start("view", run, "--port", 0, "--no-open", env=env) as process:
        try:
            yield browsers.open(process.stdout.readline().removeprefix("Viewer: ").strip())
        finally:
            process.send_signal(signal.SIGINT)


def gift_and_pot(journal, episode):
    transcript = read_transcript(journal, episode)
    return transcript.of_type("offer")[0]["terms"]["gift"], transcript.of_type("brief")[0]["facts"]["pot"]


def assert_pride_pays(run):
    rates = {(row["role"], row["agent"]): float(row["match_rate"]) for row in rows(run / "summary.csv")}
    assert rates["proposer", "fair"] == rates["responder", "modest"] == 1
    assert rates["proposer", "modest"] < 0.6


def test_it_is_unknown_until_it_is_installed(tmp_path):
    study = EXAMPLE / "ultimatum/studies/ultimatum.toml"
    assert "There is no game" in dealhall("run", study, status=2, cwd=tmp_path).stderr


def test_its_study_runs_by_name_and_its_measures_are_in_the_results_and_the_report(run):
    assert_pride_pays(run)
    with Journal(run) as journal:
        offered = fmean(gift / pot for gift, pot in (gift_and_pot(journal, n) for n in range(1, 201)))
        accepted = fmean(bool(read_transcript(journal, n).of_type("match")) for n in range(1, 201))
    measures = {row["measure"]: float(row["value"]) for row in rows(run / "measures.csv")}
    assert measures == pytest.approx({"share_offered": offered, "accepted": accepted}, abs=1e-6)
    assert re.search(
        r'<section id="gifts">.*How much of the pot', (run / "report.html").read_text(), re.DOTALL
    )


def test_its_run_is_verified_analysed_exported_and_forked(run, installed, tmp_path):
    run = shutil.copytree(run, tmp_path / "run")
    assert "200 episodes and 400 moves" in dealhall("replay", run, "--verify", env=installed).stdout
    dealhall("analyze", run, env=installed)
    assert {"kept", "expired"} == {row["fate"] for row in rows(run / "commitments.csv")}
    dealhall("export", run, "--format", "csv", env=installed)
    point = "--episode", 1, "--turn", 2, "--seat", "responder-1"
    dealhall("fork", run, *point, "--use", "fair", "--out", tmp_path / "fork", env=installed)


@pytest.mark.browser
@pytest.mark.process
def test_the_viewer_shows_its_panel(run, installed, browsers):
    with Journal(run) as journal, viewer(browsers, run, installed) as page:
        gift, pot = gift_and_pot(journal, 1)
        expect(page.locator('[data-panel="The split"]')).to_contain_text(f"is offered {gift} of {pot},")
        accessible(page)


@pytest.mark.browser
@pytest.mark.process
def test_a_person_plays_both_roles_on_its_page(installed, browsers, tmp_path):
    with Event("ultimatum-live", "--seed", 1, folder=tmp_path / "event", env=installed) as event:
        page, earned = ready(join(browsers.open(event.join_url, **PHONE))), {}
        button(page, "Start now").click()
        for _ in range(2):
            sees(page, "Your move")
            pot = int(re.search(r"\d+", page.get_by_label("Your brief").inner_text())[0])
            accessible(page)
            if "Proposer" in page.get_by_role("heading", level=1).inner_text():
                page.get_by_label(f"Your gift, from 0 to {pot}").fill(str((pot + 1) // 2))
                button(page, "Offer").click()
                earned["proposer"] = pot // 2
            else:
                button(page, "Accept").click()
                earned["responder"] = round(0.3 * pot)
            sees(page, "The pot was shared.")
            sees(page, f"You earned {[*earned.values()][-1]} point")
        sees(page, "Your completion code")
        sees(browsers.open(event.watch_url).locator("#outcomes"), "Agreed: gift ")
        event.close_down()
    own = [row for row in rows(event.folder / "outcomes.csv") if row["agent"] == "people"]
    assert {row["role"]: float(row["payoff"]) for row in own} == earned and len(earned) == 2


@pytest.mark.browser
@pytest.mark.process
@pytest.mark.one_browser
def test_a_game_with_no_manifest_registers_its_public_half_and_gets_the_defaults(browsers, tmp_path):
    left_out = shutil.ignore_patterns("manifest.py", "analysis.py", "static")
    source = shutil.copytree(EXAMPLE, tmp_path / "source", ignore=left_out)
    project = (source / "pyproject.toml").read_text().replace("manifest:MANIFEST", "public:Ultimatum")
    agents = '[project.entry-points."dealhall.agents"]\nproud = "ultimatum.agents:Proud"\n'
    (source / "pyproject.toml").write_text(project + agents)
    with (source / "ultimatum/public.py").open("a") as public:
        public.write('\n    rules_half = "ultimatum.rules:UltimatumGame"\n')
    env, run = install(source), tmp_path / "run"
    dealhall("run", source / "ultimatum/studies/ultimatum.toml", "--seed", 1, "--out", run, env=env)
    assert_pride_pays(run)
    assert "100 episodes and 200 moves" in dealhall("replay", run, "--verify", env=env).stdout
    with viewer(browsers, run, env) as page:
        expect(page.locator('[data-panel="What the offers are worth"] circle')).to_have_count(2)
    live = write_study(tmp_path, [{"name": "people", "human": True}], game="ultimatum")
    assert "has no page for people" in dealhall("serve", live, status=2, env=env, cwd=tmp_path).stderr


def test_its_agents_get_a_page_though_it_has_no_part_for_one(run, installed):
    said = dealhall("diagnose", run, "modest", env=installed).stdout
    assert "1. It does worse with fair. As proposer" in said  # Only the proud refuse its small gifts.
    assert re.search(r"It asks for more\..* claims [\d.]+, against [\d.]+ for fair", said)
