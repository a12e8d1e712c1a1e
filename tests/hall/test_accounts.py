import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from sqlalchemy import select, update

from dealhall.base.errors import UserError
from dealhall.hall import accounts
from dealhall.hall.accounts import guesses, links, passwords
from dealhall.hall.accounts.guesses import Guesses, TooMany, link_limits, password_limits
from dealhall.hall.accounts.user_names import free_name, give_name
from dealhall.hall.bots import add_bot
from dealhall.hall.home import Hall, Settings
from dealhall.hall.migrations import upgrade
from dealhall.hall.play.roster import Roster, read_roster
from dealhall.hall.tables import BotKind, Ladder, Link, SignIn, User, UserKind


@pytest.fixture
def hall(tmp_path, database):
    with closing(Hall(Settings(data=tmp_path, database=database))) as opened:
        upgrade(opened.database)
        yield opened


def add(db, name, kind=UserKind.ENTRANT):
    give_name(db, user := User(kind=kind), name)
    return user


def test_racing_uses_take_no_more_places_than_a_link_has(hall):
    with hall.writing() as db:
        secret = links.invite(db, add(db, "Host", UserKind.HOST), "entrant", "Class", 3, 1)

    def join(name):
        with suppress(links.DeadLink), hall.writing() as db:
            return links.use_link(db, secret, name, "hash")

    with pytest.raises(UserError, match="taken"):
        join("host")
    with ThreadPoolExecutor(8) as pool:
        assert len(list(filter(None, pool.map(join, "abcdefgh")))) == 3


def test_a_name_is_one_short_line_that_looks_like_no_other(hall):
    with hall.writing() as db:
        add(db, "Bill Moss")
        for alike in (
            "bill moss",
            "BiIl Moss",
            "\u0412ill M\u043ess",
            "Bi\u200bllMoss",
            "B\u00edll Moss",
            "0wner",
        ):
            with pytest.raises(UserError, match="taken"):
                free_name(db, alike, UserKind.HOST)
        for unfit in ("", " ", "\u3164", "=1+1", "x" * 41, "a\x1b[0m", "a\ud800"):
            with pytest.raises(UserError, match="1 to 40"):
                free_name(db, unfit, UserKind.HOST)
        assert free_name(db, " Jill\r\nMoss\u202e", UserKind.HOST) == "Jill Moss"
        assert free_name(db, "\u674e\u660e", UserKind.HOST) == "\u674e\u660e"
        accounts.owner_link(db)
        assert free_name(db, "Owner", UserKind.OWNER) == "Owner"


def test_disabling_an_account_ends_every_way_in_and_stops_its_bots(hall):
    with hall.writing() as db:
        owner, host = add(db, "Olga", UserKind.OWNER), add(db, "Hana", UserKind.HOST)
        db.add(ladder := Ladder(game="bargain", public=True))
        db.flush()
        bot, cookie = add_bot(db, ladder, host, "hers", BotKind.CONNECTED), accounts.sign_in(db, host)
        made = links.invite(db, host, "entrant", "", 5, 1), links.password_link(db, owner, host)
        accounts.set_disabled(db, host, disabled=True)
        db.flush()
        assert not read_roster(db, Roster()).players
        accounts.set_disabled(db, host, disabled=False)
        db.flush()
        assert [one.bot for one in read_roster(db, Roster()).players] == [bot.id]
        assert not accounts.signed_in(db, cookie)
        for secret in made:
            with pytest.raises(links.DeadLink):
                links.use_link(db, secret, "Late", "hash")


def test_what_has_expired_stops_working_and_is_forgotten_but_for_used_password_links(hall, monkeypatch):
    monkeypatch.setattr(accounts, "MOST_SIGN_INS", 2)
    with hall.writing() as db:
        owner, user = add(db, "Olga", UserKind.OWNER), add(db, "Una")
        links.use_link(db, links.password_link(db, owner, user), "", "hash")
        old = links.invite(db, owner, "host", "Old", 1, 1), links.password_link(db, owner, user)
        cookies = [accounts.sign_in(db, user) for _ in range(3)]
        assert [accounts.signed_in(db, one) for one in cookies] == [None, user, user]
        for table in (Link, SignIn):
            db.execute(update(table).values(expires=time.time() - 1))
        assert not accounts.signed_in(db, cookies[-1])
        for secret in old:
            with pytest.raises(links.DeadLink, match="expired"):
                links.use_link(db, secret, "Late", "hash")
        links.invite(db, owner, "host", "New", 1, 1)
        accounts.sign_in(db, owner)
        accounts.forget_expired(db)
        assert db.scalars(select(SignIn.user_id)).all() == [owner.id]
        assert sorted(db.scalars(select(Link.label))) == ["", "New"]
        assert [link.uses for link in links.password_links(db, user)] == [1]


class Guessing:
    def __init__(self):
        self.now = 0
        self.guesses = Guesses(lambda: self.now)

    def guess(self, address, name):
        with suppress(TooMany):
            self.guesses.check(limits := password_limits(address, name))
            self.guesses.count(limits)
            return True
        return False


def test_one_address_cannot_keep_somebody_out_elsewhere():
    at, tries = Guessing(), 0
    for at.now in range(600):
        tries += sum(at.guess("far", "ada") for _ in range(3))
        at.guesses.check(password_limits("home", "ada"))
    assert tries == 19


def test_many_addresses_get_few_tries_at_a_name_and_hold_it_only_while_they_guess():
    at = Guessing()
    assert sum(at.guess(str(address), "ada") for address in range(200)) == 30
    at.now = 10
    assert at.guess("home", "ada")


def test_an_address_gets_few_wrong_tries_at_all_names_and_any_number_of_right_ones():
    at = Guessing()
    for name in range(300):
        assert at.guess("school", str(name))
        at.guesses.count(password_limits("school", str(name)), -1)
    assert len(at.guesses) == 0
    assert sum(at.guess("school", str(name)) for name in range(300)) == 100


def test_counts_take_bounded_memory(monkeypatch):
    monkeypatch.setattr(guesses, "KEPT", 5)
    counts = Guesses()
    for address in range(20):
        counts.count(link_limits(str(address)))
    assert len(counts) == 5


def test_a_flood_from_one_address_is_bounded_and_keeps_no_other_waiting(monkeypatch):
    monkeypatch.setattr(passwords, "WAITING_AT_AN_ADDRESS", 3)
    queue, served = passwords.Passwords(), []

    async def ask(address):
        with suppress(TooMany):
            async with queue.turn(address):
                served.append(address)
                await asyncio.sleep(0)

    async def crowd():
        await asyncio.gather(*map(ask, ["flood"] * 9 + ["other"]))

    asyncio.run(crowd())
    assert served == ["flood", "other", "flood", "flood"]
