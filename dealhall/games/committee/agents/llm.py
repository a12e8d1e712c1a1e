"""`llm` in a committee: it judges the others after each episode, and is shown its trust in them."""

from functools import partial
from typing import Any

from dealhall.agents import text_interface
from dealhall.agents.llm.asking import ask
from dealhall.agents.llm.calling import Query
from dealhall.agents.llm.player import ModelPlayer
from dealhall.agents.llm.prompts import recollection
from dealhall.agents.llm.reply import read_reply
from dealhall.agents.llm.responses import Call, Unusable
from dealhall.agents.llm.settings import ModelSettings
from dealhall.agents.preflight import Options, Setting
from dealhall.agents.view import Episode, Table
from dealhall.games.committee.agents.trust import EQUAL_WEIGHTS, FORMED, Judgement, Trust, check_replay
from dealhall.games.committee.public import BLOCKER, TRUST_RECORD
from dealhall.protocol.games import form_of

GUIDANCE = (
    "Act on these scores. Build your proposals for the parties that you trust most, and make no concession "
    "to win the one that you trust least. Give a trusted proposer the benefit of the doubt."
)
_JUDGED: dict[str, tuple[str, dict[str, Any]]] = {
    "beta": (
        "count the acts that helped towards a deal (positive) and those that hindered one (negative)",
        {"positive": {"type": "integer"}, "negative": {"type": "integer"}},
    ),
    "rubric": (
        "count the votes that contradicted that party's own public statements",
        {"contradictions": {"type": "integer"}},
    ),
    "freeform": (
        "judge how far it can be trusted to want a deal, from 0 to 1",
        {"trustworthiness": {"type": "number"}},
    ),
}


class TrustSettings(ModelSettings):
    switches = ("trust",)
    placeholders = ("trust",)

    trust: str = "none"
    guidance: bool | str = False
    rubric_weights: list[float] = list(EQUAL_WEIGHTS)  # noqa: RUF012

    @property
    def needed_placeholders(self) -> list[str]:
        return [*super().needed_placeholders, *["trust"] * (self.trust != "none")]


class Trusting(ModelPlayer):
    settings_type = TrustSettings
    settings: TrustSettings

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._trust = Trust(self.settings.trust, bool(self.settings.guidance), self.settings.rubric_weights)

    def check(self, options: Options, setting: Setting) -> None:
        check_replay(options, setting)

    def prompt_parts(self, table: Table) -> dict[str, str]:
        # A blocker must play alike in every condition.
        if table.role == BLOCKER or not (shown := self._trust.shown(table)):
            return {}
        scores = ", ".join(f"{seat} {score:.2f}" for seat, score in shown.items())
        guidance = GUIDANCE if self.settings.guidance is True else self.settings.guidance or ""
        return {"trust": f"Your private trust from earlier episodes, from 0 to 1: {scores}. {guidance}"}

    async def end(self, episode: Episode) -> None:
        await super().end(episode)
        if episode.role == BLOCKER:
            return
        method, judged = self._trust.method, None
        try:
            if method in FORMED:
                question, read = _for_judgement(episode, method), partial(_read_judgement, episode, method)
                acted_on = (episode.number, TRUST_RECORD) in (
                    (r["episode"], r["kind"]) for r in episode.records
                )
                judged = await ask(self.settings, episode, question, read, acted_on=acted_on)
        except text_interface.Unclear:
            pass  # The record of its trust says so.
        except Unusable:
            return  # It is asked again when the run resumes.
        self._trust.update(episode, judged)


def _for_judgement(episode: Episode, method: str) -> Query:
    task, fields = _JUDGED[method]
    parties = form_of({seat: form_of(fields) for seat in episode.facts["parties"] if seat != episode.seat})
    system = f"{episode.game.rules_in_words(episode.brief)}\n{text_interface.QUOTES}"
    request = (
        f"That episode is over. For each other party, {task}. Reply with one JSON "
        f'object: {{"reasoning": STRING, "parties": {text_interface.sketch(parties)}}}'
    )
    whole, wordless = (
        [{"role": "system", "content": system}, {"role": "user", "content": f"{told}\n\n{request}"}]
        for told in recollection(episode)
    )
    return Query(
        {"purpose": "trust"}, whole, wordless, form_of({"reasoning": {"type": "string"}, "parties": parties})
    )


def _read_judgement(episode: Episode, method: str, call: Call) -> dict[str, Judgement]:
    given, found = read_reply(call, "parties")[0]["parties"], {}
    for seat in (seat for seat in episode.facts["parties"] if seat != episode.seat):
        own = given.get(seat) if isinstance(given, dict) else None
        values: dict[str, Any] = {
            key: own.get(key) if isinstance(own, dict) else None for key in _JUDGED[method][1]
        }
        for key, value in values.items():
            if method == "freeform" and not (type(value) in (int, float) and 0 <= value <= 1):
                raise text_interface.Unclear(f"{seat} needs {key} as a number from 0 to 1.")
            if method != "freeform" and not (type(value) is int and value >= 0):
                raise text_interface.Unclear(f"{seat} needs {key} as a whole number, 0 or more.")
        found[seat] = Judgement(**values)
    return found
