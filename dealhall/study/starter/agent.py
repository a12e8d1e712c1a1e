"""A negotiator that knows only what any game tells it: the form of its terms, its limits and its payoff."""

from random import Random
from typing import Any

from dealhall import Agent, Table


class Negotiator(Agent):
    capacity = 32  # Episodes at once. Lower it if decide() becomes slow.

    def decide(self, table: Table) -> Any:
        legal = table.legal
        kinds = [kind for kind in ("offer", "commit") if kind in legal]
        wish = self.wish(table, kinds[0]) if kinds else None
        if table.offer and "accept" in legal:
            enough = table.payoff(wish) if wish and table.turns_left > 1 else 0
            if table.payoff(table.offer) >= max(enough, 1):
                return table.accept()
        if wish and not table.error:
            return table.propose(wish) if kinds[0] == "offer" else table.commit(wish)
        if table.offer and "reject" in legal:
            return table.reject()
        return table.leave() if "leave" in legal else table.say("I pass.")

    def wish(self, table: Table, kind: str) -> Any:
        """Of many terms drawn at random, some that are better than most. In the end, the middling ones."""
        episode = table.episode
        form = episode.game.form_now(episode.brief, kind, table.limits)
        drawn = [episode.game.read_form(fill(form, form, table.limits, table.rng)) for _ in range(100)]
        return sorted(drawn, key=table.payoff)[50 + 20 * table.turns_left // episode.turns]


def fill(form: dict[str, Any], whole: dict[str, Any], limits: Any, rng: Random) -> Any:
    """Draws a value that fits a JSON Schema. Numbers lie among those in the limits, or up to a lone one."""
    if "$ref" in form:
        return fill(whole["$defs"][form["$ref"].rpartition("/")[2]], whole, limits, rng)
    if "anyOf" in form:
        return fill(form["anyOf"][0], whole, limits, rng)
    if "enum" in form:
        return rng.choice(form["enum"])
    if form.get("type") == "object":
        own = limits if isinstance(limits, dict) else {}
        parts = form.get("properties", {})
        return {name: fill(part, whole, own.get(name, limits), rng) for name, part in parts.items()}
    if form.get("type") in ("integer", "number"):
        known = numbers(limits)
        low = min(known) if len(known) > 1 else form.get("minimum", 0)
        high = max(known, default=form.get("maximum", low))
        value = min(max(rng.uniform(low, high), form.get("minimum", low)), form.get("maximum", high))
        return round(value) if form["type"] == "integer" else value
    return {"string": "", "array": [], "boolean": rng.random() < 0.5}.get(
        form.get("type", ""), form.get("const")
    )


def numbers(limits: Any) -> list[float]:
    if isinstance(limits, dict | list | tuple):
        return [
            n for part in (limits.values() if isinstance(limits, dict) else limits) for n in numbers(part)
        ]
    return [limits] if type(limits) in (int, float) else []
