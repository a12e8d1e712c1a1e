"""Reads the cases of each game that has any, and puts them on a ladder."""

import json

import pytest

from dealhall.base.errors import UserError
from dealhall.hall.home import Settings, claim
from dealhall.hall.ladders import MOST_CASES, add_cases, open_ladder, read_cases, retire_case
from dealhall.hall.ladders.leaderboard import leaderboard
from dealhall.hall.tables import Case
from dealhall.market.game import rules_half
from tests.support.scenarios import POOL, YAML

TABLE = "issue,option,Seller,Buyer\nPrice,low,0,7\n,high,9,0\nNo deal,,1,1\n"


@pytest.mark.parametrize(
    ("game", "file", "text", "name", "seats"),
    [
        ("bargain", "main.csv", TABLE, "main", 2),
        ("allocation", "=pool.json", POOL, "pool", 2),
        ("committee", f"{'p' * 90}.yaml", YAML, "p" * 70, 3),
    ],
    ids=["bargain", "allocation", "committee"],
)
def test_a_case_has_its_files_name_and_holds_every_rule(tmp_path, game, file, text, name, seats):
    (tmp_path / file).write_text(text, encoding="utf-8")
    (case,) = read_cases(game, {"scenarios": file}, tmp_path)
    assert (case.name, sum(case.seats.values())) == (name, seats)
    kind = rules_half(game).rules_type
    assert case.rules.keys() == kind.model_fields.keys() - {"roles", *kind.for_drawing}
    (again,) = read_cases(game, json.loads(json.dumps(case.rules)), tmp_path / "elsewhere")
    assert again[1:] == case[1:]
    assert case.rules.get("projects", "changing") == "changing"


def test_too_many_cases_or_too_few_seats_are_refused(tmp_path):
    (tmp_path / "a.csv").write_text(TABLE)
    (case,) = read_cases("bargain", {"scenarios": "a.csv"}, tmp_path)
    with pytest.raises(UserError, match="101 cases"):
        read_cases("bargain", {"scenarios": case.rules["scenarios"] * (MOST_CASES + 1)}, tmp_path)
    with pytest.raises(UserError, match="one seat"):
        read_cases("allocation", {"baseline": "oracle"}, tmp_path)
    with claim(Settings(data=tmp_path / "hall")) as hall, hall.writing() as db:
        ladder = open_ladder(db, "bargain", [case], public=True).id
        for cases, words in (
            ([case._replace(name="A")], "called 'A' already"),
            ([case._replace(name=str(n)) for n in range(MOST_CASES)], "101 cases"),
            ([case._replace(name="b", rules={"x": "x" * 2**20})], "over 1 MiB"),
        ):
            with pytest.raises(UserError, match=words):
                add_cases(db, ladder, cases)
        with pytest.raises(UserError, match="needs one case"):
            retire_case(db, db.get_one(Case, 1))
        assert {row.rated.rating for row in leaderboard(db, ladder)} == {600}  # As an entrant starts.
