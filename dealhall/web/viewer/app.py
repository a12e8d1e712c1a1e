"""The viewer's routes. Other users of the machine can reach loopback, so all of the data needs a key."""

import json
import secrets
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from dealhall.analysis.moments import run_mark
from dealhall.base.errors import UserError
from dealhall.journal.transcript import read_transcript
from dealhall.web.game_files import game_routes
from dealhall.web.site import page, site
from dealhall.web.viewer import listing
from dealhall.web.viewer.episode import episode
from dealhall.web.viewer.filters import Filter
from dealhall.web.viewer.findings import Examiner
from dealhall.web.viewer.reader import Reader
from dealhall.web.viewer.search import Search
from dealhall.web.viewer.seat_view import records_for
from dealhall.web.viewer.series import series

Query = Mapping[str, str]
RECORDS_AT_ONCE = 50


class Viewer:
    def __init__(self, journal: Path) -> None:
        self.key = secrets.token_urlsafe(16)
        # A browser's command line is public, so it is started with this, which buys the key just once.
        self.ticket: str | None = secrets.token_urlsafe(16)
        self._journal, self._examiner = journal, Examiner()
        answers: dict[str, Callable[[Reader, Query], Any]] = {
            "run": self._run,
            "choices": lambda reader, query: listing.choices(reader),
            "episodes": self._episodes,
            "kinds": self._kinds,
            "episode": self._episode,
            "examination": self._examination,
            "records": self._records,
            "series": self._series,
        }
        routes = [self._route(name, answer) for name, answer in answers.items()]
        redeem = Route("/api/key", self._redeem, methods=["POST"])
        with Reader(journal) as reader:
            files, self._mark = game_routes(reader.header.study.game), run_mark(reader.header)
        self.app = site([page("/", "view"), redeem, *files, *routes])

    def _route(self, name: str, answer: Callable[[Reader, Query], Any]) -> Route:
        def endpoint(request: Request) -> Response:
            _admit(request, self.key)
            if request.query_params.get("run", self._mark) != self._mark:
                raise UserError(
                    "This link is to another run. Open that run with dealhall view, and try again."
                )
            with Reader(self._journal) as reader:
                return as_json(answer(reader, request.query_params))

        return Route(f"/api/{name}", endpoint)

    async def _redeem(self, request: Request) -> Response:
        _admit(request, self.ticket)
        self.ticket = None
        return as_json({"key": self.key})

    def _run(self, reader: Reader, query: Query) -> Any:
        return {
            "title": reader.header.title,
            "finished": reader.finished,
            "version": reader.version,
            "episodes": reader.begun(),
        }

    def _episodes(self, reader: Reader, query: Query) -> Any:
        limit = min(number_in(query.get("limit", "0")) or listing.PAGE, listing.PAGE)
        return listing.page(reader, self._examiner, _filter(query), number_in(query.get("after", "0")), limit)

    def _kinds(self, reader: Reader, query: Query) -> Any:
        numbers = map(number_in, query.get("episodes", "").split(",")[: listing.PAGE])
        return {number: self._examiner.kinds(reader, number) for number in numbers}

    def _episode(self, reader: Reader, query: Query) -> Any:
        return episode(reader, _chosen(reader, query), query.get("seat"), _filter(query))

    def _examination(self, reader: Reader, query: Query) -> Any:
        if "seat" in query:
            return {"unexamined": "No seat saw the findings or the ledger."}
        return self._examiner.examine(reader, read_transcript(reader, _chosen(reader, query)))

    def _records(self, reader: Reader, query: Query) -> Any:
        start = number_in(query.get("after", "0"))
        records = records_for(read_transcript(reader, _chosen(reader, query)), query.get("seat"))
        return records[start : start + RECORDS_AT_ONCE]

    def _series(self, reader: Reader, query: Query) -> Any:
        return series(reader, _chosen(reader, query), query.get("kind", ""), query.get("seat"))


def _admit(request: Request, secret: str | None) -> None:
    given = request.headers.get("authorization", "").encode()
    if secret is None or not secrets.compare_digest(given, f"Bearer {secret}".encode()):
        raise HTTPException(
            401, "This link's key is missing or old. Open the link that dealhall view printed."
        )


def as_json(value: Any) -> Response:
    return Response(json.dumps(value, separators=(",", ":"), default=repr), media_type="application/json")


def number_in(word: str) -> int:
    if not (word.isascii() and word.isdigit() and len(word) < 16):
        raise UserError(f"{word[:40]!r} is not an episode's number.")
    return int(word)


def _filter(query: Query) -> Filter:
    chosen = {key: query.get(key, "") for key in ("agent", "condition", "finding", "outcome")}
    return Filter(**chosen, search=Search(query.get("q", "")))


def _chosen(reader: Reader, query: Query) -> int:
    if "episode" in query:
        return number_in(query["episode"])
    if first := reader.after(0):
        return first[0]
    raise UserError("No episode has begun yet.")
