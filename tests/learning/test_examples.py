import random

from notespan.extractors.local.layout import Layout
from notespan.guidelines import EventGuideline, load_guideline
from notespan.learning import augmentation
from notespan.learning.calibration import calibrate
from notespan.learning.examples import cut, read_example

SDOH = load_guideline("sdoh")
LAYOUT = Layout(SDOH)


def example(markup):
    return read_example(SDOH.read_markup(markup, "note"), LAYOUT)


def parts(example):
    """What each span is, and its words."""
    for event in example.events:
        for name, spans in {"trigger": [event.trigger], **event.spans}.items():
            for first, last in spans:
                words = "".join(example.words[first : last + 1]).lower().split()
                yield LAYOUT.types[event.type], name, event.labels.get(name), " ".join(words)


def test_spans_grow_to_whole_words_and_shed_white_space():
    assert set(parts(example("\ufeffA\r\n{non|status=none}{smoker|Tobacco}{ since 2001\r\n|duration}."))) == {
        ("Tobacco", "trigger", None, "nonsmoker"),
        ("Tobacco", "status", "none", "nonsmoker"),
        ("Tobacco", "duration", None, "since 2001"),
    }


def test_no_cut_parts_an_event_from_its_arguments():
    pieces = cut(example("Married. {Smoked|Tobacco} a lot. {Quit|status=past} then. Jogs."))
    assert ["".join(piece.words) for piece in pieces] == [" Married.", " Smoked a lot. Quit then.", " Jogs."]
    assert ("Tobacco", "status", "past", "quit") in parts(pieces[1])


def test_augmented_spans_keep_words_that_fit_their_labels(monkeypatch):
    for name, share in {"MISTYPED": 0, "MADE_UP": 0, "RELAID": 0.5}.items():
        monkeypatch.setattr(augmentation, name, share)
    examples = [
        example("Habits:\n{No|status=none#1,2} {tobacco|Tobacco#1} or {{illicit|substance#2} drugs|Drug#2}."),
        example(
            "He told me at great length that he {gave up|status=past} {smoking|Tobacco} {years ago|history}."
        ),
        example("Walks.\n{Quit|status=past} {tobacco use|Tobacco} {in 1990|history}. Swims."),
    ]
    augmenter = augmentation.Augmenter(examples, random.Random(0))
    altered = [each for _ in range(100) for each in augmenter.epoch()]
    assert {part for each in altered for part in parts(each)} == {
        part for each in examples for part in parts(each)
    }
    assert len({"".join(each.words) for each in altered}) > 100


def test_a_link_follows_its_ends_through_cuts_and_augmentation():
    guideline = EventGuideline.model_validate(
        {
            "name": "n",
            "events": {"Drug": {}, "Effect": {}},
            "relations": {"By": {"from": "Effect", "to": "Drug"}},
        }
    )
    markups = [
        "Well. Took {heparin|Drug#1}. Then {bled a lot|Effect By>1}. On {aspirin|Drug}.",
        "{Rash|Effect By>1} after {beta lactams|Drug#1}.\nNo {cough|Effect}.",
    ]
    examples = [read_example(guideline.read_markup(it, "n"), Layout(guideline)) for it in markups]
    assert [len(piece.events) for piece in cut(examples[0])] == [0, 2, 1]
    augmenter = augmentation.Augmenter(examples, random.Random(0))
    landed = [
        (pointer.type, pointer.trigger) in {(it.type, it.trigger) for it in each.events}
        for _ in range(100)
        for each in augmenter.epoch()
        for event in each.events
        for pointer in event.pointers
    ]
    assert len(landed) > 100
    assert all(landed)


def test_calibration_lowers_a_confidence_that_is_too_high():
    gold = [SDOH.read_markup(f"{{Smokes|Tobacco status={label}}}", "n") for label in ["current", "past"] * 50]
    sure = gold[0].model_copy(update={"events": [gold[0].events[0].model_copy(update={"confidence": 0.99})]})
    slope, intercept = calibrate(gold, [sure] * 100)
    assert abs(slope * 4.6 + intercept) < 0.2  # log odds of 99% become even
