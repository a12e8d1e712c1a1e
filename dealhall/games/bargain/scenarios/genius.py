"""Reads a folder of Genius XML."""

from pathlib import Path
from typing import Any

from dealhall.base.files import read_text
from dealhall.base.sources import Source
from dealhall.base.xml_source import read_xml
from dealhall.games.bargain.rules.case import Case


def profiles(folder: Path) -> list[Path]:
    texts = {path: read_text(path, 2**23) for path in sorted(folder.glob("*.xml"))}
    return [p for p, text in texts.items() if "<utility_space" in text and "<negotiation_t" not in text]


def read_folder(folder: Path) -> Case:
    issues: dict[str, Any] = {}
    sides = []
    for path in profiles(folder):
        (top,) = (root := read_xml(path)).all("objective")
        weights = {one.number("index"): one.number("value") for one in top.all("weight")}
        names = {one.number("index"): one.text("name") for one in top.all("issue")}
        side: dict[str, Any] = {"name": path.stem, "points": {}, "bonuses": []}
        for issue in top.all("issue"):
            weight, name = weights.get(issue.number("index"), 0), issue.text("name")
            if items := {one.text("value"): one.number("evaluation") for one in issue.all("item")}:
                issues.setdefault(name, {"options": list(items)})
                side["points"][name] = {k: weight * v / max(items.values()) for k, v in items.items()}
                continue
            low, high = int(issue.number("lowerbound")), int(issue.number("upperbound"))
            issues[name] = {"min": low, "max": high}
            slope, offset = next(((e.number("slope"), e.number("offset")) for e in issue.children), (0, 0))
            side["points"][name] = [[x, weight * (offset + slope * (x - low))] for x in (low, high)]
        for utility in top.all("utility"):
            for box in utility.children[0].children:
                when = {names[b.number("index")]: [[b.number("min"), b.number("max")]] for b in box.children}
                side["bonuses"].append(
                    {"points": box.number("utility") / utility.number("maxutility"), "when": when}
                )
        for one in root.all("reservation"):
            side["no_deal"] = one.number("value")
        for one in root.all("discount_factor"):
            side["discount"] = min(one.number("value"), 1) or 1
        sides.append(side)
    case = {"id": folder.resolve().name, "unit": "utility", "issues": issues, "sides": sides}
    return Source(folder).validate(Case, case)
