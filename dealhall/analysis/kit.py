"""All that a game needs to add to the analysis, for the parts that its manifest names.

`measures` names a subclass of `GameResults`, `luck` a `Luck`, `scale` a `Scale`, `findings` a `Grounding`,
`diagnosis` a `Diagnosis`, and each of `importers` an `Importer`. `report` names a function from `Results` to
any number of `Section`s.
"""

from dealhall.analysis.diagnosis.traits import Diagnosis, Trait
from dealhall.analysis.grounding.episode import Finding
from dealhall.analysis.grounding.games import Grounding
from dealhall.analysis.importers.corpus import Corpus, Dialogue
from dealhall.analysis.importers.formats import Importer
from dealhall.analysis.luck import Luck
from dealhall.analysis.measures import GameResults, Remark
from dealhall.analysis.report.charts import Chart, Section, figures
from dealhall.analysis.report.estimates import measure_section
from dealhall.analysis.results import Results
from dealhall.analysis.scale import Scale, Setting
from dealhall.analysis.table_format import ResultTable, Row
from dealhall.journal.transcript import Transcript

__all__ = [
    "Chart",
    "Corpus",
    "Diagnosis",
    "Dialogue",
    "Finding",
    "GameResults",
    "Grounding",
    "Importer",
    "Luck",
    "Remark",
    "ResultTable",
    "Results",
    "Row",
    "Scale",
    "Section",
    "Setting",
    "Trait",
    "Transcript",
    "figures",
    "measure_section",
]
