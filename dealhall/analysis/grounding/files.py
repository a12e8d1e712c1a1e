"""The files that `dealhall analyze` writes. Each appears whole, or not at all."""

import json
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import cast

from dealhall.analysis.grounding.dialogues import PRIVATE_COLUMNS, Dialogues
from dealhall.analysis.grounding.examination import (
    COMMITMENTS,
    TableTalk,
    agreement_rows,
    commitment_rows,
    examine,
    finding_row,
    talk_at,
)
from dealhall.analysis.grounding.games import grounding_of
from dealhall.analysis.grounding.ledger import FATES
from dealhall.analysis.grounding.tally import Tally
from dealhall.analysis.levels import with_levels
from dealhall.analysis.reading.steps import Outcome
from dealhall.analysis.table_format import (
    FIGURE,
    INTERVAL,
    WHO,
    ResultTable,
    Row,
    Source,
    csv_file,
    ends,
    write_csv,
)
from dealhall.base.files import atomic_text
from dealhall.journal.store import Journal

OF_TALLY: dict[str, ResultTable[Tally]] = {
    "failures.csv": ResultTable(
        {**WHO, "kind": str, "episodes": int, "affected": int, "rate": FIGURE, **INTERVAL, "unread": int},
        lambda tally: (
            (*r.who, r.kind, r.episodes, r.affected, r.rate, *ends(r.interval), r.unread) for r in tally.rates
        ),
    ),
    "reliability.csv": ResultTable(
        {**WHO, **dict.fromkeys(FATES, int), "reliability": FIGURE, **INTERVAL},
        lambda tally: (
            (*r.who, *(r.fates[fate] for fate in FATES), r.rate, *ends(r.interval)) for r in tally.reliability
        ),
    ),
}
_FINDINGS, _AGREEMENTS, _LEDGER = "findings.jsonl", "agreements.jsonl", "commitments.csv"
_DIALOGUES = "dialogues.csv"


def analysis_files(game: str) -> list[str]:
    own = (f"{name}.csv" for name in grounding_of(game).tables)
    return [_DIALOGUES, _FINDINGS, _AGREEMENTS, _LEDGER, *OF_TALLY, *own]


def analyse(journal: Journal, second_reader: Callable[[TableTalk], Row] | None = None) -> Tally:
    study, folder = journal.header.study, journal.path.parent
    grounding = grounding_of(study.game)
    tally = Tally(study.statistics.alpha, grounding)
    dialogues = Dialogues(study)
    with ExitStack() as stack:

        def opened(name: str, table: ResultTable[Source]) -> Callable[[Source], int]:
            """Gives a function that adds a source's rows. The columns are the same for every source."""
            table = with_levels(table, study)
            add = stack.enter_context(csv_file(folder / name, table.columns_of(cast(Source, None))))
            return lambda source: add(table.cells(source))

        found, agreed = (stack.enter_context(atomic_text(folder / name)) for name in (_FINDINGS, _AGREEMENTS))
        add_commitments = opened(_LEDGER, ResultTable[Iterable[Row]](COMMITMENTS, iter))
        add_parts = opened(_DIALOGUES, ResultTable[Iterable[Row]](PRIVATE_COLUMNS, iter))
        own = [opened(f"{name}.csv", table) for name, table in grounding.tables.items()]
        for episode, findings in examine(journal):
            tally.add(episode, findings, made := grounding.ledger(episode))
            add_commitments(commitment_rows(episode, made))
            found.writelines(json.dumps(finding_row(episode, finding)) + "\n" for finding in findings)
            for add in own:
                add(episode)
            for parts in dialogues.parts(episode, findings):
                add_parts(part.row for part in parts)
                tally.trends.add(parts)
            for row in agreement_rows(episode):
                if second_reader:
                    row["model_labelled"] = second_reader(talk_at(episode, row["table"]))
                if row["spoken"] or row["outcome"] is Outcome.DIFFERENT_TERMS:
                    tally.add_agreement(row)
                agreed.write(json.dumps(row) + "\n")
        for name, totals in OF_TALLY.items():
            write_csv(folder / name, with_levels(totals, study), tally)
    return tally
