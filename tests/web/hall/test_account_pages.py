import html
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import httpx
import pytest
from argon2 import PasswordHasher
from sqlalchemy import func, select

from dealhall.hall.accounts import owner_link
from dealhall.hall.tables import Link, User, UserKind
from dealhall.web.hall.routing import cookie_name
from tests.support.browsers import PHONE, barriers
from tests.support.halls import running_hall

pytestmark = pytest.mark.process

PASSWORD = "caf\u00e9 on the corner"


@pytest.fixture(scope="module")
def hall(tmp_path_factory):
    with running_hall(
        tmp_path_factory.mktemp("hall"), "--game", "bargain", "--games-at-once", "0"
    ) as running:
        yield running


@pytest.fixture(scope="module")
def owner(hall):
    with hall.client("owner", UserKind.OWNER) as client:
        yield client


def link_in(response):
    return re.search(r"/join/[\w-]+", response.text)[0]


def mistake_in(response):
    return html.unescape(re.search(r'role="alert">(.*?)</p>', response.text, re.DOTALL)[1])


def choose(client, link, name="", password=PASSWORD):
    return client.post(link, data={"name": name, "password": password, "again": password})


def sign_in(client, name, password=PASSWORD, **more):
    return client.post("/sign-in", data={"name": name, "password": password, **more})


def is_in(client):
    return client.get("/account").status_code == 200


def joined(hall, owner, name, kind="entrant"):
    client, link = hall.client(), link_in(owner.post("/people", data={"kind": kind}))
    assert choose(client, link, name).is_redirect
    return client


def test_the_printed_link_survives_being_opened_and_signs_the_owner_in_once(hall):
    browser = hall.client()
    assert {browser.request(method, hall.owner_link).status_code for method in ("GET", "HEAD", "GET")} == {
        200
    }
    assert not is_in(browser)
    assert "8 to 200" in mistake_in(short := choose(browser, hall.owner_link, "Olga", "seven77"))
    assert 'value="Olga"' in short.text and "seven77" not in short.text
    cookie = choose(browser, hall.owner_link, "Olga").headers.get_list("set-cookie")[0]
    assert re.match(rf"dealhall-{hall.port}=.*HttpOnly.*SameSite=lax$", cookie)
    assert "Olga" in browser.get("/people").text
    assert mistake_in(choose(hall.client(), hall.owner_link, "Eve")) == "This link has been used."

    with hall.hall.writing() as db:
        again = f"/join/{owner_link(db)}"
    assert (second := hall.client()).post(again).is_redirect
    assert is_in(second) and is_in(browser)


def test_a_class_that_races_for_places_gets_just_so_many(hall, owner):
    link = link_in(owner.post("/people", data={"label": "<i>Race</i>", "places": 3}))
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda number: choose(hall.client(), link, f"Racer {number}"), range(2, 8)))
    assert sorted(one.status_code for one in answers) == [303] * 3 + [404] * 3
    page = owner.get("/people", params={"find": "<I>race"}).text
    assert "3&nbsp;of&nbsp;3" in page and "3 accounts" in page
    assert link not in page and "<i>" not in page


def test_a_host_invites_only_entrants_and_revokes_a_link(hall, owner):
    host = hall.client("Hana", UserKind.HOST)
    assert mistake_in(host.post("/people", data={"kind": "host"})) == "You may invite only entrants."
    assert owner.post("/people", data={"kind": "owner"}).status_code == 400
    refused = host.post("/people", data={"label": "Kept", "places": "1001"})
    assert "1 to 1,000" in mistake_in(refused) and 'value="Kept"' in refused.text
    made = host.post("/people", data={"label": "Seminar"})
    revoke = re.search(r"/people/links/\d+/revoke", made.text)[0]
    assert "Seminar" in owner.get("/people").text
    assert hall.client().get(link_in(made)).status_code == 200
    assert host.post(revoke).is_redirect
    assert "revoked" in mistake_in(choose(hall.client(), link_in(made), "Late"))


def test_signing_in_and_out(hall, owner):
    joined(hall, owner, "Zo\u00eb Day")
    browser = hall.client()
    wrong, unknown = sign_in(browser, "Zo\u00eb Day", "a wrong one"), sign_in(browser, "Nobody")
    assert (wrong.status_code, wrong.text.replace("Zo\u00eb Day", "Nobody")) == (400, unknown.text)
    asked = httpx.URL(browser.get("/account?a=1&b=%2F").headers["location"]).params["next"]
    answer = sign_in(browser, " zoe\u0308  day\u200e", "cafe\u0301 on the corner", next=asked)
    assert answer.headers["location"] == "/account?a=1&b=%2F"
    for away in ("//localhost", "/\\localhost", "/\t/localhost", "http://localhost", "javascript:1", " //x"):
        assert browser.get("/sign-in", params={"next": away}).headers["location"] == "/"
    (copy := hall.client()).cookies.update(browser.cookies)
    assert browser.get("/sign-out").status_code == 405 and is_in(copy)
    browser.post("/sign-out")
    assert not is_in(copy) and cookie_name(hall.url) not in browser.cookies


def test_a_hash_with_other_costs_is_replaced_at_signing_in(hall):
    user, weak = hall.user("Old hand"), PasswordHasher(1, 8, 1).hash(PASSWORD)
    with hall.hall.writing() as db:
        db.get(User, user.id).password_hash = weak
    assert sign_in(hall.client(), "Old hand").is_redirect
    assert "m=32768" in hall.user("Old hand").password_hash


def test_changing_a_password_needs_the_old_one_and_signs_other_browsers_out(hall, owner):
    browser, other = joined(hall, owner, "Chang"), hall.client("Chang")
    new = {"password": "quite another", "again": "quite another"}
    assert "present password" in mistake_in(browser.post("/account", data=new | {"old": "a guess"}))
    assert "differ" in mistake_in(browser.post("/account", data=new | {"old": PASSWORD, "again": "x"}))
    assert is_in(other)
    assert browser.post("/account", data=new | {"old": PASSWORD}).is_redirect
    assert is_in(browser) and not is_in(other)
    assert [sign_in(other, "Chang", one).status_code for one in (PASSWORD, "quite another")] == [400, 303]


def test_a_password_link_cannot_be_used_unnoticed(hall, owner):
    browser, person = joined(hall, owner, "Fay"), f"/people/{hall.user('Fay').id}"
    link = link_in(owner.post(person, data={"change": "password"}))
    assert "It has not been used" in browser.get("/account").text
    assert (taker := hall.client()).post(link).status_code == 400 and not is_in(taker)
    assert choose(taker, link, "Renamed", "the owner knows").headers["location"] == "/account"
    assert not is_in(browser) and sign_in(browser, "Fay").status_code == 400
    choose(browser, link_in(owner.post(person, data={"change": "password"})))
    page = browser.get("/account").text
    assert page.count("It was used on") == 2 and "Fay" in page and not is_in(taker)


def test_the_owner_changes_and_disables_an_account(hall, owner):
    browser, person = joined(hall, owner, "Dee", "host"), f"/people/{hall.user('Dee').id}"
    link = link_in(browser.post("/people"))
    owner.post(person, data={"change": "entrant"})
    assert browser.get("/people").status_code == 403 and browser.get(link).status_code == 404
    owner.post(person, data={"change": "disable"})
    assert "disabled" in mistake_in(sign_in(hall.client(), "Dee"))
    owner.post(person, data={"change": "enable"})
    assert not is_in(browser) and sign_in(browser, "Dee").is_redirect
    own = f"/people/{hall.user('owner', UserKind.OWNER).id}"
    for change in ("entrant", "disable", "password", "owner"):
        assert owner.post(own, data={"change": change}).status_code == 400
    assert owner.get("/people/999999").status_code == 404


def test_people_are_listed_in_pages(hall, owner):
    with hall.hall.writing() as db:
        db.add_all(User(name=f"Pupil {n}", name_key=f"pupil {n}", kind=UserKind.ENTRANT) for n in range(60))
    pages = [owner.get("/people", params={"find": "pupil", "page": page}).text for page in (1, 2)]
    first, second = (set(re.findall(r"Pupil \d+", page)) for page in pages)
    assert (len(first), len(first | second)) == (50, 60)


def test_a_guesser_is_stopped_whatever_it_says_its_address_is_but_not_the_bearer_of_the_name(hall, owner):
    browser, guesser = joined(hall, owner, "Gus"), hall.client()
    browser.post("/sign-out")
    for number in range(10):
        guesser.headers["x-forwarded-for"] = f"127.0.1.{number}"
        assert sign_in(guesser, "Gus", f"guess {number}").status_code == 400
    refused = sign_in(guesser, "GUS")
    assert refused.status_code == 429 and 0 < int(refused.headers["retry-after"]) <= 60
    assert sign_in(browser, "Gus").is_redirect


@pytest.mark.one_browser
def test_in_a_browser_our_forms_work_and_another_sites_do_not(hall, owner, browsers, tmp_path):
    page = hall.page(browsers, link_in(owner.post("/people", data={"kind": "host"})), **PHONE)
    assert barriers(page) == []
    for field, value in {"name": "Bea", "password": PASSWORD, "again": PASSWORD}.items():
        page.fill(f"[name={field}]", value)
    page.get_by_role("button", name="Make my account").click()
    page.get_by_role("link", name="People").click()
    page.get_by_role("button", name="Make a link").click()
    assert page.inner_text("#link").startswith(f"{hall.url}/join/")
    assert barriers(page) == []

    page.evaluate(
        """() => {
            const form = document.querySelector("main form"), files = new DataTransfer();
            files.items.add(new File([new Uint8Array(40 * 2 ** 20)], "large.zip"));
            form.enctype = "multipart/form-data";
            form.append(Object.assign(document.createElement("input"), { type: "file", name: "file" }));
            form.file.files = files.files;
        }"""
    )
    page.get_by_role("button", name="Make a link").click()
    assert page.get_by_role("alert").inner_text() == "That is over the limit of 256 KiB."

    # Another port is the same site to a cookie, which is sent.
    (tmp_path / "index.html").write_text(
        f'<form method="post" action="{hall.url}/people"><button>Win</button>'
    )
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as other:
        Thread(target=other.serve_forever, args=[0.01], daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        other.shutdown()
    page.get_by_role("button").click()
    page.get_by_text("Requests from other sites are refused").wait_for()
    with hall.hall.reading() as db:
        assert db.scalar(select(func.count(Link.id)).filter_by(made_by=hall.user("Bea").id)) == 1
