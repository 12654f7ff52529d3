import json

import pytest

from tests.answers.cases import ANSWER, CLOT, HEPARIN, NOTE, QUESTION, key, messages, script, xml
from tests.records.replies import verdicts
from tests.scripted_server import error


@pytest.fixture
def ask(cli, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "note.txt").write_text(NOTE)
    (tmp_path / "task").mkdir()
    (tmp_path / "task/cases.xml").write_text(xml("1", "2"))
    (tmp_path / "task/key.json").write_text(key("1", "2"))
    server.script = script()
    return lambda *arguments: cli("ask", *arguments, *server.arguments)


def submitted(path):
    return {item["case_id"]: item["prediction"] for item in json.loads(path.read_text())}


def test_a_run_resumes_and_keeps_its_answer_from_another_question(ask, server, cli, tmp_path):
    assert "1 request would go" in ask(QUESTION, "note.txt", "--dry-run").out and not server.requests
    assert ask(QUESTION, "note.txt", "-o", "a.jsonl").status == 0
    assert "Nothing to do" in ask(QUESTION, "note.txt", "-o", "a.jsonl").err and len(server.requests) == 4
    assert "answers another question" in ask("When can I drive?", "note.txt", "-o", "a.jsonl").err
    assert "heparin" not in (tmp_path / "a.jsonl.run/manifest.json").read_text()
    assert (
        cli("review", "a.jsonl", "-o", "a.html").status == 0 and ANSWER in (tmp_path / "a.html").read_text()
    )


def test_a_dry_run_counts_every_stage(ask, server):
    call = (QUESTION, "note.txt", "--votes", 3, "--verify")
    forecast = ask(*call, "--dry-run").out
    assert "take about 16 requests" in forecast and "adds about 1 request " in forecast
    assert "Verification" not in ask(*call, "--stages", "evidence", "--dry-run").out
    server.script = script(verify=verdicts)
    assert (ask(*call).status, len(server.requests)) == (0, 17)


def test_a_key_of_other_cases_is_not_passed_over(ask):
    assert "Check that the ids match" in ask(QUESTION, "note.txt", "--answers", "task/key.json").err


def test_a_rerun_asks_again_for_what_was_misquoted(ask, server):
    server.script = script(evidence={"quotes": ["Warfarin was held."]})
    assert ask(QUESTION, "note.txt", "-o", "a.jsonl").status == 1
    server.script = script()
    assert ask(QUESTION, "note.txt", "-o", "a.jsonl").status == 0


def test_the_reworded_question_is_not_called_unsupported(ask, cli, tmp_path):
    ask(QUESTION, "note.txt", "-o", "a.jsonl")
    cli("review", "a.jsonl", "-o", "a.html")
    cli("convert", "a.jsonl", "-o", "a.md")
    page, letter = ((tmp_path / name).read_text("utf-8") for name in ("a.html", "a.md"))
    assert '"labels":{"support":"reworded"}' in page and '"labels":{"support":"none"}' not in page
    assert "(reworded)" in letter and "UNSUPPORTED" not in letter
    assert cli("schema", "patient-answer", "--check").out == "No problems.\n"


def test_a_question_that_ends_like_a_file_name(ask, server):
    assert ask("Why must I take vit.D", "note.txt").status == 0
    assert "vit.D" in messages(server, "question")[0]
    assert "my note.txt: no such file" in ask("my note.txt", "note.txt").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Is my secret bad?"], "give the question first"),
        (["note.txt", "Is my secret bad?"], "give the question first"),
        (["note.txt"], "holds no questions"),
        (["cases.xlm"], "no such file"),
        (["Is my secret bad?", "task/cases.xml"], "questions of its own"),
        (["task", "--schema", "visit-note"], "answers no questions"),
    ],
)
def test_a_wrong_call(ask, server, arguments, message):
    run = ask(*arguments)
    assert (run.status, server.requests) == (2, []) and message in run.err and "secret" not in run.err


def test_the_four_files(ask, server, cli, tmp_path):
    assert ask("task/cases.xml", "--answers", "task/key.json", "-o", "out", "--format", "archehr").status == 0
    assert [submitted(tmp_path / f"out/subtask{n}.json")["2"] for n in (1, 2, 3, 4)] == [
        "Why was he given heparin?",
        ["s0", "s1"],
        ANSWER,
        [{"answer_id": "a7", "evidence_id": ["s0", "s1"]}],
    ]
    # No stage sees the reference that it is scored against.
    assert "heparin" not in "".join(messages(server, "question"))
    assert "He had heparin" not in "".join(messages(server, "answer") + messages(server, "evidence"))
    scores = json.loads(cli("score", "task", "out", "--schema", "patient-answer", "--json").out)
    assert (scores["question"]["rougeLsum"], scores["question"]["bleu"]) == (100, 100)
    assert (scores["evidence"]["strict_micro_precision"], scores["evidence"]["lenient_micro_f1"]) == (50, 100)
    assert scores["links"]["micro_f1"] == 100 and 0 < scores["answer"]["sari"] < 100


def test_results_score_as_their_files_do(ask, cli):
    ask("task", "--answers", "task/key.json", "-o", "out.jsonl", "--no-text")
    assert cli("convert", "out.jsonl", "-o", "out", "--format", "archehr").status == 0
    files = cli("score", "task/key.json", "out", "--schema", "patient-answer", "--intervals")
    assert (
        "lenient_micro_f1" in files.out and cli("score", "task", "out.jsonl", "--intervals").out == files.out
    )


def test_links_of_the_models_own_answer_are_not_scored(ask, cli):
    ask("task", "-o", "out.jsonl")
    assert list(json.loads(cli("score", "task", "out.jsonl", "--json").out)) == [
        "question",
        "evidence",
        "answer",
    ]
    assert "add --answers" in cli("convert", "out.jsonl", "-o", "out", "--format", "archehr").err


def test_a_failed_case_is_not_rightly_empty(ask, server, cli, tmp_path):
    server.script = script(evidence=lambda message: error(400) if "Case 1" in message else {"quotes": []})
    assert ask("task", "--stages", "evidence,answer", "-o", "out", "--format", "archehr").status == 1
    assert submitted(tmp_path / "out/subtask3.json") == {
        "1": "No prediction was made.",
        "2": "The note does not answer this question.",
    }
    (tmp_path / "none.json").write_text(key("1", "2").replace('"essential"', '"not-relevant"'))
    call = ("score", "none.json", "out/subtask2.json", "--schema", "patient-answer", "--json")
    assert json.loads(cli(*call).out)["strict_macro_f1"] == 50
    assert (cli(*call).status, cli(*call, "--require-ok").status) == (0, 1)


def test_a_table_is_input_and_gold(ask, cli, tmp_path):
    rows = (
        f'ID;Text;Question;Evidence\r\na;"{CLOT} {HEPARIN}";{QUESTION};Heparin was started\r\nb;{CLOT};;\r\n'
    )
    (tmp_path / "q.csv").write_text(rows, encoding="utf-8-sig", newline="")
    assert "1  there is no question" in ask("q.csv", "--stages", "evidence", "-o", "q.jsonl").err
    scores = json.loads(cli("score", "q.csv", "q.jsonl", "--json").out)
    assert (scores["strict_micro_precision"], scores["strict_micro_recall"]) == (50, 100)


def test_examples_are_shown_to_each_stage(ask, server):
    assert ask(QUESTION, "note.txt", "--examples", "task", "--shots", "1").status == 0
    shown = [json.loads(request["messages"][-2]["content"]) for request in server.requests]
    assert shown == [
        {"question": "Why was he given heparin?"},
        {"quotes": [HEPARIN]},
        {"answer": "He had heparin for a clot."},
        {"1": [{"quote": CLOT, "confidence": 1}, {"quote": HEPARIN, "confidence": 1}]},
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (xml("1").replace("injections", "secret & co"), "x.xml:3: not valid XML"),
        (xml("1", "1"), "case number 2 has the id '1'"),
        ("<notes>secret</notes>", "there is no <case>"),
    ],
)
def test_unusable_xml(ask, tmp_path, content, message):
    (tmp_path / "x.xml").write_text(content)
    run = ask("x.xml")
    assert run.status == 2 and message in run.err and "secret" not in run.err
