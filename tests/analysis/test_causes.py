"""A finding names a cause only where the scripted buyers' own records say that it was at work."""

from collections import Counter

import pytest

from dealhall.analysis.grounding.examination import examine
from dealhall.journal.store import Journal
from tests.support.commands import dealhall
from tests.support.studies import write_study

CAUSES = {"ambiguous_name": "mixed_projects", "anchoring": "anchoring", "perfunctory_fairness": "even_split"}
SLOW = """
from dealhall.games.allocation.agents.careful import Careful

class Slow(Careful):
    def begin(self, episode):
        super().begin(episode)
        self.remembered = self.theirs

    def wish(self):
        heard, self.theirs = self.theirs, self.remembered
        plan, self.theirs = super().wish(), heard
        return plan
"""


def causes_named(folder, agents, conditions, **rules):
    """How often each was, by its kind, the condition, and whether its round has that lapse on record."""
    study = write_study(folder, agents, game="allocation", conditions=conditions, rules=rules)
    dealhall("run", study, "--out", folder / "run")
    named = Counter()
    with Journal(folder / "run") as journal:
        for case, findings in examine(journal):
            lapses = {one["data"]["failure"] for one in case.transcript.records if one["kind"] == "lapse"}
            for kind in {finding.kind for finding in findings} & {*CAUSES, "missing_history"}:
                named[kind, CAUSES.get(kind) in lapses] += 1
    return named


def partners(blocks):
    return [
        {"name": partner, "blocks": blocks, "episodes": 4, "rules": {"partner": partner}}
        for partner in ("stable", "shifting")
    ]


@pytest.mark.full_size
def test_a_buyer_that_only_forgets_is_given_no_other_cause(tmp_path):
    assert not causes_named(tmp_path, ["careful", "forgetter"], partners(30))


@pytest.mark.parametrize(
    ("buyer", "kind"),
    [("confuser", "ambiguous_name"), ("anchorer", "anchoring"), ("splitter", "perfunctory_fairness")],
)
@pytest.mark.full_size
def test_each_cause_is_named_where_it_was_planted_and_no_other_is(tmp_path, buyer, kind):
    named = causes_named(tmp_path, ["careful", buyer], [{"blocks": 20, "episodes": 4}], compatibility=0.8)
    assert named.keys() == {(kind, True)} and named[kind, True] >= 10


@pytest.mark.full_size
def test_history_is_missed_by_buyers_who_use_only_what_they_heard_in_an_earlier_round(tmp_path):
    (tmp_path / "slow.py").write_text(SLOW)
    agents = [{"name": "slow", "use": "slow.py:Slow", "copies": 2}]
    assert causes_named(tmp_path, agents, partners(12), compatibility=0.8)["missing_history", False] >= 10
