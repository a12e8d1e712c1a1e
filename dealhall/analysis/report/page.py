"""Fills the report's templates, and joins its parts into one page with their styles and scripts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from dealhall.analysis.labels import figure, opening
from dealhall.analysis.moments import address_of
from dealhall.analysis.report.charts import Section
from dealhall.analysis.report.compiled import compiled_templates
from dealhall.base.words import counted
from dealhall.journal.header import Header


class Part(NamedTuple):
    """A section of the page. One with no id has no heading, and no place in the contents."""

    id: str
    title: str
    html: Markup
    has_charts: bool = False


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "templates"),
        bytecode_cache=compiled_templates(),
        auto_reload=False,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(address_of=address_of, counted=counted, figure=figure, opening=opening)
    templates.globals["static"] = _static
    templates.filters["breakable"] = _breakable
    return templates


def _static(name: str) -> Markup:
    return Markup((files(__package__) / "static" / name).read_text(encoding="utf-8").removesuffix("\n"))


def _breakable(name: str) -> Markup:
    """A browser breaks no line after an underscore unless it is told that it may."""
    return Markup("_<wbr>").join(name.split("_"))


def _fill(template: str, values: Mapping[str, Any]) -> Markup:
    return Markup(_templates().get_template(f"{template}.html.j2").render(values))


def parts_with(shared: Mapping[str, Any]) -> Callable[..., Part]:
    """Gives a maker of parts, whose templates all get these values. A part's id is its template's name."""

    def part(template: str, title: str = "", *, id: str = "", **values: Any) -> Part:
        return Part((id or template) if title else "", title, _fill(template, {**shared, **values}))

    return part


def notice(words: str) -> Part:
    return Part("", "", _fill("notice", {"words": words}))


def section_part(section: Section) -> Part:
    has_charts = any(one.charts for one in (section, *section.parts))
    return Part(section.id, section.title, _fill("section", {"section": section}), has_charts)


def whole_page(header: Header, facts: Sequence[str], parts: Sequence[Part]) -> Iterator[str]:
    """In pieces."""
    plotly = _plotly() if any(part.has_charts for part in parts) else None
    return (
        _templates()
        .get_template("page.html.j2")
        .generate(header=header, facts=facts, parts=parts, plotly=plotly)
    )


def _plotly() -> Iterator[Markup]:
    script = files(__package__) / "static" / "plotly.min.js"
    if not script.is_file():  # Only a wheel has its own copy. An editable install has Plotly beside it.
        script = files("plotly") / "package_data" / "plotly.min.js"
    with script.open(encoding="utf-8") as file:
        while piece := file.read(2**16):
            yield Markup(piece)


def cut(words: str, most: int = 600) -> str:
    return words[:most] + " …" * (len(words) > most)
