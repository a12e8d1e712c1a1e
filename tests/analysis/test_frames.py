"""The frames that add a run up, against its result files and its outcomes."""

import json

import polars as pl
import pytest

from dealhall import UserError, open_run, run_study
from tests.support.commands import ROOT

KEPT = ROOT / "tests/journals/format-1"


def paid_by_deals(run):
    kept = run.deals.filter("kept").explode("seats", "agents", "roles", "payoffs")
    sums = kept.group_by("episode", "seats", "agents", "roles").agg(pl.col("payoffs").sum())
    return {row[:4]: pytest.approx(row[4]) for row in sums.rows()}


def paid(outcomes):
    return {row[:4]: row[4] for row in outcomes["episode", "seat", "agent", "role", "payoff"].rows()}


@pytest.mark.parametrize("name", ["summary", "comparisons", "measures"])
@pytest.mark.full_size
def test_a_frame_equals_its_result_file(allocation_run, name):
    frame = getattr(open_run(allocation_run), name)
    assert len(frame) and frame.equals(pl.read_csv(allocation_run / f"{name}.csv", schema=frame.schema))
    assert ",".join(frame.columns) == (allocation_run / f"{name}.csv").read_text().splitlines()[0]


def test_a_game_with_no_measures_has_an_empty_frame_and_a_run_with_no_leaderboard_says_so():
    measures = open_run(KEPT / "freight").measures
    assert measures.is_empty() and "ci_low" in measures.columns
    with pytest.raises(UserError, match="imported or a fork has no summary"):
        _ = open_run(KEPT / "imported").summary


def test_in_a_market_every_acceptance_is_a_deal_and_those_that_cleared_give_the_payoffs():
    run = open_run(KEPT / "freight")
    accepts = run.moves.filter(type="accept")
    assert run.deals["episode", "event", "turn"].equals(accepts["episode", "event", "turn"])
    assert run.deals["accepted_by"].explode().to_list() == accepts["seat"].to_list()
    assert all(
        {*deal["accepted_by"], deal["offered_by"]} == {*deal["seats"]} for deal in run.deals.to_dicts()
    )
    assert set(run.deals["fate"]) == {"kept", "released"}
    assert run.deals.filter(kept=False)["payoffs"].is_null().all()
    assert paid(run.outcomes.filter("matched")) == paid_by_deals(run)


@pytest.mark.full_size
def test_a_seat_that_keeps_two_deals_is_paid_each_ones_own_worth(tmp_path):
    agents = [{"name": "r", "roles": ["carrier"]}, {"name": "opt2", "roles": ["shipper"], "copies": 2}]
    study = {"game": "freight", "seed": 1, "rules": {"carrier_capacity": 2}, "agents": agents}
    run = run_study(study | {"conditions": [{"blocks": 2, "episodes": 2}]}, tmp_path)
    assert run.deals.filter("kept")["episode"].is_duplicated().any()
    assert paid(run.outcomes.filter("matched")) == paid_by_deals(run)


def test_an_agreement_that_a_purchase_departs_from_is_a_broken_deal(allocation_run):
    deals, episodes = open_run(allocation_run).deals, pl.read_csv(allocation_run / "episodes.csv")
    for fate, broken in (("broken", 1), ("kept", 0)):
        found = deals.filter(fate=fate)["episode"].to_list()
        assert found == episodes.filter(broken=broken)["episode"].to_list() != []


def test_under_votes_a_deal_is_a_proposal_that_passed(trust_run):
    run = open_run(trust_run)
    assert paid(run.outcomes.filter("matched")) == paid_by_deals(run) != {}
    offers = {(o["episode"], o["turn"] + 1): o for o in run.moves.filter(type="offer").to_dicts()}
    for deal in run.deals.to_dicts():
        offer = offers[deal["episode"], deal["turn"]]
        assert (deal["offered_by"], json.loads(deal["terms"])) == (offer["seat"], json.loads(offer["terms"]))
        assert len(deal["accepted_by"]) >= 3


def test_a_plan_that_pays_nothing_by_itself_has_no_payoffs():
    deals = open_run(KEPT / "duo").deals
    assert len(deals) and deals["payoffs"].is_null().all()
