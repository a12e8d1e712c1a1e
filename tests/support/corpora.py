"""Small files of our own in the formats that `dealhall import` reads."""

import json

DEAL_OR_NO_DEAL = """\
2 2 3 2 1 0 YOU: both books for me , the rest for you ? <eos> THEM: sold <eos> YOU: <selection> \
item0=2 item1=0 item2=0 <eos> reward=4 agree 2 0 3 1 1 7
2 0 3 1 1 7 THEM: both books for me , the rest for you ? <eos> YOU: sold <eos> THEM: <selection> \
item0=0 item1=3 item2=1 <eos> reward=10 agree 2 2 3 2 1 0
1 4 2 3 2 0 THEM: the hats are mine then <eos> YOU: one apiece , yes <eos> THEM: <selection> \
item0=1 item1=1 item2=0 <eos> reward=7 disagree 1 0 2 4 2 1
1 0 2 4 2 1 YOU: the hats are mine then <eos> THEM: one apiece , yes <eos> YOU: <selection> \
item0=0 item1=2 item2=2 <eos> reward=10 disagree 1 4 2 3 2 0
1 5 1 5 4 0 YOU: i keep the lot <eos> THEM: never <eos> YOU: <selection> \
no agreement <eos> reward=no agreement agree 1 1 1 1 4 2
3 1 1 1 2 3 YOU: anybody home ? <eos> THEM: <selection> disconnect <eos> reward=disconnect agree 3 2 1 0 2 2
"""

# The same lines, as the tagged splits have them.
TAGGED = "".join(
    f"<input> {line[:11]} </input> <dialogue> {line[12 : line.index('<selection>')]}<selection> </dialogue> "
    f"<output> {output} </output> <partner_input> {line[-11:]} </partner_input>\n"
    for line, output in zip(
        DEAL_OR_NO_DEAL.splitlines(),
        (
            "item0=2 item1=0 item2=0 item0=0 item1=3 item2=1",
            "item0=0 item1=3 item2=1 item0=2 item1=0 item2=0",
            *(" ".join([f"<{tag}>"] * 6) for tag in ("disagree", "disagree", "no_agreement", "disconnect")),
        ),
        strict=True,
    )
)

CHAT = [
    ["conversation", "speaker", "text"],
    ["c1", "Zoë", "Two books for me, and the hats for you?"],
    ["c1", "Bo", 'Call it "done"; thanks.'],
    ["c2", "Ana", "I want a hat.\nJust one."],
    ["c2", "Bo", "No."],
]


def _message(agent, text, **task_data):
    return {"text": text, "task_data": task_data, "id": f"mturk_agent_{agent}"}


def _submit(agent, *quantities):
    mine = dict(zip(("Food", "Water", "Firewood"), quantities, strict=True))
    return _message(
        agent,
        "Submit-Deal",
        issue2youget={item: str(n) for item, n in mine.items()},
        issue2theyget={item: str(3 - n) for item, n in mine.items()},
    )


def _campers(*points):
    ranks = [("Food", "Water", "Firewood"), ("Firewood", "Water", "Food")]
    return {
        f"mturk_agent_{number}": {
            "value2issue": dict(zip(("High", "Medium", "Low"), ranked, strict=True)),
            "outcomes": {"points_scored": scored},
        }
        for number, ranked, scored in zip((1, 2), ranks, points, strict=True)
    }


def casino():
    haggled = [
        _message(1, "All the food and two waters would see us through."),
        _submit(2, 1, 2, 3),
        _message(1, "Reject-Deal", data="reject_deal"),
        _message(2, "Have it your way 🙂"),
        _submit(1, 3, 2, 0),
        _message(2, "Accept-Deal", data="accept_deal"),
    ]
    abandoned = [_message(2, "Nothing for you."), _message(1, "Walk-Away", data="walk_away")]
    return [
        {"dialogue_id": 41, "chat_logs": haggled, "participant_info": _campers(23, 19), "annotations": []},
        {"dialogue_id": 0, "chat_logs": abandoned, "participant_info": _campers(5, 5), "annotations": []},
    ]


def write_deliberation(folder):
    """A game of three parties, and a log of it in each layout. Return the game's folder and the logs'."""
    game, logs = folder / "pier", folder / "logs"
    (game / "scores_files").mkdir(parents=True)
    logs.mkdir()
    (game / "config.txt").write_text(
        "Builder,builder,p1,cooperative,m\nHarbour Office,office,p2,cooperative,m\n"
        "Anglers,fish,player,greedy,m\n"
    )
    for party, scores in {"builder": "9,0\n4,1\n6", "office": "2,5\n0,6\n7", "fish": "0,8\n3,3\n5"}.items():
        (game / "scores_files" / f"{party}.txt").write_text(scores)
    answers = [
        "<DEAL> A1,B1 </DEAL>",
        "Shorter, please. <DEAL>A2, B2</DEAL>",
        "Perhaps <DEAL>A1/A2, B1.5</DEAL>",
    ]
    whole = f"<SCRATCHPAD>That is 11.</SCRATCHPAD><ANSWER>{answers[1]}</ANSWER><PLAN>Hold out.</PLAN>"
    rounds = [
        {"agent": party, "prompt": "Speak.", "full_answer": full, "public_answer": answer}
        for party, full, answer in zip(
            ("Builder", "Harbour Office", "Anglers"), (answers[0], whole, answers[2]), answers, strict=True
        )
    ]
    older = {
        "rounds": list(zip(("Builder", "The harbour Office", "The Anglers"), answers, strict=True)),
        "plan": {"The harbour Office": ["Hold out."], "Builder": [""]},
        "voting_sessions": {"0": {"deal_suggestion": "Last word: <DEAL>A1,B2</DEAL>", "votes": []}},
    }
    (logs / "history1.json").write_text(json.dumps({"rounds": rounds}))
    (logs / "older1.json").write_text(json.dumps(older))
    return game, logs


def haggle(uuid, events, price=None, reward=0):
    """A CraigslistBargain record. An event is (agent, action, data), and agent 0 is the buyer."""
    item = {"Category": "bike", "Price": 120, "Title": "Blue tandem", "Description": [], "Images": []}
    kbs = [
        {"personal": {"Bottomline": None, "Role": role, "Target": target}, "item": item}
        for role, target in (("buyer", 84), ("seller", 120))
    ]
    return {
        "uuid": uuid,
        "scenario": {"uuid": "S_1", "kbs": kbs},
        "outcome": {"reward": reward, "offer": price and {"price": price, "sides": ""}},
        "events": [
            {
                "agent": agent,
                "action": action,
                "data": {"price": data, "sides": ""} if action == "offer" else data,
            }
            for agent, action, data in events
        ],
    }


def craigslist():
    talk = [(0, "message", "Would $99.95 buy the tandem?"), (1, "message", "It would.")]
    return [
        haggle("C_sold", [*talk, (0, "offer", 99.95), (1, "accept", None)], 99.95, reward=1),
        haggle("C_refused", [(1, "offer", 1200.0), (0, "reject", None)], 1200.0),
        haggle("C_left", [talk[0], (1, "quit", None)]),
        haggle("C_empty", []),
    ]


def api_log():
    """A request to a chat API, with a prompt, reasoning and a tool beside what is said."""
    call = {"id": "call_1", "type": "function", "function": {"name": "look_up", "arguments": "{}"}}
    return {
        "id": "c1",
        "messages": [
            {"role": "system", "content": "SECRET: go as low as $60."},
            {"role": "user", "content": [{"type": "text", "text": "$70 for the stool?"}]},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "name": "look_up", "tool_call_id": "call_1", "content": "SECRET: it cost $40."},
            {"role": "assistant", "content": "Make it $75.", "reasoning_content": "SECRET"},
        ],
    }


def slack_export():
    """The files of a Slack export, by their paths."""

    def post(user, second, text, **more):
        return {"type": "message", "user": user, "ts": f"17000000{second}.000100", "text": text, **more}

    return {
        "users.json": [
            {"id": "U1", "name": "ana", "profile": {"display_name": "", "real_name": "Ana Reis"}},
            {"id": "U3", "name": "system"},
        ],
        "channels.json": [{"id": "C1", "name": "desks"}],
        "integration_logs.json": [],
        "desks/2023-11-14.json": [
            post("U1", 10, "<@U1> has joined the channel", subtype="channel_join"),
            post("U2", 12, "<@U1> &lt;$90 &amp;lt; more, see <#C1>", user_profile={"real_name": "Bo"}),
            post("U1", 11, "<!here> <https://example.com/desk|this desk> is $100"),
        ],
        "desks/2023-11-15.json": [
            post("U1", 20, "$95 &amp; it's yours, <@U2>", subtype="thread_broadcast"),
            post("U2", 21, "", files=[{"name": "van.png"}]),
            post("USLACKBOT", 22, "Reminder: lunch"),
        ],
        "lamps/2023-11-14.json": [post("U3", 10, "Any lamps?"), post("U9", 11, "None.")],
    }


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(
            content if isinstance(content, str) else json.dumps(content), encoding="utf-8"
        )
    return folder
