import os
import shutil
from pathlib import Path

import pytest

import notespan
from notespan.errors import UsageError

EXAMPLES = Path(__file__).parents[1] / "examples"
BRAT = "--format brat"
LLM = "--model m --base-url SERVER"


def contents():
    return {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}


@pytest.fixture(autouse=True)
def _inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, copy in (("gold", "gold"), ("gold", "all/part"), ("notes", "notes")):
        shutil.copytree(EXAMPLES / name, copy)
    notespan.write_results(notespan.read_gold("gold"), "results.jsonl")
    for name in ("model/guideline.yaml", "mine.yaml", "page.html", "scores.csv"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("events: {Tobacco: Smoking.}")
    shutil.copy("results.jsonl", "results.csv")
    Path("prose.md").write_text("Mark each fall.")
    if os.name != "nt":
        for link, target in (("alias", "gold"), ("linked/ward", "../gold"), ("prose.yaml", "prose.md")):
            Path(link).parent.mkdir(exist_ok=True)
            Path(link).symlink_to(target)


@pytest.mark.parametrize("leave", ["", "--overwrite"])
@pytest.mark.parametrize(
    "command",
    [
        f"extract --schema sdoh gold -o gold {BRAT}",
        f"extract --schema sdoh gold -o notes/../gold/ {BRAT}",
        f"extract --schema sdoh gold/consult.txt -o gold {BRAT}",
        f"extract --schema sdoh gold -o gold/predicted {BRAT}",
        f"extract --schema sdoh all -o all/part {BRAT}",
        f"extract --schema sdoh all/part -o all {BRAT}",
        f"extract --schema sdoh gold -o alias {BRAT}",
        f"extract --schema sdoh alias -o gold {BRAT}",
        f"extract --schema sdoh linked -o gold {BRAT}",
        f"extract --schema sdoh gold -o linked {BRAT}",
        "extract --schema sdoh gold -o gold/outcomes.csv",
        "extract --schema sdoh notes -o notes/consult.txt --format jsonl",
        f"extract --schema sdoh notes -o gold {BRAT} --examples gold {LLM}",
        f"extract --schema sdoh notes -o gold/out.jsonl --examples gold {LLM}",
        f"extract --schema gold/annotation.conf notes -o gold {BRAT} {LLM}",
        f"extract --schema mine.yaml notes -o mine.yaml --format jsonl {LLM}",
        f"ask Why? notes -o notes --format archehr {LLM}",
        f"batch prepare --schema sdoh gold -o gold {BRAT} --model m",
        f"convert gold -o alias {BRAT}",
        "convert gold -o gold/outcomes.csv",
        "convert results.jsonl -o ./results.jsonl",
        f"convert results.jsonl --schema gold/annotation.conf -o gold {BRAT}",
        "review page.html -o page.html",
        "review results.jsonl --gold gold -o gold/page.html",
        "rollup results.csv -o results.csv",
        "rollup results.jsonl --index-date scores.csv -o scores.csv",
        "score gold results.jsonl gold/outcomes.csv",
        "score gold results.jsonl --errors gold/consult.ann",
        "score gold results.jsonl mine.yaml --schema mine.yaml",
        "train --schema sdoh gold -o gold",
        "train --schema sdoh gold --dev all/part -o all",
        "train --schema sdoh gold --base model -o model",
        "train --schema model/guideline.yaml gold -o model",
        f"draft prose.md -o prose.yaml {LLM}",
        f"optimize --schema mine.yaml gold -o mine.yaml {LLM}",
        f"optimize --schema mine.yaml gold -o model/guideline.yaml --focus --weights model {LLM}",
    ],
)
def test_no_command_writes_into_what_it_reads(cli, server, command, leave):
    if os.name == "nt" and any(link in command for link in ("alias", "linked", "prose.yaml")):
        pytest.skip("needs links")
    before = contents()
    done = cli(*f"{command} {leave}".replace("SERVER", server.url).split())
    assert done.status == 2 and "would change the input" in done.err and "--overwrite" not in done.err
    assert contents() == before and not server.requests


def test_nor_into_its_weights_or_its_replies(cli):
    shutil.copytree(Path(__file__).parent / "released/0.1.0", "old")
    into_weights = "extract --schema old/falls.yaml notes --weights old/model -o old/model/model.json"
    assert "would change the input" in cli(*into_weights.split(), "--format", "jsonl", "--overwrite").err
    replies = shutil.copy("old/batch-falls-replies.jsonl", "old/batch-falls.jsonl")
    assert "would change the input" in cli("batch", "collect", replies, "-o", replies).err


def test_a_new_file_that_would_not_be_read_may_stand_among_the_inputs(cli):
    for _ in range(2):
        assert cli("extract", "--schema", "sdoh", "notes", "-o", "notes/out.jsonl").status == 0
    assert cli("score", "gold", "all/part", "all/part/scores.csv").status == 0


@pytest.mark.filterwarnings("ignore::notespan.errors.NotespanWarning")
@pytest.mark.parametrize(
    "results",
    [
        lambda _: notespan.read_gold("gold"),
        lambda _: (it for it in notespan.read_gold("gold", "sdoh") if it.events),
        lambda _: notespan.extract_many(notespan.read_notes("gold"), "sdoh"),
        lambda server: notespan.extract_many(["Smokes."], "sdoh", examples="gold", **server.options),
    ],
)
def test_python_does_not_write_into_what_it_is_reading(results, server):
    before = contents()
    with pytest.raises(UsageError, match="would change the input"):
        notespan.write_results(results(server), "gold", "brat", overwrite=True)
    assert contents() == before


def test_what_has_been_read_to_its_end_may_be_replaced():
    reader = notespan.read_results("results.jsonl")
    with pytest.raises(UsageError, match="would change the input"):
        notespan.write_results(reader, "results.jsonl", overwrite=True)
    assert notespan.write_results(list(reader)[:1], "results.jsonl", overwrite=True) == {"ok": 1}
    with pytest.raises(UsageError, match="would change the input"):
        notespan.score("gold", "gold").write_csv("gold/outcomes.csv")
