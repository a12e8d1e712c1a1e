"""Fills the hall's page templates. Whatever a template is given is escaped."""

from datetime import UTC, datetime
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse, Response

from dealhall.base.words import counted
from dealhall.web.site import POLICY

_HEADERS = {
    "content-security-policy": POLICY.replace("form-action 'none'", "form-action 'self'"),
    "referrer-policy": "same-origin",  # With no-referrer, a browser names no origin for a form that it sends.
    "cache-control": "no-store",
}

_templates = Environment(
    loader=PackageLoader("dealhall.web.hall"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters["when"] = lambda seconds: f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC"
_templates.filters["counted"] = counted


def render(template: str, status: int, **facts: Any) -> Response:
    page = _templates.get_template(f"{template}.html.j2").render(facts)
    return HTMLResponse(page.encode(errors="replace"), status, _HEADERS)  # A file's name may be no Unicode.
