"""Fills the hall's page templates. Whatever a template is given is escaped."""

from datetime import UTC, datetime
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse, Response

from dealhall.base.words import counted
from dealhall.hall.archives import UPLOAD_BYTES
from dealhall.web.event.site import WITH_FORMS
from dealhall.web.hall.downloads import NO_STORE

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
_templates.globals["upload_mib"] = UPLOAD_BYTES // 2**20


def render(template: str, status: int, **facts: Any) -> Response:
    page = _templates.get_template(f"{template}.html.j2").render(facts)
    body = page.encode(errors="replace")  # A file's name may be no Unicode.
    return HTMLResponse(body, status, WITH_FORMS | NO_STORE)
