"""`dealhall.open_run`: a run's data frames, with those of a live event's people."""

from functools import cached_property
from os import PathLike

import polars as pl

from dealhall.analysis.frames import RunData, batches
from dealhall.analysis.levels import with_levels
from dealhall.base.errors import UserError
from dealhall.hosted.data import read_private
from dealhall.hosted.person_episodes import PERSON_EPISODES, SURVEY_COMPARISONS, PeopleData
from dealhall.journal.store import Journal
from dealhall.runtime.keys import PRIVATE

_TABLES = {"person_episodes": PERSON_EPISODES, "survey_comparisons": SURVEY_COMPARISONS}
_ABOUT = {
    "person_episodes": "Each person's part in each episode.",
    "survey_comparisons": "Survey answers, between conditions.",
}


class RunDataWithPeople(RunData):
    @property
    def tables(self) -> dict[str, str]:
        return super().tables | (_ABOUT if self._private and self.study.get("people") else {})

    def table(self, name: str) -> pl.DataFrame:
        if not (table := _TABLES.get(name)):
            return super().table(name)
        if not self.study.get("people"):
            raise UserError(f"Only a live event has {name}, and this run had no people.")
        if not self._private:
            raise UserError(f"An event's {name} are private. Open it with private=True.")
        with Journal(self._path) as journal:
            journal.hold_still()
            private = read_private(journal)
            if table is SURVEY_COMPARISONS and not private:
                raise UserError(f"Survey answers are in {self._path.parent / PRIVATE}, which has none.")
            return pl.concat(batches(with_levels(table, journal.header.study), PeopleData(journal, private)))

    person_episodes = cached_property(lambda self: self.table("person_episodes"))
    survey_comparisons = cached_property(lambda self: self.table("survey_comparisons"))


def open_run(folder: str | PathLike[str], *, private: bool = False) -> RunDataWithPeople:
    return RunDataWithPeople(folder, private=private)
