"""Votes, reflection and verification for events."""

import json
from itertools import cycle
from pathlib import Path

import pytest

import notespan
from notespan.errors import UsageError
from tests.llm.test_events import ALCOHOL, NOTE, SMOKING, TYPES, event, found
from tests.runs.test_batch import open_requests, replies_to
from tests.scripted_server import completion, error, listed, question

INVENTED = event("cough", "Denies", "none")
BOTH = listed(Tobacco=[SMOKING], Alcohol=[ALCOHOL])
BAD_REQUEST = error(400)


@pytest.fixture
def extract(server):
    def run(text=NOTE, **options):
        return notespan.extract(text, "sdoh", events=TYPES, concurrency=1, **server.options, **options)

    return run


@pytest.fixture
def job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("note.txt").write_text(NOTE)
    return ["--schema", "sdoh", "--events", ",".join(TYPES), "note.txt", "-o", "out.jsonl"]


def set_aside(result):
    return [(it.field, it.quote, it.reason) for it in result.rejected]


def kind(request):
    asked = question(request)
    return "check" if "\nStatement: " in asked else "reflection" if asked.startswith("Check") else "draft"


def passes(draft, reflection=None, confirm=lambda statement: True):
    def script(request):
        if kind(request) == "check":
            return {
                "quote": "",
                "answer": "yes" if confirm(question(request).split("Statement: ")[1]) else "no",
            }
        return (kind(request) == "reflection" and reflection) or draft

    return script


def test_a_minoritys_invention_is_voted_out_and_the_share_is_the_confidence(server, extract):
    server.replies(listed(Tobacco=[SMOKING, INVENTED]), BOTH, BOTH)
    result = extract(votes=3)
    assert [(it.trigger.text, it.confidence) for it in result.events] == [("smoking", 1), ("alcohol", 0.667)]
    assert set_aside(result) == [("Tobacco.trigger", "cough", "voted out: 1 of 3 samples gave it")]
    assert (result.outcome, [it["temperature"] for it in server.requests]) == ("ok", [0.7] * 3)


def test_overlapping_triggers_are_one_event_whose_arguments_go_by_majority(server, extract):
    odd = event("Quit smoking", "smoking", "current", history="2015", amount="fever")
    server.replies(listed(Tobacco=[odd]), listed(Tobacco=[SMOKING]))
    result = extract(votes=3)
    (tobacco,) = result.events
    assert (found(result), tobacco.confidence) == ([("Tobacco", "smoking", "past")], 0.667)
    assert (tobacco.status.span.text, tobacco.history[0].text, tobacco.amount) == ("Quit", "in 2015", [])
    assert set_aside(result) == [
        ("Tobacco.status", "smoking", "voted out: 1 of 3 samples gave it (status=current)"),
        ("Tobacco.amount", "fever", "voted out: 1 of 3 samples gave it"),
    ]


def test_a_long_trigger_does_not_join_two_events(server, extract):
    two = listed(Alcohol=[event("beer", "No", "none"), event("wine", "likes", "current")])
    server.replies(listed(Alcohol=[event("beer but likes wine", "No", "none")]), two)
    result = extract("No beer but likes wine.", votes=3)
    assert [(it.trigger.text, it.confidence) for it in result.events] == [("beer", 1), ("wine", 0.667)]


def test_a_failed_sample_is_no_vote_for_nothing(server, extract):
    server.replies(BAD_REQUEST, BOTH, BAD_REQUEST)
    result = extract(votes=3)
    assert (result.outcome, [it.confidence for it in result.events]) == ("partial", [None, None])
    assert result.reason.startswith("2 of 3 samples did not finish")
    server.replies(completion(None, refusal="No"))
    assert extract(votes=3).outcome == "refused"


def test_a_rerun_asks_only_for_the_sample_that_failed(server, cli, job):
    command = ["extract", *job, *server.arguments, "--votes", 3]
    server.replies(BOTH, BAD_REQUEST, BOTH)
    assert cli(*command).status == 1
    assert "1 request would go" in cli(*command, "--dry-run").out
    assert (cli(*command).status, len(server.requests)) == (0, 4)
    assert [it["confidence"] for it in json.loads(Path("out.jsonl").read_text())["events"]] == [1, 1]


@pytest.mark.parametrize("trouble", [BAD_REQUEST, completion("Not JSON.")])
def test_a_rerun_does_not_pay_for_reflections_again(server, cli, job, trouble):
    command = ["extract", *job, *server.arguments, "--verify"]
    server.replies(BOTH, BOTH, trouble)
    assert cli(*command).status == 1
    server.requests.clear()
    server.replies({"quote": "", "answer": "yes"})
    assert (cli(*command).status, len(server.requests)) == (0, 2)


def test_votes_that_cannot_differ_are_refused(server, extract):
    with pytest.raises(UsageError, match="Raise --temperature"):
        extract(votes=3, temperature=0)
    with pytest.raises(UsageError, match="--votes is for an LLM"):
        notespan.extract(NOTE, "sdoh", votes=3)


def test_a_reflection_removes_corrects_and_adds(server, extract):
    server.script = passes(listed(Tobacco=[INVENTED, event("smoking", "Quit", "current")]), BOTH)
    result = extract(reflect=True)
    assert found(result) == [("Tobacco", "smoking", "past"), ("Alcohol", "alcohol", "none")]
    assert set_aside(result) == [
        ("Tobacco.trigger", "cough", "a sample withdrew it on reflection"),
        ("Tobacco.status", "Quit", "a sample withdrew it on reflection (status=current)"),
    ]
    draft, reflection = server.requests
    assert reflection["messages"][:-2] == draft["messages"]


def test_a_failed_reflection_withdraws_nothing(server, extract):
    server.script = passes(BOTH, BAD_REQUEST)
    result = extract(reflect=True)
    assert (result.outcome, len(result.events), result.rejected) == ("partial", 2, [])


def test_an_event_that_is_not_confirmed_is_rejected(server, extract):
    server.script = passes(listed(Tobacco=[INVENTED, SMOKING]), confirm=lambda it: "cough" not in it)
    result = extract(verify=True)
    assert (result.outcome, found(result)) == ("ok", [("Tobacco", "smoking", "past")])
    assert set_aside(result) == [
        ("Tobacco.trigger", "cough", "a second reading did not confirm it (status=none, experiencer=patient)")
    ]
    assert list(map(kind, server.requests)) == ["draft", "reflection", "check", "check"]
    shown = [json.loads(it["content"]) for it in server.requests[-1]["messages"] if it["role"] == "assistant"]
    assert [it["answer"] for it in shown] == ["yes", "no", "yes", "no", "yes"]


def test_a_failed_check_rejects_nothing(server, extract):
    server.replies(BOTH, BAD_REQUEST)
    result = extract(verify=True, reflect=False)
    assert (result.outcome, len(result.events), result.rejected) == ("partial", 2, [])


def test_a_check_is_the_same_for_a_note_saved_on_windows(server, extract):
    server.script = passes(BOTH)
    for text in (NOTE, "\ufeff" + NOTE.replace("\n", "\r\n")):
        extract(text, verify=True, reflect=False)
    sent = [request["messages"] for request in server.requests]
    assert sent[:3] == sent[3:]
    assert question(server.requests[2]).startswith("Notes: Quit smoking in 2015. Denies alcohol.\n")


def test_a_check_shows_no_sentence_that_focus_left_out(server, extract):
    server.script = passes(listed(Tobacco=[SMOKING]))
    extract("The lungs are clear to auscultation.\nQuit smoking in 2015.", focus=True, verify=True)
    assert kind(server.requests[-1]) == "check" and "auscultation" not in json.dumps(server.requests)


def test_a_dry_run_counts_samples_reflections_and_checks(server, cli, job):
    command = ["extract", *job, *server.arguments, "--votes", 3, "--verify"]
    assert "6 requests would go" in cli(*command, "--dry-run").out
    server.script = passes(BOTH)
    cli(*command)
    assert sorted(map(kind, server.requests)) == ["check"] * 2 + ["draft"] * 3 + ["reflection"] * 3
    Path("more.txt").write_text("Smokes.")
    assert "Verification adds about 2 requests" in cli(*command, "more.txt", "--dry-run").out


def test_weights_that_go_unused_are_pointed_out(server, cli, job):
    assert (
        "--weights is not used" in cli("extract", *job, *server.arguments, "--weights", "x", "--dry-run").err
    )


def test_each_pass_is_one_round_of_batch_files(cli, job):
    drafts = cycle([listed(Tobacco=[INVENTED]), BOTH, BOTH])

    def script(request):
        if kind(request) == "reflection":
            return json.loads(request["messages"][-2]["content"])
        return passes(next(drafts))(request)

    cli("batch", "prepare", *job, "--model", "scripted", "--votes", 3, "--verify")
    rounds = []
    while requests := open_requests():
        rounds.append([kind(it["body"]) for it in requests])
        Path("replies.jsonl").write_text(replies_to(requests, script))
        cli("batch", "collect", "replies.jsonl", "-o", "out.jsonl")
    assert rounds == [["draft"] * 3, ["reflection"] * 3, ["check"] * 2]
    assert [it["confidence"] for it in json.loads(Path("out.jsonl").read_text())["events"]] == [0.667] * 2
