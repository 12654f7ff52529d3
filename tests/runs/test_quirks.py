"""Default settings against servers that answer as real ones are reported to, live and in batches."""

import json
from pathlib import Path

import pytest

import notespan
from notespan.errors import EndpointError
from notespan.guidelines import BUILT_IN
from notespan.llm.redaction import without_words_of
from notespan.schemas.strict import strict_schema
from notespan.tasks import task_for
from tests.runs.corpus import NOTHING, SECRET, answer, lines, note_text
from tests.runs.test_batch import JOB, open_requests, replies_to
from tests.scripted_server import Http, completion, error, question

THINKING = 3000


def limit(request):
    return request.get("max_completion_tokens") or request.get("max_tokens") or float("inf")


def size(request):
    return sum(len(message["content"]) for message in request["messages"]) // 4


def with_message(reply, **fields):
    reply.body["choices"][0]["message"] |= fields
    return reply


def reasoning_deployment(request, starved):
    if "temperature" in request:
        return error(400, "unsupported_value", "Unsupported value: 'temperature' does not support 0")
    if 10_000 < limit(request) < float("inf"):  # all of it counts against the quota
        return error(429, "429", Retry_After=86400)
    thought = {"completion_tokens_details": {"reasoning_tokens": THINKING}}
    return starved if limit(request) < THINKING else completion(answer(request), **thought)


def azure_with_length(request):
    return reasoning_deployment(request, completion("", "length"))


def azure_with_400(request):
    message = "Could not finish the message because max_tokens or model output limit was reached."
    return reasoning_deployment(request, error(400, None, message))


def qwen_in_vllm(request):
    if 16384 < limit(request) < float("inf"):
        message = "max_tokens cannot be greater than max_model_len=16384. Please request fewer output tokens."
        return error(400, 400, message)
    if request.get("temperature") == 0 or limit(request) < THINKING:
        return with_message(completion(None, "length"), reasoning="Wait. " * 999)
    return with_message(completion(answer(request)), reasoning="Let me see.")


def vllm_with_the_answer_as_reasoning(request):
    return with_message(completion(None), reasoning=json.dumps(answer(request)))


def vllm_with_a_full_window(request):
    if "max_completion_tokens" in request:
        return error(400, 400, "This model's maximum context length is 4000 tokens (1090 in the completion).")
    return answer(request)


def gemini(request):
    if "store" in request:
        message = 'Invalid JSON payload received. Unknown name "store": Cannot find field.'
        return Http([{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}], 400)
    return completion(None, "length") if limit(request) < THINKING else answer(request)


def gemini_cut_in_its_answer(request):
    return completion('{"events": [{"trig', "length") if limit(request) < THINKING else answer(request)


def bedrock(request):
    return completion(f"<reasoning>It needs {{events}}.</reasoning>{json.dumps(answer(request))}")


def ollama(request, too_long=None):
    found = answer(request) if SECRET in question(request) else NOTHING
    if size(request) > 4096:
        return too_long or completion(NOTHING, prompt_tokens=4096)
    return completion(found, prompt_tokens=size(request))


def ollama_with_400(request):
    return ollama(request, Http({"error": "the prompt is longer than the context length"}, 400))


@pytest.fixture(params=["live", "batch"])
def results(request, cli, run, server):
    def of(script, *more):
        server.script = script
        if request.param == "live":
            run("--concurrency", 2, *more)
            return lines()
        cli("batch", "prepare", *JOB, *more)
        while requests := open_requests():
            Path("replies.jsonl").write_text(replies_to(requests, script))
            assert cli("batch", "collect", "replies.jsonl", "-o", "out.jsonl").status < 2
        return lines()

    return of


def found(results):
    return [(line["outcome"], len(line["events"])) for line in results]


@pytest.mark.parametrize(
    "script",
    [
        azure_with_length,
        azure_with_400,
        qwen_in_vllm,
        vllm_with_the_answer_as_reasoning,
        vllm_with_a_full_window,
        gemini,
        gemini_cut_in_its_answer,
        bedrock,
    ],
)
def test_every_note_comes_out_right(results, notes, script):
    notes(5)
    assert found(results(script)) == [("ok", 1)] * 5


@pytest.mark.parametrize("script", [ollama, ollama_with_400])
def test_a_note_that_a_small_window_cannot_hold_is_read_in_parts(results, notes, script):
    notes([note_text(n) + " He is in no pain at all." * (n // 25) for n in (3500, 5000, 7500, 10_000)])
    assert found(results(script)) == [("ok", 1)] * 4


def test_a_prompt_of_just_a_windows_size_is_believed_once_a_longer_one_was_read(server):
    server.replies(*(completion(answer(note_text(0)), prompt_tokens=n) for n in (5000, 4096)))
    done = notespan.extract_many(map(note_text, (0, 20)), "sdoh", concurrency=1, **server.options)
    assert [it.outcome for it in done] == ["ok", "ok"]


def test_results_carry_their_tokens_and_each_vote_has_a_seed_of_its_own(results, notes):
    notes(1)
    seeds = []

    def script(request):
        seeds.append(request["seed"])
        return completion(answer(request), prompt_tokens=4000, completion_tokens=30)

    assert results(script, "--seed", 7, "--votes", 3)[0]["tokens"] == {"input": 12_000, "output": 90}
    assert sorted(seeds) == [7, 8, 9]


def test_an_unknown_400_gives_its_cause_without_the_note(results, notes):
    notes(2)
    for line in results(lambda it: error(400, "odd_code", f"Guardrail 77 is upset by {question(it)!r}")):
        assert line["reason"].endswith("(HTTP 400): odd_code: Guardrail 77 is upset by '….'")


def test_an_unknown_400_for_every_note_stops_the_run(run, notes, server):
    notes(200)
    server.replies(error(400, None, "Guardrail 77 forbids it"))
    done = run()
    assert (done.status, "Guardrail" in done.err, len(server.requests) < 50) == (2, True, True)


@pytest.mark.parametrize(
    "echo",
    [
        "Mrs Zoë Okaf",
        json.dumps("Mrs Zoë Okafor\nBorn 3/4/1951"),
        "OKAFOR%20BORN",
        "is not in",
        '{"x": "HIV"}',
    ],
)
def test_no_form_of_a_note_gets_through_an_error(echo):
    kept = without_words_of(f"Bad widget: {echo}", ["Mrs Zoë Okafor\nBorn 3/4/1951. She is not in pain."])
    assert kept.strip(' :"…') == "Bad widget"


def test_a_limit_is_sent_only_once_the_model_is_seen_not_to_reason(server):
    server.script = answer
    list(notespan.extract_many(map(note_text, range(2)), "sdoh", concurrency=1, **server.options))
    assert ["max_completion_tokens" in it for it in server.requests] == [False, True]


@pytest.mark.parametrize(
    ("script", "setting", "cause"),
    [(qwen_in_vllm, {"max_tokens": 20_000}, "--max-tokens"), (azure_with_400, {"temperature": 0}, "--temp")],
)
def test_what_the_user_set_is_never_changed(server, script, setting, cause):
    server.script = script
    with pytest.raises(EndpointError, match=cause):
        notespan.extract(note_text(0), "sdoh", **server.options, **setting)


def test_a_run_that_found_nothing_at_all_says_so(run, notes, server):
    notes(2)
    assert "Nothing at all" not in run().err
    server.replies(NOTHING)
    assert "Nothing at all was found" in run("--overwrite").err


@pytest.mark.parametrize("name", BUILT_IN)
def test_no_two_objects_of_a_union_begin_with_the_same_key(name):
    def check(node):
        firsts = [next(iter(it["properties"])) for it in node.get("anyOf", ()) if "properties" in it]
        assert len(firsts) == len(set(firsts))
        for child in (*node.get("properties", {}).values(), *node.get("anyOf", ()), node.get("items")):
            if child:
                check(child)

    for reply_type, _ in task_for(name).prompts():
        check(strict_schema(reply_type))
