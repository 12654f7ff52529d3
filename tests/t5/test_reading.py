"""The LLM path behind a scripted generator."""

import asyncio
import sys

import pytest

pytest.importorskip("transformers")

from notespan import extract
from notespan.errors import UsageError
from notespan.extractors.t5.extractor import T5Reader
from notespan.extractors.t5.folder import T5Settings
from notespan.extractors.t5.network import Generation
from notespan.guidelines import EventGuideline
from notespan.learning.t5 import make_lessons
from notespan.model import Note

STATUS = {"required": True, "labels": {"yes": "", "no": ""}}
GUIDELINE = EventGuideline(
    name="falls", events={"Fall": {"arguments": {"status": STATUS, "place": ""}}, "Aid": ""}
)
FELL = "Fall: fell | status: She = yes"


class Scripted:
    """Its tokens are characters. An answer that ends in "..." was cut off."""

    encode = staticmethod(str)
    spells = staticmethod(str.isascii)

    def __init__(self, answer=None):
        self.answer = answer
        self.rounds = []

    def generate(self, prompts, max_tokens):
        self.rounds += [prompts] if prompts else []
        for prompt, answer in zip(prompts, map(self.answer, prompts), strict=True):
            yield prompt, Generation(answer.removesuffix("..."), not answer.endswith("..."))


def read(generator, *texts, strategy="one-step", guideline=GUIDELINE):
    reader = T5Reader(guideline, generator, T5Settings(strategy=strategy, chunk_size=200, max_tokens=50))
    return reader.read([Note(str(number), text) for number, text in enumerate(texts)])


@pytest.mark.parametrize("strategy", ["one-step", "two-step"])
def test_a_model_that_knows_its_lessons_gives_back_the_gold(strategy):
    gold = GUIDELINE.read_markup(
        "Falls:\r\n{She|status=yes#1} {fell|Fall#1} {in the café|place#1}.\r\n"
        "{Never|status=no#2} {fell|Fall#2} {at home|place#2}. Has a {cane|Aid#3}.",
        "0",
    )
    lessons, _ = make_lessons(GUIDELINE, [gold], strategy, Scripted())
    assert read(Scripted(dict(lessons).__getitem__), gold.text, strategy=strategy) == [gold]


@pytest.mark.parametrize(
    ("answer", "outcome", "reason", "events"),
    [
        ("not mentioned", "ok", None, 0),
        ("", "failed", "the model's answer did not fit its format", 0),
        (f"{FELL} AND Trip: x", "partial", "the model's answer did not fit its format", 1),
        ("Aid: ca...", "failed", "the model's answer was cut off", 0),
        (f"{FELL} AND Aid: ca...", "partial", "the model's answer was cut off", 1),
    ],
)
def test_a_bad_answer_never_looks_like_nothing_found(answer, outcome, reason, events):
    (result,) = read(Scripted(lambda _: answer), "She fell. Has a cane.")
    assert (result.outcome, result.reason, len(result.events)) == (outcome, reason, events)


@pytest.mark.parametrize("status", ["She = perhaps", "not mentioned", "She = yes..."])
def test_a_trigger_whose_label_cannot_be_read_spoils_the_outcome(status):
    answers = {"Fall": "fell", "status": status}
    generator = Scripted(lambda prompt: answers.get(prompt.split()[0], "not mentioned"))
    (result,) = read(generator, "She fell.", strategy="two-step")
    assert (result.outcome, result.events) == ("partial", [])


def test_an_invented_trigger_is_rejected_and_not_asked_about_again():
    generator = Scripted(lambda _: "Aid: wheelchair")
    (result,) = read(generator, "She fell.")
    assert (result.outcome, result.events, len(generator.rounds)) == ("partial", [], 1)
    assert [it.quote for it in result.rejected] == ["wheelchair"]


def test_a_passage_that_is_too_much_is_read_again_in_smaller_ones():
    generator = Scripted(lambda it: "Aid..." if len(it) > 100 else FELL if "fell" in it else "not mentioned")
    (result,) = read(generator, "Sleeps well. " * 100 + "She fell.")
    assert (result.outcome, [event.trigger.start for event in result.events]) == ("ok", [1304])


def test_each_step_of_all_the_notes_is_one_round_without_repeats():
    answers = {"Fall": "fell", "status": "She = yes"}
    generator = Scripted(lambda prompt: answers.get(prompt.split()[0], "not mentioned"))
    read(generator, "She fell.", "She fell.", "She fell twice.", strategy="two-step")
    assert [len(prompts) for prompts in generator.rounds] == [4, 4]


def test_it_works_inside_a_running_loop_and_without_the_guidelines_named_examples():
    async def notebook():
        guideline = GUIDELINE.model_copy(update={"example_ids": ["note-1"]})
        return read(Scripted(lambda _: FELL), "She fell.", guideline=guideline)

    assert len(asyncio.run(notebook())[0].events) == 1


def test_without_the_train_extra_the_message_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "torch", None)
    (tmp_path / "model.json").write_text('{"method": "t5"}')
    with pytest.raises(UsageError, match=r"pip install .*\[train\]"):
        extract("", GUIDELINE, weights=tmp_path)
