"""Reads cases: spreadsheets, TOML files, and Genius and GeniusWeb folders."""

from pkgutil import resolve_name

from dealhall.games.bargain.rules.case import Case
from dealhall.games.bargain.scenarios import genius, geniusweb
from dealhall.games.bargain.scenarios.table import read_sheet
from dealhall.study.scenarios import ScenarioPath, ScenarioReader, Solution


class _Reader(ScenarioReader):
    layout = "A case to bargain over is a spreadsheet, a TOML file, or a Genius or GeniusWeb folder."
    suffixes = (".csv",)

    def recognises(self, given: ScenarioPath) -> bool:
        if given.path.is_dir():
            return bool(genius.profiles(given.path) or geniusweb.profiles(given.path))
        return given.path.suffix.casefold() in self.suffixes

    def read(self, given: ScenarioPath, *, playing: bool) -> list[Case]:
        if not (path := given.path).is_dir():
            return [read_sheet(path)]
        return [genius.read_folder(path) if genius.profiles(path) else geniusweb.read_folder(path)]

    def solve(self, scenario: Case) -> Solution:
        return Solution(*resolve_name("dealhall.games.bargain.analysis.solution:solve_case")(scenario))


SCENARIOS = _Reader()
