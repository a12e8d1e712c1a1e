"""What the results say of the game, beyond its payoffs."""

from collections.abc import Iterator

from dealhall.analysis.kit import GameResults, Results, Row, Section, Transcript, measure_section


class Gifts(GameResults):
    shares = ("share_offered", "accepted")

    def read(self, transcript: Transcript, previous: Row | None) -> Row:
        """An episode with no offer counts towards neither measure."""
        if not (offers := transcript.of_type("offer")):
            return dict.fromkeys(self.shares)
        pot, gift = transcript.of_type("brief")[0]["facts"]["pot"], offers[0]["terms"]["gift"]
        return {"share_offered": gift / pot, "accepted": bool(transcript.of_type("match"))}


def sections(results: Results) -> Iterator[Section]:
    about = "How much of the pot was offered, and how often the offer was taken."
    yield measure_section(results, "Gifts", about, ["share_offered", "accepted"])
