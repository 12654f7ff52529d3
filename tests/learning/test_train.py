import csv
import importlib
import json
import os
import random

import numpy as np
import pytest

import notespan
from notespan.extractors.local import SentenceFilter
from notespan.extractors.local.extractor import SHIPPED
from notespan.extractors.local.folder import ModelFolder
from notespan.extractors.local.screens import PhraseScreen
from notespan.guidelines import EventGuideline
from notespan.learning.filter_weights import fit_screen

transformers = pytest.importorskip("transformers")

GUIDELINE = """
events:
  Fall:
    arguments:
      status: {required: true, labels: {"yes": "", "no": ""}}
      place: Where.
  Aid: {entity: true}
"""
SENTENCES = [
    "She {fell|Fall#N status=yes} {in the kitchen|place#N}.",
    "He {slipped|Fall#N status=yes} {on ice|place#N}.",
    "{Denies|status=no#N} {falls|Fall#N}.",
    "Uses a {cane|Aid#N}.",
    "Sleeps well.",
]


@pytest.fixture
def train(cli, tmp_path, monkeypatch):
    """Runs `notespan train` in a folder with a guideline, gold and a tiny untrained encoder."""
    monkeypatch.chdir(tmp_path)
    rng = random.Random(0)
    sections = [
        " ".join(sentence.replace("#N", f"#{n}") for n, sentence in enumerate(rng.sample(SENTENCES, 3)))
        for _ in range(60)
    ]
    (tmp_path / "gold.markup").write_text("\n---\n".join(sections))
    (tmp_path / "falls.yaml").write_text(GUIDELINE)
    words = "[PAD] [UNK] [CLS] [SEP] [MASK] ? . she he fell slipped in the kitchen on ice denies falls cane"
    tokenizer = transformers.BertTokenizer({word: index for index, word in enumerate(words.split())})
    transformers.set_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    for part in (
        tokenizer,
        transformers.BertModel(transformers.BertConfig(vocab_size=len(tokenizer), **sizes)),
    ):
        part.save_pretrained("encoder")
    return lambda *more: cli("train", "--schema", "falls.yaml", "--encoder", "encoder", "-o", "model", *more)


def test_a_trained_model_serves_extract(train, cli, tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model/mine.txt").write_text("kept")
    trained = train("gold.markup", "--epochs", 25, "--overwrite")
    assert json.loads((tmp_path / "model/model.json").read_text())["languages"] == ["en"]
    assert trained.status == 0
    assert "validation F1" in trained.err
    written = {path.name: path for path in (tmp_path / "model").iterdir()}
    assert written.pop("mine.txt").read_text() == "kept"
    assert written.keys() == {path.name for path in (SHIPPED / "sdoh").iterdir()}
    assert os.name == "nt" or all(path.stat().st_mode & 0o077 == 0 for path in written.values())
    assert float(next(csv.DictReader(written["scores.csv"].read_text().splitlines()))["F1"]) > 0.9

    (tmp_path / "note.txt").write_text("Denies falls. Uses a cane. He slipped in the kitchen.")
    extracted = cli("extract", "--schema", "falls.yaml", "note.txt", "--weights", "model")
    denied, aid, fall = json.loads(extracted.out)["events"]
    assert (denied["status"]["label"], denied["status"]["span"]["text"], denied["place"]) == (
        "no",
        "Denies",
        [],
    )
    assert (aid["type"], aid["trigger"]["text"]) == ("Aid", "cane")
    assert (fall["status"]["label"], fall["place"][0]["text"]) == ("yes", "in the kitchen")


def test_bare_entities_are_learnt_from_a_results_file(train, cli, tmp_path):
    cli("convert", "gold.markup", "--schema", "falls.yaml", "-o", "gold.jsonl")
    (tmp_path / "falls.yaml").write_text("events: {Aid: {entity: true}}")
    trained = train("gold.jsonl", "--dev", "gold.jsonl", "--epochs", 20)
    assert "On 60 validation notes, overall F1 is 1.000" in trained.err


def test_a_fact_is_learnt_from_sentences_that_have_no_spans(train, cli, tmp_path):
    rows = ["He on ice.,Fall status=yes", "She in the kitchen.,"] * 60
    (tmp_path / "sentences.csv").write_text("\n".join(["text,facts", *rows]))
    assert train("gold.markup", "sentences.csv", "--epochs", 25).status == 0
    (tmp_path / "note.txt").write_text("She in the kitchen. He on ice.")
    extracted = cli("extract", "--schema", "falls.yaml", "note.txt", "--weights", "model")
    [fall] = json.loads(extracted.out)["events"]
    assert (fall["type"], fall["status"]["label"], fall["trigger"]["start"] >= 20) == ("Fall", "yes", True)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("He fell.,Fall status=maybe", "sentences.csv:2: unknown status label 'maybe'"),
        ("He fell.,Fall", "lacks its status label"),
        ("He fell.,Aid Aid", "with a semicolon"),
        (",Aid", "give a sentence"),
    ],
)
def test_a_mistake_in_a_sentence_is_named_without_its_text(train, tmp_path, row, message):
    (tmp_path / "sentences.csv").write_text(f"text,facts\n{row}\n")
    refused = train("gold.markup", "sentences.csv")
    assert (refused.status, message in refused.err, "He fell" in refused.err) == (2, True, False)


def test_sentences_alone_are_refused(train, tmp_path):
    (tmp_path / "sentences.csv").write_text("text,facts\nHe fell.,Fall status=yes\n")
    refused = train("sentences.csv")
    assert (refused.status, "Add gold that has spans" in refused.err) == (2, True)


def test_an_existing_output_is_refused(train, tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model/model.json").write_text("{}")
    refused = train("gold.markup")
    assert (refused.status, "--overwrite" in refused.err) == (2, True)


def test_gold_without_events_is_refused(train, tmp_path):
    (tmp_path / "plain.markup").write_text("Sleeps well.\n---\nEats well.")
    refused = train("plain.markup")
    assert (refused.status, "too few notes with events" in refused.err) == (2, True)
    assert not (tmp_path / "model").exists()


def test_a_folder_that_holds_no_encoder_is_refused(train, tmp_path):
    (tmp_path / "empty").mkdir()
    refused = train("gold.markup", "--encoder", "empty")
    assert (refused.status, "--encoder: cannot load" in refused.err) == (2, True)


def test_the_filter_drops_text_only_when_it_has_gold_enough_to_know():
    guideline = EventGuideline(name="falls", events={"Fall": ""})
    vocabulary = ModelFolder(SHIPPED / "sdoh").vocabulary
    gold = [guideline.read_markup("The chest is clear. He {tripped|Fall}.", "note")] * 500
    embeddings = np.random.default_rng(0).normal(size=(vocabulary.tokenizer.get_vocab_size(), 16))
    assert fit_screen(gold[:20], [], vocabulary, embeddings, 0.99) is None
    screen = PhraseScreen(vocabulary, fit_screen(gold, [], vocabulary, embeddings, 0.99))
    assert SentenceFilter(screen).keep("The chest is clear. He tripped.") == [(20, 31)]


LINKED = """
events:
  Fall: {arguments: {with_aid: {events: Aid}}}
  Aid: {entity: true}
  Hazard: {entity: true}
relations:
  Caused_by: {from: Fall, to: Hazard}
  Or: {from: Hazard, to: Hazard, symmetric: true}
"""
LINKED_SENTENCES = [
    "She {fell|Fall Caused_by>N1} on {ice|Hazard#N1}.",
    "He {slipped|Fall} in the {kitchen|Hazard}.",
    "{Cane|Aid#N1}, he {fell|Fall with_aid>N1}.",
    "The {ice|Hazard Or>N1}? The {kitchen|Hazard#N1}.",
]


def test_relations_and_events_as_arguments_are_learnt(train, cli, tmp_path):
    rng = random.Random(0)
    sections = [
        " ".join(it.replace("N1", str(n)) for n, it in enumerate(rng.sample(LINKED_SENTENCES, 3), 1))
        for _ in range(80)
    ]
    (tmp_path / "gold.markup").write_text("\n---\n".join(sections))
    (tmp_path / "falls.yaml").write_text(LINKED)
    assert "Strict relation F1 is 1.000" in train("gold.markup", "--epochs", 25).err

    text = "He slipped in the kitchen. She fell on ice. Cane, he fell. The ice? The kitchen."
    result = notespan.extract(text, schema="falls.yaml", weights="model")
    assert [(it.type, it.source.start, it.target.start) for it in result.relations] == [
        ("Caused_by", text.index("fell"), text.index("ice")),
        ("Or", text.rindex("ice"), text.rindex("kitchen")),
    ]
    held = [(it.trigger.start, aid) for it in result.events if it.type == "Fall" for aid in it.with_aid]
    assert [(start, result.event_at(aid).trigger.text) for start, aid in held] == [
        (text.rindex("fell"), "Cane")
    ]


@pytest.mark.parametrize(
    ("guideline", "threads", "bfloat16", "chosen"),
    [
        (LINKED, 2, True, "larger"),
        (LINKED, 6, False, "larger"),
        (LINKED, 2, False, "smaller"),
        ("events: {Fall: {}}", 6, True, "smaller"),
    ],
    ids=["bfloat16", "many cores", "slow machine", "no links"],
)
def test_links_get_the_larger_encoder_where_it_trains_quickly(
    cli, tmp_path, monkeypatch, guideline, threads, bfloat16, chosen
):
    command = importlib.import_module("notespan.cli.train")
    monkeypatch.setitem(command.BASES, "spans", "smaller")
    monkeypatch.setattr(command, "BASE_FOR_LINKS", "larger")
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    monkeypatch.setattr("torch.get_num_threads", lambda: threads)
    monkeypatch.setattr("notespan.learning.loop.has_bfloat16", lambda _: bfloat16)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "falls.yaml").write_text(guideline)
    notes = [f"He {{fell|Fall}} {n} days ago." for n in range(20)]
    (tmp_path / "gold.markup").write_text("\n---\n".join(notes))
    for empty in ("smaller", "larger"):
        (tmp_path / empty).mkdir()
    refusal = cli("train", "--schema", "falls.yaml", "gold.markup", "-o", "model").err.splitlines()[-1]
    assert chosen in refusal
