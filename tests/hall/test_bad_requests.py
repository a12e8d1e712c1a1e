"""What any of the hall's routes does with a bad request, shown on routes that do nothing else."""

import asyncio
import errno
import signal
import tempfile
from contextlib import asynccontextmanager, closing
from types import SimpleNamespace

import httpx
import pytest
from starlette.responses import PlainTextResponse

from dealhall.hall.accounts import sign_in
from dealhall.hall.home import Hall, Settings
from dealhall.hall.migrations import upgrade
from dealhall.hall.tables import User, UserKind
from dealhall.web.hall import bodies, routing
from dealhall.web.hall.routing import Access, Elsewhere, Routes, as_route, cookie_name
from dealhall.web.site import bind, serving, site
from tests.support.halls import running_hall
from tests.support.nginx import Nginx

pytestmark = [pytest.mark.process, pytest.mark.anyio]

routes = Routes()
MULTIPART = {"content-type": "multipart/form-data; boundary=b"}
PART = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.py"\r\n\r\nprint()'


@routes.post("/upload", Access.HOSTS, 4 * 2**20)
def upload(visit):
    return PlainTextResponse(file.file.read() if (file := visit.file("file")) else visit.text("words"))


@routes.get("/things/{id:int}", Access.ANYONE)
def thing(visit):
    with visit.hall.reading() as db:
        return PlainTextResponse(str(db.get(User, visit.id("id")) is not None))


@pytest.fixture
def anyio_backend():
    return "asyncio"


@asynccontextmanager
async def opened(folder, caplog, kind=UserKind.HOST, database=None):
    with closing(Hall(Settings(data=folder, database=database))) as hall, bind("127.0.0.1", 0) as bound:
        upgrade(hall.database)
        base, service = f"http://127.0.0.1:{bound.getsockname()[1]}", SimpleNamespace(hall=hall)
        with hall.writing() as db:
            db.add(user := User(name="a", name_key="a", kind=kind))
            db.flush()
            cookie = {"cookie": f"{cookie_name(base)}={sign_in(db, user)}"}
        made = [as_route(endpoint, service, base) for endpoint in routes]
        async with (
            serving(site([*made, Elsewhere(made, service, base)]), bound),
            httpx.AsyncClient(
                base_url=base, headers=cookie, trust_env=False, verify=False, timeout=60
            ) as client,
        ):
            yield client
    assert not [record for record in caplog.records if record.exc_info]


async def begin_upload(client, length, more=""):
    reader, writer = await asyncio.open_connection("127.0.0.1", client.base_url.port)
    writer.write(
        f"POST /upload HTTP/1.1\r\nhost: 127.0.0.1\r\ncookie: {client.headers['cookie']}\r\n{more}"
        f"content-type: {MULTIPART['content-type']}\r\ncontent-length: {length}\r\n\r\n".encode()
    )
    return reader, writer


async def status_of(reader, writer):
    with closing(writer):
        return int((await reader.readline()).split()[1])


async def test_malformed_requests_get_a_sentence(tmp_path, caplog):
    async with opened(tmp_path, caplog) as client:
        assert (
            await client.post("/upload", content=PART + b"\r\n--b--\r\n", headers=MULTIPART)
        ).text == "print()"
        form = {"content-type": "application/x-www-form-urlencoded"}
        assert (await client.post("/upload", content=b"words=%ED%A0%80", headers=form)).text == "\ufffd" * 3
        for request, status, words in [
            ({"content": PART, "headers": MULTIPART}, 400, "did not arrive whole"),
            ({"content": b"rubbish--b--", "headers": MULTIPART}, 400, "multipart"),
            ({"content": PART, "headers": {"content-type": "multipart/form-data"}}, 400, "boundary"),
            ({"json": {"words": "a"}}, 415, "takes a form"),
            ({"data": {"other": "a\0"}}, 400, "plain text"),
            ({"params": {"other": "a\0"}}, 400, "plain text"),
            ({"data": {"words": "a" + "\u0316\u0301" * 50}}, 400, "plain text"),
            ({"files": {"words": ("a.py", b"")}}, 400, "plain text"),
            ({"data": {str(number): "" for number in range(1001)}}, 400, "Too many fields"),
            ({"files": {"file": ("a.py", bytes(30 * 2**20))}}, 413, "limit of 4 MiB"),
            ({"headers": {"sec-fetch-site": "same-site"}}, 403, "other sites"),
            ({"headers": {"origin": "null"}}, 403, "other sites"),
        ]:
            answer = await client.post("/upload", **request)
            assert (answer.status_code, words in answer.text) == (status, True), words
        for path in (
            "/nowhere",
            "/things/-1",
            "/things/%00",
            f"/things/{2**63}",
            "/things/" + "9" * 5000,
            "/%ff",
        ):
            answer = await client.get(path)
            assert (answer.status_code, "<h1>" in answer.text) == (404, True), path
        assert (await client.get("/api/nowhere")).json()["error"]
        assert (await client.get("/things/1/", follow_redirects=True)).text == "True"
        assert (await client.get("/static/hall/hall.css")).is_success


async def test_uploads_that_are_endless_stall_or_are_dropped(tmp_path, caplog, monkeypatch):
    async def endless():
        yield PART
        for _ in range(5):
            yield bytes(2**20)

    async with opened(tmp_path, caplog) as client:
        assert (await client.post("/upload", content=endless(), headers=MULTIPART)).status_code == 413
        assert await status_of(*await begin_upload(client, 10**15)) == 413
        assert await status_of(*await begin_upload(client, 2**23, "expect: 100-continue\r\n")) == 413
        assert await status_of(*await begin_upload(client, "-1")) == 400

        monkeypatch.setattr(routing, "_UPLOADS_AT_ONCE", 1)
        reader, writer = await begin_upload(client, 2**20, "expect: 100-continue\r\n")
        assert b"100" in await reader.readline()
        writer.write(PART)
        assert (await client.post("/upload")).status_code == 429
        writer.close()
        async with asyncio.timeout(30):
            while (await client.post("/upload")).status_code == 429:
                pass

        monkeypatch.setattr(bodies, "_STALL_SECONDS", 0.01)
        monkeypatch.setattr(bodies, "_DISCARD_STALL_SECONDS", 0.01)
        assert await status_of(*await begin_upload(client, 1000)) == 400


@pytest.mark.parametrize(("kind", "status"), [(UserKind.HOST, 503), (UserKind.ENTRANT, 403)])
async def test_only_an_allowed_users_upload_reaches_the_disk(tmp_path, caplog, monkeypatch, kind, status):
    def full(*args, **kwargs):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", full)
    async with opened(tmp_path, caplog, kind) as client:
        file = {"file": ("a.py", bytes(3 * 2**20))}
        assert (await client.post("/upload", files=file)).status_code == status
        del client.headers["cookie"]
        assert (await client.post("/upload", files=file)).headers["location"] == "/sign-in"


@pytest.mark.postgres
async def test_a_database_that_is_down_is_said_to_be(tmp_path, caplog, postgres, monkeypatch):
    monkeypatch.setattr("dealhall.hall.storage.database._RESTART_SECONDS", 0)
    async with opened(tmp_path, caplog, database=postgres.new_database()) as client:
        postgres.stop(signal.SIGINT)
        try:
            answer = await client.get("/things/1")
        finally:
            postgres.start()
        assert answer.status_code == 503 and "database" in answer.text and "127.0.0.1" not in answer.text
        assert (await client.get("/things/1")).text == "True"


@pytest.mark.nginx
def test_behind_a_proxy_guesses_count_against_the_real_address_and_cookies_are_secure(tmp_path):
    def visitor(address):
        transport = httpx.HTTPTransport(verify=False, local_address=address)
        return httpx.Client(base_url=proxy.url, transport=transport, trust_env=False, timeout=60)

    with (
        Nginx(tmp_path) as proxy,
        running_hall(tmp_path / "hall", *proxy.flags, "--game", "bargain", "--games-at-once", "0") as hall,
        visitor("127.0.0.2") as guesser,
        visitor("127.0.0.3") as owner,
    ):
        forged = ({"x-forwarded-for": f"127.0.1.{number}"} for number in range(250))
        statuses = (guesser.get("/join/guess", headers=headers).status_code for headers in forged)
        assert {next(statuses) for _ in range(100)} == {404} and 429 in statuses
        chosen = {"name": "Olga", "password": "long enough", "again": "long enough"}
        cookies = owner.post(hall.owner_link, data=chosen).headers.get_list("set-cookie")
        assert [one.startswith("__Host-") and one.endswith("Secure") for one in cookies] == [True, True]
        assert owner.get("/people").is_success
