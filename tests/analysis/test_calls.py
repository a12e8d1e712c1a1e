"""What result files make of records of model calls, from built-in agents and from others."""

import pytest

from tests.agents.test_llm import freight, run
from tests.support.commands import rows
from tests.support.games import events, records
from tests.support.model_server import ModelServer, completion, failure, is_trial, sensible
from tests.support.studies import write_study

pytestmark = pytest.mark.process  # A model's server, and its client's slow start.

CLAIMER = """
from dealhall import Agent

CALL = {"model": "<b>mine</b>", "prompt_tokens": 7, "completion_tokens": 3, "seconds": 1}

class Claimer(Agent):
    def decide(self, table):
        record = table.episode.record
        record("model_call", CALL | {"served": str(table.episode.number)})
        for data in (None, [CALL], {}, CALL | {"prompt_tokens": -5}, CALL | {"prompt_tokens": 2**53},
                     CALL | {"prompt_tokens": True}, CALL | {"seconds": "1"}, CALL | {"finish": []}):
            record("model_call", data)
            record("model_outage", data)
        record("halt", "Stop.")
        return table.leave()
"""


def test_an_outside_agents_records_are_marked_as_its_own_word_and_malformed_ones_are_left_out(tmp_path):
    (tmp_path / "claimer.py").write_text(CLAIMER)
    agents = [{"use": "claimer.py:Claimer", "roles": ["shipper"]}, {"name": "r", "roles": ["carrier"]}]
    said = run(write_study(tmp_path, agents, blocks=1, hub={"token_budget": 1})).stdout
    assert "by its own account" in said
    (usage,) = rows(tmp_path / "run/models.csv")
    keys = "self_reported", "calls", "outages", "prompt_tokens", "completion_tokens", "model_changed"
    assert [usage[key] for key in keys] == ["1", "2", "0", "14", "6", "0"]
    report = (tmp_path / "run/report.html").read_text()
    assert ("As outside agents report it" in report, "<b>mine" in report) == (True, False)


def test_each_kind_of_trouble_has_its_column_and_a_change_of_model_is_reported(tmp_path):
    script = [
        completion(None, refusal="No."),
        "big-0501",
        (200, {"choices": []}, {}),
        failure(403, "Your input was flagged."),
        "small",
    ]

    def answer(body):
        step = None if is_trial(body) else script.pop(0)
        return completion(sensible(body), served=step) if isinstance(step, str) else step

    with ModelServer(answer) as server:
        said = run(freight(tmp_path, server, episodes=2)).stdout
    (usage,) = rows(tmp_path / "run/models.csv")
    keys = (
        "first_try",
        "calls",
        "unclear",
        "refusals",
        "filtered",
        "outages",
        "self_reported",
        "model_changed",
    )
    assert [usage[key] for key in keys] == ["1", "4", "0", "1", "1", "1", "0", "1"]
    assert (usage["model"], usage["served"]) == ("m", "big-0501, small")
    change = "Calls for m were answered by big-0501 (first in episode 1), small (first in episode 2)."
    assert change in " ".join(said.split())
    assert change in (tmp_path / "run/report.html").read_text()
    methods = (tmp_path / "run/methods.txt").read_text()
    assert 'model = "m"' in methods and "served as big-0501 and small" in methods
    assert "since a language model's replies can vary" in methods and "127.0.0.1" not in methods


def test_reasoning_that_is_billed_apart_counts_in_the_budget_on_resume_and_in_the_results(tmp_path):
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 2020}
    with ModelServer(lambda body: completion(sensible(body), usage=usage)) as server:
        study = freight(tmp_path, server, episodes=4)
        for _ in range(2):
            assert "4,040 tokens are spent" in run(study, "--token-budget", 4000, status=3).stderr
        assert "4 calls, 8,080 tokens" in run(study).stdout


def test_a_run_halts_early_when_moves_keep_failing_and_resumes_with_none_of_them_scored(tmp_path):
    with ModelServer(lambda body: None if is_trial(body) else "Gibberish.") as server:
        study = freight(tmp_path, server, shippers=3, blocks=8, episodes=1)
        assert "raise halt_after" in run(study, status=3).stderr
        assert 10 <= len(records(tmp_path / "run", "model_call")) <= 20
        server.answer = lambda body: None
        run(study)
    assert events(tmp_path / "run", "defaulted") == []
