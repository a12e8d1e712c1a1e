"""Puts plotly.js in the wheel. Reports need that one file, and none of the 66 MB that Plotly adds to it."""

from importlib.metadata import distribution
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_STATIC = "dealhall/analysis/report/static"


class ChartLibrary(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # It runs from the checkout, which has no copy.
            build_data.setdefault("dependencies", []).append("plotly>=6")
            return
        plotly = distribution("plotly")
        script = plotly.locate_file("plotly/package_data/plotly.min.js")
        licence = next(
            file
            for file in plotly.files or ()
            if file.match("*.dist-info/licenses/LICENSE*") or file.match("*.dist-info/LICENSE*")
        )
        build_data["force_include"][str(script)] = f"{_STATIC}/plotly.min.js"
        build_data["force_include"][str(licence.locate())] = f"{_STATIC}/plotly.LICENSE.txt"
