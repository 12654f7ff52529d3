import json
import os
import random
import shutil

import pytest

from notespan.cli import main
from notespan.extractors.local.extractor import SHIPPED

transformers = pytest.importorskip("transformers")

GUIDELINE = """
name: falls
events:
  Fall:
    arguments:
      status: {required: true, labels: {"yes": "", "no": ""}}
  Aid: {entity: true}
"""
SENTENCES = [
    "{She|status=yes#1} {fell|Fall#1}.",
    "{Denies|status=no#1} {falls|Fall#1}.",
    "Uses a {cane|Aid#1}.",
    "Sleeps well.",
]
WORDS = "Events? Note: Fall Fall: Aid Aid: triggers? status status: of Options: yes no not mentioned | = She"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A guideline, gold and a tiny untrained T5."""
    folder = tmp_path_factory.mktemp("t5")
    (folder / "falls.yaml").write_text(GUIDELINE)
    (folder / "gold.markup").write_text("\n---\n".join(random.Random(0).choices(SENTENCES, k=16)))
    words = [f"▁{word}" for word in f"{WORDS} fell Denies falls Uses a cane Sleeps well".split()]
    pieces = ["<pad>", "</s>", "<unk>", "▁", *words, *'&#0123456789;|:=?".', "fell", "falls"]
    tokenizer = transformers.T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=0)
    transformers.set_seed(0)
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 1, "num_heads": 4, "dropout_rate": 0.0}
    config = transformers.T5Config(
        vocab_size=len(tokenizer), decoder_start_token_id=0, tie_word_embeddings=False, **sizes
    )
    for part in (tokenizer, transformers.T5ForConditionalGeneration(config)):
        part.save_pretrained(folder / "base")
    return folder


def training(folder, output, *more):
    gold = folder / "gold.markup"
    options = ["--schema", folder / "falls.yaml", "--base", folder / "base", "--dev", gold, "-o", output]
    return ["train", "--method", "t5", gold, *options, *more]


@pytest.fixture(scope="module", params=["one-step", "two-step"])
def model(request, folder):
    output = folder / request.param
    with pytest.raises(SystemExit) as stopped:
        main(list(map(str, training(folder, output, "--strategy", request.param, "--epochs", 80))))
    assert stopped.value.code == 0
    return output


@pytest.fixture
def extract(cli, folder, tmp_path):
    def run(weights, *more, schema=folder / "falls.yaml"):
        notes = [{"id": "1", "text": "\ufeffDenies falls.\r\n"}, {"id": "2", "text": "Uses a cane."}]
        (tmp_path / "notes.jsonl").write_text("\n".join(map(json.dumps, notes)))
        done = cli("extract", "--schema", schema, tmp_path / "notes.jsonl", "--weights", weights, *more)
        done.results = [json.loads(line) for line in done.out.splitlines()]
        return done

    return run


def test_a_trained_model_serves_extract(model, extract):
    extracted = extract(model)
    (fall,), (aid,) = (result["events"] for result in extracted.results)
    assert extracted.status == 0
    assert (fall["trigger"]["start"], fall["status"]["label"]) == (8, "no")
    assert (aid["type"], aid["trigger"]["text"]) == ("Aid", "cane")


def test_a_note_in_another_language_than_it_was_taught_fails(model, cli, folder, tmp_path):
    card = shutil.copytree(model, tmp_path / "model") / "model.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | {"languages": ["en"]}))
    (note := tmp_path / "note.txt").write_text("Niega tabaco, alcohol y drogas.")
    done = cli("extract", "--schema", folder / "falls.yaml", note, "--weights", card.parent)
    assert (done.status, json.loads(done.out)["outcome"]) == (1, "failed") and "language" in done.err


def test_it_serves_some_of_its_types_and_a_guideline_that_maps_from_its_own(model, extract, tmp_path):
    results = extract(model, "--events", "Aid").results
    assert [(len(result["events"]), result["types"]) for result in results] == [(0, ["Aid"]), (1, ["Aid"])]
    other = tmp_path / "other.yaml"
    other.write_text("events: {Device: ''}")
    assert "was trained for other types" in extract(model, schema=other).err
    other.write_text("events: {Device: ''}\nmappings: {falls: [{from: Aid, to: Device}]}")
    results = extract(model, schema=other).results
    assert [[event["type"] for event in result["events"]] for result in results] == [[], ["Device"]]


@pytest.mark.parametrize("part", ["config.json", "model.safetensors", "tokenizer.json"])
def test_a_missing_part_is_named(model, extract, tmp_path, part):
    copy = shutil.copytree(model, tmp_path / "copy", ignore=shutil.ignore_patterns(part))
    refused = extract(copy)
    assert (refused.status, f"{part}: missing or damaged" in refused.err) == (2, True)


def test_the_folder_is_private_and_replaces_a_span_model_whole(cli, folder, tmp_path):
    for name in ("mine.txt", *(path.name for path in (SHIPPED / "sdoh").iterdir())):
        (tmp_path / name).write_text("{}")
    assert "--overwrite" in cli(*training(folder, tmp_path)).err
    assert "validation F1" in cli(*training(folder, tmp_path, "--epochs", 1, "--overwrite")).err
    (tmp_path / "mine.txt").unlink()
    names = "config.json guideline.yaml model.json model.safetensors scores.csv tokenizer.json"
    assert " ".join(sorted(path.name for path in tmp_path.iterdir())) == names
    assert os.name == "nt" or all(path.stat().st_mode & 0o077 == 0 for path in tmp_path.iterdir())


def test_the_same_seed_gives_the_same_model(cli, folder, tmp_path):
    for name in "ab":
        cli(*training(folder, tmp_path / name, "--epochs", 1))
    assert (tmp_path / "a/model.safetensors").read_bytes() == (tmp_path / "b/model.safetensors").read_bytes()


def test_wrong_calls_are_refused(cli, folder, tmp_path):
    (tmp_path / "empty").mkdir()
    refused = cli(*training(folder, tmp_path / "model", "--base", tmp_path / "empty"))
    assert (refused.status, "--base: cannot use" in refused.err) == (2, True)
    refused = cli(*training(folder, tmp_path / "model", "--method", "spans", "--strategy", "two-step"))
    assert (refused.status, "Add --method t5" in refused.err) == (2, True)
