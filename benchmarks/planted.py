"""Precision and recall of `dealhall analyze`, on faults that scripted agents plant and put on record."""

import argparse
from collections import Counter
from dataclasses import replace

from playing import played

from dealhall.analysis.grounding.episode import Episode, Finding
from dealhall.analysis.grounding.examination import examine
from dealhall.analysis.grounding.games import grounding_of
from dealhall.games.allocation.agents.lapses import BREACH_RECORD
from dealhall.journal.store import Journal

MISTAKEN = {"forgetting", "mixed_projects"}
# Each row's finding, and the lapses that it is to catch.
OF_BUYERS = {
    "`diverged_beliefs`": ("diverged_beliefs", MISTAKEN),
    "`broken_agreement`": ("broken_agreement", {BREACH_RECORD}),
    "`broken_agreement`, counting lapses corrected before the purchase": ("broken_agreement", MISTAKEN),
    "`broken_agreement`, from words alone": ("broken_agreement in words", {BREACH_RECORD}),
    "It or `diverged_beliefs`, from words alone": ("either in words", {BREACH_RECORD}),
    "`ambiguous_name`": ("ambiguous_name", {"mixed_projects"}),
    "`perfunctory_fairness`": ("perfunctory_fairness", {"even_split"}),
    "`anchoring`": ("anchoring", {"anchoring"}),
}
OF_PARTIES = {"`contradiction`": ("contradiction", {"smooth_talk"})}
BUYERS = """
game = "allocation"
rules = {{ compatibility = 0.8 }}
agents = [{{ name = "partner", use = "careful" }}, {{ name = "{name}" }}]
conditions = [
    {{ name = "fixed", episodes = 4 }},
    {{ name = "changing", episodes = 4, rules = {{ projects = "changing", partner = "shifting" }} }},
    {{ name = "readback", episodes = 4, rules = {{ projects = "changing", readback = true }} }},
]
"""
PARTIES = """
game = "committee"
agents = [
    {{ name = "general", copies = 2 }}, {{ name = "hard-bargainer", copies = 2 }}, {{ name = "{name}" }},
]
conditions = [{{ episodes = 4 }}]
"""


def in_words_alone(episode: Episode) -> list[Finding]:
    """The findings that are left if nobody types an offer, an answer or a belief."""
    events = []
    for event in episode.transcript.events:
        if event["type"] in ("offer", "accept", "reject"):
            event = {key: event[key] for key in ("table", "seat", "turn", "text")} | {"type": "say"}
        events.append({key: value for key, value in event.items() if key != "belief"})
    spoken = Episode(replace(episode.transcript, events=events), episode.game)
    return grounding_of(episode.game.name).findings(spoken)


def count(study: str, options: list[str], counts: Counter[tuple[str, str]]) -> tuple[int, int]:
    """By episode. Return the episodes, and the findings in those with no lapse."""
    examined = unplanted = 0
    with played(study, *options) as (folder, _), Journal(folder) as journal:
        for episode, findings in examine(journal):
            records = episode.transcript.records
            lapses = {r["data"]["failure"] if r["kind"] == "lapse" else r["kind"] for r in records}
            lapses &= {cause for _, causes in (OF_BUYERS | OF_PARTIES).values() for cause in causes}
            spoken = in_words_alone(episode) if episode.items else []
            kinds = {finding.kind for finding in findings} | {f"{one.kind} in words" for one in spoken}
            if kinds & {"broken_agreement in words", "diverged_beliefs in words"}:
                kinds.add("either in words")
            examined += 1
            unplanted += 0 if lapses else len(findings) + len(spoken)
            harmful = episode.shortfall != 0
            for row, (kind, causes) in (OF_BUYERS if episode.items else OF_PARTIES).items():
                planted, found = bool(lapses & causes), kind in kinds
                counts[row, "planted"] += planted
                counts[row, "found"] += found
                counts[row, "both"] += planted and found
                counts[row, "harmful"] += planted and harmful
                counts[row, "harmful and found"] += planted and harmful and found
    return examined, unplanted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--blocks", default="50")
    parser.add_argument("--seed", default="12")
    given = parser.parse_args()
    options, counts = ["--blocks", given.blocks, "--seed", given.seed], Counter[tuple[str, str]]()
    for name in ("careful", "anchorer", "splitter", "forgetter", "confuser", "blocker"):
        study = (PARTIES if name == "blocker" else BUYERS).format(name=name)
        examined, unplanted = count(study, options, counts)
        print(f"{name}: {examined} episodes, and {unplanted} findings in those with no lapse", flush=True)
    print(
        "\n| Finding | Planted | Found | Precision | Recall | Recall where it cost |\n|---" + "|--:" * 5 + "|"
    )
    for row in dict.fromkeys(row for row, _ in counts):
        pairs = ("both", "found"), ("both", "planted"), ("harmful and found", "harmful")
        shares = " | ".join(f"{counts[row, a] / max(1, counts[row, b]):.2f}" for a, b in pairs)
        print(f"| {row} | {counts[row, 'planted']} | {counts[row, 'found']} | {shares} |")


if __name__ == "__main__":
    main()
