"""The files that `dealhall analyze` writes. Each appears whole, or not at all."""

import csv
import json
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from dealhall.analysis.csv_cells import as_text, csv_cells, ends, figure
from dealhall.analysis.files import ANALYSED, CLAIMS, drafted
from dealhall.analysis.grounding.case import Case
from dealhall.analysis.grounding.examination import agreement_row, commitment_rows, examine, finding_row
from dealhall.analysis.grounding.games import grounding_of
from dealhall.analysis.grounding.ledger import FATES
from dealhall.analysis.grounding.tally import Tally
from dealhall.analysis.tables import COLUMNS
from dealhall.games.duo.analysis.findings import CLAIM_COLUMNS
from dealhall.journal.store import Journal

SecondReader = Callable[[Case], dict[str, Any]]


def analyse(journal: Journal, second_reader: SecondReader | None = None) -> Tally:
    study = journal.header.study
    tally = Tally(study.statistics.alpha)
    way, folder = grounding_of(study.game), journal.path.parent
    with ExitStack() as stack:
        found, agreed, *tables = (stack.enter_context(drafted(folder / name)) for name in ANALYSED)
        ledger, failures, reliability = (csv.writer(file, lineterminator="\n") for file in tables)
        ledger.writerow(COLUMNS["commitments"])
        if way.claims:
            claims = csv.writer(stack.enter_context(drafted(folder / CLAIMS)), lineterminator="\n")
            claims.writerow(CLAIM_COLUMNS)
        for case, findings in examine(journal):
            tally.add(case, findings, made := way.ledger(case))
            ledger.writerows(map(csv_cells, commitment_rows(case, made)))
            found.writelines(json.dumps(finding_row(case, finding)) + "\n" for finding in findings)
            if way.claims:
                claims.writerows(map(csv_cells, way.claims(case)))
            if row := agreement_row(case):
                row |= {"model_labelled": second_reader(case)} if second_reader else {}
                if case.items:
                    tally.add_agreement(row)
                agreed.write(json.dumps(row) + "\n")
        who = ["condition", "role", "agent"]
        failures.writerow([*who, "kind", "episodes", "affected", "rate", "ci_low", "ci_high"])
        for r in tally.rates:
            figures = map(figure, (r.rate, *ends(r.interval)))
            failures.writerow([*map(as_text, r.who), r.kind, r.episodes, r.affected, *figures])
        reliability.writerow([*who, *FATES, "reliability", "ci_low", "ci_high"])
        for one in tally.reliability:
            figures = map(figure, (one.rate, *ends(one.interval)))
            reliability.writerow([*map(as_text, one.who), *(one.fates[fate] for fate in FATES), *figures])
    return tally
