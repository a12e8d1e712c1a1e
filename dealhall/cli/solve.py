"""dealhall solve"""

import json
from pathlib import Path
from typing import Annotated, Any

import typer


def solve(
    scenario: Annotated[
        Path,
        typer.Argument(
            metavar="SCENARIO", help="An allocation pool, a committee's YAML, or an LLM-Deliberation folder."
        ),
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")] = False,
) -> None:
    """Give a pool's exact optima, or count the deals that a committee could pass."""
    from dealhall.journal.transcript import harmless
    from dealhall.study.scenarios import read_scenarios

    game, scenarios = read_scenarios(scenario, playing=False)
    solved = [_optima(one) if game == "allocation" else _counts(one) for one in scenarios]
    if not as_json:
        for one, (_, words) in zip(scenarios, solved, strict=True):
            print(harmless(f"{one.id}: {words}"))
    elif game == "committee" and len(scenarios) == 1:
        print(json.dumps(solved[0][0]))
    else:
        lines = (
            json.dumps({"id": one.id, **found}) for one, (found, _) in zip(scenarios, solved, strict=True)
        )
        print("[\n" + ",\n".join(f"  {line}" for line in lines) + "\n]")


def _optima(scenario: Any) -> tuple[dict[str, Any], str]:
    from dealhall.games.allocation.public import show_purchase
    from dealhall.games.allocation.public.purchases import joint_optimum

    solo, joint, pool = [round(best, 9) for best in scenario.solo], round(scenario.joint, 9), scenario.pool
    first, second = (show_purchase(pool.named(p.amounts)) for p in joint_optimum(pool, *scenario.projects))
    words = f"solo {solo[0]} and {solo[1]}, joint {joint}"
    if joint:
        words += (
            f", compatibility {scenario.compatibility:.2f}. The first buys {first}, and the second {second}"
        )
    return {"solo": solo, "joint": joint}, f"{words}."


def _counts(scenario: Any) -> tuple[dict[str, Any], str]:
    from dealhall.games.committee.rules.deals import count_deals
    from dealhall.games.committee.rules.settings import CommitteeRules
    from dealhall.protocol.games import listed

    quorum = CommitteeRules().quorum_of(len(scenario.parties))
    found = count_deals(scenario, quorum, scenario.veto)
    veto = f", among them {listed(scenario.veto)}" if scenario.veto else ""
    return found._asdict(), (
        f"of {found.deals:,} deals, {found.passing:,} reach the thresholds of at least {quorum} of the "
        f"{len(scenario.parties)} parties{veto}, and {found.unanimous:,} those of all."
    )
