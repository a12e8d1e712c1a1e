"""Reads a TOML case: a story, each side's brief, and issues of its own or from a spreadsheet beside it."""

from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from dealhall.base.errors import UserError
from dealhall.base.sources import KeyPath
from dealhall.base.toml_source import TomlSource
from dealhall.games.bargain.rules.case import (
    LARGEST,
    MOST_ISSUES,
    MOST_SIDES,
    Case,
    Choice,
    Name,
    Prose,
    Range,
)
from dealhall.games.bargain.scenarios.table import Table, read_tables
from dealhall.market.game import Rules

# One type for whole numbers and others, so that a mistake has one explanation.
_Number = Annotated[float, Field(ge=-LARGEST, le=LARGEST)]
_BELONGS = {
    **dict.fromkeys(("title", "story", "unit", "table", "sheet"), "at the top, before any [heading]"),
    **dict.fromkeys(("brief", "no_deal", "discount", "delay_cost"), "under a side, as in [sides.Buyer]"),
    **dict.fromkeys(
        ("options", "points", "min", "max", "step", "at"), "under an issue, as in [issues.Price]"
    ),
    **dict.fromkeys(("game", "agents", "rules", "turns"), "in the study that plays this case"),
}


class _File(Rules):
    title: Annotated[str, Field(max_length=200)] = ""
    story: Prose = ""
    unit: Annotated[str, Field(min_length=1, max_length=40)] = "points"
    table: Annotated[str, Field(pattern=r"^[^\x00]*$")] = ""
    sheet: str = ""
    sides: Annotated[dict[Name, Any], Field(max_length=MOST_SIDES, default_factory=dict)]
    issues: Annotated[dict[Name, Any], Field(max_length=MOST_ISSUES, default_factory=dict)]


class _Side(Rules):
    brief: Prose = ""
    no_deal: _Number = 0
    discount: Annotated[float, Field(gt=0, le=1)] = 1
    delay_cost: Annotated[float, Field(ge=0, le=LARGEST)] = 0


class _Issue(Rules):
    about: Prose = ""
    options: list[Any] | None = None
    min: _Number | None = None
    max: _Number | None = None
    step: Annotated[float, Field(ge=1e-6, le=LARGEST)] = 1
    at: list[_Number] | None = None
    points: Annotated[dict[str, list[_Number]], Field(default_factory=dict)]


def is_case(path: Path) -> bool:
    """And not a study, or some other program's settings."""
    keys = TomlSource(path).data.keys()
    return "sides" in keys or bool(keys & {"issues", "table", "story"} and not keys & {"game", "agents"})


def table_file(path: Path) -> Path | None:
    named = TomlSource(path).data.get("table")
    return path.parent / named.replace("\\", "/") if named and isinstance(named, str) else None


def read_case(path: Path) -> Case:
    source = TomlSource(path, _BELONGS)
    file = source.validate(_File, source.data)
    table = _table(source, file)
    sides = _sides(source, file, table)
    issues: dict[str, dict[str, Any]] = {}
    for name, options in table.points.items():
        issues[name] = {"options": list(options)}
        for at, side in enumerate(sides.values()):
            side["points"][name] = {option: numbers[at] for option, numbers in options.items()}
    tabled = {name.casefold(): name for name in issues}
    for name, raw in file.issues.items():
        issue = source.validate(_Issue, raw, here := ("issues", name))
        if name.casefold() in tabled:
            if extra := [key for key in raw if key != "about"]:
                raise source.error(
                    (*here, extra[0]), f"{file.table} has this issue, so give only its `about`."
                )
            issues[tabled[name.casefold()]]["about"] = issue.about.strip()
            continue
        if table.points and not raw.keys() - {"about"}:
            source.choose(here, name, table.points, "issue")
        if issue.options is None:
            issues[name], values = _range(source, here, issue, raw)
        else:
            issues[name], values = _choice(source, here, issue, raw)
        for side_name, numbers in _points(source, here, raw.get("points", {}), list(sides), values).items():
            pairs = list(zip(values, numbers, strict=True))
            sides[side_name]["points"][name] = dict(pairs) if issue.options else list(map(list, pairs))
    if not issues:
        raise source.error((), 'A case needs an issue, as in [issues.Price], or a table = "points.csv".')
    told = {"title": file.title, "story": file.story.strip(), "unit": file.unit}
    # `dealhall new` writes NAME/case.toml.
    name = (path.resolve().parent.name if path.stem == "case" else "") or path.stem
    return source.validate(Case, {"id": name[:200], **told, "issues": issues, "sides": list(sides.values())})


def _table(source: TomlSource, file: _File) -> Table:
    if not (path := table_file(source.path)):
        if file.sheet:
            raise source.error(("sheet",), 'It needs a workbook, as in table = "points.xlsx".')
        return Table("", [])
    try:
        tables = {table.title: table for table in read_tables(path)}
    except UserError as mistake:
        raise source.error(("table",), str(mistake)) from None
    if file.sheet:
        return tables[source.choose(("sheet",), file.sheet, filter(None, tables), "table in a sheet")]
    if len(tables) > 1:
        raise source.error(("table",), f'It has several tables. Choose one, as in sheet = "{min(tables)}".')
    return next(iter(tables.values()))


def _sides(source: TomlSource, file: _File, table: Table) -> dict[str, dict[str, Any]]:
    """In the order of the table's columns, if there is one."""
    sides: dict[str, dict[str, Any]] = {name: {"name": name, "points": {}} for name in table.sides}
    for name, no_deal in zip(table.sides, table.no_deal or (), strict=False):
        sides[name]["no_deal"] = no_deal
    seen = set()
    for key, raw in file.sides.items():
        brief = source.validate(_Side, raw, here := ("sides", key)).brief.strip()
        name = source.choose(here, key, table.sides, "column for the side") if table.sides else key
        if name.casefold() in seen:
            raise source.error(here, "Two sides have this name.")
        seen.add(name.casefold())
        side = sides.setdefault(name, {"name": name, "points": {}})
        if "no_deal" in side and raw.get("no_deal", side["no_deal"]) != side["no_deal"]:
            raise source.error(
                (*here, "no_deal"), f"{file.table} gives {side['no_deal']}. Keep one of the two."
            )
        side |= raw | {"brief": brief}
    if len(sides) < 2:
        raise source.error(
            ("sides",), "A case needs two or more sides, as in [sides.Buyer] and [sides.Seller]."
        )
    return sides


def _choice(
    source: TomlSource, here: KeyPath, issue: _Issue, raw: dict[str, Any]
) -> tuple[dict[str, Any], list[Any]]:
    if extra := [key for key in raw if key in ("min", "max", "step", "at")]:
        raise source.error((*here, extra[0]), "An issue has options, or else a min and a max, but not both.")
    options = [one if isinstance(one, bool | list | dict) else str(one).strip() for one in raw["options"]]
    choice = source.validate(Choice, {"about": issue.about.strip(), "options": options}, here)
    for at, option in enumerate(options):
        if option in options[:at]:
            raise source.error((*here, "options"), f"{option!r} is given twice.")
    return choice.model_dump(), options


def _range(
    source: TomlSource, here: KeyPath, issue: _Issue, raw: dict[str, Any]
) -> tuple[dict[str, Any], list[Any]]:
    if issue.min is None or issue.max is None:
        raise source.error(here, 'An issue needs options = ["A", "B"], or else a min and a max.')
    given = {key: raw[key] for key in ("min", "max", "step") if key in raw}
    span = source.validate(Range, {"about": issue.about.strip(), **given}, here)
    at = raw.get("at", sorted({span.min, span.max}))
    if not at or (at[0], at[-1]) != (span.min, span.max) or any(a >= b for a, b in pairwise(at)):
        raise source.error((*here, "at"), f"Its values must rise from min ({span.min}) to max ({span.max}).")
    return span.model_dump(), at


def _points(
    source: TomlSource, here: KeyPath, given: dict[str, list[float]], sides: list[str], values: list[Any]
) -> dict[str, list[float]]:
    points = {}
    for key, numbers in given.items():
        side = source.choose(place := (*here, "points", key), key, sides, "side")
        if side in points:
            raise source.error(place, f"{side}'s points are given twice.")
        if len(numbers) != len(values):
            raise source.error(
                place,
                f"It needs {len(values)} numbers, one for each of {values!r:.200}, and has {len(numbers)}. "
                "Write them with no thousands separator.",
            )
        points[side] = numbers
    if missing := [side for side in sides if side not in points]:
        key = missing[0] if missing[0].isascii() and missing[0].isalnum() else f'"{missing[0]}"'
        raise source.error(
            here, f"{missing[0]} has no points. Add points.{key} = {[0] * len(values)!r:.200}."
        )
    return points
