"""The field as a spectator knows it, and what happens on it in words, both from the simulator's public log.

It is never told the true state, so a disguised Pokémon stays disguised.
"""

import re
from collections.abc import Mapping
from typing import Any

_AILMENTS = {"brn": "burned", "par": "paralysed", "psn": "poisoned", "tox": "badly poisoned", "slp": "asleep"}
_AILMENTS |= {"frz": "frozen"}
_SAID = {
    "faint": "{who} faints.",
    "cant": "{who} cannot move.",
    "-miss": "{who} misses.",
    "-fail": "It fails.",
    "-crit": "A critical hit.",
    "-supereffective": "It is super effective on {who}.",
    "-resisted": "It is not very effective on {who}.",
    "-immune": "It has no effect on {who}.",
    "-ability": "{who} shows its ability, {what}.",
    "-item": "{who} holds {what}.",
    "-enditem": "{who} no longer holds {what}.",
    "-singleturn": "{who} has {what} for this turn.",
    "-activate": "{what} acts on {who}.",
    "-start": "{what} takes hold of {who}.",
    "-end": "{what} ends for {who}.",
    "-prepare": "{who} prepares {what}.",
    "-mustrecharge": "{who} must recharge.",
    "-transform": "{who} transforms.",
    "-terastallize": "{who} terastallizes into {what}.",
}


def _bare(effect: str) -> str:
    return effect.rpartition(": ")[2]


class Field:
    def __init__(self, seats: Mapping[Any, str]) -> None:
        """`seats` has each of the simulator's players."""
        self.turn = 0
        self._seats = seats
        self._active: dict[str, dict[str, Any] | None] = dict.fromkeys(sorted(seats.values()))
        self._left = dict.fromkeys(self._active, 0)
        self._effects: dict[str, str] = {}
        self._species: Mapping[str, Any] = {}

    def stands(self, seat: str) -> bool:
        return self._active[seat] is not None

    def snapshot(self) -> dict[str, Any]:
        sides = {seat: {"active": active, "left": self._left[seat]} for seat, active in self._active.items()}
        return {"turn": self.turn, "sides": sides, "effects": list(self._effects.values())}

    def see(self, log: list[str], species: Mapping[str, Any]) -> list[str]:
        self._species, said = species, []
        for line in log:
            kind, *parts = line.split("|")[1:] or [""]
            tags = [part for part in parts if part.startswith("[")]
            parts = [part for part in parts if not part.startswith("[")] + ["", "", ""]
            if (words := self._see(kind, parts, tags)) and "[silent]" not in tags:
                said.append(words)
        return said

    def _named(self, ident: str) -> str:
        return f"{_bare(ident)} ({self._seats[ident[:2]]})"

    def _see(self, kind: str, parts: list[str], tags: list[str]) -> str | None:
        if kind == "teamsize":
            self._left[self._seats[parts[0]]] = int(parts[1])
        elif kind == "turn":
            self.turn = int(parts[0])
        elif kind in ("-weather", "-fieldstart", "-fieldend", "-sidestart", "-sideend"):
            return self._see_effect(kind, parts, tags)
        elif kind == "-clearallboost":
            for seat in self._active:
                self._change(seat, boosts={})
            return "All boosts are cleared."
        elif re.match(r"p[1-4][ab]: ", parts[0]):
            words = self._see_pokemon(kind, self._seats[parts[0][:2]], parts, tags) or _SAID.get(kind)
            return words and words.replace("{who}", self._named(parts[0])).replace("{what}", _bare(parts[1]))
        elif kind == "-heal" and "[from] move: Revival Blessing" in tags:
            self._left[self._seats[parts[0][:2]]] += 1
            return f"{self._named(parts[0])} is revived."
        return None

    def _see_effect(self, kind: str, parts: list[str], tags: list[str]) -> str | None:
        if kind.startswith("-side"):
            key = name = f"{_bare(parts[1])} on the {self._seats[parts[0][:2]].partition('-')[0]} side"
        else:
            name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _bare(parts[0]))
            key = "weather" if kind == "-weather" else "terrain" if name.endswith("Terrain") else name
        if kind.endswith("end") or name == "none":
            return f"{self._effects.pop(key, name)} ends."
        self._effects[key] = name
        return None if "[upkeep]" in tags else f"{name} begins."

    def _change(self, seat: str, **changes: Any) -> None:
        """Earlier snapshots are in events, so nothing is changed in place."""
        if active := self._active[seat]:
            self._active[seat] = active | changes

    def _see_pokemon(self, kind: str, seat: str, parts: list[str], tags: list[str]) -> str | None:
        was = self._active[seat] or {"hp": 0, "status": "", "boosts": {}}
        if kind in ("switch", "drag", "replace", "detailschange", "-formechange"):
            return self._see_species(kind, seat, parts, was)
        if kind == "move":
            aimed = re.match(r"p[1-4][ab]: ", parts[2]) and parts[2] != parts[0]
            spread = any(tag.startswith("[spread]") for tag in tags)
            return f"{{who}} uses {{what}}{f' on {self._named(parts[2])}' if aimed and not spread else ''}."
        if kind in ("-damage", "-heal", "-sethp"):
            self._change(seat, **(now := _condition(parts[1])))
            cause = next((f", from {_bare(tag[7:])}" for tag in tags if tag.startswith("[from]")), "")
            way = "falls to" if now["hp"] < was["hp"] else "rises to" if now["hp"] > was["hp"] else "is at"
            return f"{{who}} {way} {now['hp']}%{cause}."
        if kind in ("-status", "-curestatus"):
            self._change(seat, status=parts[1] if kind == "-status" else "")
            return f"{{who}} is {'no longer ' * (kind != '-status')}{_AILMENTS.get(parts[1], parts[1])}."
        if kind in ("-boost", "-unboost", "-setboost"):
            stages = int(parts[2]) * (-1 if kind == "-unboost" else 1)
            stages += was["boosts"].get(parts[1], 0) * (kind != "-setboost")
            self._change(seat, boosts=was["boosts"] | {parts[1]: max(-6, min(6, stages))})
            return f"The {parts[1]} of {{who}} is at {max(-6, min(6, stages)):+}."
        if kind in ("-clearboost", "-clearnegativeboost"):
            kept = {stat: n for stat, n in was["boosts"].items() if n > 0 and kind != "-clearboost"}
            self._change(seat, boosts=kept)
        elif kind in ("-transform", "-copyboost") and (model := self._active[self._seats[parts[1][:2]]]):
            copied = ("boosts", "types", "stats") if kind == "-transform" else ("boosts",)
            self._change(seat, **{key: model[key] for key in copied if key != "types" or not was.get("tera")})
        elif kind == "-terastallize":
            self._change(seat, tera=parts[1], **({} if parts[1] == "Stellar" else {"types": [parts[1]]}))
        elif kind == "-start" and parts[1] == "typechange" and parts[2]:
            self._change(seat, types=parts[2].split("/"))
            return f"{{who}} becomes {parts[2]}."
        elif kind == "faint":
            self._active[seat] = None
            self._left[seat] -= 1
        return None

    def _see_species(self, kind: str, seat: str, parts: list[str], was: dict[str, Any]) -> str:
        species, *details = parts[1].split(", ")
        entering = kind in ("switch", "drag")
        tera = next(
            (d[5:] for d in details if d.startswith("tera:")), "" if entering else was.get("tera", "")
        )
        level = next((int(d[1:]) for d in details if d[0] == "L"), 100 if entering else was.get("level", 100))
        known = self._species[species]
        now = {
            "name": _bare(parts[0]),
            "species": species,
            "level": level,
            "stats": known["stats"],
            "tera": tera,
        }
        now["types"] = [tera] if tera and tera != "Stellar" else known["types"]
        if entering:
            self._active[seat] = now | _condition(parts[2]) | {"boosts": {}}
            return f"{seat} sends out {species}."
        self._change(seat, **now)
        return "It was {who} in disguise." if kind == "replace" else f"{{who}} becomes {species}."


def _condition(text: str) -> dict[str, Any]:
    health, _, status = text.partition(" ")
    return {"hp": int(health.partition("/")[0]), "status": "" if status == "fnt" else status}
