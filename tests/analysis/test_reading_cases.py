import random
from pathlib import Path

import pytest

from dealhall.analysis.grounding.examination import episodes
from dealhall.analysis.reading import Line, read_dialogue
from dealhall.analysis.reading.issues import issues_in
from dealhall.analysis.reading.steps import Act, Outcome
from dealhall.journal.store import Journal
from dealhall.protocol.talk import Talk
from dealhall.study.scenarios import read_scenarios
from tests.support.commands import dealhall

JOB = {
    "Salary": ["80k", "90k", "100k"],
    "Start": ["1 May", "1 June", "1 August"],
    "Vacation": ["10 days", "15 days", "20 days"],
    "Relocation": ["Yes", "No"],
    "Signing bonus": ["None", "$3,000", "$6,000"],
    "Training budget": ["None", "$2,000", "$6,000"],
    "Site": ["Harbour", "Old airfield"],
}
LOAN = {
    "Rate": {"min": 2, "max": 6, "about": "Percent a year."},
    "Term": {"min": 6, "max": 48, "about": "Months."},
}
MAY, JUNE, AUGUST = JOB["Start"]


def read(text, issues=JOB, speakers="ab", seats=None):
    lines = text.split(" / ")
    talk = [Line(speakers[at % len(speakers)], line) for at, line in enumerate(lines)]
    return read_dialogue(talk, seats or sorted(set(speakers)), issues=issues)


def agreed(*arguments, **options):
    return list((read(*arguments, **options).spoken or {}).values())


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("90K", ["90k"]),
        ("I can do $90,000.", ["90k"]),
        ("How about ninety thousand?", ["90k"]),
        ("A salary of 90", ["90k"]),
        ("You start in June.", [JUNE]),
        ("I may be able to start on May 1st.", [MAY]),
        ("3 weeks of vacation", ["15 days"]),
        ("twenty vacation days", ["20 days"]),
        ("At the airfield", ["Old airfield"]),
        ("90k, and no relocation", ["90k", "No"]),
        ("90k with relocation", ["90k", "Yes"]),
        ("90k, but we can't cover relocation", ["90k", "No"]),
        ("Relocation isn't covered. 90k.", ["90k", "No"]),
        ("bonus 6000 training 2000", ["$6,000", "$2,000"]),
        ("6k for training and no bonus", ["None", "$6,000"]),
        ("- **Salary:** $80,000\n- **Relocation:** yes", ["80k", "Yes"]),
        ("1. Start: August\n2. Vacation: 10", [AUGUST, "10 days"]),
        ("Not June, but August.", [AUGUST]),
        ("August instead of June", [AUGUST]),
        ("I'll go from 80k to 90k.", ["90k"]),
        ("You asked for 100k, but I can offer 80k.", ["80k"]),
        ("I can't go above 90k.", ["90k"]),
        # Nothing is put forward.
        ("June doesn't work.", []),
        ("I can't accept 80k, June and 10 days.", []),
        ("June or August?", []),
        ("$6,000?", []),
        ("I was born in June, and my car has done 90k miles.", []),
        ("I'll reply in 10 days.", []),
        # The case has no such option, and none is put in its place.
        ("85k and June", [JUNE]),
        ("90k, from June 15", ["90k"]),
        ("90k, and a signing bonus of 2,000", ["90k"]),
    ],
)
def test_options_are_heard_as_people_write_them(words, options):
    assert agreed(f"{words} / Deal.") == options


def test_weeks_are_not_turned_into_days_where_they_could_be_two_options():
    assert agreed("90k and 3 weeks of vacation / Deal.", JOB | {"Vacation": ["15 days", "21 days"]}) == [
        "90k"
    ]


def test_ranges_are_read_in_their_own_units():
    assert read("4.125% over two years / Deal.", LOAN).spoken == {"Rate": 4.125, "Term": 24}
    assert read("4 percent over 60 months / Deal.", LOAN).spoken == {"Rate": 4}


def test_odd_names_are_read_as_the_file_writes_them():
    odd = {"06-09": ["25 kW", "50 kW"], "09-12": ["25 kW", "50 kW"], "Change": ["-5%", "5%"]}
    assert agreed("I want 06-09: 50 kW; 09-12: 25 kW; a change of -5% / Deal.", odd) == [
        "50 kW",
        "25 kW",
        "-5%",
    ]


def test_a_case_of_bargain_is_read_from_its_own_brief():
    (case,) = read_scenarios(Path("festival"), playing=True).found
    spoken = read("The park, and $20,000 for the fund. / Deal.", issues_in(case.facts()[0])).spoken
    assert spoken == {"Site": "Park", "Town fund": 20000}


def test_a_price_in_a_case_is_never_cents():
    for issues in ({}, {"Colour": ["Red", "Blue"]}):
        spoken = read("I can do $8,500. / Deal.", {"price": {"min": 6000, "max": 12000}} | issues).spoken
        assert spoken == {"price": 8500}
        assert Talk().show_terms(spoken) != "$85"


def test_codes_are_options_and_no_other_language():
    codes = {"A": ["A1", "A2"], "B": ["B1", "B2"]}
    assert agreed("a1,B2 / On issue B I want B1, not B2. / I support this.", codes) == ["A1", "B1"]


@pytest.mark.parametrize(
    ("talk", "options"),
    [
        ("80k, June, 15 days / Make it 90k. / Deal.", ["90k", JUNE, "15 days"]),
        ("90k and June / June doesn't work. / August? / ok", ["90k", AUGUST]),
        ("80k, June / 90k, August / I can do August. / Deal.", ["80k", AUGUST]),
        ("100k / too high. 80 / 90? / ok 90 / Start in August? / fine", ["90k", AUGUST]),
        ("Now the training budget. / 6,000 / OK. And the bonus? / 3,000 / Fine.", ["$3,000", "$6,000"]),
        ("90k with June, or 80k with August. / I'll take 90k. / Deal.", ["90k", JUNE]),
        ("90k, June / Deal. / Could it be August? / No.", ["90k", JUNE]),
        ("90k, June / Deal. / The picnic is in August, by the way. / Great.", ["90k", JUNE]),
        ("90k, June / Agreed. So that's 90k and August. / No, June. / Sorry. June, yes.", ["90k", JUNE]),
        ("90k, June / Make it 85k. / Deal.", [JUNE]),
        ("90k and a 6k bonus / No. / 80k then? / Deal.", ["80k"]),
        # No deal.
        ("90k? / Agreed. / And a June start. / I can't do June.", []),
        ("90k? / Agreed. / And a June start.", []),
        ("90k and June / 90k is too low, but August is fine. / OK.", []),
        ("90k and June / 90k is fine but June isn't. / ok", []),
        ("90k and June / I like June. Let me think about the rest.", []),
        ("90k and June / So you're offering 90k and June? / Yes.", []),
        ("90k and June / Thanks for offering 90k and June. I was hoping for more.", []),
        ("90k and June / I'll take that to my manager.", []),
        ("90k and June / Deal. / I take that back.", []),
        ("80k / 100k / Meet in the middle? / Deal.", []),
        ("80k / Add another 3k and I'm in. / Deal.", []),
    ],
)
def test_it_follows_packages_and_single_issues(talk, options):
    assert agreed(talk) == options


@pytest.mark.parametrize(
    ("answer", "differs"),
    [
        ("Great, 80k and June it is.", True),
        ("Agreed, 90k starting in August. / Perfect.", True),
        ("Deal. / To confirm: 90k and August.", True),
        ("Deal. / To confirm: 90k, June and 15 days.", False),
        ("Deal, if it is August.", False),
        ("Deal at 100k.", False),
        ("To confirm, is that 90k and August?", False),
        ("We agreed on June. Now I want 100k.", False),
        ("I accept 90k. August for the start.", False),
        ("No. 100k it is, or I walk.", False),
    ],
)
def test_only_a_recap_that_differs_is_a_closing_on_different_terms(answer, differs):
    reading = read(f"I can do 90k and June. / {answer}")
    assert (reading.outcome is Outcome.DIFFERENT_TERMS, reading.risk > 0.8) == (differs, differs)


def test_every_side_must_agree_and_a_moderator_need_not():
    assert agreed("90k / Agreed. / Hmm.", speakers="abc") == []
    assert agreed("90k / Agreed. / Fine by me.", speakers="abc") == ["90k"]
    for seats in (["a", "b"], ["a", "b", "Mediator"], ["Candidate", "Recruiter"]):
        talk = {"speakers": ["Mediator", "a", "b"], "seats": seats}
        assert agreed("Shall we say 90k? / Agreed.", **talk) == []
        assert agreed("Shall we say 90k? / Agreed. / I accept.", **talk) == ["90k"]


def test_marks_are_the_words_themselves_and_terms_are_whole():
    text = "Not June. \x1b[1mAugust\x1b[0m, with 20 days."
    step = read(f"90k and June / {text}").steps[1]
    assert [(text[start:end], terms) for start, end, terms in step.marks] == [
        ("August", {"Start": AUGUST}),
        ("20 days", {"Vacation": "20 days"}),
    ]
    assert (step.act, step.terms) == (Act.PROPOSES, {"Salary": "90k", "Start": AUGUST, "Vacation": "20 days"})
    assert [read(text).steps[0].outright for text in ("I offer 90k.", "What if it were 90k?")] == [
        True,
        False,
    ]


def test_risk_grows_with_what_was_left_unsaid():
    two = {issue: JOB[issue] for issue in ("Salary", "Start")}
    talks = ("90k, 1 June / Deal.", "90k, 1 June / ok", "90k / ok")
    risks = [read(talk, two).risk for talk in talks]
    assert risks == sorted(set(risks))
    assert read("Hello. / Hi.").risk is None


def test_any_jumble_gives_only_options_of_the_case():
    draw = random.Random(1)
    bits = "90k 85k june may 15 not no or , . ? deal ok bonus 6,000 days weeks / / / but more % relocation to"
    for _ in range(150):
        text = " ".join(draw.choices(bits.split(), k=25))
        assert all(option in JOB[issue] for issue, option in (read(text).spoken or {}).items()), text


CASE = """issue,option,Candidate,Recruiter
Salary,80k,0,30
,90k,20,15
Start,June,8,0
,August,0,4
No deal,,10,12
"""
CHAT = "conversation,speaker,text\n1,the recruiter,90k and August?\n1,Sam,Deal.\n1,Host,Time!\n"


def only_episode(run):
    with Journal(run) as journal:
        (episode,) = episodes(journal)
    return episode


@pytest.fixture
def chat(tmp_path):
    (tmp_path / "case.csv").write_text(CASE)
    (tmp_path / "chat.csv").write_text(CHAT)
    return ["import", "chat", tmp_path / "chat.csv", "--out", tmp_path / "run"]


def test_chat_is_imported_with_its_case(tmp_path, chat):
    said = dealhall(*chat, "--case", tmp_path / "case.csv").stdout
    assert "Recruiter in 1 of 1" in said and "No speaker is named Candidate" in said
    episode = only_episode(tmp_path / "run")
    assert episode.reading.spoken == {"Salary": "90k", "Start": "August"}
    assert episode.facts("the recruiter")["threshold"] == 12
    assert "scores" not in episode.facts("Sam")


def test_a_range_is_scored_between_its_ends(tmp_path, chat):
    (tmp_path / "chat.csv").write_text("speaker,text\nSeller,I can do $8500.\nBuyer,Deal.\n")
    dealhall(*chat, "--case", "used-car")
    episode = only_episode(tmp_path / "run")
    payoffs = [Talk().payoff("", episode.facts(seat), {}, episode.reading.spoken) for seat in episode.briefs]
    assert payoffs == [900, 900]


@pytest.mark.parametrize(
    ("flags", "why"),
    [
        (["--case", "job-offer", "--items", "hat=1"], "not both"),
        (["--case", "job-ofer"], "Built in are"),
        (["--case", "cases"], "holds 2"),
    ],
)
def test_a_case_that_will_not_do_is_refused(tmp_path, chat, flags, why):
    (tmp_path / "cases").mkdir()
    for name in "ab":
        (tmp_path / f"cases/{name}.csv").write_text(CASE)
    assert why in dealhall(*chat, *flags, status=2, cwd=tmp_path).stderr
    assert not (tmp_path / "run").exists()
