"""Runs the commands of docs/tutorial.md, with a scripted LLM, a reviewer in Chromium and a tiny encoder."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from notespan import load_guideline, read_gold, read_results
from notespan.schemas.event_reply import EventReplyFormat
from tests.authoring.draft.replies import argument, events, item, label, overview
from tests.review.reviewer import press
from tests.scripted_server import claimed, listed, question

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
STEPS, WITHOUT_LLM = PAGE.split("### 1. ")[1].split("### Without an LLM")
FILES = ROOT / "examples/tutorial"
FINISHED = load_guideline(FILES / "finished/falls.yaml")
LABELLED = list(read_gold(FILES / "finished/notes.markup", FINISHED))
HELD_OUT = list(read_gold(FILES / "held-out", FINISHED))


def blocks(page):
    return re.findall(r"```(sh|yaml)\n(.*?)```", page, re.DOTALL)


def drafted():
    """The finished guideline as a model's reply, which quotes each thing's name."""
    arguments = [
        argument(
            name,
            name,
            [type_name],
            *(label(it, it, defined.definition) for it, defined in given.labels.items()),
            required=given.required,
            on_trigger=not given.cue,
        )
        for type_name, kind in FINISHED.events.items()
        for name, given in kind.arguments.items()
    ]
    return events([item(name, name, kind.definition) for name, kind in FINISHED.events.items()], arguments)


def llm(request):
    """Right about every note, except that it takes a blood pressure for a fall."""
    keys = request["response_format"]["json_schema"]["schema"]["properties"]
    if "events" not in keys:
        return overview() if "kind" in keys else drafted()
    [note] = [it for it in LABELLED + HELD_OUT if it.text in question(request)]
    if note.id == "notes-4":
        return listed(Fall=[claimed("fell", "", "occurred")])
    return EventReplyFormat(FINISHED).answer(note.events, note.text)


def tiny_encoder():
    transformers = pytest.importorskip("transformers")
    words = sorted({word for note in LABELLED for word in re.findall(r"\w+|\S", note.text.lower())})
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    transformers.BertTokenizer({word: n for n, word in enumerate(vocabulary)}).save_pretrained("encoder")
    transformers.set_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=32,
        intermediate_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
    )
    transformers.BertModel(config).save_pretrained("encoder")


@pytest.fixture
def run(cli, server, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FILES, tmp_path / "falls"))
    server.script = llm

    def run_line(line):
        program, *words = shlex.split(line.replace("--model NAME", shlex.join(server.arguments)))
        if program == "cp":
            return shutil.copy(*words)
        words = words if program == "notespan" else [program, *words]
        done = cli(*words, *(["--encoder", "encoder", "--epochs", 12] if words[0] == "train" else []))
        foretold = ["the column `present` is empty"] if line.endswith("local.csv") else []
        assert (done.status, re.findall(r"warning:? ?([^,]*)", done.err)) == (0, foretold), (line, done)
        return done.out

    return run_line


def test_the_tutorial(run, visit, save):
    tiny_encoder()
    printed = {}
    for language, block in blocks(STEPS):
        if language == "yaml":
            with Path("falls.yaml").open("a", encoding="utf-8") as file:
                file.write(block)
            continue
        printed |= {line: run(line) for line in block.splitlines()}
        if "-o review.html" in block:
            page = visit(Path("review.html").resolve())
            press(page, "fff" + "jrf" + "f" * (len(LABELLED) - 4))
            shutil.move(save(page), ".")

    assert printed["notespan schema falls.yaml --check --gold held-out"] == "No problems.\n"
    assert load_guideline("falls.yaml").examples == FINISHED.examples
    assert len(list(read_results("results.jsonl"))[3].events) == 1
    assert {it.id: it.events for it in read_gold("gold", FINISHED)} == {it.id: it.events for it in LABELLED}
    overall = {
        name: float(
            re.search(r"(?im)^\W*overall.* ([\d.]+)\W*$", printed[f"notespan score held-out {name}"])[1]
        )
        for name in ("local.jsonl", "llm.jsonl")
    }
    assert overall["llm.jsonl"] == 1 and overall["local.jsonl"] > 0.2


def test_the_way_without_an_llm(run):
    [(_, block)] = blocks(WITHOUT_LLM)
    for line in block.splitlines():
        run(line)
    assert [it.id for it in read_results("results.jsonl")] == [f"notes-{n}" for n in range(1, 61)]
    assert run("notespan schema falls.yaml --check --gold results.jsonl") == "No problems.\n"
