import asyncio
import socket
import threading
import time
import traceback
from email.utils import formatdate

import pytest

import notespan
from notespan.errors import EndpointError, UsageError
from notespan.llm.client import Pace, retry_after
from notespan.llm.endpoint import Endpoint
from notespan.options import Options
from tests.runs.corpus import NOTHING, SECRET, answer, note_text, number_in
from tests.scripted_server import DROP, Http, completion, error, question

NOTE = note_text(0)
GOOD = answer(NOTE)


@pytest.fixture
def extract(server):
    def call(texts=(NOTE,), **options):
        return list(notespan.extract_many(texts, "sdoh", **server.options | options))

    return call


def with_fields(reply, **fields):
    return Http(reply.body | fields)


def test_a_request_holds_only_what_every_model_takes(extract, server):
    extract()
    (body,) = server.requests
    assert body.keys() == {
        "model",
        "messages",
        "response_format",
        "store",
        "temperature",
    }
    assert (body["store"], body["temperature"], body["response_format"]["json_schema"]["strict"]) == (
        False,
        0,
        True,
    )


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (error(401, "invalid_api_key", NOTE, x_request_id="req_12345"), "refused the key.*req_12345"),
        (error(403), "refused the key"),
        (error(404, "model_not_found", NOTE), "no model 'scripted'"),
        (error(429, "insufficient_quota", NOTE), "used up"),
        (error(429, "project_spend_limit_exceeded"), "used up"),
        (error(429, "429", Retry_After=86400), "1,440 minutes"),
        (error(400, None, "Invalid parameter: 'response_format' is not supported"), "--instructor"),
        (completion(GOOD, prompt_tokens=1024), "silently truncates"),
    ],
)
def test_trouble_with_every_request_stops_the_run_at_once(extract, server, reply, cause):
    server.replies(reply)
    with pytest.raises(EndpointError, match=cause) as raised:
        extract(map(note_text, range(100)))
    assert len(server.requests) <= 8
    assert SECRET not in "".join(traceback.format_exception(raised.value))


def test_a_dead_server_stops_the_run(extract):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(EndpointError, match="Is the server running"):
            extract(base_url=f"http://127.0.0.1:{ours.getsockname()[1]}/v1")


def test_a_redirect_is_not_followed(extract, server):
    server.replies(error(307, Location=f"{server.url}/elsewhere"))
    with pytest.raises(EndpointError, match="redirects"):
        extract()
    assert len(server.requests) == 1


@pytest.mark.parametrize("trouble", [error(503), error(429), DROP, Http(b"<html>"), Http({"choices": []})])
def test_passing_trouble_is_retried_and_lasting_trouble_fails_the_note_alone(
    extract, server, trouble, monkeypatch
):
    monkeypatch.setattr("notespan.llm.client._LONGEST_BACKOFF", 0.001)
    server.replies(trouble, trouble, trouble, GOOD)
    assert len(extract()[0].events) == 1
    server.script = lambda request: trouble if NOTE in question(request) else GOOD
    assert [result.outcome for result in extract([NOTE, note_text(20)])] == ["failed", "ok"]


def test_an_error_that_quotes_the_note_is_not_taken_for_one_about_a_parameter(extract, server):
    server.replies(error(400, None, "Invalid input near: her temperature is fine, and she works in a store"))
    assert (extract()[0].outcome, len(server.requests)) == ("failed", 1)


def test_a_gateway_that_forbids_one_note_does_not_stop_the_run(extract, server):
    server.replies(GOOD, error(403), GOOD)
    results = extract(map(note_text, (0, 20, 40)), concurrency=1)
    assert [result.outcome for result in results] == ["ok", "failed", "ok"]


def test_a_filter_names_its_category(extract, server):
    verdicts = {"hate": {"filtered": False}, "self_harm": {"filtered": True, "severity": "medium"}}
    server.replies(
        Http({"error": {"code": "content_filter", "innererror": {"content_filter_result": verdicts}}}, 400)
    )
    (result,) = extract()
    assert (result.outcome, result.reason[-11:], len(server.requests)) == ("filtered", "(self_harm)", 1)


def test_a_filtered_request_is_tried_once_without_its_examples(extract, server):
    server.script = answer
    notespan.write_results(extract([note_text(1)]), "gold.jsonl")
    server.script = lambda request: error(400, "content_filter") if note_text(1) in str(request) else GOOD
    assert extract([notespan.Note("other", NOTE)], examples="gold.jsonl")[0].outcome == "ok"
    assert len(server.requests) == 3


def test_a_quota_of_so_many_requests_a_period_is_kept_to(extract, server):
    lock, granted = threading.Lock(), []

    def script(request):
        with lock:
            now = time.monotonic()
            if len(granted) >= 10 and (wait := granted[-10] + 0.3 - now) > 0:
                return error(429, "rate_limit_exceeded", retry_after_ms=wait * 1000)
            granted.append(now)
        return answer(request)

    server.script = script
    assert {result.outcome for result in extract(map(note_text, range(40)))} == {"ok"}
    assert len(server.requests) < 70


def test_the_limit_halves_once_for_a_burst_of_throttles_and_grows_back():
    async def limits():
        pace, sent = Pace(16, 1), time.monotonic()
        for _ in range(5):
            pace.throttled(sent, 0)
        halved = pace.limit
        for _ in range(200):
            pace.replied()
        return halved, pace.limit

    assert asyncio.run(limits()) == (8, 16)


def test_retry_after_in_each_form():
    assert retry_after({"retry-after-ms": "250", "retry-after": "1"}) == 0.25
    assert 58 < retry_after({"retry-after": formatdate(time.time() + 60, usegmt=True)}) <= 60
    assert retry_after({"retry-after": "soon"}) is None


def test_waiting_in_a_single_slots_queue_is_not_a_timeout(extract, server):
    slot = threading.Lock()

    def script(request):
        with slot:
            time.sleep(0.15)
            return answer(request)

    server.script = script
    assert {result.outcome for result in extract(map(note_text, range(8)), timeout=0.6)} == {"ok"}
    assert len(server.requests) == 8


def needing_a_repair(request):
    reply = completion(answer(request) if "not valid" in question(request) else "Sorry?")
    return with_fields(reply, timings={"predicted_ms": 1})


def test_a_notes_next_request_goes_before_the_next_notes_first(extract, server):
    server.script = needing_a_repair
    extract(map(note_text, range(6)), concurrency=1)
    assert list(map(number_in, server.requests)) == sorted([*range(6)] * 2)


@pytest.mark.parametrize("props", [Http({"total_slots": 1}), Http(b"<html>"), error(404)])
def test_llama_cpp_gets_no_more_requests_than_it_has_slots(extract, server, props):
    server.script, server.pages["/props"] = needing_a_repair, props
    assert {result.outcome for result in extract(map(note_text, range(30)))} == {"ok"}
    last = list(map(number_in, server.requests[-20:]))
    assert (last == sorted([*range(20, 30)] * 2)) == (props.body == {"total_slots": 1})


@pytest.mark.parametrize("reply", ['{"events": [{"trigger": "5\'10" tall"}]}', "- smoking\n- in 2000"])
def test_a_reply_that_is_nearly_json_never_passes_for_nothing_found(extract, server, reply):
    server.replies(reply, GOOD, reply)  # langextract#222, spacy-llm#464
    assert (len(extract()[0].events), extract()[0].outcome) == (1, "failed")


def test_the_servers_word_on_retrying_is_taken(extract, server):
    server.replies(error(400, x_should_retry="true"), error(500, x_should_retry="false"), GOOD)
    assert (extract()[0].outcome, len(server.requests)) == ("failed", 2)


def test_a_server_that_never_answers_stops_the_run(extract, server):
    server.script = lambda request: time.sleep(1) or DROP
    assert "in time" in extract(timeout=0.02)[0].reason
    with pytest.raises(EndpointError, match="answers none"):
        extract(map(note_text, range(20)), timeout=0.02, concurrency=2)


@pytest.mark.parametrize(
    "first",
    [
        with_fields(completion(GOOD), system_fingerprint="fp_ollama"),
        error(400, None, "Unrecognized request argument supplied: max_completion_tokens"),
    ],
)
def test_a_server_that_knows_only_max_tokens_gets_it(extract, server, first):
    server.replies(first, GOOD)
    extract([NOTE, note_text(20)], concurrency=1)
    assert server.requests[-1].keys() & {"max_tokens", "max_completion_tokens"} == {"max_tokens"}


def test_cache_marks_end_the_fixed_part_for_models_that_take_them(extract, server):
    def marked(body):
        return [
            index - len(body["messages"])
            for index, it in enumerate(body["messages"])
            if "breakpoint" in str(it)
        ]

    extract([NOTE, note_text(1)], model="gpt-5.6-sol")
    first, second = server.requests
    assert (marked(first), first["prompt_cache_options"]) == ([-2], {"mode": "explicit"})
    assert first["prompt_cache_key"] == second["prompt_cache_key"]
    extract(model="gpt-5.5")
    assert marked(server.requests[-1]) == []
    server.replies(with_fields(completion(GOOD), model="gpt-6-luna-2026-11-01"))
    extract([NOTE, note_text(20)], model="our-deployment", concurrency=1)
    assert list(map(marked, server.requests[-2:])) == [[], [-2]]
    server.replies(error(400, None, "Unknown parameter: 'prompt_cache_options'."), GOOD)
    assert (extract(model="gpt-6-luna")[0].outcome, marked(server.requests[-1])) == ("ok", [])


def test_a_note_that_the_server_truncates_is_read_in_parts(extract, server):
    def script(request):
        size = sum(len(message["content"]) for message in request["messages"]) // 4
        return completion(GOOD if SECRET in question(request) else NOTHING, prompt_tokens=min(size, 4096))

    server.script = script
    (result,) = extract([NOTE + " He is in no pain at all." * 440])
    assert (result.outcome, len(result.events)) == ("ok", 1)
    assert len(server.requests) > 1


@pytest.mark.parametrize("mode", ["tools", "json", "md-json"])
def test_instructor_words_the_request_and_leaves_the_note_as_it_is(extract, server, mode):
    pytest.importorskip("instructor")
    content = completion(GOOD).body["choices"][0]["message"]["content"]
    call = Http({"choices": [{"message": {"tool_calls": [{"function": {"arguments": content}}]}}]})
    server.replies(
        {"tools": call, "json": GOOD, "md-json": completion(f"Here:\n```json\n{content}\n```")}[mode]
    )
    note = NOTE + " BP {{ 120 }} {# x #}"
    assert len(extract([note], instructor=mode)[0].events) == 1
    (body,) = server.requests
    assert "json_schema" not in body.get("response_format", {})
    assert note in question(body)
    assert "additionalProperties" in str(body)


@pytest.mark.parametrize(
    ("options", "path", "header"),
    [
        ({}, "/openai/v1/chat/completions", ("Authorization", "Bearer azure")),
        (
            {"api_version": "2024-10-21"},
            "/openai/deployments/ours/chat/completions?api-version=2024-10-21",
            ("api-key", "azure"),
        ),
    ],
)
def test_azure_in_both_styles_with_a_key_or_entra(server, monkeypatch, options, path, header):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url.removesuffix("v1"))
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "azure")
    list(notespan.extract_many([NOTE], "sdoh", model="ours", **options))
    assert (server.calls[0][0], server.calls[0][1][header[0]]) == (path, header[1])
    identity = pytest.importorskip("azure.identity")
    tokens = iter(["first", "refreshed"])
    monkeypatch.setattr(identity, "DefaultAzureCredential", object)
    monkeypatch.setattr(identity, "get_bearer_token_provider", lambda *_: tokens.__next__)
    list(notespan.extract_many([NOTE, "Other."], "sdoh", model="ours", entra=True, concurrency=1, **options))
    sent = [(headers["Authorization"], headers["api-key"]) for _, headers in server.calls[1:]]
    assert sent == [("Bearer first", None), ("Bearer refreshed", None)]


@pytest.mark.parametrize(
    ("given", "url", "version"),
    [
        ("https://x.openai.azure.com", "https://x.openai.azure.com/openai/v1", None),
        ("https://x.services.ai.azure.com/openai/v1/", "https://x.services.ai.azure.com/openai/v1", None),
        (
            "https://x.openai.azure.com/openai/deployments/d/chat/completions?api-version=2025-01-01",
            "https://x.openai.azure.com/openai",
            "2025-01-01",
        ),
        ("http://gpu.invalid:8000/v1/chat/completions", "http://gpu.invalid:8000/v1", None),
    ],
)
def test_a_url_as_it_is_pasted(given, url, version):
    endpoint = Endpoint.of(Options(base_url=given))
    assert (endpoint.url, endpoint.api_version) == (url, version)


def test_openais_key_and_headers_go_only_where_they_are_meant_to(server, extract, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    monkeypatch.setenv("OPENAI_ORG_ID", "secret")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: secret")
    assert Endpoint.of(Options()).key_variables == ["OPENAI_API_KEY"]
    assert Endpoint.of(Options(base_url="https://api.openai.com.invalid/v1")).key_variables == [
        "NOTESPAN_API_KEY"
    ]
    monkeypatch.setattr(Endpoint, "on_this_machine", False)
    extract()
    assert "secret" not in str(server.calls[-1][1])
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    extract()
    assert str(server.calls[-1][1]).count("secret") == 3


def test_a_missing_key_or_a_bad_url_is_found_before_anything_is_sent():
    with pytest.raises(UsageError, match="Set OPENAI_API_KEY"):
        Endpoint.of(Options()).connect(Options())
    with pytest.raises(UsageError, match="must be a URL"):
        Endpoint.of(Options(base_url="localhost:8000"))
