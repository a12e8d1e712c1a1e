"""What is told of the rules before anybody has a seat."""

import pytest

from dealhall.study.loading import load_study
from dealhall.web.event.rules_view import common_rules
from tests.support.studies import write_study

ALLOCATION = {"pacing": "turns", "partner": "stable", "projects": "fixed", "exchanges": 5}
FREIGHT = {"accept_past_limit": False, "carrier_capacity": 1}
PAIR, MARKET = ({"seats": {"Buyer": 1, "Seller": sellers}} for sellers in (1, 2))


@pytest.mark.parametrize(
    ("game", "conditions", "told"),
    [
        (
            "allocation",
            [{"rules": {"baseline": "oracle"}}],
            ALLOCATION | {"baseline": "oracle", "readback": False},
        ),
        ("allocation", [{"rules": {"baseline": "no_talk"}}, {"rules": {"readback": True}}], ALLOCATION),
        ("freight", [{}, {"rules": {"pacing": "open", "preset": "published"}}], FREIGHT),
        (
            "committee",
            [
                {"seats": {"general": 2, "hard_bargainer": 0, "blocker": n}, "rules": {"veto": ["p1"]}}
                for n in (1, 2)
            ],
            {"pacing": "turns", "rounds": 15, "rounds_in_view": 5},
        ),
        (
            "bargain",
            [one | {"rules": {"scenarios": "used-car"}} for one in (PAIR, MARKET)],
            {"pacing": "turns", "turns": 20, "sides": 2},
        ),
    ],
)
def test_it_is_what_the_briefs_of_all_conditions_agree_on(tmp_path, game, conditions, told):
    named = [{"name": f"c{n}", "episodes": 3} | one for n, one in enumerate(conditions)]
    study = write_study(
        tmp_path, [{"name": "people", "human": True, "copies": 2}], game=game, conditions=named
    )
    assert common_rules(load_study(study).study) == told | {"episodes": 3}
