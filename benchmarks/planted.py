"""Precision and recall of `dealhall analyze`, on faults that scripted agents plant and put on record."""

import argparse
from collections import Counter

from playing import played

from dealhall.analysis.grounding.examination import examine
from dealhall.journal.store import Journal

# Each lapse, with the findings that are to catch it.
EXPECTED = {
    "diverged_beliefs": {"forgetting", "mixed_projects"},
    "broken_agreement": {"forgetting", "mixed_projects"},
    "ambiguous_name": {"mixed_projects"},
    "perfunctory_fairness": {"even_split"},
    "anchoring": {"anchoring"},
}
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


def count(study: str, options: list[str], counts: Counter[tuple[str, str]]) -> tuple[int, int]:
    """By episode. Return the episodes, and the findings in those with no lapse."""
    examined = unplanted = 0
    with played(study, *options) as (folder, _), Journal(folder) as journal:
        for episode, findings in examine(journal):
            lapses = {r["data"]["failure"] for r in episode.transcript.records if r["kind"] == "lapse"}
            kinds = {finding.kind for finding in findings}
            examined += 1
            unplanted += 0 if lapses else len(findings)
            harmful = episode.shortfall != 0
            for kind, causes in (EXPECTED if episode.items else {"contradiction": {"smooth_talk"}}).items():
                planted, found = bool(lapses & causes), kind in kinds
                counts[kind, "planted"] += planted
                counts[kind, "found"] += found
                counts[kind, "both"] += planted and found
                counts[kind, "harmful"] += planted and harmful
                counts[kind, "harmful and found"] += planted and harmful and found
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
    for kind in dict.fromkeys(kind for kind, _ in counts):
        pairs = ("both", "found"), ("both", "planted"), ("harmful and found", "harmful")
        shares = " | ".join(f"{counts[kind, a] / max(1, counts[kind, b]):.2f}" for a, b in pairs)
        print(f"| `{kind}` | {counts[kind, 'planted']} | {counts[kind, 'found']} | {shares} |")


if __name__ == "__main__":
    main()
