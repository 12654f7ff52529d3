import json
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from notespan.errors import InputError, UsageError
from notespan.extractors.local import LocalExtractor, sentence_filter
from notespan.extractors.local.extractor import SHIPPED
from notespan.extractors.local.folder import fingerprint
from notespan.guidelines import EventGuideline, load_guideline
from notespan.model import Note
from notespan.parsers.gold import read_gold
from notespan.scoring import score
from tests.conftest import ROOT

SDOH = load_guideline("sdoh")
SOCIAL = "SOCIAL HISTORY:\nShe quit smoking in 2015.\nDenies alcohol or drug use.\nLives with her husband."
FOUND = [
    ("Tobacco", "smoking", "past"),
    ("Alcohol", "alcohol", "none"),
    ("Drug", "drug use", "none"),
    ("Living_arrangement", "Lives", "current"),
]
EXAM = "The lungs are clear to auscultation bilaterally, and the abdomen is soft and nontender.\n"


def extract(*texts, guideline=SDOH):
    notes = [Note(str(number), text) for number, text in enumerate(texts)]
    return LocalExtractor.for_guideline(guideline).extract(notes)


def gist(result):
    return [(event.type, event.trigger.text, event.status.label) for event in result.events]


def test_finds_events_with_their_labels_cues_and_spans():
    [result] = extract(SOCIAL)
    assert gist(result) == FOUND
    tobacco, alcohol, drug, living = result.events
    assert [span.text for span in tobacco.history] == ["in 2015"]
    assert alcohol.status.span == drug.status.span
    assert (drug.status.span.text, living.household.label) == ("Denies", "with_partner")
    assert (tobacco.experiencer.label, tobacco.experiencer.span) == ("patient", None)
    assert all(0.5 < event.confidence <= 1 for event in result.events)


def test_how_a_note_was_saved_changes_only_its_offsets():
    stored = "\ufeff" + SOCIAL.replace("\n", "\r\n")
    plain, windows, capitals = extract(SOCIAL, stored, SOCIAL.upper())
    assert gist(windows) == gist(plain)
    assert [event.confidence for event in windows.events] == [event.confidence for event in plain.events]
    assert all(stored[e.trigger.start : e.trigger.end] == e.trigger.text for e in windows.events)
    assert gist(capitals) == [(name, words.upper(), status) for name, words, status in FOUND]


@pytest.mark.parametrize("text", ["", " \r\n", "\ufeff", "." * 5000, "x" * 5000, EXAM])
def test_a_note_with_nothing_in_it_is_ok_and_empty(text):
    [result] = extract(text)
    assert (result.outcome, result.events) == ("ok", [])


@given(st.text(), st.text())
def test_spans_are_the_notes_own_slices(before, after):
    text = f"{before}\nSmokes 2 packs a day.\n{after}"
    [result] = extract(text)
    spans = [
        span for event in result.events for span in (event.trigger, *event.amount) if event.type == "Tobacco"
    ]
    assert spans
    assert all(text[span.start : span.end] == span.text for span in spans)


def test_one_habit_named_twice_is_one_event_but_two_people_have_one_each():
    twice, parents = extract(
        "He is an ex-smoker and quit smoking in 2010.", "Mom is a nurse, dad is a welder."
    )
    assert [[span.text for span in event.history] for event in twice.events] == [["in 2010"]]
    assert [event.experiencer.span.text for event in parents.events] == ["Mom", "dad"]


def test_a_long_note_gives_each_event_once():
    [result] = extract(f"{EXAM * 3}\n{SOCIAL}\n\n" * 40)
    assert gist(result) == FOUND * 40


def test_a_result_does_not_depend_on_the_other_notes():
    assert extract(SOCIAL, "Tob: 1ppd x20y " * 30, EXAM)[0] == extract(SOCIAL)[0]


def test_serves_a_guideline_that_maps_from_its_own():
    [result] = extract(SOCIAL, guideline=load_guideline("sdoh-n2c2"))
    assert result.guideline == "sdoh-n2c2"
    assert [event.type for event in result.events] == ["Tobacco", "Alcohol", "Drug", "LivingStatus"]


def test_the_model_is_loaded_once():
    assert LocalExtractor.for_guideline(SDOH) is LocalExtractor.for_guideline(SDOH.model_copy())


def test_a_guideline_with_no_model_is_shown_both_ways_forward():
    with pytest.raises(UsageError, match=r"(?s)--model.*notespan train"):
        LocalExtractor.for_guideline(EventGuideline(name="falls", events={"Fall": ""}))


def test_a_model_is_refused_for_labels_that_it_never_learnt():
    edited = EventGuideline(
        name="sdoh", events={"Tobacco": {"arguments": {"status": {"labels": {"heavy": ""}}}}}
    )
    with pytest.raises(UsageError, match="other types, arguments or labels"):
        LocalExtractor.for_guideline(edited)


@pytest.fixture
def copied(tmp_path):
    return shutil.copytree(SHIPPED / "sdoh", tmp_path / "modèle")


@pytest.mark.parametrize("part", ["model.json", "tokenizer.json", "reader.onnx", "filter.npz"])
def test_a_damaged_part_is_named(copied, part):
    (copied / part).write_bytes((copied / part).read_bytes()[:100])
    with pytest.raises(InputError, match=f"{part}: missing or damaged"):
        LocalExtractor.for_guideline(SDOH, copied).extract([Note("1", SOCIAL)])


def test_a_newer_format_is_refused(copied):
    (copied / "model.json").write_text(json.dumps({"version": 3}))
    with pytest.raises(InputError, match="Upgrade notespan"):
        LocalExtractor.for_guideline(SDOH, copied)


def test_a_folder_that_is_no_model_is_refused(tmp_path):
    with pytest.raises(InputError, match="notespan train"):
        LocalExtractor.for_guideline(SDOH, tmp_path)


def kept(text):
    return [text[start:end] for start, end in sentence_filter(SDOH).keep(text)]


def test_the_filter_keeps_a_question_with_its_answers():
    form = "Tobacco use:\n\nFormer\nQuit date: 2010"
    assert kept(f"{EXAM}\n{form}\n\n{EXAM}") == [form]


def test_the_filter_keeps_the_heading_above_a_sentence():
    assert kept(f"FAMILY HISTORY: {EXAM}Her father smoked cigarettes.") == [
        "FAMILY HISTORY:",
        "Her father smoked cigarettes.",
    ]


def test_the_filter_keeps_a_wrapped_sentence_whole():
    wrapped = "When asked about it again at the end of the visit, she firmly denied any\nuse of tobacco."
    assert kept(EXAM + wrapped) == [wrapped]


def test_extraction_imports_no_training_library():
    program = (
        "import sys, notespan; notespan.extract('Smokes daily.', schema='sdoh');"
        "print({'torch', 'transformers', 'sklearn', 'scipy', 'openai'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "set()\n"


def test_the_shipped_model_is_whole_and_small():
    folder = SHIPPED / "sdoh"
    assert LocalExtractor.for_guideline(SDOH).fingerprint == fingerprint(folder)
    assert sum(path.stat().st_size for path in folder.iterdir()) < 40_000_000


def test_the_shipped_model_does_well_on_sections_it_never_saw():
    gold, taught = (list(read_gold(ROOT / "training" / name, SDOH)) for name in ("sdoh-test", "sdoh"))
    assert not {result.text for result in gold} & {result.text for result in taught}
    report = score(gold, LocalExtractor.for_guideline(SDOH).extract([Note(r.id, r.text) for r in gold]))
    assert report.triggers.f1 > 0.88
    assert report.total("labeled").f1 > 0.83
