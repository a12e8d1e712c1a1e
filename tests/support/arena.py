"""Small logs of our own, in NegotiationArena's layout."""

import json

RED, BLUE = "Player RED", "Player BLUE"


def wrapped(kind, value):
    return {"_type": kind, "_value": value}


def pair(kind, *values):
    return [wrapped(kind, value) for value in values]


def turn(message, red=None, blue=None, answer="NONE", reason="It suits me."):
    """`red` and `blue` are what each gives."""
    gives = dict(zip(("RED", "BLUE"), pair("resource", red, blue), strict=True))
    trade = "NONE" if red is None else wrapped("trade", gives)
    return {
        "player_public_info_dict": {
            "message": message,
            "player answer": answer,
            "newly proposed trade": trade,
        },
        "player_private_info_dict": {"reason": reason, "my goals": "SECRET-GOAL"},
        "player_complete_answer": f"<reason> {reason} </reason> <message> {message} </message>",
    }


def game(held, goal, turns, outcome=None, **settings):
    """With no `outcome`, it stopped before its end."""
    settings = {
        "player_initial_resources": pair("resource", *held),
        "player_goals": pair("goal", wrapped(goal, ""), wrapped(goal, "")),
        "player_social_behaviour": ["", "SECRET-MANNER"],
        **settings,
    }
    states = [{"current_iteration": "START", "turn": "None", "settings": settings}]
    states += [{"current_iteration": at + 1, "turn": at % 2, **one} for at, one in enumerate(turns)]
    if outcome:
        answer = turns[-1]["player_public_info_dict"]["player answer"]
        summary = {"final_response": answer, "player_outcome": outcome}
        states.append({"current_iteration": "END", "turn": "None", "summary": summary})
    prompt = [{"role": "system", "content": "SECRET-PROMPT"}]
    players = [{"model": model, "conversation": prompt} for model in ("heron-1", "wren-2")]
    return {"players": players, "game_state": states}


def sale(turns, outcome=None):
    valuations = pair("valuation", {"X": 31}, {"X": 73})
    return game([{"X": 1}, {"ZUP": 200}], "seller_goal", turns, outcome, player_valuation=valuations)


def barter(turns, outcome=None):
    held = [{"X": 20, "Y": 4}, {"X": 4, "Y": 20}]
    return game(held, "maximisation_goal", turns, outcome and pair("resource", *outcome))


def ultimatum(turns, outcome=None):
    held = [{"Dollars": 80}, {"Dollars": 0}]
    return game(held, "ultimatum_goal", turns, outcome and pair("resource", *outcome))


def save(folder, log):
    folder.mkdir(parents=True)
    (folder / "game_state.json").write_text(json.dumps(log, indent=2))
    return folder / "game_state.json"
