"""Who may use each route of the hall's site, as the answer that each kind of user must get."""

from datetime import UTC, datetime
from typing import NamedTuple

from dealhall.protocol.registry import manifests
from tests.support.competitions import CASE
from tests.support.full_hall import PASSWORD

# The things that are asked for are Ann's, or Host's. Dee is a disabled host, whose cookie is still on file.
USERS = ("visitor", "Ann", "Bob", "Host", "Hugo", "owner", "Dee")
IN = "sent to sign in"
REFUSALS = (IN, 401, 403, 404, 410, "error")
LIVE, PLAY = "/events/{event}/live", "/play/{key}"


class Rule(NamedTuple):
    route: str  # As the site has it, after its method.
    answers: tuple  # In the order of USERS, which is also that in which they ask. None does not ask.
    ids: dict  # For the path's parameters and the query: the name of a thing in the hall, or else a value.
    form: dict
    keys: str  # Which tokens the users bear.


def rule(route, answers, form=None, keys="", **ids):
    return Rule(route, answers, ids, form or {}, keys)


def everybody(status):
    return (status,) * len(USERS)


def members(status, visitor=IN):
    return visitor, *[status] * 5, visitor


def hosts(status):
    return IN, 403, 403, status, status, status, IN


def the_owner(status):
    return IN, 403, 403, 403, 403, status, IN


def its_author(status):
    return IN, status, 404, 404, 404, 404, IN


def its_host(status, owner=404):
    return IN, 403, 403, status, 404, owner, IN


def only(refusal, **answers):
    return tuple(answers.get(user, refusal) for user in USERS)


_NEW_PASSWORD = {"password": PASSWORD, "again": PASSWORD}
_DEADLINE = {"deadline": f"{datetime.now(UTC).year + 1}-07-01T17:00", "zone": "UTC"}
_COMPETITION = _DEADLINE | {"game": "bargain", "title": "Cup", "size": "2", "case-drawn": "open"}
_AGENT, _CASE = {"file": ("agent.py", "(")}, ("sale.csv", CASE)
_REPLAY = [f"GET /api/games/{{game}}/{part}" for part in ("episode", "records", "series")]
_BOT = "/bots/{bot}"
_CUP = "/competitions/{competition}"
_EVENT = "/events/{event}"

_ACCOUNTS = [
    rule("GET /sign-in", members(303, visitor=200)),
    rule("POST /sign-in", everybody(303), {"name": "Bob", "password": PASSWORD, "next": "/"}),
    rule("POST /sign-in", only(None, Dee=400), {"name": "Dee", "password": PASSWORD}),
    rule("POST /sign-out", everybody(303)),
    rule("GET /join/{secret}", everybody(200), secret="invitation"),
    rule("GET /join/{secret}", everybody(404), secret="guessed"),
    rule("POST /join/{secret}", only(None, visitor=303), {"name": "Cy"} | _NEW_PASSWORD, secret="invitation"),
    rule("POST /join/{secret}", everybody(404), {"name": "Eve"} | _NEW_PASSWORD, secret="guessed"),
    rule("GET /account", members(200)),
    rule("POST /account", members(303), {"old": PASSWORD} | _NEW_PASSWORD),
    rule("GET /people", hosts(200)),
    rule("POST /people", hosts(200), {"kind": "entrant", "label": "", "places": "2", "days": "1"}),
    rule("POST /people/links/{link}/revoke", its_host(303, owner=None), link="link"),
    rule("GET /people/{user}", the_owner(200), user="ann"),
    rule("POST /people/{user}", the_owner(200), {"change": "password"}, user="ann"),
]
_LADDERS = [
    rule("GET /", everybody(200)),
    rule("GET /api/ladder", everybody(200), game="bargain"),
    rule("GET /ladders/{ladder}", everybody(200), ladder="ladder"),
    rule("GET /ladders/{ladder}", members(200, visitor=404), ladder="practice"),
    rule("POST /ladders/{ladder}/cases", the_owner(303), {"file": _CASE}, ladder="ladder"),
    rule("POST /ladders/{ladder}/cases", the_owner(404), {"file": _CASE}, ladder="practice"),
    rule("POST /ladders/{ladder}/cases/{case}/retire", the_owner(303), ladder="ladder", case=2),
    rule("POST /ladders/{ladder}/cases/{case}/retire", the_owner(404), ladder="ladder", case=5),
    rule("POST /ladders/{ladder}/cases/{case}/retire", the_owner(404), ladder="practice", case=6),
    rule(f"GET {_BOT}", everybody(200), bot="upload"),
    rule(f"GET {_BOT}", members(200, visitor=404), bot="entry"),
    *(rule(route, everybody(200), game="game") for route in ("GET /games/{game}", *_REPLAY)),
    *(rule(route, everybody(404), game="unfinished") for route in ("GET /games/{game}", *_REPLAY)),
    *(rule(route, members(200, 404), game="practice_game") for route in ("GET /games/{game}", *_REPLAY)),
    *(rule(route, only(404, Ann=200), game="game", seat="seat", kind="trust") for route in _REPLAY),
    *(rule(route, everybody(404), game="unfinished", seat="seat") for route in _REPLAY),
    rule("WEBSOCKET /ws", only("error", Ann="welcome"), keys="bots"),
]
_BOTS = [
    rule("GET /bots", members(200)),
    rule("GET /bots/new", members(200), ladder="practice"),
    rule("POST /bots/new", members(200), {"name": "{user}", "kind": "connected"}, ladder="ladder"),
    *(rule(f"GET {_BOT}/manage", its_author(200), bot=bot) for bot in ("upload", "remote", "entry")),
    rule(f"GET {_BOT}/manage", members(404), bot="house"),
    rule(f"GET /api{_BOT}/checking", its_author(200), bot="upload"),
    rule(f"GET {_BOT}/versions/{{number}}/download", its_author(200), bot="upload", number=1),
    rule(f"POST {_BOT}/versions/{{number}}/play", its_author(303), bot="upload", number=1),
    rule(f"POST {_BOT}/versions/{{number}}/delete", its_author(303), bot="upload", number=2),
    rule(f"POST {_BOT}/upload", its_author(303), _AGENT, bot="upload"),
    rule(f"POST {_BOT}/upload", members(404), _AGENT, bot="remote"),
    rule(f"POST {_BOT}/token", its_author(200), bot="remote"),
    rule(f"POST {_BOT}/token", members(404), bot="upload"),
    *(
        rule(f"POST {_BOT}/{action}", its_author(303), bot="remote")
        for action in ("versions", "revoke", "retire", "bring-back")
    ),
    rule(f"POST {_BOT}/retire", members(404), bot="house"),
    rule(f"POST {_BOT}/play", everybody(303), {"case": "", "role": ""}, bot="house"),
    rule(f"POST {_BOT}/play", everybody(404), bot="upload"),
]
_COMPETITIONS = [
    rule("GET /competitions", members(200)),
    rule("GET /competitions/new", hosts(200), game="bargain"),
    rule("POST /competitions/new", (IN, 403, 403, None, 303, None, IN), _COMPETITION),
    *(rule(f"GET {_CUP}", members(200), competition=one) for one in ("cup", "failed", "finished")),
    *(
        rule(f"GET {_CUP}/{file}", its_host(status), competition=one)
        for file in ("report", "grades.csv", "study.zip")
        for one, status in (("finished", 200), ("cup", 404))
    ),
    rule(f"GET {_CUP}/bundle.zip", (IN, 200, 200, 404, 404, 404, IN), competition="finished"),
    rule(f"GET {_CUP}/bundle.zip", members(404), competition="cup"),
    rule(f"POST {_CUP}/deadline", its_host(303, owner=303), _DEADLINE, competition="cup"),
    # The owner is told that it has been done already.
    rule(f"POST {_CUP}/close", its_host(303, owner=400), competition="cup"),
    rule(f"POST {_CUP}/retry", its_host(303, owner=400), competition="failed"),
    rule(f"POST {_CUP}/delete-games", its_host(400), competition="cup"),
    rule(f"POST {_CUP}/delete-games", its_host(303), competition="finished"),
    rule(f"POST {_CUP}/cancel", its_host(303, owner=303), competition="cup"),
]
_EVENTS = [
    rule("GET /events", hosts(200)),
    rule("GET /events/new", hosts(200)),
    rule("POST /events/new", (IN, 403, 403, None, 303, None, IN), {"game": "bargain", "case": "drawn"}),
    *(rule(f"GET {_EVENT}", its_host(200), event=one) for one in ("draft", "open", "closed")),
    rule(f"GET {_EVENT}/edit", its_host(200), event="draft"),
    rule(f"GET {_EVENT}/study", its_host(200), event="draft"),
    rule(f"GET {_EVENT}/data", its_host(200), event="closed"),
    *(
        rule(f"GET {_EVENT}/files/{{name}}", its_host(status), event="closed", name=name)
        for name, status in (("report.html", 200), ("pay.csv", 200), ("people.csv", 200), ("keys.json", 404))
    ),
    rule(f"GET /api{_EVENT}/code", only(404, Ann=200, Bob=200), keys="closed", event="closed"),
    rule(f"GET /api{_EVENT}/code", everybody(404), keys="open", event="closed"),
    rule(f"GET /api{_EVENT}/code", everybody(404), keys="open", event="open"),
    rule(f"POST {_EVENT}/edit", its_host(303), {"title": "New", "people_0": "1"}, event="draft"),
    rule(f"POST {_EVENT}/case", its_host(303), {"case": "used-car"}, event="draft"),
    rule(f"POST {_EVENT}/preview", its_host(303), event="draft"),
    rule(f"POST {_EVENT}/copy", its_host(303), event="closed"),
    rule(f"POST {_EVENT}/open", its_host(303), event="open"),
    rule(f"POST {_EVENT}/delete", its_host(303), event="closed"),
    rule(f"GET {LIVE}", everybody(307), event="open"),
    rule(f"GET {LIVE}/", everybody(404), event="draft"),
    rule(f"GET {LIVE}/api/host", everybody(410), keys="closed", event="closed"),
    rule(f"GET {PLAY}/", everybody(410), key="guessed"),
]


def _mounted(at, keys, people, host, **ids):
    """Here a cookie counts for nothing. `people` bear their tokens, and `host` its key and the room code."""

    def one(route, answers, body=None, keys=keys, **query):
        return rule(route.replace(" ", f" {at}"), answers, body, keys, **ids, **query)

    def of(users, status, refusal=401):
        return only(refusal, **dict.fromkeys(users, status))

    joining = {"code": "{room}", "name": "Cy", "participant": "cy"}
    return [
        *(one(f"GET {page}", everybody(200)) for page in ("/", "/host", "/watch")),
        one("GET /api/room", of(host, 200, 404), code="{room}"),
        one("POST /api/arrive", of(host, 200, 404), {"code": "{room}", "participant": "cy"}),
        one("POST /api/join", of(host, 200, 404), joining),
        one("GET /api/me", of(people, 200)),
        one("POST /api/me", of(people, 200), {"action": "ready"}),
        one("POST /api/check", of(people, 409), {"answers": []}),  # This event has neither.
        one("POST /api/survey", of(people, 409), {"answers": {}}),
        one("GET /api/host", of(host, 200)),
        one("POST /api/host", of(host, 200), {"action": "pause"}),
        one("GET /api/host/data", of(host, 200)),
        one("GET /api/host/bonus", of(host, 409)),  # Nothing is final yet.
        one("GET /api/watch", everybody(401)),
        one("GET /api/watch", of(host, 200), keys="projector"),
        one("GET /api/watch/debrief", of(host, 409), keys="projector"),
        one("GET /api/host", everybody(401), keys="projector"),
        one("WEBSOCKET /ws", of(people, "welcome", "error")),
        one("WEBSOCKET /practice", of(people if host else (), "welcome", "error")),
    ]


_FILES = [
    rule("GET /static/{path}", everybody(200), path="hall/hall.css"),
    *(rule(f"GET /games/{game}", everybody(200)) for game in manifests()),
    *(
        rule(f"GET /games/{game}/static/{{path}}", everybody(status), path=path)
        for game, manifest in manifests().items()
        if (file := manifest.page or manifest.panels)
        for path, status in ((file.removeprefix("static/"), 200), ("manifest.py", 404))
    ),
    *(rule(f"{method} /{{path}}", everybody(404), path="hall.db") for method in ("GET", "POST")),
]

RULES = [
    *_mounted(PLAY, "visitor", ["Ann"], [], key="play"),
    *_mounted(LIVE, "open", ["Ann", "Bob"], ["Host"], event="open"),
    *(*_FILES, *_LADDERS, *_BOTS, *_COMPETITIONS, *_EVENTS, *_ACCOUNTS),
]
