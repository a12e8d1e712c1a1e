"""The hall's routes. Each says who may ask for it, and is given the visit with its user and its form."""

import inspect
import ipaddress
import re
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.convertors import IntegerConvertor, register_url_convertor
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Match, Route
from starlette.types import Scope

from dealhall.base import log
from dealhall.base.errors import UserError
from dealhall.hall.accounts import signed_in
from dealhall.hall.archives import UPLOAD_BYTES
from dealhall.hall.home import Hall
from dealhall.hall.service import Service
from dealhall.hall.storage.database import Unavailable, full_disk_explained
from dealhall.hall.tables import User, UserKind
from dealhall.web.hall.bodies import Body, check_text
from dealhall.web.hall.rendering import render

FORM_BYTES = 2**18
WITH_A_FILE = UPLOAD_BYTES + FORM_BYTES
_DISCARDED_BYTES = 2**30  # Of a member's upload that is too large. Beyond this, the connection is cut.
_UPLOADS_AT_ONCE = 16

_uploads: Counter[int] = Counter()  # That are arriving, by user.


class _Id(IntegerConvertor):
    regex = "[0-9]{1,18}"  # More would not fit in a database, and thousands make `int` raise.


register_url_convertor("int", _Id())  # For every route that is made from here on.


class Access(Enum):
    """The kinds of user who may ask. Whose thing it is, the route checks by itself."""

    ANYONE = None  # Python 3.11.2 mistakes an empty tuple for no value.
    MEMBERS = (UserKind.OWNER, UserKind.HOST, UserKind.ENTRANT)
    HOSTS = (UserKind.OWNER, UserKind.HOST)
    OWNER = (UserKind.OWNER,)


class NotFound(HTTPException):
    """Also for what is somebody else's, so that its being there is no news."""

    def __init__(self) -> None:
        super().__init__(404, "There is no such page, or it is not yours.")


@dataclass
class Visit:
    request: Request
    service: Service
    base: str  # The site's address, for links that are given to others.
    user: User | None
    form: FormData
    proxied: bool = False

    @property
    def hall(self) -> Hall:
        return self.service.hall

    @property
    def member(self) -> User:
        assert self.user
        return self.user

    @property
    def address(self) -> str:
        """The visitor's. Without a proxy, a header that names another can only be forged."""
        if self.proxied and self.request.client:
            with suppress(ValueError):
                told = ipaddress.ip_address(self.request.client.host)
                return (getattr(told, "ipv4_mapped", None) or told).packed[:8].hex()  # A /64 is one customer.
        return bytes(self.request.state.caller.origin).hex()

    def id(self, name: str) -> int:
        """From the path."""
        if not re.fullmatch(_Id.regex, given := str(self.request.path_params[name])):
            raise NotFound
        return int(given)

    def text(self, name: str) -> str:
        """From the form, or else the query."""
        given = self.form.get(name, self.request.query_params.get(name, ""))
        if not isinstance(given, str):
            raise UserError(f"The field {name!r} must be plain text.")
        return given

    def number(self, name: str, least: int = 0, most: int = 10**15, default: int = 0) -> int:
        given = self.text(name).strip() or str(default)
        if not (re.fullmatch(_Id.regex, given) and least <= int(given) <= most):
            raise UserError(f"The field {name!r} takes a whole number from {least:,} to {most:,}.")
        return int(given)

    def file(self, name: str) -> UploadFile | None:
        given = self.form.get(name)
        return given if isinstance(given, UploadFile) and given.filename else None

    def page(self, template: str, status: int | None = None, **facts: Any) -> Response:
        """A form that is shown again is given its `mistake`."""
        status = status or (400 if facts.get("mistake") else 200)
        return render(template, status, user=self.user, base=self.base, form=self.form, **facts)


Handler = Callable[[Visit], Response | Awaitable[Response]]
H = TypeVar("H", bound=Handler)


class Endpoint(NamedTuple):
    method: str
    path: str
    access: Access
    handler: Handler
    most_bytes: int


class Routes(list[Endpoint]):
    """A plain handler runs in a thread. An async one must not touch the database or the disk by itself."""

    def get(self, path: str, access: Access) -> Callable[[H], H]:
        return self._adding("GET", path, access, 0)

    def post(self, path: str, access: Access, most_bytes: int = FORM_BYTES) -> Callable[[H], H]:
        return self._adding("POST", path, access, most_bytes)

    def _adding(self, method: str, path: str, access: Access, most_bytes: int) -> Callable[[H], H]:
        def add(handler: H) -> H:
            self.append(Endpoint(method, path, access, handler, most_bytes))
            return handler

        return add


def go_to(path: str) -> Response:
    return RedirectResponse(path, 303)


def cookie_name(base: str) -> str:
    """A browser keeps no cookies apart by port. The prefix makes it refuse this one from a sibling domain."""
    site = urlsplit(base)
    return "__Host-" * (site.scheme == "https") + "dealhall" + f"-{site.port}" * bool(site.port)


def as_route(endpoint: Endpoint, service: Service, base: str, *, proxied: bool = False) -> Route:
    async def respond(request: Request) -> Response:
        visit, body = Visit(request, service, base, None, FormData(), proxied), Body(request)
        try:
            with full_disk_explained():
                response = await _answer(endpoint, visit, body)
        except (HTTPException, UserError, Unavailable) as error:
            status, words = _explained(error)
            if request.scope["path"].startswith("/api/"):
                response = JSONResponse({"error": words}, status)
            else:
                response = await run_in_threadpool(visit.page, "error", status, words=words)
        finally:
            await visit.form.close()
        await body.discard(_DISCARDED_BYTES if visit.user else endpoint.most_bytes)
        return response

    return Route(endpoint.path, respond, methods=[endpoint.method])


async def _answer(endpoint: Endpoint, visit: Visit, body: Body) -> Response:
    request, is_post = visit.request, endpoint.method == "POST"
    # The site has checked Origin. This also tells http from https, and stands in if a proxy drops that.
    if is_post and request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
        raise HTTPException(403, "Requests from other sites are refused.")
    if refusal := await _identify(endpoint, visit):
        return refusal
    if "\0" in request.scope["path"]:
        raise NotFound
    check_text(request.query_params)
    if is_post and visit.user and endpoint.most_bytes > FORM_BYTES:
        visit.form = await _read_upload(visit.user, body, endpoint.most_bytes)
        if refusal := await _identify(endpoint, visit):  # It may have taken hours.
            return refusal
    elif is_post:
        visit.form = await body.form(endpoint.most_bytes)
        body.take_time()
    handler: Any = endpoint.handler
    is_async = inspect.iscoroutinefunction(handler)
    response: Response = await (handler(visit) if is_async else run_in_threadpool(handler, visit))
    return response


async def _identify(endpoint: Endpoint, visit: Visit) -> Response | None:
    """Set the visit's user. Return the way to sign in, if that is needed."""

    def find(secret: str) -> User | None:
        with visit.hall.reading() as db:
            return signed_in(db, secret)

    if secret := visit.request.cookies.get(cookie_name(visit.base)):
        visit.user = await run_in_threadpool(find, secret)
    if not (kinds := endpoint.access.value):
        return None
    if not visit.user:
        path, query = visit.request.scope["raw_path"], visit.request.scope["query_string"]
        back = quote(path + b"?" * bool(query) + query)
        return go_to(f"/sign-in?next={back}" if endpoint.method == "GET" else "/sign-in")
    if visit.user.kind not in kinds:
        raise HTTPException(403, f"This is only for {'a host' if len(kinds) > 1 else 'the owner'}.")
    return None


async def _read_upload(user: User, body: Body, most_bytes: int) -> FormData:
    if _uploads[user.id] >= _UPLOADS_AT_ONCE:
        raise HTTPException(429, f"You are sending {_UPLOADS_AT_ONCE} uploads already. Wait for those.")
    _uploads[user.id] += 1
    try:
        body.take_time()
        return await body.form(most_bytes)
    finally:
        _uploads[user.id] -= 1


def _explained(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, Unavailable):
        log.warning("a request failed", cause=error.detail or str(error))
        return 503, str(error)
    return 400, str(error)


class Elsewhere(Route):
    """The page for a path that none of `routes` has, with or without a last slash."""

    def __init__(self, routes: Sequence[BaseRoute], service: Service, base: str) -> None:
        def refuse(visit: Visit) -> Response:
            raise NotFound

        page = as_route(Endpoint("GET", "/{path:path}", Access.ANYONE, refuse, 0), service, base)
        super().__init__(page.path, page.endpoint, methods=["GET", "POST"])
        self._routes = list(routes)

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        bare = scope["path"].rstrip("/")
        near = [{**scope, "path": path} for path in (bare, f"{bare}/")]
        if bare.startswith("/static/") or any(
            route.matches(one)[0] is not Match.NONE for route in self._routes for one in near
        ):
            return Match.NONE, {}
        return super().matches(scope)
