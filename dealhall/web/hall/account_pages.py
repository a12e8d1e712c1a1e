"""Signing in and out, joining by a link, and one's own account.

A handler that hashes is async, so that those who wait for their turn hold no thread.
"""

import asyncio
import hmac
import re
import secrets
from collections.abc import Callable
from typing import Any, TypeVar

from sqlalchemy.orm import Session
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from dealhall.base.errors import UserError
from dealhall.hall import accounts
from dealhall.hall.accounts import links
from dealhall.hall.accounts.guesses import (
    Guesses,
    Limit,
    TooMany,
    link_limits,
    own_browser_limits,
    password_limits,
)
from dealhall.hall.accounts.passwords import (
    LONGEST_PASSWORD,
    SHORTEST_PASSWORD,
    Passwords,
    check_new_password,
)
from dealhall.hall.accounts.user_names import LONGEST_NAME, free_name, one_line, user_named
from dealhall.hall.service import Service
from dealhall.hall.tables import Link, User, UserKind
from dealhall.web.hall.routing import Access, Routes, Visit, cookie_name, go_to

T = TypeVar("T")

_FORM_BYTES = 2**14
_KNOWN_SECONDS = 365 * 86_400
_WRONG = "That name and password do not match."
_LENGTHS = {"name": LONGEST_NAME, "shortest": SHORTEST_PASSWORD, "longest": LONGEST_PASSWORD}

routes = Routes()
_passwords = Passwords()
_password_guesses, _link_guesses = Guesses(), Guesses()  # Apart, since guesses at links are cheap to make.


@routes.get("/sign-in", Access.ANYONE)
def sign_in_page(visit: Visit) -> Response:
    return go_to(_next(visit)) if visit.user else visit.page("sign_in", next=_next(visit))


@routes.post("/sign-in", Access.ANYONE, _FORM_BYTES)
async def sign_in(visit: Visit) -> Response:
    name = visit.text("name")
    found = await _read(visit, lambda db: user_named(db, name))
    limits = password_limits(visit.address, accounts.name_key(one_line(name)))
    shown = visit.request.cookies.get(f"{cookie_name(visit.base)}-known", "")
    if found and hmac.compare_digest(shown.encode(), _proof(found, shown.partition(".")[0]).encode()):
        limits = own_browser_limits(shown)

    def enter(db: Session) -> Response:
        user = _unchanged(db, found)
        user.password_hash = kept
        return _enter(db, visit, user, _next(visit))

    try:
        if not (kept := await _check(visit, visit.text("password"), found, limits)):
            raise UserError(_WRONG)
        return await _write(visit, enter)
    except UserError as mistake:
        return await _again(visit, "sign_in", mistake, next=_next(visit))


@routes.post("/sign-out", Access.ANYONE, _FORM_BYTES)
def sign_out(visit: Visit) -> Response:
    response = go_to("/")
    if visit.user:
        with visit.hall.writing() as db:
            accounts.sign_out(db, visit.request.cookies[cookie_name(visit.base)])
        _set_cookie(response, visit, "", "", 0)
    return response


@routes.get("/join/{secret}", Access.ANYONE)
async def join_page(visit: Visit) -> Response:
    """It changes nothing, since mail scanners open links."""
    try:
        facts = _join_facts(*await _open_link(visit))
    except UserError as fault:
        return await _again(visit, "dead_link", fault)
    return await run_in_threadpool(visit.page, "join", **facts)


@routes.post("/join/{secret}", Access.ANYONE, _FORM_BYTES)
async def join(visit: Visit) -> Response:
    name, password, hashed = visit.text("name"), visit.text("password"), None
    try:
        link, holder = await _open_link(visit)
    except UserError as fault:
        return await _again(visit, "dead_link", fault)

    def enter(db: Session) -> Response:
        user = links.use_link(db, visit.request.path_params["secret"], name, hashed)
        return _enter(db, visit, user, "/account" if link.user_id and link.made_by else "/")

    try:
        if links.needs_name(holder):
            await _read(visit, lambda db: free_name(db, name, link.kind or UserKind.OWNER))
        if password or not links.keeps_password(holder):
            check_new_password(password, visit.text("again"))
            async with _passwords.turn(visit.address):
                hashed = await _passwords.hash(password)
        return await _write(visit, enter)
    except links.DeadLink as fault:
        return await _again(visit, "dead_link", fault)
    except UserError as mistake:
        return await _again(visit, "join", mistake, **_join_facts(link, holder))


@routes.get("/account", Access.MEMBERS)
def account_page(visit: Visit) -> Response:
    with visit.hall.reading() as db:
        return visit.page("account", **_account_facts(db, visit))


@routes.post("/account", Access.MEMBERS, _FORM_BYTES)
async def change_password(visit: Visit) -> Response:
    def change(db: Session) -> Response:
        accounts.set_password(db, user := _unchanged(db, visit.member), hashed)
        return _enter(db, visit, user, "/account?changed=1")

    try:
        check_new_password(password := visit.text("password"), visit.text("again"))
        if not await _check(visit, visit.text("old"), visit.member, own_browser_limits(str(visit.member.id))):
            raise UserError("That is not your present password.")
        async with _passwords.turn(visit.address):
            hashed = await _passwords.hash(password)
        return await _write(visit, change)
    except UserError as mistake:
        return await _again(
            visit, "account", mistake, **await _read(visit, lambda db: _account_facts(db, visit))
        )


async def forget_expired(service: Service) -> None:
    def forget() -> None:
        with service.hall.writing() as db:
            accounts.forget_expired(db)

    await asyncio.to_thread(forget)


async def _check(visit: Visit, password: str, user: User | None, limits: list[Limit]) -> str | None:
    """A try counts before it is made, so that racing ones gain nothing, but not while it waits."""
    _password_guesses.check(limits)
    async with _passwords.turn(visit.address):
        _password_guesses.check(limits)
        _password_guesses.count(limits)
        if kept := await _passwords.check(password, user.password_hash if user else None):
            _password_guesses.count(limits, -1)
        return kept


def _unchanged(db: Session, checked: User | None) -> User:
    """The password was checked outside this transaction."""
    user = db.get(User, checked.id) if checked else None
    if not (checked and user and user.password_hash == checked.password_hash):
        raise UserError(_WRONG)
    if user.disabled:
        raise UserError("The hall's owner has disabled this account.")
    return user


async def _open_link(visit: Visit) -> tuple[Link, User | None]:
    def find(db: Session) -> tuple[Link | None, User | None]:
        link = links.find_link(db, visit.request.path_params["secret"])
        return link, db.get(User, link.user_id) if link and link.user_id else None

    _link_guesses.check(limits := link_limits(visit.address))
    link, holder = await _read(visit, find)
    if not link:
        _link_guesses.count(limits)
    return links.usable(link), holder


def _join_facts(link: Link, holder: User | None) -> dict[str, Any]:
    asks = {"needs_name": links.needs_name(holder), "keeps_password": links.keeps_password(holder)}
    return {"link": link, "holder": holder, "lengths": _LENGTHS, **asks}


def _account_facts(db: Session, visit: Visit) -> dict[str, Any]:
    changed = visit.request.method != "POST" and bool(visit.text("changed"))
    return {"links": links.password_links(db, visit.member), "changed": changed, "lengths": _LENGTHS}


def _enter(db: Session, visit: Visit, user: User, path: str) -> Response:
    if before := visit.request.cookies.get(cookie_name(visit.base)):
        accounts.sign_out(db, before)
    response = go_to(path)
    _set_cookie(response, visit, "", accounts.sign_in(db, user), accounts.SIGN_IN_SECONDS)
    _set_cookie(response, visit, "-known", _proof(user, secrets.token_hex(8)), _KNOWN_SECONDS)
    return response


def _set_cookie(response: Response, visit: Visit, suffix: str, value: str, seconds: int) -> None:
    name, secure = cookie_name(visit.base) + suffix, visit.base.startswith("https:")
    response.set_cookie(name, value, seconds, secure=secure, httponly=True, samesite="lax")


def _proof(user: User, browser: str) -> str:
    """That a browser has been signed in since the password was set. Without the salt it tells nothing."""
    key = user.password_hash.encode() if user.password_hash else secrets.token_bytes()
    return f"{browser}.{hmac.new(key, browser.encode(), 'sha256').hexdigest()}"


def _next(visit: Visit) -> str:
    """A browser reads a backslash as a slash, skips tabs, and takes two slashes for another site."""
    path = visit.text("next")
    return path if re.fullmatch(r"/(?!/)[!-~]{0,2000}", path) and "\\" not in path else "/"


async def _again(visit: Visit, template: str, mistake: UserError, **facts: Any) -> Response:
    status = 429 if isinstance(mistake, TooMany) else 404 if isinstance(mistake, links.DeadLink) else 400
    response = await run_in_threadpool(visit.page, template, status, mistake=str(mistake), **facts)
    if isinstance(mistake, TooMany):
        response.headers["retry-after"] = str(mistake.seconds)
    return response


async def _read(visit: Visit, work: Callable[[Session], T]) -> T:
    def read() -> T:
        with visit.hall.reading() as db:
            return work(db)

    return await run_in_threadpool(read)


async def _write(visit: Visit, work: Callable[[Session], T]) -> T:
    def write() -> T:
        with visit.hall.writing() as db:
            return work(db)

    return await run_in_threadpool(write)
