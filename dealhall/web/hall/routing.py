"""The hall's routes. Each says who may ask for it, and is given the visit with its user and its form."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route
from starlette.types import Message

from dealhall.base.errors import UserError
from dealhall.broker.transports.listener import Caller
from dealhall.hall.accounts import signed_in
from dealhall.hall.home import Hall
from dealhall.hall.service import Service
from dealhall.hall.tables import User, UserKind
from dealhall.web.hall.rendering import render

COOKIE = "dealhall"
FORM_BYTES = 2**18
_LARGEST_ID = 2**63 - 1


class Access(Enum):
    """The kinds of user who may ask. Whose thing it is, the route checks by itself."""

    ANYONE = ()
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

    @property
    def hall(self) -> Hall:
        return self.service.hall

    @property
    def member(self) -> User:
        assert self.user
        return self.user

    def id(self, name: str) -> int:
        """From the path."""
        if (number := int(self.request.path_params[name])) > _LARGEST_ID:
            raise NotFound
        return number

    def text(self, name: str) -> str:
        """From the form, or else the query."""
        given = self.form.get(name, self.request.query_params.get(name, ""))
        if not isinstance(given, str) or "\0" in given:
            raise UserError(f"The field {name!r} must be plain text.")
        return given

    def file(self, name: str) -> UploadFile | None:
        given = self.form.get(name)
        return given if isinstance(given, UploadFile) and given.filename else None

    def page(self, template: str, status: int = 200, **facts: Any) -> Response:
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


def as_route(endpoint: Endpoint, service: Service, base: str) -> Route:
    async def respond(request: Request) -> Response:
        visit = Visit(request, service, base, None, FormData())
        try:
            if secret := request.cookies.get(COOKIE):
                visit.user = await run_in_threadpool(_user, service.hall, secret)
            if kinds := endpoint.access.value:
                if not visit.user:
                    return go_to("/sign-in" + f"?next={quote(request.url.path)}" * (endpoint.method == "GET"))
                if visit.user.kind not in kinds:
                    raise HTTPException(
                        403, f"This is only for {'a host' if len(kinds) > 1 else 'the owner'}."
                    )
            if endpoint.method == "POST":
                visit.form = await _read_form(request, endpoint.most_bytes, known=bool(visit.user))
            handler: Any = endpoint.handler
            is_async = inspect.iscoroutinefunction(handler)
            response: Response = await (handler(visit) if is_async else run_in_threadpool(handler, visit))
        except (UserError, HTTPException) as error:
            if request.url.path.startswith("/api/"):
                raise
            status, words = (
                (error.status_code, error.detail) if isinstance(error, HTTPException) else (400, error)
            )
            return visit.page("error", status, words=str(words))
        finally:
            await visit.form.close()
        return response

    return Route(endpoint.path, respond, methods=[endpoint.method])


def _user(hall: Hall, secret: str) -> User | None:
    with hall.reading() as db:
        return signed_in(db, secret)


async def _read_form(request: Request, most_bytes: int, *, known: bool) -> FormData:
    """Files go to the disk as they come, so a member's upload is not held to a stranger's limits."""
    caller: Caller = request.state.caller
    size = f"{most_bytes / 2**20:g} MiB" if most_bytes >= 2**20 else f"{most_bytes // 2**10} KiB"
    too_large, received = HTTPException(413, f"That is over the limit of {size}."), 0
    if known:
        caller.admit(lambda: True)

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        caller.release(count := len(message.get("body", b"")))
        if (received := received + count) > most_bytes:
            raise too_large
        return message

    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise too_large
    return await Request(request.scope, receive).form(max_files=100, max_fields=1000)
