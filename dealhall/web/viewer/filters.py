"""What the list of episodes, and an episode's tables, can be narrowed to."""

from dataclasses import dataclass

from dealhall.analysis.grounding.episode import Episode
from dealhall.analysis.grounding.games import grounding_of
from dealhall.base.errors import UserError
from dealhall.journal.outcomes import IDLE
from dealhall.journal.plan import STAND_IN, Place, Plan
from dealhall.protocol.games import Public
from dealhall.web.viewer.outcomes import endings_of, ways_of
from dealhall.web.viewer.reader import Reader, label
from dealhall.web.viewer.search import Search

ANY = "any"


@dataclass(frozen=True)
class Filter:
    agent: str = ""
    condition: str = ""
    finding: str = ""
    search: Search = Search("")  # noqa: RUF009
    outcome: str = ""

    def check(self, reader: Reader) -> None:
        if self.finding and self.finding not in (ANY, *grounding_of(reader.header.study.game).meanings):
            raise UserError(f"This game has no kind of finding called {self.finding}.")
        if self.outcome and self.outcome not in ways_of(reader.game):
            raise UserError(f"This game has no outcome called {self.outcome}.")

    def seats_agent(self, plan: Plan) -> bool:
        return any(map(self._is_agent, plan.places))

    def _is_agent(self, place: Place) -> bool:
        return self.agent in ("", place.agent, label(place))

    def may_pass(self, block: Plan) -> bool:
        """A stand-in, or an idle person, may be named in an episode's plan, though not in its block's."""
        seated = self.agent.startswith((STAND_IN, IDLE)) or self.seats_agent(block)
        return seated and self.condition in ("", block.condition)

    def searched_way(self, game: Public) -> str:
        """The outcome whose very name was searched for, if any."""
        return next((way for way, words in ways_of(game).items() if self.search.is_just(words)), "")

    def tables(self, episode: Episode, way: str) -> list[int]:
        """Those that ended in this way. With an agent chosen, only those at which it sat."""
        seats = {place.seat for place in episode.transcript.plan.places if self._is_agent(place)}
        return [
            table
            for table, ending in endings_of(episode).items()
            if way in ending.ways and seats.intersection(episode.seats_at[table])
        ]
