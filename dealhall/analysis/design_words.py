"""A study's design in sentences: its game and rules, its agents, and its conditions."""

import hashlib
import json
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from dealhall.analysis.results import Results
from dealhall.base.words import counted
from dealhall.journal.plan import STAND_IN
from dealhall.journal.study import Condition, Entrant
from dealhall.market.game import rules_half
from dealhall.protocol import REFEREE
from dealhall.protocol.games import listed
from dealhall.protocol.registry import find_game, short_name

_MOST_NAMES, _MOST_DESCRIBED, _MOST_FILES, _LONGEST_VALUE = 12, 12, 3, 80
# They say how a model's server was reached, which is private and changes no play.
_OF_THE_SERVER = ("endpoint", "key_variable", "concurrency", "patience", "halt_after")

Settings = Mapping[str, Any]


def some(names: Iterable[str], most: int = _MOST_NAMES) -> str:
    found = list(dict.fromkeys(names))
    return listed(found[:most] + [f"{len(found) - most:,} more"] * (len(found) > most)) if found else ""


def _value(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, sort_keys=True)
    return (
        text if len(text) <= _LONGEST_VALUE else f"(SHA-256 {hashlib.sha256(text.encode()).hexdigest()[:12]})"
    )


def _settings(settings: Settings) -> str:
    return ", ".join(f"{key} = {_value(value)}" for key, value in settings.items())


def _common(all_settings: Sequence[Settings]) -> Settings:
    first, *rest = all_settings or [{}]
    return {
        key: value for key, value in first.items() if all(key in one and one[key] == value for one in rest)
    }


def _changed_rules(game: str, condition: Condition) -> Settings:
    """Cases hold each side's secrets, so they are only named. Their roles are no choice of the study's."""
    fields = rules_half(game).rules_type.model_fields if find_game(game) else {}
    defaults = {key: field.get_default(call_default_factory=True) for key, field in fields.items()}
    return {
        key: value
        for key, value in condition.rules.items()
        if key not in ("scenarios", "roles") and (key not in defaults or value != defaults[key])
    }


def _options(entrant: Entrant, condition: Condition) -> Settings:
    options = condition.options_of(entrant)
    if entrant.use != "llm":
        return options
    return {
        key: value for key, value in options.items() if key not in _OF_THE_SERVER and value not in (None, {})
    }


def design(results: Results) -> Iterator[str]:
    study = results.study
    rules = {c.name: _changed_rules(study.game, c) for c in study.conditions}
    shared = _common(list(rules.values()))
    usual = "its default rules" + " unless stated below" * any(one != shared for one in rules.values())
    how = f"{_settings(shared)}, and otherwise {usual}" if shared else usual
    cases = list(dict.fromkeys(filter(None, (one.case for one in results.labels.settings.values()))))
    on = f" on {counted(len(cases), 'case')} ({some(cases)})" if cases else ""
    if not cases and (
        given := max((len(c.rules.get("scenarios") or ()) for c in study.conditions), default=0)
    ):
        on = f" on up to {counted(given, 'given scenario')}"
    yield f"We ran dealhall's {study.game} game{on}, with {how}."
    options = {
        one.who: _common([_options(one, c) for c in study.conditions if c.has(one)]) for one in study.agents
    }
    yield from _people(results)
    yield from _agents(results, options)
    yield from _conditions(results, rules, shared, options)


def _code(entrant: Entrant, name: str) -> str:
    if entrant.remote:
        return "a remote program"
    if entrant.built_in:
        use = short_name(entrant.use or "")
        kind = "a language model" if use == "llm" else "built in" if use == name else f"the built-in {use}"
    else:
        kind = shlex.join(entrant.command) if entrant.command else entrant.use or ""
    files = [
        f"{file}: {digest[:12]}"
        for file, digest in (entrant.sources | entrant.packages).items()
        if not (entrant.built_in and file.startswith(f"{entrant.use}/"))  # dealhall's version settles those.
    ]
    return kind + f"; SHA-256 of {some(files, _MOST_FILES)}" * bool(files)


def _agents(results: Results, options: Mapping[Any, Settings]) -> Iterator[str]:
    """Agents that are described alike share one description."""
    players = [one for one in results.study.programs if one.role != REFEREE]
    served: dict[str, set[str]] = {}
    for usage in results.usages:
        served.setdefault(usage.agent, set()).update(name for _, name in usage.served)
    roles: dict[tuple[str, str], list[str]] = {}
    for one in players:
        facts = [_code(one, one.name), _settings(options[one.who])]
        facts.append(f"served as {some(sorted(served[one.name]))}" if served.get(one.name) else "")
        facts.append(counted(len(one.replicates), "replicate") if one.replicates else "")
        roles.setdefault((one.name, "; ".join(filter(None, facts))), []).append(one.role)
    alike: dict[str, list[str]] = {}
    for (name, words), played in roles.items():
        only = f"as {some(played)}; " * (not set(played) >= set(results.study.roles))
        alike.setdefault(only + words, []).append(name)
    groups = [f"{some(names)} ({facts})" for facts, names in alike.items()]
    count = len({one.name for one in players})
    rest = ". The study in run.json has the rest" * (len(groups) > _MOST_DESCRIBED)
    subject = f"The {count:,} agents were" if count > 1 else "The agent was"
    if groups:
        yield f"{subject} {listed(groups[:_MOST_DESCRIBED])}{rest}."


def _people(results: Results) -> Iterator[str]:
    if not (settings := results.study.people):
        return
    people = {place.person for plan in results.plans for place in plan.places if place.person}
    yield f"We seated {len(people):,} {'person' if len(people) == 1 else 'people'}."
    own = {one.agent.role: one.agent.name for one in results.study.stand_ins}
    roles = {board.role for board in results.boards for score in board.scores if score.agent == STAND_IN}
    if names := [name for role, name in (settings.stand_in | own).items() if role in roles]:
        yield f"Seats that no person played went to a stand-in ({some(map(short_name, names))})."


def _size(results: Results, condition: Condition) -> str:
    episodes = counted(condition.episodes, "episode")
    if results.study.people:
        rounds = condition.lineups * condition.episodes
        parts = f", in {condition.lineups:,} parts" * (1 < condition.lineups < rounds)
        return f"{counted(condition.blocks, 'market')} of {counted(rounds, 'round')}{parts}"
    lineups = f", each played by {condition.lineups:,} line-ups" * (condition.lineups > 1)
    return f"{counted(condition.blocks, 'block')} of {episodes}{lineups}"


def _players(condition: Condition, agents: Sequence[Entrant]) -> list[str]:
    """Unless all agents played it, in each of its roles that they have."""
    fit = {role: [one.name for one in agents if one.role == role] for role in condition.seats}
    seated = {role: [name for name in names if name in condition.roster[role]] for role, names in fit.items()}
    roles: dict[str, list[str]] = {}
    for role in (role for role in fit if seated[role] != fit[role]):
        roles.setdefault(some(seated[role]), []).append(role)
    return [f"only {names}" + f" as {some(own)}" * (len(own) < len(fit)) for names, own in roles.items()]


def _conditions(
    results: Results, rules: Mapping[str, Settings], shared: Settings, options: Mapping[Any, Settings]
) -> Iterator[str]:
    study = results.study

    def described(c: Condition) -> str:
        seats = [results.labels.seats(c.name, role, count) for role, count in c.seats.items()]
        facts = [listed(seats)] * (seats != list(c.seats))  # A bare list of the roles says nothing.
        facts.append(_settings({key: value for key, value in rules[c.name].items() if key not in shared}))
        seated = [one for one in study.agents if c.has(one)]
        facts += _players(c, study.agents)
        own: dict[str, list[str]] = {}
        for one in seated:
            more = {key: value for key, value in _options(one, c).items() if key not in options[one.who]}
            own.setdefault(_settings(more), []).append(one.name)
        facts += [f"{words} for {some(names)}" for words, names in own.items() if words][:_MOST_DESCRIBED]
        facts += [f"seed {c.seed}"] * (c.seed != study.seed) + [f"after {c.after}"] * bool(c.after)
        return c.name + f" ({'; '.join(filter(None, facts))})" * any(facts)

    shown = study.conditions[:_MOST_DESCRIBED]
    total = counted(results.header.episodes, "episode") + " so far" * (not results.journal.finished)
    yield f"The run had {total}, in {counted(len(study.conditions), 'condition')}."
    for size, group in groupby(shown, key=lambda condition: _size(results, condition)):
        found = [described(condition) for condition in group]
        yield f"The condition{'s' * (len(found) > 1)} {listed(found)} {'each ' * (len(found) > 1)}had {size}."
    if more := len(study.conditions) - len(shown):
        yield f"The study in run.json has the other {more:,}."
