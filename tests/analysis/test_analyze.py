"""`dealhall analyze` and `dealhall export` on real runs, and a run as data frames."""

import json
import os
import shutil
import signal
from collections import Counter

import polars as pl
import pytest

import dealhall as package
from dealhall.analysis.grounding.examination import examine
from dealhall.base.errors import UserError
from dealhall.journal.store import Journal
from dealhall.journal.transcript import read_transcript
from tests.support.commands import dealhall, rows, start, until
from tests.support.games import records
from tests.support.hosting import episodes_done
from tests.support.model_server import ModelServer, is_trial
from tests.support.studies import write_study

NASTY = ' =HYPERLINK("x")\r<b>,\n\0é'
TALKER = f"""
from dealhall import Agent

class Talker(Agent):
    def decide(self, table):
        table.episode.record("diary", "HUSH")
        me, words = table.episode.facts["you"], {{"text": {NASTY!r}, "note": "HUSH", "belief": {{}}}}
        if "accept" in table.legal:
            return table.accept(**words)
        return table.commit({{me: {{"r1": 1}}}}, **words)
"""


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture(scope="module")
def talked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("talked")
    (folder / "talker.py").write_text(TALKER)
    agents, rules = [{"use": "talker.py:Talker"}, "careful"], {"baseline": "transparent"}
    dealhall("run", write_study(folder, agents, game="allocation", rules=rules), "--out", folder / "run")
    return folder / "run"


@pytest.mark.full_size
def test_planted_lapses_are_found_and_rounds_without_one_are_clean(allocation_run, tmp_path):
    run = shutil.copytree(allocation_run, tmp_path / "run")
    dealhall("analyze", run)
    findings, lapses = lines(run / "findings.jsonl"), records(run, "lapse")
    assert {f["episode"] for f in findings if f["kind"] != "missing_history"} <= {
        one["episode"] for one in lapses
    }
    talked = {int(row["episode"]) for row in rows(run / "episodes.csv") if row["agreed"]}
    confused = {one["episode"] for one in lapses if one["failure"] in ("forgetting", "mixed_projects")}
    assert {f["episode"] for f in findings if f["kind"] == "diverged_beliefs"} == confused & talked != set()
    broken = {int(row["episode"]) for row in rows(run / "episodes.csv") if row["broken"] == "1"}
    assert {f["episode"] for f in findings if f["kind"] == "broken_agreement"} == broken
    assert {int(row["episode"]) for row in rows(run / "commitments.csv") if row["fate"] == "broken"} == broken
    overall = [
        row
        for row in rows(run / "failures.csv")
        if (row["agent"], row["kind"]) == ("(all)", "broken_agreement")
    ]
    assert sum(int(row["affected"]) for row in overall) == len(broken)
    assert {row["reliability"] for row in rows(run / "reliability.csv") if row["agent"] == "careful"} <= {
        "1.000000",
        "",
    }
    assert all(line["risk"] is None or 0 <= line["risk"] <= 1 for line in lines(run / "agreements.jsonl"))
    with Journal(run) as journal:
        assert all(max(f["evidence"]) <= len(read_transcript(journal, f["episode"]).events) for f in findings)


@pytest.mark.full_size
def test_the_engines_come_out_clean_and_each_offer_and_acceptance_is_in_the_ledger(freight_run):
    run = package.open_run(freight_run)
    assert run.findings.is_empty()
    made = Counter(run.moves["type"])
    assert Counter(run.commitments["kind"]) == {"offer": made["offer"], "acceptance": made["accept"]}
    assert Counter(run.commitments["fate"])["kept"] == run.outcomes["matched"].sum()
    assert "broken" not in run.commitments["fate"]
    assert run.outcomes["payoff"].to_list() == [
        float(row["payoff"]) for row in rows(freight_run / "outcomes.csv")
    ]


@pytest.mark.full_size
def test_in_a_committee_just_the_blockers_smooth_talk_is_found(trust_run):
    with Journal(trust_run) as journal:
        found = [
            (case.transcript.number, f.kind, *f.seats, case.transcript.events[f.evidence[-1] - 1]["turn"])
            for case, findings in examine(journal)
            for f in findings
        ]
    assert (
        found
        == [
            (one["episode"], "contradiction", one["seat"], one["turn"]) for one in records(trust_run, "lapse")
        ]
        != []
    )


def test_exports_agree_with_each_other_keep_text_as_text_and_hold_back_what_is_private(talked, tmp_path):
    for format in ("jsonl", "csv", "parquet"):
        dealhall("export", talked, "--format", format, "--out", tmp_path / format)
    for name in ("moves", "outcomes", "commitments", "findings"):
        frame = pl.read_parquet(tmp_path / f"parquet/{name}.parquet")
        assert frame.equals(getattr(package.open_run(talked), name))
        assert (
            len(lines(tmp_path / f"jsonl/{name}.jsonl"))
            == len(rows(tmp_path / f"csv/{name}.csv"))
            == len(frame)
            > 0
        )
    assert NASTY in [move["text"] for move in lines(tmp_path / "jsonl/moves.jsonl")]
    assert "'" + NASTY.replace("\0", "\\0") in [move["text"] for move in rows(tmp_path / "csv/moves.csv")]

    def told():
        text = "".join(path.read_text() for path in (tmp_path / "jsonl").iterdir())
        return [word in text for word in ("HUSH", "The belief of", "partner_projects")]

    assert told() == [False] * 3
    dealhall("export", talked, "--format", "jsonl", "--out", tmp_path / "jsonl", "--private")
    assert told() == [True] * 3
    dealhall("export", talked, "--format", "jsonl", "--out", tmp_path / "jsonl")
    assert told() == [False] * 3
    assert "holds other files" in dealhall("export", talked, "--out", talked, status=2).stderr
    with pytest.raises(UserError, match="private=True"):
        _ = package.open_run(talked).records


@pytest.mark.process
def test_a_run_in_play_can_be_exported_and_analysed_with_rows_that_agree(tmp_path):
    study, run = (
        write_study(tmp_path, ["careful", "forgetter"], game="allocation", blocks=10**5),
        tmp_path / "run",
    )
    with start("run", study, "--out", run) as playing:
        try:
            until(lambda: episodes_done(run) > 20)
            dealhall("export", run, "--format", "jsonl")
            playing.send_signal(signal.SIGSTOP)
            assert "unfinished" in dealhall("analyze", run).stdout
        finally:
            playing.kill()
    commits = Counter(
        move["episode"] for move in lines(run / "export-jsonl/moves.jsonl") if move["type"] == "commit"
    )
    ended = Counter(outcome["episode"] for outcome in lines(run / "export-jsonl/outcomes.jsonl"))
    assert ended == {episode: count for episode, count in commits.items() if count == 2} != {}


def test_an_imported_corpus_gives_spoken_deals_conflicts_and_exports(tmp_path):
    talk = "YOU: i take the hats and you get the rest <eos> THEM: deal <eos> YOU: <selection>"
    mirrored = talk.replace("YOU", "ME").replace("THEM", "YOU").replace("ME:", "THEM:")
    (tmp_path / "data.txt").write_text(
        f"1 4 2 3 1 0 {talk} item0=0 item1=2 item2=0 <eos> reward=6 disagree 1 2 2 1 1 6\n"
        f"1 2 2 1 1 6 {mirrored} item0=1 item1=1 item2=1 <eos> reward=9 disagree 1 4 2 3 1 0\n"
    )
    dealhall("import", "deal-or-no-deal", tmp_path / "data.txt", "--out", run := tmp_path / "run")
    dealhall("analyze", run)
    (line,) = lines(run / "agreements.jsonl")
    assert (line["source"], line["spoken"]["them"]) == (1, {"book": 1, "hat": 0, "ball": 1})
    found = {(f["kind"], f["basis"], *f["seats"]) for f in lines(run / "findings.jsonl")}
    assert found == {("diverged_beliefs", "typed", "you", "them"), ("broken_agreement", "text", "them")}
    assert package.open_run(run).commitments["fate"].to_list() == ["kept", "broken"]


@pytest.mark.process
def test_a_models_labels_are_kept_apart_marked_and_not_paid_for_twice(talked, tmp_path):
    run, share = shutil.copytree(talked, tmp_path / "run"), {"r1": 1, "r2": 0, "r3": 0}
    label = {"spoken": {"buyer-1": share, "buyer-2": share}, "risk": 0.25}
    replies = ["I think they agreed."]
    with ModelServer(
        lambda body: None if is_trial(body) else replies.pop() if replies else json.dumps(label)
    ) as server:
        for _ in range(2):
            dealhall("analyze", run, "--model", "m", env=os.environ | {"OPENAI_BASE_URL": server.url})
    first, *rest = (line["model_labelled"] for line in lines(run / "agreements.jsonl"))
    assert (first["spoken"], "no valid JSON" in first["problem"]) == (None, True)
    assert {"model": "m", **label} in rest
    assert len(server.asked) == len({str(body) for body in server.asked}) <= 4
    assert "HUSH" not in str(server.asked)
