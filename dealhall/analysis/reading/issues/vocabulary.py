"""The words and numbers by which the issues and options of a case can be told apart."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from dealhall.analysis.reading.issues.labels import Labels
from dealhall.analysis.reading.issues.words import MONTHS, Key, Word, stem, stems, words
from dealhall.analysis.reading.text import readable

Issues = Mapping[str, Sequence[str] | Mapping[str, Any]]
"""For each issue: its options, or as in a brief, `{"options": [...]}` or `{"min": ..., "max": ...}`."""
Value = str | int | float

LONGEST_NAME = 12  # Words. A longer name is known by its start.
UNITS = stems("""% day week month year hour minute night am pm inch gb tb mb kg ton mile km unit point share
    people person seat time""")
# These come up in any talk, so they name an option only beside the name of its issue.
EVERYDAY = stems("""yes no none not nothing true false all any some both each other same more less most
    least low medium high mid small large big long short full half part partial basic standard normal good
    fair great best better fine ok okay new old early late soon fast slow now never always only free own
    first second last next one i you we they it me my our your their them us he she this that these and or
    but if as at by for from in into on off out over under to up with per is are be was will would can could
    must do does have has get go give take make keep need want like work pay offer deal agree accept
    include excluded plan option term issue level type kind amount number total date rate very well just so
    then than there here what when how who which about after before until still also right back much many
    little current future cover use provide allow require limited based side party end""")
_NOTHING = stems("no none not nothing false excluded nil never")
_SOMETHING = stems("yes true included provided covered allowed with")
_MONEY = re.compile(
    r"[$€£¥]|\b(?:dollars?|euros?|usd|salary|price|cost|fees?|bonus|budget|rent|wages?|fund|deposit|loan)\b"
)
_KINDRED = [
    stems(group)
    for group in (
        "salary wage base compensation comp",
        "vacation holiday pto leave",
        "start begin beginning join",
        "remote home wfh telework",
        "relocation moving",
        "price cost",
        "warranty guarantee",
        "delivery deliver shipping ship",
        "length duration",
        "crowd attendance tickets capacity",
        "location site venue",
        "insurance health medical",
        "payment net",
        "quantity volume",
    )
]


class Issue(NamedTuple):
    name: str
    options: tuple[str, ...]
    span: tuple[Decimal, Decimal] | None  # The least and the most, of a range or of options that are numbers.
    amounts: dict[tuple[Decimal, str], str]  # Options that are one number, by that and its unit.
    units: frozenset[str]
    cues: frozenset[str]  # The words that name it.
    money: bool
    is_date: bool  # Each option names a month.
    nothing: Value | None  # What "no bonus" chooses.
    something: str | None  # What "with relocation" chooses.

    def has(self, value: Value) -> bool:
        """A range has any number between its ends, whatever its step."""
        if self.options or not self.span or isinstance(value, str):
            return value in self.options
        return self.span[0] <= Decimal(str(value)) <= self.span[1]


class Named(NamedTuple):
    issue: str
    option: str
    alone: bool  # The words are telling enough without the issue's name.


class Vocabulary:
    def __init__(self, described: "_Described") -> None:
        self.issues = {name: _issue(name, *rest) for name, *rest in described}  # type: ignore[arg-type]
        self.fine = any(span and 0 < span[1] < 1000 for _, _, _, span in described)
        self.signed = any(issue.span and issue.span[0] < 0 for issue in self.issues.values())
        self.labels = Labels({name: issue.options for name, issue in self.issues.items()})
        self.cues: dict[Key, list[str]] = {}
        self.names: dict[tuple[Key, ...], list[Named]] = {}
        self.parts: dict[Key, list[Named]] = {}
        own = {key for name in self.issues for key in _keys(name)}
        for issue in self.issues.values():
            for cue in issue.cues:
                if cue not in own or cue in _keys(issue.name):
                    self.cues.setdefault(cue, []).append(issue.name)
        for issue in self.issues.values():
            self._learn(issue)
        self.starts = {name[0] for name in self.names}

    def has(self, key: Key) -> bool:
        return _is_telling(key) and (key in self.cues or key in self.starts or key in self.parts)

    def _learn(self, issue: Issue) -> None:
        keys = {option: _keys(option)[:LONGEST_NAME] for option in issue.options}
        amounts = set(issue.amounts.values())
        uses = Counter(key for name in keys.values() for key in set(name))
        for option, name in keys.items():
            telling = [key for key in name if _is_telling(key) and key not in self.cues]
            is_amount = option in amounts and all(isinstance(key, Decimal) or key in UNITS for key in name)
            if not is_amount:
                self.names.setdefault(name, []).append(
                    Named(issue.name, option, bool(telling) or len(name) > 1)
                )
            if len(name) > 1 and option.isalpha():  # "BlackBerry", as it is written.
                self.names.setdefault((stem(option.lower()),), []).append(
                    Named(issue.name, option, alone=True)
                )
            if len(name) == 2 and MONTHS & set(name):  # "June 1" for "1 June".
                self.names.setdefault(name[::-1], []).append(Named(issue.name, option, alone=True))
            for key in name if len(name) > 1 and option != issue.nothing else ():
                if uses[key] == 1 and isinstance(key, str) and key not in self.cues and key not in UNITS:
                    alone = key in telling and (len(telling) < 3 or len(key) > 5)
                    if alone or key in telling or (len(name) == 2 and len(key) > 2):
                        self.parts.setdefault(key, []).append(Named(issue.name, option, alone))


_Described = tuple[tuple[str, str, tuple[str, ...], tuple[float, float] | None], ...]
_known = lru_cache(16)(Vocabulary)


def vocabulary_of(issues: Issues) -> Vocabulary:
    described = []
    for name, given in issues.items():
        fields = given if isinstance(given, Mapping) else {"options": given}
        if isinstance(fields.get("options", ""), str) and not fields.keys() >= {"min", "max"}:
            raise ValueError(f"The issue {name!r} needs a list of options, or a min and a max.")
        span = None if "options" in fields else (fields["min"], fields["max"])
        described.append((name, fields.get("about", ""), tuple(map(str, fields.get("options", ()))), span))
    return _known(tuple(described))


def _words(name: str) -> list[Word]:
    """Files run words together, as in "StartDate" and "start_date"."""
    return words(readable(re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|_", " ", name)), signed=True)


def _keys(name: str) -> tuple[Key, ...]:
    return tuple(word.key for word in _words(name)) or (stem(name.lower()),)


def _is_telling(key: Key) -> bool:
    return isinstance(key, str) and len(key) > 1 and key not in EVERYDAY and key not in UNITS


def _issue(name: str, about: str, options: tuple[str, ...], limits: tuple[float, float] | None) -> Issue:
    keys = {option: _keys(option) for option in options}
    amounts = _amounts(keys)
    values = [Decimal(str(limit)) for limit in limits] if limits else [value for value, _ in amounts]
    named = [key for key in _keys(name) if isinstance(key, str)]
    cues = set(filter(_is_telling, named)) or set(named) - {"i", "a"}
    cues |= {word for group in _KINDRED if group & cues for word in group}
    money = bool(_MONEY.search(" ".join((name, about[:200], *options[:20])).lower()))
    units = {unit for _, unit in amounts if unit}
    if not units:
        units = {key for key in named if key in UNITS}
        units = units or set([str(key) for key in _keys(about[:200])[:3] if key in UNITS][:1])
        money = money and "%" not in units
        units = set() if money else units
    nothing: list[Value] = [option for option, key in keys.items() if key[0] in _NOTHING or key[0] == 0]
    nothing += [0] * bool(limits and limits[0] == 0)
    others = list(set(options).difference(nothing))
    is_yes = len(others) == 1 and bool(nothing) and all(k in _SOMETHING or k in cues for k in keys[others[0]])
    return Issue(
        name,
        options,
        (min(values), max(values)) if values else None,
        amounts,
        frozenset(units),
        frozenset(cues),
        money and not units,
        bool(keys) and all(MONTHS & set(key) for key in keys.values()),
        nothing[0] if len(nothing) == 1 else None,
        others[0] if is_yes else None,
    )


def _amounts(keys: Mapping[str, tuple[Key, ...]]) -> dict[tuple[Decimal, str], str]:
    """Not "1 May" and "1 June", where the number tells nothing."""
    found: dict[tuple[Decimal, str], list[str]] = {}
    for option, name in keys.items():
        places = [at for at, key in enumerate(name) if isinstance(key, Decimal)]
        if len(places) == 1:
            value, unit = name[places[0]], (*name, "")[places[0] + 1]
            found.setdefault((Decimal(value), str(unit) if unit in UNITS else ""), []).append(option)
    return {amount: options[0] for amount, options in found.items() if len(options) == 1}
