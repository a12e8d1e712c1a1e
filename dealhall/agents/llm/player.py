"""How `llm` plays one block."""

from functools import partial
from typing import ClassVar

from dealhall.agents.agent import Forfeit
from dealhall.agents.llm import prompts
from dealhall.agents.llm.asking import ask
from dealhall.agents.llm.responses import Unusable
from dealhall.agents.llm.settings import ModelSettings, read_settings
from dealhall.agents.preflight import Options, Setting
from dealhall.agents.text_interface import Unclear
from dealhall.agents.view import Episode, Table
from dealhall.protocol.shapes import Move


class ModelPlayer:
    """This one serves any game. A manifest's `llm` names a subclass, which plays that game in its place."""

    settings_type: ClassVar[type[ModelSettings]] = ModelSettings

    def __init__(self, options: Options) -> None:
        self.settings = read_settings(options, self.settings_type)
        self._past: list[prompts.Recollection] = []

    def check(self, options: Options, setting: Setting) -> None:
        """Before a run, raise UserError if its options do not suit the study."""

    def prompt_parts(self, table: Table) -> dict[str, str]:
        """The text for the `placeholders` that its settings add."""
        return {}

    async def decide(self, table: Table) -> Move:
        question = prompts.for_move(table, self.settings, self._past, self.prompt_parts(table))
        refused = (e for e in table.history if e["type"] == "refused" and e["turn"] == table.turn)
        reasons = [table.episode.game.refusal_in_words(event) for event in refused]
        read = partial(prompts.read_move, table, self.settings)
        try:
            return await ask(self.settings, table.episode, question, read, reasons)
        except (Unclear, Unusable) as failure:  # A hub that halts for the second takes no forfeit.
            raise Forfeit(str(failure)) from None

    async def end(self, episode: Episode) -> None:
        if kept := episode.game.remembered if self.settings.memory is None else self.settings.memory:
            self._past = [*self._past, prompts.recollection(episode)][-kept:]
