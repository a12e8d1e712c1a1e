"""People and remote agents behind a real nginx, which ends HTTPS on a port other than 443."""

import json
import os
import ssl
import zipfile
from contextlib import closing
from http.client import HTTPSConnection
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from dealhall.web import site
from tests.support.browsers import PHONE
from tests.support.commands import rows, start, until
from tests.support.events import Event, EventInThread
from tests.support.hosting import Served, remote
from tests.support.nginx import Nginx
from tests.support.players import button, join, ready, sees, verified_events
from tests.support.studies import write_study

pytestmark = pytest.mark.nginx

PEOPLE = {"name": "people", "human": True}


def status(proxy, path, source="127.0.0.1", **headers):
    tls = ssl.create_default_context(cafile=proxy.trust)
    with closing(HTTPSConnection("127.0.0.1", proxy.port, source_address=(source, 0), context=tls)) as line:
        line.request("GET", path, headers={name.replace("_", "-"): value for name, value in headers.items()})
        return line.getresponse().status


@pytest.mark.browser
def test_a_person_plays_a_remote_agent_and_the_host_downloads_the_results(browsers, tmp_path):
    study = write_study(
        tmp_path,
        [PEOPLE | {"roles": ["shipper"]}, remote("guest", "carrier")],
        rules={"lane_price_min": 1000.0, "lane_price_max": 1000.0, "volatility": 0.0},
        hub={"move_seconds": 600, "break_seconds": 0},
        conditions=[{"seats": {"shipper": 1, "carrier": 1}, "blocks": 1, "episodes": 1}],
    )
    with Nginx(tmp_path) as proxy, Event(study, *proxy.flags, trust=proxy.trust) as event:
        assert event.url == proxy.url
        invitation = until(
            lambda: (path := event.folder / "private/guest.carrier.env").exists() and path.read_text()
        )
        variables = dict(line.split()[1].split("=", 1) for line in invitation.splitlines() if line[0] != "#")
        assert variables["DEALHALL_URL"] == f"wss://127.0.0.1:{proxy.port}/ws"
        guest = event.enter_context(
            start("agent", "r", env=os.environ | variables | {"SSL_CERT_FILE": proxy.trust})
        )
        event.callback(guest.kill)

        page = ready(join(browsers.open(event.join_url, ignore_https_errors=True, **PHONE), "Ada"))
        host = browsers.open(event.host_url, ignore_https_errors=True)
        button(host, "Start").first.click()
        page.get_by_label("Your price").fill("1100")
        button(page, "Offer").click()
        sees(page, "Your completion code")
        assert [one["terms"] for one in verified_events(event) if one["type"] == "offer"] == [
            {"price": 110000}
        ]

        with zipfile.ZipFile(browsers.download(button(host, "Download the data"))) as data:
            outcomes = rows(data.extract("outcomes.csv", tmp_path))
        assert {(row["agent"], row["matched"]) for row in outcomes} == {("people", "1"), ("guest", "1")}


def test_other_sites_are_refused_and_wrong_codes_are_counted_by_the_visitors_address(tmp_path):
    with (
        Nginx(tmp_path) as proxy,
        Event(write_study(tmp_path, [PEOPLE]), *proxy.flags, trust=proxy.trust) as event,
    ):
        room = f"/api/room?code={event.room}"
        assert status(proxy, room, origin=proxy.url) == 200
        for other in ("https://127.0.0.1", "https://127.0.0.1:1", f"http://127.0.0.1:{proxy.port}", "null"):
            assert status(proxy, room, origin=other) == 403, other
            with pytest.raises(InvalidStatus), event.socket(origin=other):
                pass

        # The guesser claims a new address each time.
        tries = [
            status(proxy, "/api/room?code=A", "127.0.0.2", x_forwarded_for=f"127.0.1.{n}") for n in range(60)
        ]
        assert tries[:30] == [404] * 30 and tries.count(429) > 20
        assert [status(proxy, "/api/room?code=A", "127.0.0.3") for _ in range(10)] == [404] * 10
        assert status(proxy, room, "127.0.0.3") == 200


def test_a_study_with_no_people_invites_its_remote_agents_through_the_proxy(tmp_path):
    study = write_study(tmp_path, [{"name": "r", "roles": ["shipper"]}, remote("guest", "carrier")])
    with Nginx(tmp_path) as proxy, Served(study, *proxy.flags) as hub:
        assert hub.url("guest.carrier", "ws") == f"wss://127.0.0.1:{proxy.port}/ws"
        hub.send_agent("opt", "guest.carrier", "ws", SSL_CERT_FILE=proxy.trust)
        hub.finish()
    assert [row["defaults"] for row in rows(hub.folder / "outcomes.csv") if row["agent"] == "guest"] == [
        "0"
    ] * 4


@pytest.mark.parametrize("pinged", [True, False])
def test_the_hubs_pings_keep_an_idle_socket_open_past_the_proxys_timeout(tmp_path, monkeypatch, pinged):
    monkeypatch.setattr(site, "_PING_SECONDS", 0.1 if pinged else 3600)
    with (
        EventInThread(write_study(tmp_path, [PEOPLE])) as event,
        Nginx(tmp_path, urlsplit(event.url).port, "proxy_read_timeout 1500ms;") as proxy,
    ):
        (person := event.person()).drop()
        tls = ssl.create_default_context(cafile=proxy.trust)
        with connect(f"wss://127.0.0.1:{proxy.port}/ws", ssl=tls, proxy=None, ping_interval=None) as socket:
            socket.send(json.dumps({"type": "hello", "protocol": 1, "token": person.token, "live": True}))
            assert json.loads(socket.recv(30))["type"] == "welcome"
            with pytest.raises(TimeoutError if pinged else ConnectionClosed):
                while True:
                    socket.recv(2 if pinged else 30)
