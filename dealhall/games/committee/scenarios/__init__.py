"""Reads other people's committee scenarios, and counts the deals that could pass in them."""

from dealhall.base.documents import find
from dealhall.games.committee.rules.deals import count_deals
from dealhall.games.committee.rules.settings import CommitteeRules, Scenario
from dealhall.games.committee.scenarios.deliberation import CONFIG, read_folder
from dealhall.games.committee.scenarios.trust_yaml import read_yaml
from dealhall.protocol.games import listed
from dealhall.study.scenarios import ScenarioPath, ScenarioReader, Solution


class _Reader(ScenarioReader):
    layout = (
        "A committee's YAML has 'issues' and 'agents', "
        f"and an LLM-Deliberation game is a folder with a {CONFIG}."
    )

    def recognises(self, given: ScenarioPath) -> bool:
        if given.path.is_dir():
            return find(given.path, CONFIG).is_file()
        return _is_config(given) or given.has_key("issues") or given.has_key("agents")

    def read(self, given: ScenarioPath, *, playing: bool) -> list[Scenario]:
        path = given.path.parent if _is_config(given) else given.path
        if path.is_dir():
            return [read_folder(path, playing=playing)]
        return [read_yaml(path, given.document)]

    def solve(self, scenario: Scenario) -> Solution:
        quorum = CommitteeRules().quorum_of(len(scenario.parties))
        found = count_deals(scenario, quorum, scenario.veto)
        veto = f", among them {listed(scenario.veto)}" if scenario.veto else ""
        return Solution(
            found._asdict(),
            f"of {found.deals:,} deals, {found.passing:,} reach the thresholds of at least {quorum} of the "
            f"{len(scenario.parties)} parties{veto}, and {found.unanimous:,} those of all.",
        )


def _is_config(given: ScenarioPath) -> bool:
    return given.path.name.casefold() == CONFIG and given.path.is_file()


SCENARIOS = _Reader()
