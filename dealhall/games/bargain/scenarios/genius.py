"""Reads a folder of Genius XML: a domain, and a profile for each side."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dealhall.base.errors import UserError, suggest
from dealhall.base.files import read_text
from dealhall.base.sources import Source
from dealhall.base.xml_source import MOST_BYTES, Element, read_xml
from dealhall.games.bargain.public.issues import Steps, plain
from dealhall.games.bargain.rules.case import LARGEST, MOST_ISSUES, Case, Choice, Range
from dealhall.games.bargain.scenarios.genius_utility import bonuses, curve, only
from dealhall.study.scenarios import visible

_ROOTS = ("negotiation_template", "utility_space")
_ROOT = re.compile(rf"<({'|'.join(_ROOTS)})\b")
_SETTINGS = ("reservation", "discount_factor")
_NONLINEAR = ("utility", "utility_function")
_LEAST_STEPS = 100  # Of a real issue.

_Issues = dict[str, Choice | Range]


def is_genius(path: Path) -> bool:
    """A `pareto.xml` is not even XML."""
    return (
        path.suffix.casefold() == ".xml"
        and path.is_file()
        and bool(_ROOT.search(read_text(path, MOST_BYTES)))
    )


def read_folder(folder: Path) -> Case:
    roots = [root for root in map(read_xml, filter(is_genius, visible(folder))) if root.tag in _ROOTS]
    profiles = [root for root in roots if _is_profile(root)]
    domains = [root for root in roots if root not in profiles]
    if len(domains) > 1:
        names = " and ".join(root.path.name for root in domains[:2])
        raise UserError(f"{folder} has the domains {names}. Give each a folder, with its profiles.")
    if len(profiles) < 2:
        raise UserError(
            f"{folder} needs a Genius profile for each of two or more sides, and has {len(profiles)}."
        )
    issues, indices = _domain((domains or profiles)[0])
    case = {
        "id": folder.resolve().name[:200],
        "unit": "utility",
        "issues": issues,
        "sides": [_side(profile, issues, indices) for profile in profiles],
    }
    return Source(folder).validate(Case, case)


def _below(element: Element) -> Iterator[Element]:
    """What it holds, and what its objectives hold."""
    for child in element.children:
        yield child
        if child.tag in ("objective", "utility_space"):
            yield from _below(child)


def _is_profile(root: Element) -> bool:
    return root.tag == "utility_space" and any(
        one.tag in ("weight", "evaluator", *_NONLINEAR) or "evaluation" in one.attributes
        for child in _below(root)
        for one in (child, *child.children)
    )


def _domain(root: Element) -> tuple[_Issues, dict[float, str]]:
    issues: _Issues = {}
    indices: dict[float, str] = {}
    for element in (one for one in _below(root) if one.tag == "issue"):
        name, index = element.text("name"), element.number("index")
        if index in indices:
            raise element.error(f"Two issues have the index {index}.")
        if len(issues) == MOST_ISSUES:
            raise element.error(f"A case may have {MOST_ISSUES} issues.")
        indices[index] = name = f"{name} ({index})" if name in issues else name
        issues[name] = _issue(element)
    if not issues:
        raise root.error("There is no <issue> in it.")
    return issues, indices


def _issue(element: Element) -> Choice | Range:
    given = element.attributes
    kind = (given.get("type") or given.get("vtype") or given.get("etype") or "discrete").casefold()
    source = Source(Path(f"{element.path}, line {element.line}"))
    if kind == "discrete":
        options = list(dict.fromkeys(item.text("value") for item in element.all("item")))
        return source.validate(Choice, {"options": options})
    if kind not in ("integer", "real"):
        raise element.error(
            f"Issues of type {kind!r:.80} are not read, only discrete, integer and real ones."
        )
    bounds = next(iter(element.all("range")), element)
    low, high = bounds.number("lowerbound"), bounds.number("upperbound")
    step: float = 1
    if kind == "real" and -LARGEST <= low < high <= LARGEST:
        powers = range(math.floor(math.log10(high - low) - math.log10(_LEAST_STEPS) + 1e-9), -7, -1)
        step = next((one for one in (plain(10.0**n) for n in powers) if high in Steps(low, high, one)), 1e-6)
    return source.validate(Range, {"min": low, "max": high, "step": step})


def _side(root: Element, issues: _Issues, indices: dict[float, str]) -> dict[str, Any]:
    parts = list(_below(root))
    for holder in (root, *(one for one in parts if one.tag == "objective")):
        only(holder, "objective", "issue", "weight", *_SETTINGS, *_NONLINEAR)
    if (kind := root.attributes.get("type", "")).casefold() in ("constraint", "uncertain"):
        raise root.error(f"Profiles of type {kind!r} are not read.")
    own = _matched(root, [one for one in parts if one.tag == "issue"], issues, indices)
    side: dict[str, Any] = {"name": root.path.stem, "points": {}}
    if nonlinear := [one for one in parts if one.tag in _NONLINEAR]:
        for one in (
            *nonlinear[1:],
            *(child for issue in own.values() for child in issue.all("evaluator", "item")),
        ):
            raise one.error(f"<{one.tag}> beside a nonlinear <{nonlinear[0].tag}> is not read.")
        side["bonuses"] = bonuses(
            nonlinear[0], issues, indices | {e.number("index"): n for n, e in own.items()}
        )
        for name, issue in issues.items():
            side["points"][name] = (
                dict.fromkeys(issue.options, 0)
                if isinstance(issue, Choice)
                else [[end, 0] for end in sorted({issue.min, issue.max})]
            )
    else:
        weights = _weights(root, parts)
        for name, issue in issues.items():
            if name not in own:
                raise root.error(f"The domain's issue {name!r} is missing.")
            only(element := own[name], "item", "evaluator", "range", "similarity_function")
            points = _evaluations if isinstance(issue, Choice) else curve
            side["points"][name] = points(element, issue, weights[element])  # type: ignore[arg-type]
    no_deal, discount = (_setting(parts, tag) for tag in _SETTINGS)
    return side | {"no_deal": no_deal, "discount": discount if 0 < discount < 1 else 1}


def _setting(parts: list[Element], tag: str) -> float:
    given = [one for one in parts if one.tag == tag]
    for one in given:
        if one.number("value") != given[0].number("value"):
            raise one.error(f"<{tag}> is given twice, with different values.")
        if tag == "discount_factor" and one.number("value") < 0:
            raise one.error("A discount factor cannot be negative.")
    return given[0].number("value") if given else 0


def _matched(
    root: Element, elements: list[Element], issues: _Issues, indices: dict[float, str]
) -> dict[str, Element]:
    """A profile's issues, by the domain's names. If it spells them otherwise, their indices decide."""
    by_name = {one.attributes.get("name", "").strip(): one for one in elements}
    if len(by_name) == len(elements) and by_name.keys() <= issues.keys():
        return by_name
    matched = {}
    for one in elements:
        if (name := indices.get(one.number("index"))) is None or name in matched:
            raise one.error(
                f"The domain has no issue {one.attributes.get('name', '')!r:.80} with this index."
            )
        matched[name] = one
    return matched


def _weights(root: Element, parts: list[Element]) -> dict[Element, float]:
    """Of each issue. An objective's weight is shared among its issues, and a sum above 1 is scaled down."""
    given: dict[float, float] = {}
    roots = set(root.all("objective"))
    weighed = [one for one in parts if one.tag == "issue" or (one.tag == "objective" and one not in roots)]
    known: dict[float, Element] = {}
    for one in weighed:
        if known.setdefault(one.number("index"), one) is not one:
            raise one.error(f"The index {one.number('index')} is used twice, so its weight is unclear.")
    tops = {one.number("index", 0) for one in roots}
    for one in (one for one in parts if one.tag == "weight"):
        index, value = one.number("index"), one.number("value")
        if index not in known and index not in tops:
            raise one.error(f"This weight is for the index {index}, which no issue has.")
        if given.setdefault(index, value) != value or value < 0:
            raise one.error("An index has one weight, which cannot be negative.")

    def shares(holder: Element) -> dict[Element, float]:
        found: dict[Element, float] = {}
        for child in holder.all("issue", "objective"):
            weight = given.get(child.number("index", 0))
            if child.tag == "objective":
                inner = shares(child)
                total = sum(inner.values())
                is_sole_root = roots == {child}
                scale = 1 if weight is None or is_sole_root or not total else weight / total
                found |= {issue: share * scale for issue, share in inner.items()}
            elif weight is None:
                raise child.error(f'This issue has no <weight index="{child.number("index")}">.')
            else:
                found[child] = weight
        return found

    weights = shares(root)
    total = max(math.fsum(weights.values()), 1)
    return {issue: weight / total for issue, weight in weights.items()}


def _evaluations(element: Element, issue: Choice, weight: float) -> dict[str, float]:
    for evaluator in element.all("evaluator"):
        raise evaluator.error("A discrete issue has an evaluation in each <item>, and no <evaluator>.")
    given: dict[str, float] = {}
    for item in element.all("item"):
        if given.setdefault(item.text("value"), evaluation := item.number("evaluation")) != evaluation:
            raise item.error(f"{item.text('value')!r:.80} is given twice, with different evaluations.")
        if evaluation < 0:
            raise item.error("An evaluation cannot be negative.")
    if missing := [option for option in issue.options if option not in given]:
        odd = given.keys() - set(issue.options)
        hint = f" {suggest(min(odd), missing)}" if odd else ""
        raise element.error(f"The domain's option {missing[0]!r} has no evaluation here.{hint}")
    largest = max(given.values()) or 1
    return {option: weight * (given[option] / largest) for option in issue.options}
