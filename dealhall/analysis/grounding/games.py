"""Says how a game's episodes are examined. `analyze`, exports and the viewer all ask here."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from dealhall.analysis.grounding import conduct, contradictions, firmness
from dealhall.analysis.grounding.beliefs import divergences
from dealhall.analysis.grounding.episode import KINDS, Division, Episode, Finding, read_table
from dealhall.analysis.grounding.ledger import Commitment, commitments
from dealhall.analysis.grounding.reversals import retracted_concessions
from dealhall.analysis.parts import part_of
from dealhall.analysis.reading import Line, Reading
from dealhall.analysis.table_format import ResultTable
from dealhall.base.errors import UserError
from dealhall.journal.store import Journal

Finder = Callable[[Episode], Iterable[Finding]]


@dataclass(frozen=True)
class Grounding:
    """A manifest's `findings`. With no argument, it is how imported talk and any other game are examined."""

    finders: Sequence[Finder] = ()  # The game's own.
    kinds: Mapping[str, str] = field(
        default_factory=dict
    )  # What each new kind of finding means, in a sentence.
    kinds_from_text: Sequence[str] = ()  # Those of `kinds` that only words can show.
    # The finders that serve any game, less those that this one has its own way with.
    general: Sequence[Finder] = (
        divergences,
        conduct.broken_agreements,
        conduct.stale_acceptances,
        contradictions.contradictions,
        contradictions.different_closings,
        contradictions.retyped_deals,
        firmness.broken_final_offers,
        retracted_concessions,
        conduct.below_thresholds,
        conduct.past_prices,
    )
    limits: firmness.Limits = firmness.briefed_limits  # What a seat's claims about its limit are held to.
    ledger: Callable[[Episode], list[Commitment]] = commitments
    tables: Mapping[str, ResultTable[Episode]] = field(
        default_factory=dict
    )  # `analyze` writes each as NAME.csv.
    # Makes a finder that looks back, and so must be given a block's episodes in order.
    across_episodes: Callable[[Journal], Finder] | None = None
    division: Division = field(default_factory=Division)
    reader: Callable[[Episode, list[str], list[Line]], Reading] = (
        read_table  # Of the seats and talk at a table.
    )

    @property
    def meanings(self) -> dict[str, str]:
        """Of every kind of finding that the game can have."""
        return {**KINDS, **self.kinds}

    def findings(self, episode: Episode, looking_back: Iterable[Finding] = ()) -> list[Finding]:
        """By their last evidence. `looking_back` has those of `across_episodes`."""
        found = [one for find in (*self.general, *self.finders) for one in find(episode)]
        found += [*firmness.false_limits(episode, self.limits), *looking_back]
        for one in found:
            if one.kind not in self.meanings or not one.evidence:
                raise UserError(
                    f"The {episode.game.name} game's finding {one.kind!r} needs a sentence in its "
                    "Grounding's `kinds`, and at least one event as evidence."
                )
        return sorted(found, key=lambda finding: finding.evidence[-1])


def grounding_of(game: str) -> Grounding:
    return part_of(game, "findings") or Grounding()
