"""How people are split into markets, and what a study with people may say."""

from collections import Counter

import pytest

from dealhall.base.errors import UserError
from dealhall.hosted.markets import rounds, split
from dealhall.journal.people import SurveyQuestion
from dealhall.study.loading import load_study
from tests.support.commands import dealhall
from tests.support.studies import write_study

PEOPLE = {"name": "people", "human": True}


@pytest.fixture(scope="module")
def live():
    return load_study("freight-live").study


@pytest.mark.parametrize("count", [1, 2, 6, 7, 13, 30, 200])
def test_everybody_is_seated_once_in_markets_of_nearly_one_size(live, count):
    markets = split(live, [], range(1, count + 1), fill=True)
    sizes = [len(market.people) for market in markets]
    assert sorted(person for market in markets for person in market.people) == list(range(1, count + 1))
    assert len(markets) == -(-count // 6) and max(sizes) - min(sizes) <= 1
    plans = [plan for market in markets for plan in rounds(live, market)]
    assert [episode for plan in plans for episode in plan.episodes] == list(range(1, 4 * len(markets) + 1))
    assert len({plan.seed for plan in plans}) == len(plans)
    for plan in plans:
        assert Counter(place.role for place in plan.places) == {"shipper": 4, "carrier": 4}
        programs = [place.who for place in plan.places if not place.person]
        assert len(set(programs)) == len(programs) and "stand-in" not in dict(programs)
    for person in range(1, count + 1):
        roles = [place.role for plan in plans for place in plan.places if place.person == person]
        assert roles in (["shipper", "carrier"] * 2, ["carrier", "shipper"] * 2)


def test_without_filling_the_last_to_come_go_on_waiting(live):
    (market,) = split(live, [], [9, 8, 7, 6, 5, 4, 3, 2], fill=False)
    assert sorted(market.people) == [4, 5, 6, 7, 8, 9]
    assert split(live, [market], [3, 2], fill=False) == []


def test_markets_take_the_conditions_in_turn_and_empty_seats_get_stand_ins(tmp_path):
    conditions = [{"name": "small", "seats": {"shipper": 1, "carrier": 1}}, {"name": "large"}]
    study = write_study(tmp_path, [PEOPLE | {"copies": 2}], conditions=conditions, people={"rotate": False})
    study = load_study(study).study
    markets = split(study, [], range(1, 7), fill=True)
    markets += split(study, markets, [7], fill=True)
    assert [(m.condition, m.block, len(m.people)) for m in markets] == [
        ("small", 1, 2),
        ("large", 1, 4),
        ("small", 2, 1),
    ]
    seated = [{place.role: place.agent for place in plan.places} for plan in rounds(study, markets[2])]
    assert seated == [{"shipper": "people", "carrier": "stand-in"}] * 2


@pytest.mark.parametrize(
    ("agents", "top", "words"),
    [
        (["r"], {"people": {}}, "No agent has human = true"),
        ([PEOPLE, {"name": "Stand-in", "use": "r"}], {}, "no agent may be named"),
        ([PEOPLE | {"options": {"a": 1}}], {}, "no meaning for people"),
        ([PEOPLE], {"conditions": [{"lineups": "all"}]}, "no meaning in a study with people"),
        ([PEOPLE, "r"], {"conditions": [{"agents": ["r"]}]}, "needs a seat for one"),
        ([PEOPLE], {"conditions": [{"seats": {"shipper": 2}}]}, "set copies"),
        ([PEOPLE], {"people": {"stand_in": "llm"}}, "'llm' cannot stand in.*stand_in = true"),
        ([PEOPLE], {"people": {"stand_in": "careful"}}, "no stand-in 'careful'"),
        ([PEOPLE], {"people": {"falback": "wait"}}, "Did you mean 'fallback'"),
        ([PEOPLE], {"people": {"completion_url": "javascript:alert(1)"}}, "must start with https"),
        ([PEOPLE], {"people": {"survey": {"name": "a"}}}, r"\[\[people.survey\]\]"),
        ([PEOPLE], {"people": {"survey": [{"name": "a", "question": "?"}] * 2}}, "already a question"),
        ([PEOPLE], {"people": {"survey": [{"name": "a", "question": "?", "kind": "Choice"}]}}, "go together"),
    ],
)
def test_a_mistake_about_people_names_its_cause(tmp_path, agents, top, words):
    with pytest.raises(UserError, match=words):
        load_study(write_study(tmp_path, agents, **top))


@pytest.mark.parametrize(
    ("more", "good", "bad"),
    [
        ({}, "fine", ["x" * 5001, 3]),
        ({"kind": "number"}, 2.5, ["2", True, float("nan"), float("inf")]),
        ({"kind": "choice", "choices": ["a", "b"]}, "b", ["c", 1]),
        ({"kind": "scale", "required": True}, 7, [0, 8, 2.5, None, " "]),
    ],
)
def test_an_answer_must_fit_its_question(more, good, bad):
    question = SurveyQuestion(name="q", question="Why?", **more)
    assert question.read(good) == good
    for answer in bad:
        with pytest.raises(UserError, match="Why"):
            question.read(answer)


def test_run_points_a_study_with_people_to_serve_and_serve_wants_encryption_beyond_loopback(tmp_path):
    assert "dealhall serve" in dealhall("run", "freight-live", status=2, cwd=tmp_path).stderr
    assert (
        "--tls-cert" in dealhall("serve", "freight-live", "--host", "0.0.0.0", status=2, cwd=tmp_path).stderr
    )
    refusal = " ".join(dealhall("serve", "trust", status=2, cwd=tmp_path).stderr.split())
    assert "no seats for people" in refusal and "dealhall serve committee-live" in refusal
    assert list(tmp_path.iterdir()) == []
