"""A run's methods, as a paragraph for a paper. It says only what this run did."""

import shlex
from collections import Counter
from collections.abc import Iterator

from dealhall.analysis.design_words import design, some
from dealhall.analysis.diagnosis.pages import subjects
from dealhall.analysis.experiments.words import method_in_words
from dealhall.analysis.questions import answers
from dealhall.analysis.results import Results
from dealhall.analysis.table_format import OncePerSource
from dealhall.base.words import counted
from dealhall.journal.entries import Kind
from dealhall.journal.outcomes import idle_seats, seats_stood_in
from dealhall.protocol.games import listed

_ABSENCES = {  # By kind of incident, the gravest first.
    "never_joined": "never joined",
    "expelled": "dropped out, expelled for flooding the hub",
    "gave_up": "dropped out after crashing",
    "absent": "went absent for part or all of the run",
    "crashed": "crashed and restarted",
}


@OncePerSource
def methods(results: Results) -> str:
    """For a run that has leaderboards."""
    return " ".join(
        [*design(results), *_estimates(results), *_tests(results), *_excluded(results), *_repeating(results)]
    )


def _estimates(results: Results) -> Iterator[str]:
    method, boards = results.method, results.boards
    if method.unit == "block":
        shared = "market, whose people affect each other" if results.study.people else "block"
        yield f"The unit of analysis was the {shared}."
    else:
        yield (
            "The unit of analysis was the episode. Episodes of one block share their draws, so intervals and "
            "tests describe the blocks that were drawn."
            + " The game's own measures were by block."
            * bool(results.of_game)
        )
    dealt = [board for board in boards if results.luck and board.role == results.luck.role]
    net = [board.condition for board in dealt if board.condition in results.net_of_luck]
    if results.luck and any(board.is_adjusted and board.condition in net for board in dealt):
        where = f"In {some(net)}, the" if set(net) != {board.condition for board in dealt} else "The"
        yield (
            f"{where} mean payoffs of {results.labels.players(results.luck.role)} were adjusted for the "
            f"{results.luck.what} that they were dealt, by a slope fitted to each agent's other blocks."
        )
    if uneven := [board.condition for board in boards if board.uneven_opponents and not board.unlinked]:
        yield f"In {some(uneven)}, means were adjusted for opponents by least squares."
    scores = [score for board in boards for score in board.scores]
    measures = list(results.of_game.measures.values()) if results.of_game else []
    if any(one.payoff_interval or one.match_interval for one in scores) or any(m.interval for m in measures):
        yield (
            f"Unless stated otherwise, the {100 - 100 * method.alpha:g}% intervals are Student's, lengthened "
            "for skew, for means, and Gaffke's for shares."
        )
        if (own := results.of_game) and {*own.means} - {*own.signed}:
            yield "A measure that cannot be negative takes Gaffke's lower bound where that is higher."
        if own and not results.study.people and (own.pays_wins or any(m.against for m in measures)):
            yield "A paired difference of shares takes the wider of Gaffke's and Student's bounds."
        yield "The intervals are not corrected for their number."


def _tests(results: Results) -> Iterator[str]:
    study, unit = results.study, results.method.unit
    verdicts = sum((board.comparisons.count_verdicts() for board in results.boards), Counter[str]())
    used = []
    untested = verdicts["too_few"]
    if verdicts and untested == verdicts.total():
        yield f"No two agents shared enough {unit}s of a condition for a verdict."
    elif untested:
        pairs = counted(verdicts.total(), "comparison")
        yield f"Of {pairs} of two agents in a condition, {untested:,} had too few {unit}s for any verdict."
    if untested < verdicts.total():
        used.append(
            f"Agents were compared on the {unit}s that both played, by two-sided Wilcoxon signed-rank tests "
            "with Holm's correction over the pairs of one role and condition"
            + f", in which the pairs with {study.focus} were a family of their own" * bool(study.focus)
            + "."
        )
        if subjects(results):
            used.append(
                "An agent's play was compared with the leader's by paired t-tests over blocks or cases, with "
                "Holm's correction over its figures, and Bonferroni's over the agents that might have led."
            )
    if found := [
        one for _, some_answers in answers(results) for one in some_answers if one.p_holm is not None
    ]:
        used.append(
            "Planned comparisons used plain Student's intervals and two-sided t-tests of paired differences, "
            "by "
            f"{listed(sorted({one.unit for one in found}), 'or')}, with Holm's correction over each "
            "question's conditions and roles"
            + ", and the sign test where all differences were equal" * any(not one.interval for one in found)
            + "."
        )
    if results.shows_overall:
        scale = (
            "the range that its seat could be paid, and has Gaffke's interval"
            if results.scale
            else "par, the mean of its role's gains, each weighted by itself"
        )
        yield f"An overall score averages, over roles and conditions, the payoff as a share of {scale}."
        groups = [one.group for one in results.overall.standings if one.interval]
        if len(set(groups)) < len(groups):
            used.append(
                "Overall scores were compared by Student's test with an allowance for skew, with the "
                f"{results.overall.unit} as the unit and Holm's correction over all pairs. A rank's interval "
                "leaves out the places of the rivals that differed significantly."
            )
    if of_factors := method_in_words(results):
        used.append(of_factors)
    between = results.between_conditions
    if between and any(one.verdict != "too_few" for one in between.comparisons):
        used.append(
            "Conditions were compared by two-sided Mann–Whitney tests of their markets' unadjusted means, "
            "with Holm's correction over people's own results, and separately over the game's measures. A "
            "difference of means has Welch's interval, and one of shares Newcombe's."
        )
    yield from used
    if used:
        yield f"The significance level was {results.method.alpha:g}."


def _excluded(results: Results) -> Iterator[str]:
    journal = results.journal
    void = sum(one.body[0]["payoff"] is None for one in journal.of_kind(Kind.OUTCOME))
    idle, taken = len(idle_seats(journal.of_kind(Kind.IDLE))), len(seats_stood_in(journal))
    words = [counted(void, "void episode")] * bool(void)
    words += [f"{counted(idle, 'seat')} whose person was idle"] * bool(idle)
    of_measures = results.of_game.left_out_in_words if results.of_game and results.study.people else ""
    if words or not of_measures:
        yield f"The scores leave out {listed(words)}." if words else "No episode was excluded."
    if of_measures:
        yield of_measures
    if taken:
        yield f"People's scores leave out {counted(taken, 'seat')} that a stand-in took over."
    if entries := len(results.study.left_out):
        yield f"{entries:,} of the entries could not be played, and had no score."
    if withdrawn := len(results.header.withdrawn):
        yield f"The words of {counted(withdrawn, 'participant')} who withdrew were removed."
    yield from _absences(results)
    if defaults := sum(score.defaults for board in results.boards for score in board.scores):
        yield f"The game's default stood in for {counted(defaults, 'move')}, and those episodes count."


def _absences(results: Results) -> Iterator[str]:
    """Names each agent once, with its gravest, and with the roles if it was not so in all."""
    entered: dict[str, set[str]] = {}
    for agent in (agent for agent in results.study.agents if not agent.human):
        entered.setdefault(agent.name, set()).add(agent.role)
    for kind, words in _ABSENCES.items():
        roles: dict[str, list[str]] = {}
        for one in (one for one in results.incidents if one.kind == kind and one.agent in entered):
            roles.setdefault(one.agent, []).append(one.role)
        names = [
            name + f" (as {listed(own)})" * (entered.pop(name) != set(own)) for name, own in roles.items()
        ]
        if names:
            yield f"The agent{'s' * (len(names) > 1)} {some(names)} {words}."


def _obstacles(results: Results) -> Iterator[str]:
    study = results.study
    if study.people:
        yield "people played"
    if results.usages or any(agent.use == "llm" for agent in study.agents):
        yield "a language model's replies can vary"
    if any(condition.rules.get("pacing") == "open" for condition in study.conditions):
        yield "moves on an open floor count in their order of arrival"
    # A score's `missed` also counts the moves of an absent agent, for which no clock ran.
    troubles = (entry.body for entry in results.journal.of_kind(Kind.INCIDENT))
    if missed := sum(one["count"] for one in troubles if one["kind"] == "missed"):
        yield f"{counted(missed, 'deadline')} {'was' if missed == 1 else 'were'} missed"
    if remote := [agent.name for agent in study.agents if agent.remote]:
        yield f"{some(remote)} played from elsewhere, with code that was not recorded"


def _repeating(results: Results) -> Iterator[str]:
    header, study = results.header, results.study
    versions = header.versions
    yield (
        f"The run used dealhall {versions.dealhall} on Python {versions.python}, version {versions.rules} of "
        f"the game's rules, and the seed {study.seed}."
    )
    if obstacles := list(_obstacles(results)):
        yield f"It cannot be repeated exactly, since {listed(obstacles)}."
    outside = [agent.name for agent in study.agents if agent.confined]
    needs = ["those versions"]
    needs += [f"the study file (SHA-256 {header.study_digest[:12]})"] if header.study_digest else []
    needs += ["the files that it names"] * bool(
        header.study_digest and any(c.rules.get("scenarios") for c in study.conditions)
    )
    needs += ["the agents' files"] * bool(outside)
    again = "play the same design again" if obstacles else "repeat it"
    if study.people:
        yield "The recorded moves can be checked against the rules with “dealhall replay DIR --verify”."
    elif header.command and not any(agent.remote for agent in study.agents):
        at = [*header.command, "--"].index("--")  # An agent's own command follows it.
        words = (
            "dealhall",
            *header.command[:at],
            "--seed",
            str(study.seed),
            "--out",
            "again",
            *header.command[at:],
        )
        yield f"To {again} with {listed(needs)}, run “{shlex.join(words)}”."
    else:
        yield f"To {again}, play the same study with that seed, and with {listed(needs)}."
        yield "Its run.json has every setting."
    if not obstacles:
        causes = [f"the code of {some(outside)} draws only on its seat's seed"] * bool(outside)
        causes.append("agents' incidents recur" if results.incidents else "every agent meets its deadlines")
        yield f"The outcomes will be the same if {listed(causes)}."
