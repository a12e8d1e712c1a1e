"""The rows of a run's result tables, each under its header. docs/results.md explains the columns."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from dealhall.analysis.csv_cells import as_text, ends, figure
from dealhall.journal.outcomes import outcomes
from dealhall.journal.store import Journal
from dealhall.protocol.games import public_half

if TYPE_CHECKING:
    from dealhall.analysis.results import Results

Row = list[Any]


def outcome_rows(journal: Journal) -> Iterator[list[str]]:
    study = journal.header.study
    places, live = public_half(study.game).decimals, bool(study.people)
    yield [
        *("condition", "block", "episode", "role", "agent", "matched", "payoff", "seat", "defaults"),
        *["person"] * live,
    ]
    for o in outcomes(journal, with_idle=True):
        result = ("", "") if o.payoff is None else (int(o.matched), f"{o.payoff / 10**places:.{places}f}")
        row = o.condition, o.block, o.episode, o.role, o.agent, *result, o.seat, o.defaults
        yield list(map(str, (*row, o.person or "") if live else row))


def summary_rows(results: "Results") -> Iterator[Row]:
    yield [
        *("condition", "role", "agent", "n", "match_rate", "mean_payoff", "ci_low", "ci_high"),
        *("match_ci_low", "match_ci_high", "blocks", "moves", "missed", "refused", "failed"),
        "raw_mean_payoff",
    ]
    for board in results.boards:
        for s in board.scores:
            figures = s.match_rate, s.mean_payoff, *ends(s.payoff_interval), *ends(s.match_interval)
            conduct = s.blocks, s.moves, s.missed, s.refused, s.failed
            who = board.condition, board.role, s.agent
            yield [*who, s.episodes, *map(figure, figures), *conduct, figure(s.raw_mean_payoff)]


def comparison_rows(results: "Results") -> Iterator[Row]:
    yield [
        *("condition", "role", "agent", "rival", "difference", "p_holm", "verdict"),
        *("ci_low", "ci_high", "shared", "raw_difference"),
    ]
    for board in results.boards:
        for pair, c in board.comparisons.items():
            p, span = _p_value(c.p_holm), map(figure, ends(c.interval))
            who, raw = (board.condition, board.role, *pair), figure(c.raw_difference)
            yield [*who, figure(c.difference), p, c.verdict, *span, c.shared, raw]


def answer_rows(results: "Results") -> Iterator[Row]:
    from dealhall.analysis.questions import answers

    yield [
        *("condition", "role", "agent", "rival", "difference", "ci_low", "ci_high", "p_holm", "verdict"),
        *("unit", "units", "blocks"),
    ]
    for question, found in answers(results):
        for a in found:
            figures = *map(figure, (a.difference, *ends(a.interval))), _p_value(a.p_holm), a.verdict
            pair = question.agent, question.rival
            yield [a.condition, a.role, *pair, *figures, a.unit, len(a.differences), a.blocks]


def input_rows(results: "Results") -> Iterator[Row]:
    yield [
        *("condition", "role", "agent", "input", "moves", "share"),
        *("trained_low", "trained_high", "met_low", "met_high"),
    ]
    for u in results.unfamiliar:
        figures = map(figure, (u.share, *u.trained, *u.met))
        yield [u.condition, u.role, u.agent, as_text(u.input), u.moves, *figures]


def episode_rows(results: "Results") -> Iterator[Row]:
    rows = (row for rows in (results.of_game.rows.values() if results.of_game else ()) for row in rows)
    for index, row in enumerate(rows):
        if not index:
            yield list(row)
        yield [
            figure(v) if v is None or type(v) is float else as_text(str(v)) if type(v) is str else v
            for v in row.values()
        ]


def measure_rows(results: "Results") -> Iterator[Row]:
    yield ["condition", "measure", "against", "value", "ci_low", "ci_high", "n", "blocks"]
    for m in results.of_game.measures.values() if results.of_game else ():
        yield [m.condition, m.name, m.against, *map(figure, (m.value, *ends(m.interval))), m.n, m.blocks]


def trust_rows(results: "Results") -> Iterator[Row]:
    from dealhall.games.committee.analysis.measures import trust_records
    from dealhall.journal.transcript import transcripts

    yield [
        *("condition", "block", "episode", "position", "method", "agent", "seat"),
        *("in_agent", "in_seat", "in_role", "trust"),
    ]
    for transcript in transcripts(results.journal):
        plan = transcript.plan
        for seat, trust in trust_records(transcript).items():
            truster = *transcript.where.values(), transcript.position, trust["method"], plan.place(seat).agent
            for other, score in sorted(trust["scores"].items()):
                yield [*truster, seat, plan.place(other).agent, other, plan.place(other).role, figure(score)]


def model_rows(results: "Results") -> Iterator[Row]:
    from dealhall.analysis.model_usage import COUNTS

    more = "served", "model_changed", "self_reported"
    yield ["condition", "role", "agent", "model", "first_try_rate", *COUNTS, "median_seconds", *more]
    for u in results.usages:
        who = u.condition, u.role, u.agent, as_text(u.asked_for)
        figures = figure(u.compliance), *(u.counts[key] for key in COUNTS), figure(u.latency)
        yield [*who, *figures, as_text(u.served_as), int(bool(u.changes)), int(u.self_reported)]


def incident_rows(results: "Results") -> Iterator[Row]:
    yield ["agent", "role", "kind", "times", "detail"]
    for *facts, detail in results.incidents:
        yield [*facts, as_text(str(detail))]


def _p_value(p: float | None) -> str:
    return "" if p is None else f"{p:.6g}"


TABLES: dict[str, Callable[["Results"], Iterable[Row]]] = {
    "outcomes.csv": lambda results: outcome_rows(results.journal),
    "summary.csv": summary_rows,
    "comparisons.csv": comparison_rows,
    "answers.csv": answer_rows,
    "inputs.csv": input_rows,
    "episodes.csv": episode_rows,
    "measures.csv": measure_rows,
    "trust.csv": trust_rows,
    "models.csv": model_rows,
}


def has_file(results: "Results", name: str) -> bool:
    """Some files are for some runs only."""
    if name in ("episodes.csv", "measures.csv"):
        return results.of_game is not None
    if name == "trust.csv":
        return results.game.name == "committee"
    return name != "models.csv" or bool(results.usages)
