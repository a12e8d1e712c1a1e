"""An event's form makes a study file, which the study's own models judge."""

import pytest

from dealhall.base.errors import UserError
from dealhall.hall.events import folders
from dealhall.hall.events.form import with_form
from dealhall.hall.events.outline import Outline
from dealhall.study.loading import load_study


def saved(folder, game, *forms):
    """The study as `dealhall serve` reads it after each form was sent in turn, and its outline."""
    folders.write_tables(folder, folders.games_for_people()[game])
    outline = Outline(**folders.check(None, str(folder), False))
    for form in forms:
        sent = {name: value if isinstance(value, list) else [str(value)] for name, value in form.items()}
        folders.write_tables(folder, with_form(folders.read_tables(folder), outline, sent))
        outline = Outline(**folders.check(None, str(folder), False))
    return load_study(folder / "study.toml", seed=1).study, outline


@pytest.mark.parametrize("game", ["allocation", "bargain", "committee"])
def test_a_form_that_is_sent_as_it_came_is_the_built_in_study(game, tmp_path):
    _, outline = saved(tmp_path, game)
    form = outline.values | {f"bots_{n}": ["", *side.bots] for n, side in enumerate(outline.sides)}
    assert saved(tmp_path, game, form) == (load_study(f"{game}-live", seed=1).study, outline)


def test_each_field_reaches_its_key(tmp_path):
    form = {
        "title": "  Class\n 7 ",
        "people_1": 0,
        "bot_seats_1": 1,
        "bots_1": ["", "linear", "micro"],
        "stand_in_0": "conceder",
        "blocks": 3,
        "pacing": "turns",
        "move_seconds": "45.5",
        "alone": "yes",
        "consent": "Say \"yes\".\r\n\x1b\\n ''' 同意",
        "pay_currency": "EUR",
        "pay_show_up": "2.50",
        "pay_rate": ".00001",
        "pay_episodes": "one",
        "id_parameters": "name",
    }
    study, outline = saved(tmp_path, "bargain", form)
    (condition,), people = study.conditions, study.people
    assert {role: list(names) for role, names in condition.roster.items()} == {
        "Candidate": ["class"],
        "Recruiter": ["linear", "micro"],
    }
    assert (condition.blocks, condition.episodes, condition.rules["pacing"]) == (3, 1, "turns")
    assert (study.hub.move_seconds, people.alone, people.needs_id) == (45.5, True, False)
    assert people.consent == "Say \"yes\".\n\\n ''' 同意"
    assert people.stand_in["Candidate"] == "bargain.conceder"
    paid = {"currency": "EUR", "show_up": 2.5, "rate": 1e-5, "episodes": "one"}
    assert people.pay.model_dump(exclude_defaults=True) == paid
    assert (outline.values["title"], outline.values["pay_rate"]) == ("Class 7", "0.00001")
    assert saved(tmp_path, "bargain", form, outline.values)[0] == study


def test_sides_may_have_rates_of_their_own_and_pay_can_be_taken_back(tmp_path):
    paid = {"pay_currency": "GBP", "pay_rate": "0.01", "rate_1": "0.02"}
    assert saved(tmp_path, "bargain", paid)[0].people.pay.rate == {"Candidate": 0.01, "Recruiter": 0.02}
    same = {"pay_rate": "0.03", "rate_0": "", "rate_1": ""}
    assert saved(tmp_path, "bargain", paid, same)[0].people.pay.rate == 0.03
    assert saved(tmp_path, "bargain", paid, {"pay_currency": ""})[0].people.pay is None


def test_a_rate_that_would_pay_nobody_is_refused(tmp_path):
    paid = {"pay_currency": "GBP", "pay_rate": "0.01", "rate_1": "0.02"}
    with pytest.raises(UserError, match="Rate: It would pay nobody"):  # Saving gave each side its own.
        saved(tmp_path, "bargain", paid, {"pay_rate": "0.02"})
    study, _ = saved(tmp_path, "bargain", paid, {"pay_rate": "0.05", "rate_0": ""})
    assert study.people.pay.rate == {"Candidate": 0.05, "Recruiter": 0.02}
    with pytest.raises(UserError, match="Rate for Recruiter: No seat"):
        saved(tmp_path, "bargain", paid | {"people_1": 0, "bot_seats_1": 1})


def test_seats_for_bots_are_filled_with_copies(tmp_path):
    study, outline = saved(tmp_path, "committee", {"people_0": 1, "bot_seats_0": 2, "people_2": 0})
    assert study.conditions[0].seats == {"general": 3, "hard_bargainer": 1}
    assert study.conditions[0].name != "one_blocker"
    assert list(study.conditions[0].roster["general"]) == ["people", "general-1", "general-2"]
    assert [(side.people, side.bot_seats) for side in outline.sides] == [(1, 2), (1, 0), (0, 0)]


@pytest.mark.parametrize(
    ("form", "words"),
    [
        ({"move_seconds": "0"}, "Seconds for a move: It must be above 0, not 0."),
        ({"blocks": "1,5"}, "Parts: It must be a whole number, not '1,5'."),
        ({"exchanges": "nan"}, "Exchanges of talk before choosing: It must be a whole number"),
        ({"blocks": "51"}, "Rounds: An event here has at most 200 in all its parts, not 204."),
        ({"pay_show_up": "3"}, "Pay: Choose a currency."),
        ({"pay_currency": "USD", "pay_show_up": "1.005"}, "Fee for taking part: A sum of money has"),
        (
            {"pay_currency": "USD", "pay_rate": 1, "pay_floor": 2, "pay_cap": 1},
            "Pay: “Most pay for results” must not be below “Least pay for results”.",
        ),
        ({"people_0": 0, "bot_seats_0": 2}, "Who sits where: At least one seat must be for people."),
        ({"people_0": 1}, "Who sits where: "),
        ({"people_0": "-1"}, "Who sits where: The seats for buyer must be whole numbers from 0 to 24."),
        ({"bots_0": ["llm"]}, "Who sits where: There is no house bot 'llm' for buyer."),
        ({"stand_in_0": "agent.py:Mine"}, "Who sits where: There is no house bot 'agent.py:Mine'"),
        ({"start": "never"}, "A market starts: 'never' is not one of the choices."),
        ({"title": " "}, "Title: It must have 1 to 100 characters."),
    ],
)
def test_a_mistake_is_told_in_the_forms_words(form, words, tmp_path):
    with pytest.raises(UserError) as refusal:
        saved(tmp_path, "allocation", form)
    assert str(refusal.value).startswith(words)


def test_a_case_that_would_hold_up_every_event_is_refused(tmp_path):
    def checked(issues, form):
        rows = (f"I{issue},o{option},{option},{-option}" for issue in range(issues) for option in range(5))
        (tmp_path / "case").mkdir(exist_ok=True)
        (tmp_path / "case/a.csv").write_text("\n".join(["issue,option,A,B", *rows, "No deal,,0,0"]))
        tables = folders.games_for_people()["bargain"] | {"rules": {"scenarios": "case/a.csv"}}
        folders.write_tables(tmp_path, tables)
        outline = Outline(**folders.check(None, str(tmp_path), True))
        folders.write_tables(tmp_path, with_form(folders.read_tables(tmp_path), outline, form))
        return folders.check(None, str(tmp_path), False)

    market = {"people_0": ["3"], "people_1": ["3"]}
    assert checked(8, {}) and checked(7, market)  # 390,625 deals, and six times 78,125.
    for issues, form in ((9, {}), (8, market)):
        with pytest.raises(UserError, match=r"'a' is too large .* 500,000 deals"):
            checked(issues, form)
