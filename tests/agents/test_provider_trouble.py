"""A provider's trouble is never the model's score: one seat, in this process, against a failing server."""

import asyncio
import json

import pytest

from dealhall.agents.agent import Forfeit
from dealhall.agents.llm import asking, calling
from dealhall.agents.llm.negotiator import LanguageModel
from dealhall.agents.llm.responses import Unusable
from dealhall.broker.halting import tokens_in
from tests.agents.test_replies import table
from tests.support.model_server import ModelServer, completion, failure, is_trial

LEAVE = json.dumps({"move": "leave"})
FLAGGED = "A FLAGGED SENTENCE about context length and response_format"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(calling, "_FIRST_WAIT", 0.001)
    with ModelServer() as found:
        yield found


class Seat:
    """It keeps its records, and is handed them back after a restart, as by a hub."""

    def __init__(self, server, **options):
        self.options = server.agent(options=options)["options"]
        self.journal = []

    def play(self, moves=1, text="", first=1):
        """The outcome of each move, in a new process, until one halts the run."""

        async def process():
            outcomes, agent = [], LanguageModel(**self.options)
            for number in range(first, first + moves):
                at, start = table(text), len(self.journal)
                at.episode.number, at.episode.records = number, list(self.journal)
                at.episode._record = lambda n, kind, data: self.journal.append(
                    {"episode": n, "kind": kind, "data": data}
                )
                try:
                    outcomes.append((await agent.decide(at))["type"])
                except Forfeit:
                    if any(record["kind"] == "halt" for record in self.journal[start:]):
                        return [*outcomes, "halted"]
                    outcomes.append("failed")
            return outcomes

        with asyncio.Runner() as runner:
            try:
                return runner.run(process())
            finally:
                asking._failures.clear()
                while calling._endpoints:
                    runner.run(calling._endpoints.popitem()[1].close())

    def of(self, kind):
        return [record["data"] for record in self.journal if record["kind"] == kind]

    @property
    def tokens(self):
        return sum(map(tokens_in, self.journal))


def at_first(*answers):
    left = list(answers)
    return lambda body: None if is_trial(body) else left.pop(0) if left else LEAVE


def in_a_200(**body):
    return 200, body, {}


def broken(finish, **more):
    return in_a_200(choices=[{"message": {"content": '{"move": "accept"}'}, "finish_reason": finish, **more}])


GONE = {"code": 502, "message": "Upstream has gone."}
OUTAGES = [
    (broken("error", error=GONE), "Upstream has gone."),
    (broken("stop", error=GONE), "Upstream has gone."),
    (broken("error"), "finish_reason is error"),
    (broken("aborted"), "aborted"),
    (broken("insufficient_system_resource"), "insufficient_system_resource"),
    (in_a_200(choices=[]), "no choices"),
    (in_a_200(choices=None), "no choices"),
    (in_a_200(error=GONE), "Upstream has gone."),
    (in_a_200(error="Overloaded."), "Overloaded."),
    (in_a_200(error={"code": "429", "message": "Too many input tokens a minute."}), "a minute"),
    (failure(502, "The moderation service is down."), "is down"),
]


@pytest.mark.parametrize(("outage", "words"), OUTAGES)
@pytest.mark.full_size
def test_a_failure_inside_a_200_is_waited_out_or_halts_and_uses_no_attempt(server, outage, words):
    server.answer = at_first(*[outage] * 4)
    seat = Seat(server, attempts=1)
    assert seat.play() == ["leave"]
    assert [words in found["error"] for found in seat.of("model_outage")] == [True] * 4
    assert len(seat.of("model_call")) == 1
    server.answer = lambda body: outage
    seat = Seat(server, patience=0)
    assert seat.play() == ["halted"]
    (reason,) = seat.of("halt")
    assert (words in reason, "end in /v1" in reason, seat.of("model_call")) == (True, False, [])


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (in_a_200(error={"code": 400, "message": "The maximum context length is 8192."}), "a longer context"),
        (in_a_200(error={"code": "context_length_exceeded", "message": "No."}), "a longer context"),
        (in_a_200(error={"code": 400, "message": "Bad temperature."}), "Bad temperature"),
        (in_a_200(error={"code": 402, "message": "No credit."}), "No credit"),
        (failure(400, 'Unknown name "safety_settings": Cannot find field.'), "safety_settings"),
        (failure(403, "This key is revoked."), "key in OPENAI_API_KEY"),
    ],
)
def test_a_refusal_that_no_wait_would_mend_halts_at_once_and_stops_the_preflight(server, answer, advice):
    server.answer = lambda body: answer
    seat = Seat(server)
    assert seat.play(text="Hello.") == ["halted"]
    assert (advice in seat.of("halt")[0], len(server.asked) <= 2, seat.of("model_call")) == (True, True, [])
    with pytest.raises(Unusable, match=advice):
        LanguageModel.preflight(seat.options)


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        (completion(None, reasoning_content='{"ready": true}'), "in the reasoning field"),
        (completion(None, "length", reasoning_content="Hmm"), "Raise max_tokens"),
        (completion("Welcome to our proxy!"), "Welcome to our proxy"),
        (completion(None, refusal="I cannot."), "I cannot"),
        (failure(400, "Unknown parameter: content_filter."), "Unknown parameter"),
    ],
)
def test_the_preflight_checks_the_answer(server, answer, why):
    server.answer = lambda body: answer
    with pytest.raises(Unusable, match=why):
        LanguageModel.preflight(Seat(server).options)


def test_the_preflight_has_a_system_message_if_the_moves_have_one_and_forgives_a_bad_sample(server):
    samples = ["Hm."]

    def answer(body):
        if body["messages"][0]["role"] == "system":
            return failure(400, "System role not supported.")
        return samples.pop() if samples else None

    server.answer = answer
    with pytest.raises(Unusable, match="System role"):
        LanguageModel.preflight(Seat(server).options)
    LanguageModel.preflight(Seat(server, template={"text": "$brief $history $turn"}).options)
    assert samples == []


def details(reasoning):
    return {"completion_tokens_details": {"reasoning_tokens": reasoning}}


@pytest.mark.parametrize(
    ("usage", "tokens"),
    [
        ({"completion_tokens": 20, "total_tokens": 2020} | details(1900), 2020),
        ({"completion_tokens": 20, "total_tokens": 2020}, 2020),
        ({"completion_tokens": 20} | details(1900), 2020),
        ({"total_tokens": 2020}, 2020),
        ({"completion_tokens": 1920, "total_tokens": 2020} | details(1900), 2020),
        ({"completion_tokens": 20, "total_tokens": "many"} | details(True), 120),
    ],
)
def test_reasoning_counts_once_wherever_the_server_bills_it(server, usage, tokens):
    server.answer = lambda body: completion(LEAVE, usage={"prompt_tokens": 100} | usage)
    (seat := Seat(server)).play()
    assert seat.tokens == tokens


def test_tokens_that_a_failed_request_was_billed_count_too(server):
    server.answer = at_first(in_a_200(error=GONE, usage={"prompt_tokens": 100, "completion_tokens": 7}))
    (seat := Seat(server)).play()
    assert seat.tokens == 107 + 100


def counting(count):
    def answer(body):
        tokens = count(sum(len(message["content"]) for message in body["messages"]) // 4)
        reply = '{"ready": true}' if is_trial(body) else LEAVE
        return completion(reply, usage={"prompt_tokens": tokens, "completion_tokens": 1})

    return answer


@pytest.mark.parametrize("context", [200, 512, 1000, 1023])
def test_a_prompt_that_is_cut_in_silence_halts_the_run_and_its_reply_is_never_played(server, context):
    server.answer = counting(lambda tokens: min(tokens, context))
    seat = Seat(server)
    assert seat.play(text="word " * 750) == ["halted"]
    assert "OLLAMA_CONTEXT_LENGTH" in seat.of("halt")[0]
    assert (seat.of("model_call"), seat.tokens > 2 * context) == ([], True)
    server.answer = counting(lambda tokens: tokens)
    assert seat.play(text="word " * 750) == ["leave"]


@pytest.mark.parametrize("count", [lambda tokens: tokens // 2, lambda tokens: 1024])
def test_a_thrifty_tokenizer_or_a_made_up_count_is_no_cut_and_is_tested_only_once(server, count):
    server.answer = counting(count)
    seat = Seat(server)
    assert seat.play(3, text="word " * 750) == ["leave"] * 3
    assert 1 <= len(seat.of("model_check")) <= 2


FILTERS = [
    failure(403, "Your input was flagged.", {"code": 403, "metadata": {"flagged_input": FLAGGED}}),
    in_a_200(error={"code": 403, "message": "Flagged.", "metadata": {"flagged_input": FLAGGED}}),
    failure(400, "The response was withheld.", {"code": "content_filter"}),
    failure(400, "A wording that nobody has seen before."),
    failure(403, "Forbidden."),
    completion(None, "content_filter"),
    in_a_200(choices=[{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]),
]


@pytest.mark.parametrize("filtered", FILTERS)
def test_an_opponents_flagged_sentence_costs_no_move_and_halts_nothing(server, filtered):
    server.answer = lambda body: filtered if "FLAGGED" in str(body) else LEAVE
    seat = Seat(server, attempts=1, halt_after=2)
    assert seat.play(3, text=FLAGGED) == ["leave"] * 3
    calls = seat.of("model_call")
    assert [call["finish"] for call in calls] == ["content_filter", "stop"] * 3
    assert "them offers $1,900.00, saying (words withheld)" in calls[1]["messages"][1]["content"]
    assert calls[1]["structured"] == "schema"


def test_one_bad_sample_uses_up_one_attempt(server):
    more = {"code": "json_validate_failed", "failed_generation": FLAGGED}
    server.answer = at_first(failure(400, "Failed to generate JSON.", more))
    seat = Seat(server)
    assert seat.play() == ["leave"]
    first, second = seat.of("model_call")
    assert (first["reply"], first["estimated"], "not valid" in first["problem"]) == (FLAGGED, True, True)
    assert (second["attempt"], second["structured"]) == (2, "schema")


def test_a_refusal_is_journalled_as_one(server):
    server.answer = at_first(completion(None, refusal="I will not haggle."))
    seat = Seat(server, attempts=1)
    assert seat.play() == ["failed"]
    (call,) = seat.of("model_call")
    assert (call["finish"], call["refusal"]) == ("refusal", "I will not haggle.")


@pytest.mark.parametrize("nothing", [completion(None, reasoning_content=LEAVE), FILTERS[0]])
def test_a_server_that_falls_mute_halts_the_run_before_a_move_is_lost(server, nothing):
    server.answer = lambda body: nothing
    seat = Seat(server)
    assert seat.play(text="Hello.") == ["halted"]
    server.answer = at_first()
    assert seat.play(text="Hello.") == ["leave"]


@pytest.mark.parametrize(("text", "requests"), [("", 10), ("Hello.", 20)])
def test_moves_that_keep_failing_halt_the_run_and_a_resume_asks_afresh(server, text, requests):
    server.answer = lambda body: "Gibberish."
    seat = Seat(server)
    assert seat.play(100, text) == ["failed"] * 3 + ["halted"]
    assert (len(server.asked), "Gibberish" in seat.of("halt")[0]) == (requests, True)
    server.answer = at_first("Hm.", "Hm.", "Hm.")
    assert seat.play(1, text, first=4) == ["leave"]


def test_each_resume_gets_further_and_a_model_that_always_fails_can_be_measured(server):
    server.answer = lambda body: "Gibberish."
    seat = Seat(server, attempts=12)
    assert [seat.play() for _ in range(3)] == [["halted"], ["halted"], ["failed"]]
    assert Seat(server, halt_after=1000).play(5) == ["failed"] * 5


def test_a_model_that_often_fails_is_scored(server):
    server.answer = at_first(*(["Gibberish."] * 9 + [LEAVE]) * 2)
    assert Seat(server).play(8) == ["failed", "failed", "failed", "leave"] * 2


@pytest.mark.parametrize("bad", ["Gibberish.", "", completion(None, refusal="No.")])
def test_an_opponent_who_talks_the_model_into_failing_cannot_halt_the_run(server, bad):
    server.answer = lambda body: None if is_trial(body) else bad if "Fail" in str(body) else LEAVE
    assert Seat(server).play(8, "Fail now.") == ["failed"] * 8
