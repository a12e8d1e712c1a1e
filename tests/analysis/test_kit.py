"""What another package adds to the analysis through its manifest. Here, freight gets new parts."""

import json
import shutil
from dataclasses import replace
from statistics import fmean
from typing import ClassVar

import pytest

from dealhall import open_run
from dealhall.analysis import kit
from dealhall.analysis.files import write_results
from dealhall.analysis.parts import part_of
from dealhall.journal.store import Journal
from dealhall.protocol.registry import built_in_agents, manifest_of, own_games
from tests.support.commands import ROOT, dealhall, rows


class Haggling(kit.GameResults):
    shares = ("traded",)
    means = ("offers",)
    tables: ClassVar = {
        "prices": kit.ResultTable(
            {"episode": int, "price": int},
            lambda played: (played.where | match["terms"] for match in played.of_type("match")),
        )
    }

    def read(self, transcript, previous):
        return {"traded": bool(transcript.of_type("match")), "offers": len(transcript.of_type("offer"))}

    def remarks(self):
        yield kit.Remark("A <b>remark</b>.")


class BelowZero(kit.GameResults):
    means = ("loss",)

    def read(self, transcript, previous):
        return {"loss": -1}


def sections(results):
    yield kit.measure_section(results, "How long", "Offers in a day.", ["offers"])


def misspelt(results):
    yield kit.measure_section(results, "How long", "Offers in a day.", ["ofers"])


def openings(case):
    first = case.of_type("offer")[0]
    yield kit.Finding("opening", [first["seat"]], [first["id"]], "It spoke first.")


def read_lines(path, options):
    dialogue = kit.Dialogue(path.name, {"a": {}, "b": {}})
    for line in path.read_text().splitlines():
        dialogue.add(line[0], "say", text=line[2:])
    return kit.Corpus([dialogue])


FINDINGS, UNDECLARED = kit.Grounding([openings], {"opening": "A side opened."}), kit.Grounding([openings])
LINES = kit.Importer(read_lines)
NO_LUCK = kit.Luck(
    "carrier", "lanes", lambda opening: {e["seat"]: 0 for e in opening if e["type"] == "brief"}
)


@pytest.fixture
def given(tmp_path, monkeypatch):
    """A kept run of the game, whose manifest then names these parts of this module and no others."""

    def forget():
        part_of.cache_clear()
        manifest_of.cache_clear()

    def give(importers=None, **parts):
        built_in_agents()  # They are listed once, and later tests need the real game's.
        real = own_games()["freight"]
        named = dict.fromkeys(("luck", "report", "diagnosis", "findings")) | {
            k: f"{__name__}:{v}" for k, v in parts.items()
        }
        halves = {"public": real.target(real.public), "rules": real.target(real.rules)}
        outside = replace(real, package="", studies=None, importers=importers or {}, **halves, **named)
        monkeypatch.setitem(own_games(), "freight", outside)
        forget()
        return shutil.copytree(ROOT / "tests/journals/format-1/freight", tmp_path / "run")

    yield give
    forget()


def written(run):
    with Journal(run) as journal:
        write_results(kit.Results(journal), replace=True)
    return (run / "report.html").read_text()


def test_a_measure_gets_its_files_its_frame_and_a_section_of_the_report(given):
    report = written(run := given(measures="Haggling"))
    data = open_run(run)
    offers = data.moves.filter(type="offer").group_by("episode").len()["len"]
    assert dict(data.measures["measure", "value"].rows())["offers"] == pytest.approx(fmean(offers))
    assert {row["traded"] for row in rows(run / "episodes.csv")} == {"1"}
    prices = [json.loads(terms)["price"] for terms in data.deals.filter("kept")["terms"]]
    assert sorted(int(row["price"]) for row in rows(run / "prices.csv")) == sorted(prices)
    assert '<section id="measures">' in report and "A &lt;b&gt;remark" in report
    assert "Verified" in dealhall("replay", run, "--verify").stdout


def test_a_games_own_sections_and_luck_take_the_place_of_the_defaults(given):
    report = written(run := given(measures="Haggling", report="sections", luck="NO_LUCK"))
    assert '<section id="how-long">' in report and '<section id="measures">' not in report
    assert all(row["mean_payoff"] == row["raw_mean_payoff"] for row in rows(run / "summary.csv"))


def test_a_games_own_kind_of_finding_is_counted_and_explained(given):
    assert "opening" in dealhall("analyze", run := given(findings="FINDINGS")).stdout
    assert {row["rate"] for row in rows(run / "failures.csv") if row["agent"] == "(all)"} == {"1.000000"}
    assert "A side opened." in (run / "report.html").read_text()


def test_a_games_own_format_is_imported_and_takes_no_other_formats_flag(given, tmp_path):
    given(importers={"lines": f"{__name__}:LINES"})
    (talk := tmp_path / "talk").write_text("a hello\nb deal\n")
    dealhall("import", "lines", talk, "--out", tmp_path / "imported")
    assert open_run(tmp_path / "imported").moves["seat", "text"].rows() == [("a", "hello"), ("b", "deal")]
    assert (
        "--sheet is for the chat format" in dealhall("import", "lines", talk, "--sheet", "x", status=2).stderr
    )


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"measures": "BelowZero"}, "BelowZero.read gave -1 for loss in episode 1"),
        ({"measures": "Haggling", "report": "misspelt"}, "'ofers', which is no measure"),
        ({"findings": "UNDECLARED"}, "'opening' needs a sentence"),
    ],
)
def test_a_part_that_would_give_a_wrong_number_or_hide_one_is_refused(given, parts, words):
    assert words in dealhall("analyze", given(**parts), status=2).stderr
