import asyncio
import itertools
import threading
from pathlib import Path

import pytest

import notespan
from notespan import Note
from notespan.errors import EndpointError, UsageError
from notespan.extractors.events.extractor import LlmEventExtractor
from notespan.extractors.local import LocalExtractor
from notespan.llm.chat import Postponed, Request, user
from notespan.llm.session import open_chat
from notespan.options import Options
from notespan.schemas import sdoh
from tests.runs.corpus import NOTHING, SECRET, answer, asked, note_text, number_in
from tests.scripted_server import error


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"modle": "m"}, "Did you mean 'model'"),
        ({"model": "m", "concurrency": 0}, "at least 1"),
        ({"model": "m", "strategy": "both"}, "'one-step' or 'two-step'"),
        ({"model": ""}, "model is empty"),
        ({"events": "Tobacco"}, "events: "),
        ({"temperature": 0}, "is for an LLM"),
        ({"model": "m", "shots": 2}, "--shots needs labelled notes"),
        ({"model": "m", "select": "mmr"}, "--select needs labelled notes"),
    ],
)
def test_a_wrong_option_is_an_error_at_the_call(options, message):
    with pytest.raises(UsageError, match=message):
        notespan.extract_many([], "sdoh", **options)


@pytest.mark.parametrize("several", ["one text", Path("notes"), {"id": "text"}])
def test_what_would_be_misread_as_notes_is_refused(several):
    with pytest.raises(UsageError):
        notespan.extract_many(several, "sdoh")


@pytest.mark.parametrize("llm", [True, False])
def test_a_bad_note_fails_alone_and_its_reason_does_not_quote_it(server, monkeypatch, llm):
    extractor, method = (LlmEventExtractor, "extract") if llm else (LocalExtractor, "_extract")
    real = getattr(extractor, method)
    monkeypatch.setattr(
        extractor,
        method,
        lambda self, note, more: int(note.text) if note.id == "4" else real(self, note, more),
    )
    server.script = answer
    bad = [Note("0", "", {"patient": "p"}, "unreadable"), "é" * 5_000_001, "\ud800", None, note_text(4)]
    results = list(
        notespan.extract_many([*bad, note_text(5)], "sdoh", **server.options if llm else {"model": None})
    )
    assert [result.outcome for result in results] == ["failed"] * 5 + ["ok"]
    assert (results[0].reason, results[0].meta, "10 MB" in results[1].reason) == (
        "unreadable",
        {"patient": "p"},
        True,
    )
    assert "ValueError" in results[4].reason
    assert SECRET not in results[4].reason
    assert asked(server) == [5] * llm


def test_results_keep_their_order_while_work_goes_on_past_a_slow_note(server):
    the_last_was_asked, in_time = threading.Event(), []

    def script(request):
        if number_in(request) == 0:
            in_time.append(the_last_was_asked.wait(30))
        if number_in(request) == 99:
            the_last_was_asked.set()
        return answer(request)

    server.script = script
    results = notespan.extract_many(map(note_text, range(100)), "sdoh", concurrency=2, **server.options)
    assert ([result.text for result in results], in_time) == (list(map(note_text, range(100))), [True])


def test_an_endless_source_is_read_only_as_far_as_needed(server):
    results = notespan.extract_many(map(note_text, itertools.count()), "sdoh", **server.options)
    assert next(results).id == "0"
    results.close()


def test_one_call_leaves_no_reply_and_no_error_for_the_next(server):
    server.replies(error(401), NOTHING, answer(note_text(0)))
    with pytest.raises(EndpointError):
        notespan.extract(note_text(0), "sdoh", **server.options)
    found = [len(notespan.extract(note_text(0), "sdoh", **server.options).events) for _ in range(2)]
    assert found == [0, 1]


@pytest.mark.parametrize("llm", [True, False])
def test_an_async_source_that_waits_for_each_result_is_served(server, llm):
    server.script = answer

    async def main():
        seen, results = asyncio.Queue(), []

        async def source():
            for number in range(4):
                yield note_text(number)
                await seen.get()

        async for result in notespan.extract_many_async(source(), "sdoh", **server.options if llm else {}):
            results.append(result)
            seen.put_nowait(None)
        return results

    results = asyncio.run(asyncio.wait_for(main(), 30))
    assert [result.text for result in results] == list(map(note_text, range(4)))
    assert all(isinstance(result, sdoh.Result) for result in results)


def test_the_sync_calls_work_inside_a_running_loop_and_the_async_one_takes_a_list(server):
    async def main():
        many = [
            result.id async for result in notespan.extract_many_async(["a", "b"], "sdoh", **server.options)
        ]
        return many, notespan.extract("c", "sdoh", **server.options).outcome

    assert asyncio.run(main()) == (["0", "1"], "ok")


def test_other_commands_get_a_chat_that_resumes_and_keeps_to_a_budget(server):
    def request(sample):
        return Request({"properties": {}}, (), (), (user("x" * 400),), 10, sample, temperature=0.7)

    for _ in range(2):
        with open_chat(Options(**server.options), Path("state")) as chat:
            assert [chat.run(chat.ask(request(sample))).status for sample in (0, 1, 1)] == ["ok"] * 3
    assert [body["temperature"] for body in server.requests] == [0.7, 0.7]
    with open_chat(Options(**server.options, token_budget=150)) as chat:
        chat.run(chat.ask(request(0)))
        with pytest.raises(Postponed):
            chat.run(chat.ask(request(1)))


def test_the_spacy_component_marks_triggers_and_survives_saving():
    import spacy
    from spacy.tokens import Doc

    import notespan.spacy_component  # noqa: F401

    nlp = spacy.blank("en")
    nlp.add_pipe("notespan", config={"schema": "sdoh", "options": {"events": ["Tobacco"]}})
    first, second = nlp.pipe(["She quit smoking in 2015. Denies alcohol.", "Lungs clear."])
    assert [(span.text, span.label_) for span in first.spans["notespan"]] == [("smoking", "Tobacco")]
    assert Doc(nlp.vocab).from_bytes(first.to_bytes())._.notespan.events[0].status.label == "past"
    assert (second._.notespan.outcome, nlp("Lungs clear.")._.notespan.events) == ("ok", [])
