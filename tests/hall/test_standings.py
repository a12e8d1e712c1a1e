import pytest
from sqlalchemy import select

from dealhall.hall.bots import add_bot, add_version
from dealhall.hall.home import Settings, claim
from dealhall.hall.play.standings import rate_ladder
from dealhall.hall.tables import ALL_CASES, BotKind, Case, Ladder, Rating, Tally, User, UserKind


@pytest.mark.process
def test_each_current_version_is_rated_in_each_case_and_a_past_one_keeps_its_last_rating(tmp_path):
    with claim(Settings(data=tmp_path)) as hall:
        with hall.writing() as db:
            users = [User(name=name, name_key=name, kind=UserKind.ENTRANT) for name in "abc"]
            db.add_all([ladder := Ladder(game="bargain", public=True), *users])
            db.flush()
            seats = {"first": 1, "second": 1}
            db.add(case := Case(ladder_id=ladder.id, name="one", rules={}, seats=seats, episodes=1))
            bots = [add_bot(db, ladder, user, user.name, BotKind.CONNECTED) for user in users]
            strong, weak, idle = (one.version_id for one in bots)
            for one, other, score in (strong, weak, 0.8), (weak, strong, 0.3):
                for role, theirs in ("first", "second"), ("second", "first"):
                    key = {"version_id": one, "opponent_id": other, "role": role, "opponent_role": theirs}
                    sums = {"games": 20, "matched": 20, "score": 20 * score, "score_squared": 20 * score**2}
                    db.add(Tally(**key, **sums, case_id=case.id, stake=0, stake_squared=0, stake_by_score=0))

        first = rate_ladder(hall, ladder.id)
        assert first[strong].rating > first[weak].rating
        assert [first[one].games for one in (strong, weak, idle)] == [40, 40, 0]
        with hall.writing() as db:
            renewed = add_version(db, db.merge(bots[1])).id
            db.merge(bots[2]).retired = True
        second = rate_ladder(hall, ladder.id)
        assert {version: one.games for version, one in second.items()} == {strong: 40, renewed: 0}
        with hall.reading() as db:
            stored = {(one.case_id, one.version_id): one.rating for one in db.scalars(select(Rating))}
        latest = first | second
        assert stored == {(id, key): one.rating for id in (ALL_CASES, case.id) for key, one in latest.items()}
