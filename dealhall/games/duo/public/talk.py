"""Reads two kinds of sentence from a duo's free text: what a player will do, and what is effective.

Agents and the analysis share it. It reads only plain statements, and leaves out whatever is asked,
supposed or denied in a way that could be taken two ways.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from dealhall.games.duo.public import Chart, effectiveness

IMMUNE, RESISTED, NEUTRAL, STRONG = "no effect", "not very effective", "neutral", "super effective"
_ALL = frozenset({IMMUNE, RESISTED, NEUTRAL, STRONG})

_AT = r"(?:against|on|versus|vs\.?|into|to)"
_DOUBT = re.compile(
    r"\?|\b(?:if|unless|whether|maybe|might|would|could|were|wish|said|say|says|thought|doubt|sure|once|"
    r"after|when|until|suppose|false|untrue|true|wrong that|should|hope|perhaps|probably|possibly|"
    r"assum\w+|provided|as long as|in case|otherwise|claim\w*|told|wrote|guess|wonder|pretend|imagine|no way|"
    r"neither|nor|according|you think|kidding)\b|(?:not|n't) (?:think|believe|know)"
)
_QUOTED = re.compile(
    r'"[^"]*"|\u201c[^\u201d]*\u201d|`[^`]*`|(?m:^>.*)' r"|(?<!\w)['\u2018].{1,300}?['\u2019](?!\w)"
)
# The chart cannot judge a claim that rests on more than types.
_BEYOND_TYPES = re.compile(
    r"\b(?:abilit\w+|item|levitat\w+|balloon|absorb\w*|flash fire|storm drain|lightning rod|sap sipper|"
    r"thick fat|scrappy|gravity|tera|terastalliz\w+|thanks to|due to|because of|it has|with)\b"
)
_RETRACTS = r"actually|instead|scratch that|never ?mind|second thoughts?|wait|forget|cancel|changed?|rather"
# Each has the attacker as A and the defender as D.
_CLAIMS = [
    (rf"A (?:is|are)(?: not|n't) super[- ]?effective {_AT} D", _ALL - {STRONG}),
    (rf"A (?:is|are)(?: not|n't) very effective {_AT} D", {RESISTED, IMMUNE}),
    (rf"A (?:is|are) (?:also )?super[- ]?effective {_AT} D", {STRONG}),
    (rf"A (?:is|are) (?:only |just )?neutral {_AT} D", {NEUTRAL}),
    (rf"A (?:has|have) no effect {_AT} D", {IMMUNE}),
    (r"A (?:does|do)(?: not|n't) affect D", {IMMUNE}),
    (r"A (?:is|are) resisted by D", {RESISTED, IMMUNE}),
    (r"D (?:is|are)(?: not|n't) weak (?:to|against) A", _ALL - {STRONG}),
    (r"D (?:is|are) weak (?:to|against) A", {STRONG}),
    (r"D (?:is|are)(?: not|n't) immune to A", _ALL - {IMMUNE}),
    (r"D (?:is|are) immune to A", {IMMUNE}),
    (r"D (?:does|do)(?: not|n't) resist A", {NEUTRAL, STRONG}),
    (r"D resists? A", {RESISTED, IMMUNE}),
]
_WILL = r"(?:^|[,:-] |\b(?:and|but|so|ok|okay|now|turn|actually) )i(?: will|'ll|(?: am|'m)(?: going to)?)"


class Claim(NamedTuple):
    attack: str  # A type.
    defender: str  # A type, or a Pokémon on the field, as the simulator spells it.
    said: frozenset[str]  # The grades under which it would be true.
    truth: str
    sentence: str

    @property
    def right(self) -> bool:
        return self.truth in self.said


def grade(multiplier: float) -> str:
    return (
        IMMUNE if not multiplier else RESISTED if multiplier < 1 else NEUTRAL if multiplier == 1 else STRONG
    )


def state_claim(attack: str, defender: str, graded: str) -> str:
    return f"{attack} {'has no effect on' if graded == IMMUNE else f'is {graded} against'} {defender}."


def _sentences(text: str) -> Iterator[tuple[str, str]]:
    """Each as written, and in lower case. A name such as Mr. Mime is too rare to spoil much."""
    for sentence in re.findall(r"(?:vs\.|[^.!?;\n])+[.!?]*", _QUOTED.sub(" said ", text[:10_000])):
        if not _DOUBT.search(plain := " ".join(sentence.casefold().replace("\u2019", "'").split())):
            yield sentence.strip(), plain


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"


def _on_field(field: Mapping[str, Any]) -> dict[str, str]:
    """Seats, by what they may be called. A Pokémon that two players have out names neither."""
    active = {
        seat: side["active"]["name"].casefold() for seat, side in field["sides"].items() if side["active"]
    }
    names = list(active.values())
    return {name: seat for seat, name in active.items() if names.count(name) == 1} | {
        seat: seat for seat in active
    }


def read_claims(text: str, chart: Chart, field: Mapping[str, Any], moves: Mapping[str, Any]) -> list[Claim]:
    """Claims are judged by types alone, as the field shows them. Abilities and items are left out."""
    types, seats = {kind.casefold(): kind for kind in chart}, _on_field(field)
    attacks = {n.casefold(): m["type"] for n, m in moves.items() if m["plain"]} | types
    defenders = {key: (kind, [kind]) for key, kind in types.items()}
    for key, seat in seats.items():
        defenders[key] = (active := field["sides"][seat]["active"])["name"], active["types"]
    # A longer name, such as Fire Blast or Steel/Flying, must not be read by one of its words.
    edge, ours = r"(?<![\w/-])", r"(?:(?:my|your|their|the) )?"
    attack = rf"{edge}{ours}(?P<attack>{_any_of(attacks)})(?:[- ]type)?(?: moves?| attacks?)?"
    defender = rf"{edge}{ours}(?P<defender>{_any_of(defenders)})(?:[- ]types?)?"
    opening, closing = (
        r"(?:^|[,:] |\b(?:and|but|since|because|as|so|(?:note|remember|know|think|mind|forget) that) )",
        r"(?=$|[,.!]| (?:so|but|too)\b)",
    )
    claims = []
    for sentence, plain in _sentences(text):
        if _BEYOND_TYPES.search(plain):
            continue
        for pattern, said in _CLAIMS if re.search("effect|neutral|affect|resist|weak|immune", plain) else ():
            filled = re.sub(r"\b[AD]\b", lambda mark: attack if mark[0] == "A" else defender, pattern)
            for found in re.finditer(opening + filled + closing, plain):
                kind, (name, kinds) = attacks[found["attack"]], defenders[found["defender"]]
                claims.append(
                    Claim(kind, name, frozenset(said), grade(effectiveness(chart, kind, kinds)), sentence)
                )
    return claims


def denies(text: str) -> bool:
    """Whether it opens by flatly denying what was just said."""
    denial = r"(?:no,? )?(?:it (?:is|does)(?: not|n't)|it's not|that(?:'s| is) (?:not true|false))(?:[.,!]|$)"
    return bool(re.match(denial, text.strip().casefold().replace("\u2019", "'")))


def may_change_plan(text: str) -> bool:
    """Whether it might take back its speaker's earlier word, or give way to the partner."""
    signs = (
        rf"{_RETRACTS}|ok|okay|sure|fine|agreed?|yes|yeah|deal|right|good (?:idea|call|point)|will do|i|me"
    )
    return bool(re.search(rf"\b(?:{signs}|let's|switch\w*|target\w*|going)\b", text.casefold()))


def state_choice(choice: Mapping[str, Any]) -> str:
    if "switch" in choice:
        return f"I will switch to {choice['switch']}."
    aim = f" on {choice['target']}" if "target" in choice else ""
    hurts = " and ".join(f"{percent}% to {seat}" for seat, percent in choice.get("damage", {}).items())
    return f"I will use {choice['move']}{aim}{hurts and f', for about {hurts}'}."


def read_announcement(
    text: str, field: Mapping[str, Any], moves: Iterable[str] | None = None, bench: Iterable[str] = ()
) -> dict[str, Any] | None:
    """The last choice that the speaker says it will make. With `moves`, only those are recognised."""
    seats, found = _on_field(field), None
    known = {name.casefold(): name for name in moves or ()}
    benched = {name.casefold(): name for name in bench}
    move = r"[\w' -]+?" if moves is None else _any_of(known)
    aim = rf"(?: (?:on|at|against) (?:their )?(?P<target>{_any_of(seats)}))?"
    for _, plain in _sentences(text):
        if re.search(rf"\b(?:{_RETRACTS})\b", plain):
            found = None
        if re.search(r"\b(?:or|not|never|next|later|then|afterwards|eventually)\b|n't\b", plain):
            continue
        if said := re.search(
            rf"{_WILL} (?:use|using) (?P<move>{move}){aim}(?=$|[,.!]| (?:to|and|so|for|now|this|instead)\b)",
            plain,
        ):
            found = {"move": known.get(said["move"], said["move"].title())}
            found |= {"target": seats[said["target"]]} if said["target"] else {}
            hurts = {
                seat: min(100, int(n))
                for n, seat in re.findall(r"(\d{1,3})% to (\w+-\d)", plain)
                if seat in seats
            }
            found |= {"damage": hurts} if hurts else {}
        elif said := re.search(rf"{_WILL} switch(?:ing)? (?:in )?to (?P<name>{_any_of(benched)})\b", plain):
            found = {"switch": benched[said["name"]]}
    return found
