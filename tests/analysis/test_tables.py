"""The report, the frames, the result files and the exports give the same tables."""

import json
import re
import shutil
from html import unescape

import polars as pl
import pytest

from dealhall import open_run
from dealhall.analysis.export import export
from dealhall.analysis.files import write_results
from dealhall.analysis.grounding.files import analyse
from dealhall.analysis.latex import escape
from dealhall.analysis.report import render
from dealhall.analysis.results import Results
from dealhall.journal.store import Journal
from tests.support.commands import ROOT, dealhall, rows

KEPT = {path.name: path for path in (ROOT / "tests/journals").glob("format-*/*")}


def exported(run, folder, format="csv", *, private=False):
    with Journal(run) as journal:
        export(journal, folder, format, private=private)
    return folder


def body_rows(report, section):
    """Each row's cells, and of each cell its first line."""
    html = re.search(rf'(?s)<section id="{section}">.*?</section>', report)[0]
    bodies = re.findall(r"(?s)<tbody>.*?</tbody>", html)
    return [
        [
            [unescape(re.sub(r"(?s)<small.*|<.*?>", "", cell)).strip() for cell in cells]
            for row in re.findall(r"(?s)<tr.*?</tr>", body)
            if (cells := re.findall(r"(?s)<t[hd]\b.*?</t[hd]>", row))
        ]
        for body in bodies
    ]


def number(cell):
    return None if cell == "·" else float(cell.replace(",", "").replace("−", "-").rstrip("%"))


def percent(share):
    return share if share is None else pytest.approx(100 * share, abs=0.0501)


@pytest.mark.parametrize("name", KEPT)
def test_each_frame_is_in_a_private_export_and_equals_any_file_of_its_name(name, tmp_path):
    with Journal(folder := shutil.copytree(KEPT[name], tmp_path / "run")) as journal:
        if (results := Results(journal)).is_ranked:
            write_results(results, replace=True)
        analyse(journal)
    run, out = open_run(folder, private=True), exported(folder, tmp_path / "out", "parquet", private=True)
    names = run.tables.keys() - {"person_episodes", "survey_comparisons"}  # These are from private files.
    assert {path.stem for path in out.glob("*.parquet")} == names >= {p.stem for p in folder.glob("*.csv")}
    for table in names:
        frame = getattr(run, table)
        assert frame.equals(pl.read_parquet(out / f"{table}.parquet")), table
        if (file := folder / f"{table}.csv").exists() and table != "outcomes":
            numbers = frame.select(pl.selectors.numeric())
            assert numbers.equals(pl.read_csv(file, schema_overrides=numbers.schema)[numbers.columns]), table


@pytest.mark.full_size
def test_the_report_shows_the_numbers_of_the_frames(allocation_run, tmp_path):
    with Journal(folder := shutil.copytree(allocation_run, tmp_path / "run")) as journal:
        report = render(Results(journal), analyse(journal))
    out = exported(folder, tmp_path / "out", "parquet")
    table = {path.stem: pl.read_parquet(path) for path in out.glob("*.parquet")}

    def shown(section, at=0, first=1):
        return [number(cell) for row in body_rows(report, section)[at] for cell in row[first:]]

    assert shown("outcomes") == table["endings"]["tables"].to_list()
    kinds = body_rows(report, "grounding")[0]
    assert [tuple(number(cell.split()[0]) for cell in row[1:]) for row in kinds] == [
        pytest.approx(row[1:]) for row in table["finding_kinds"].rows()
    ]
    assert shown("grounding", 1) == [
        percent(rate) for rate in table["failures"].filter(agent="(all)")["rate"]
    ]
    first = table["reliability"].filter(condition=table["reliability"]["condition"][0]).sort("agent")
    assert [number(row[2]) for row in body_rows(report, "reliability")[1]] == [
        *map(percent, first["reliability"])
    ]
    payoffs = [number(row[1]) for board in body_rows(report, "leaderboards") for row in board]
    assert payoffs == pytest.approx(table["summary"]["mean_payoff"].to_list(), abs=0.00501)
    diverged = [value for row in body_rows(report, "failures")[0] if (value := number(row[-1])) is not None]
    assert diverged == [*map(percent, table["measures"].filter(measure="diverged")["value"])]
    assert table["coverage"]["dialogues"].sum() == len(table["episodes"])
    assert table["offer_changes"].filter(offer=1)["n"].sum() > len(table["episodes"])

    # A measure and a kind of finding count different things, so no heading may pass for the other.
    headings = re.findall(r"<th>(.*?)</th>", re.search(r'(?s)id="failures".*?</thead>', report)[0])
    assert not [(one, kind) for one in headings for kind, *_ in kinds if kind.startswith(one)]


def test_deals_can_be_read_from_csv_with_no_json(tmp_path):
    deals = rows(exported(KEPT["freight"], tmp_path / "freight") / "deals.csv")
    outcomes = {(o["episode"], o["seat"]): o for o in rows(tmp_path / "freight/outcomes.csv")}
    assert {deal["kept"] for deal in deals} == {"0", "1"}
    for deal in deals:
        assert float(deal["price"]) == json.loads(deal["terms"])["price"] / 100 and int(deal["turn"])
        for side in "12":
            own = outcomes[deal["episode"], deal[f"seat_{side}"]]
            paid = own["payoff"] * (deal["kept"] == "1")
            assert [deal[f"{key}_{side}"] for key in ("agent", "role", "payoff")] == [
                own["agent"],
                own["role"],
                paid,
            ]
    cases, splits = (open_run(KEPT[game]).deals for game in ("bargain", "allocation"))
    assert len(cases) and len(splits)
    for deal in cases.to_dicts():
        assert {issue: deal[f"term_{issue}"] for issue in json.loads(deal["terms"])} == json.loads(
            deal["terms"]
        )
    for deal in splits.to_dicts():
        share = json.loads(deal["terms"])[deal["seat_2"]]
        assert {item: deal[f"term_2_{item}"] for item in share} == share


def test_an_ordinary_export_has_nothing_from_records_briefs_or_errors(tmp_path):
    def columns(name):
        files = exported(KEPT[name], tmp_path).glob("*.csv")
        return {path.stem: path.read_text().splitlines()[0].split(",") for path in files}

    assert (exported(KEPT["committee"], tmp_path, private=True) / "trust.csv").exists()
    bargain = columns("bargain")  # Into the same folder, which is cleared of the other game's tables.
    assert not bargain.keys() & {"trust", "records", "briefs"}
    assert not {"no_deal", "first_offer", "could_add"} & {*bargain["seats"]} and "payoff" in bargain["seats"]
    assert "detail" not in bargain["incidents"] and "times" in bargain["incidents"]
    assert "trust" not in columns("committee")
    assert {"optimum", "efficiency"} & {*columns("allocation")["episodes"]} == {"efficiency"}


def test_latex_has_the_tables_that_suit_a_paper(tmp_path):
    dealhall("export", KEPT["freight"], "--format", "latex", "--out", tmp_path)
    assert not list(tmp_path.glob("moves.*"))
    summary, lines = open_run(KEPT["freight"]).summary, (tmp_path / "summary.tex").read_text().splitlines()
    assert lines[0].startswith(r"\begin{tabular}{lllrr") and lines[-1] == r"\end{tabular}"
    head, *body = (line.removesuffix(r" \\").split(" & ") for line in lines if " & " in line)
    payoffs = [number(row[head.index(r"mean\_payoff")].replace("$-$", "-")) for row in body]
    assert payoffs == pytest.approx(summary["mean_payoff"].to_list(), abs=0.00501)


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        (r"\input{a_b} 5% & $3 #1", r"\textbackslash{}input\{a\_b\} 5\% \& \$3 \#1"),
        ("[1cm]\n\n*^^5c~", r"{[}1cm{]} {*}\textasciicircum{}\textasciicircum{}5c\textasciitilde{}"),
        ("−1 ± 2 ≤ 3 < 4", r"$-$1 $\pm$ 2 $\leq$ 3 \textless{} 4"),
        ("--seed Jose\u0301 Łukasz", "-{}-seed José Łukasz"),
        ("中\u202e", r"\ifdefined\Umathchar 中\else{[}U+4E2D{]}\fi{}{[}U+202E{]}"),
    ],
)
def test_text_stays_text_in_latex(text, latex):
    assert escape(text) == latex
