"""The files that `dealhall analyze` writes. Each appears whole, or not at all."""

import json
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from dealhall.analysis.grounding.dialogues import PRIVATE_COLUMNS, Dialogues, Part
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
from dealhall.analysis.reading.steps import Outcome
from dealhall.analysis.table_format import FIGURE, INTERVAL, WHO, ResultTable, Row, csv_file, ends, write_csv
from dealhall.base.files import atomic_text
from dealhall.journal.store import Journal

_OF_TALLY: dict[str, ResultTable[Tally]] = {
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
    return [_DIALOGUES, _FINDINGS, _AGREEMENTS, _LEDGER, *_OF_TALLY, *own]


def analyse(journal: Journal, second_reader: Callable[[TableTalk], Row] | None = None) -> Tally:
    study, folder = journal.header.study, journal.path.parent
    grounding = grounding_of(study.game)
    tally = Tally(study.statistics.alpha, grounding)
    dialogues, tidy = (
        Dialogues(study),
        ResultTable[list[Part]](PRIVATE_COLUMNS, lambda parts: (p.row for p in parts)),
    )
    with ExitStack() as stack:
        found, agreed = (stack.enter_context(atomic_text(folder / name)) for name in (_FINDINGS, _AGREEMENTS))
        add_commitments = stack.enter_context(csv_file(folder / _LEDGER, COMMITMENTS))
        add_parts = stack.enter_context(csv_file(folder / _DIALOGUES, PRIVATE_COLUMNS))
        own = [
            (table, stack.enter_context(csv_file(folder / f"{name}.csv", table.columns)))
            for name, table in grounding.tables.items()
        ]
        for episode, findings in examine(journal):
            tally.add(episode, findings, made := grounding.ledger(episode))
            add_commitments(ResultTable(COMMITMENTS, partial(commitment_rows, episode)).cells(made))
            found.writelines(json.dumps(finding_row(episode, finding)) + "\n" for finding in findings)
            for table, add in own:
                add(table.cells(episode))
            for parts in dialogues.parts(episode, findings):
                add_parts(tidy.cells(parts))
                tally.trends.add(parts)
            for row in agreement_rows(episode):
                if second_reader:
                    row["model_labelled"] = second_reader(talk_at(episode, row["table"]))
                if row["spoken"] or row["outcome"] is Outcome.DIFFERENT_TERMS:
                    tally.add_agreement(row)
                agreed.write(json.dumps(row) + "\n")
        for name, totals in _OF_TALLY.items():
            write_csv(folder / name, totals, tally)
    return tally
