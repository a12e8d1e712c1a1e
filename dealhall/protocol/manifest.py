"""The list of a game's parts. The guide to adding a game explains each."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import Any


@dataclass(frozen=True)
class Manifest:
    """Code is named as "module:name" and files by their path, both from the game's package.

    Nothing is imported until it is wanted, so an agent's process never loads the rules or the analysis.
    """

    package: str
    public: str  # A `Public`.
    rules: str  # A `Game`.
    agents: Mapping[str, str] = field(default_factory=dict)  # Each `Agent`, by the name that studies use.
    studies: str | None = None  # A folder of TOML files, which run by their names.
    scenarios: str | None = None  # Reads and solves the files that a study names in `scenarios`.
    case_starter: str | None = None  # A folder with a case.toml, study.toml and class.toml, for `new --case`.
    about: str = ""  # One sentence, for a hall's visitors.
    # For its results.
    measures: str | None = None  # What it measures beyond payoffs, with any tables of its own.
    luck: str | None = None  # What each seat was dealt, where scores should be net of that.
    scale: str | None = None  # The least and most that a seat could be paid, for its overall score.
    report: str | None = None  # Its own sections of the report.
    findings: str | None = None  # How `analyze` examines an episode.
    diagnosis: str | None = None  # What an agent's page needs that only the game knows.
    importers: Mapping[str, str] = field(default_factory=dict)  # Readers of transcripts, by format.
    # For its pages. Both are ES modules, whose folder is served with them.
    page: str | None = None  # Where people play it.
    panels: str | None = None  # Beside the transcript in the viewer.
    debrief: str | None = None  # The projector's slides, once nobody is still to play what they reveal.
    panel_facts: str | None = None  # Works out for the panels what a page cannot.
    # For its agents' authors.
    authoring: str | None = None  # What `new`, `check` and `benchmark` use in place of their defaults.
    is_default: bool = False  # For those commands' `--game`.
    llm: str | None = None  # What the `llm` agent does in this game alone.
    installers: Mapping[str, str] = field(default_factory=dict)  # For `dealhall install`, by name.

    @property
    def folder(self) -> Path:
        return Path(sys.modules[self.package].__path__[0])

    def target(self, part: str) -> str:
        return f"{self.package}.{part}" if self.package else part

    def load(self, part: str) -> Any:
        return resolve_name(self.target(part))
