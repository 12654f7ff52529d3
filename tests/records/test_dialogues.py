import csv
import json

import pytest

from notespan.errors import InputError
from notespan.extractors.passes.embeddings import sentence_embedder
from notespan.tasks.dialogues import divisions
from tests.records.replies import answering, said

TOPICS = {
    "CC": ("What brings you in?", "A sore {}.", "Sore {}."),
    "PASTSURGICAL": ("Any operations?", "Surgery on my {}.", "Surgery to the {}."),
}


def write(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def read(path):
    with path.open(newline="") as file:
        return list(csv.reader(file))


def mts(path, *parts):
    rows = [
        [f"{part}-{header}", header, text.format(part), f"Doctor: {asked}\nPatient: {answer.format(part)}"]
        for part in parts
        for header, (asked, answer, text) in TOPICS.items()
    ]
    return write(path, ["ID", "section_header", "section_text", "dialogue"], rows)


@pytest.fixture
def task_a(tmp_path):
    train, valid = mts(tmp_path / "train.csv", "hip", "knee", "foot"), mts(tmp_path / "valid.csv", "elbow")
    return "extract", "--schema", "note-section", valid, "--examples", train


def test_without_a_model_the_classifier_gives_the_header_alone(task_a, tmp_path, cli):
    done = cli(*task_a, "-o", tmp_path / "out.csv", "--format", "mediqa")
    assert done.status == 0 and "only section_header" in done.err
    assert read(tmp_path / "out.csv") == [
        ["TestID", "SystemOutput1", "SystemOutput2"],
        ["elbow-CC", "CC", ""],
        ["elbow-PASTSURGICAL", "PASTSURGICAL", ""],
    ]
    scored = cli("score", tmp_path / "valid.csv", tmp_path / "out.csv", "--schema", "note-section", "--json")
    assert json.loads(scored.out)["accuracy"] == 1
    confusion = json.loads(scored.out)["confusion"]["section_header"]
    assert confusion and all(list(row) == [header] != ["(other)"] for header, row in confusion.items())
    assert "needs an LLM" in cli(*task_a[:4]).err


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--labels-by", "ensemble"], ["CC", "PLAN"]),
        ([], ["PLAN", "PLAN"]),
        (["--labels-by", "classifier"], list(TOPICS)),
    ],
)
def test_in_the_ensemble_the_classifier_prevails_only_on_its_labels(task_a, server, cli, options, expected):
    server.script = answering({"section_header": said("PLAN", "elbow")})
    lines = cli(*task_a, *server.arguments, *options).out.splitlines()
    assert [json.loads(line)["record"]["section_header"]["value"] for line in lines] == expected


def test_the_most_similar_example_is_shown_with_quotes_found_for_it(task_a, server, cli):
    server.script = answering({})
    cli(*task_a, *server.arguments, "--shots", 1, "--concurrency", 1)
    *_, shown, answer, _ = (message["content"] for message in server.requests[0]["messages"])
    (sentence,) = json.loads(answer)["section_text"]
    assert "brings you in" in shown and sentence["quotes"] == [shown.splitlines()[1]]


def test_a_visit_note_is_written_so_that_the_scorer_finds_its_divisions(server, cli, tmp_path):
    row = ["x", "D1", "[patient] my ear hurts .\n[doctor] use drops .", "HPI: SECRET ear.\n\nPLAN\n\nDrops."]
    gold = write(tmp_path / "aci.csv", ["dataset", "encounter_id", "dialogue", "note"], [row])
    subjective = [said("Plan: he hoped to wait.", "my ear hurts")]
    server.script = answering(
        {"subjective": subjective, "assessment_and_plan": [said("Drops.", "use drops")]}
    )
    cli(
        "extract",
        "--schema",
        "visit-note",
        gold,
        "-o",
        tmp_path / "b.csv",
        "--format",
        "mediqa",
        *server.arguments,
    )
    header, (name, note) = read(tmp_path / "b.csv")
    assert (header, name) == (["TestID", "SystemOutput"], "D1")
    assert "hoped" in divisions(note)["subjective"] and "SECRET" not in json.dumps(server.requests)
    scored = json.loads(cli("score", gold, tmp_path / "b.csv", "--schema", "visit-note", "--json").out)
    assert scored["objective_exam"]["rouge1"] == 100 > scored["assessment_and_plan"]["rouge1"] > 0


def test_an_embedding_folder_without_its_files_says_what_it_needs(tmp_path):
    with pytest.raises(InputError, match=r"no tokenizer\.json here"):
        sentence_embedder(str(tmp_path))
