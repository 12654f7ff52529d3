import json
import re
import shutil
from pathlib import Path

import pytest

from notespan import load_guideline, read_gold, read_results, write_results
from notespan.guidelines.loader import earlier_file
from tests.runs.corpus import answer, asked, lines, outcomes
from tests.scripted_server import error, listed

RELEASE = Path(__file__).parent / "0.1.0"
THREE_DONE = ["ok"] * 3 + ["failed"] * 2


@pytest.fixture(autouse=True)
def _in_a_copy_after_an_upgrade(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASE, tmp_path / "copy"))
    monkeypatch.setattr("notespan.runs.manifest.version", lambda _: "99")


def extract(cli, schema, output, *more):
    return cli("extract", "--schema", schema, "notes.jsonl", "-o", output, *more)


def triggers(path):
    return [[event["trigger"]["text"] for event in line["events"]] for line in lines(path)]


def test_the_fixtures_hold_no_path_of_the_machine_that_made_them():
    for file in filter(Path.is_file, RELEASE.rglob("*")):
        assert not re.search(rb"/(tmp|home|Users|opt|usr|work|root)/", file.read_bytes()), file


@pytest.mark.parametrize("name", ["results.jsonl", "records.jsonl", "falls.jsonl", "stay.jsonl"])
def test_results_open_whole(name):
    write_results(read_results(name), "again.jsonl")
    assert lines("again.jsonl") == lines(name)


def test_results_serve_every_command(cli):
    assert json.loads(cli("score", "results.jsonl", "results.jsonl", "--json").out)["overall"]["f1"] == 1
    for output in (["a.csv"], ["brat", "--format", "brat"], ["n2c2.jsonl", "--schema", "sdoh-n2c2"]):
        assert cli("convert", "results.jsonl", "-o", *output).status == 0
    assert cli("review", "results.jsonl", "-o", "a.html").status == 0
    assert cli("review", "records.jsonl", "--schema", "form.yaml", "-o", "b.html").status == 0
    assert cli("review", "stay.jsonl", "-o", "c.html").status == 0
    for output in ("stay.csv", "stay.xlsx", "stay.html"):
        assert cli("convert", "stay.jsonl", "-o", output).status == 0
    assert cli("score", "stay.jsonl", "stay.jsonl").status == 0


def test_corrections_are_gold():
    consult, first = read_gold("corrections.json", "sdoh")
    extracted = lines("results.jsonl")[0]["events"]
    assert [event.trigger.text for event in consult.events] == [it["trigger"]["text"] for it in extracted[1:]]
    assert [(event.type, event.status.label) for event in first.events] == [("Tobacco", "never")]


def test_a_trained_model_gives_what_it_gave(cli):
    assert extract(cli, "falls.yaml", "now.jsonl", "--weights", "model").status == 0
    for now, then in zip(lines("now.jsonl"), lines("falls.jsonl"), strict=True):
        for event in then["events"]:
            event["confidence"] = pytest.approx(event["confidence"], abs=0.002)
        assert now == then and now["events"]


def test_a_trained_t5_serves_the_later_edition_of_its_guideline(cli):
    pytest.importorskip("transformers")
    then = lines("t5-sdoh.jsonl")[0]
    Path("note.txt").write_text(then["text"])
    done = cli("extract", "--schema", "sdoh", "note.txt", "--weights", "t5-sdoh", "-o", "now.jsonl")
    assert done.status == 0 and lines("now.jsonl")[0]["events"] == then["events"] != []
    assert [result.edition for result in read_results("now.jsonl")] == [1]


def test_each_released_guideline_is_still_at_hand():
    for name, fingerprint in json.loads(Path("fingerprints.json").read_text()).items():
        assert load_guideline(earlier_file(name, fingerprint) or name).fingerprint == fingerprint


def test_a_local_run_resumes(cli):
    done = extract(cli, "falls.yaml", "local-falls.jsonl", "--weights", "model")
    assert done.status == 0 and "3 notes came from the earlier run" in done.err
    assert triggers("local-falls.jsonl") == triggers("falls.jsonl") and "anew" not in done.err
    assert json.loads(Path("local-falls.jsonl.run/manifest.json").read_text())["earlier_versions"] == [
        "0.1.0"
    ]


def test_an_llm_run_resumes_from_its_stored_results(cli, server):
    """It was killed with one result stored, and two more replies to requests of an earlier wording."""
    server.replies(listed())
    done = extract(cli, "falls.yaml", "llm-falls.jsonl", *server.arguments)
    assert done.status == 0 and "4 notes that an earlier version had not finished" in done.err
    assert asked(server) == [1, 2, 3, 4] and triggers("llm-falls.jsonl") == [["slipped"]] + [[]] * 4


def test_a_finished_run_stays_finished(cli, server):
    done = extract(cli, "form.yaml", "records.jsonl", "--limit", 2, *server.arguments)
    assert (done.status, server.requests, "up to date" in done.err) == (0, [], True)


@pytest.mark.parametrize("version", ["0.1.0", "99"])
@pytest.mark.parametrize("more", [[], ["--overwrite"]])
def test_a_run_of_the_earlier_built_in_model_is_written_out(cli, monkeypatch, version, more):
    monkeypatch.setattr("notespan.runs.manifest.version", lambda _: version)
    done = extract(cli, "sdoh", "local-sdoh.jsonl", *more)
    assert (done.status, outcomes("local-sdoh.jsonl")) == (1, THREE_DONE) and "has changed since" in done.err
    assert triggers("local-sdoh.jsonl")[:3] == [["smoking"]] * 3
    assert extract(cli, "sdoh", "local-sdoh.jsonl", "--overwrite").status == 0


def test_a_run_of_the_earlier_built_in_guideline_is_written_out_and_can_be_finished(cli, server):
    server.script = answer
    assert "nothing is sent" in extract(cli, "sdoh", "llm-sdoh.jsonl", *server.arguments, "--dry-run").err
    for _ in range(2):
        done = extract(cli, "sdoh", "llm-sdoh.jsonl", *server.arguments)
        assert (done.status, server.requests, outcomes("llm-sdoh.jsonl")) == (1, [], ["ok"] + ["failed"] * 4)
    earlier = re.search(r"pass --schema (.+\.yaml)", done.err)[1]
    assert extract(cli, earlier, "llm-sdoh.jsonl", *server.arguments).status == 0
    assert asked(server) == [1, 2, 3, 4] and triggers("llm-sdoh.jsonl") == [["smoking"]] * 5
    assert {result.edition for result in read_results("llm-sdoh.jsonl")} == {1}


def test_a_run_whose_own_guideline_has_changed_too_is_written_out(cli, server):
    Path("falls.yaml").write_text("events: {Slip: A slip.}")
    done = extract(cli, "falls.yaml", "llm-falls.jsonl", *server.arguments)
    assert (done.status, server.requests, triggers("llm-falls.jsonl")[0]) == (1, [], ["slipped"])


@pytest.mark.parametrize(("name", "trigger"), [("falls", "slipped"), ("sdoh", "smoking")])
def test_a_prepared_batch_is_collected(cli, name, trigger):
    done = cli("batch", "collect", f"batch-{name}-replies.jsonl", "-o", f"batch-{name}.jsonl")
    assert done.status == 0 and triggers(f"batch-{name}.jsonl") == [[trigger]] * 3


@pytest.mark.parametrize("link", ["[relations]\nIn Arg1:Aid, Arg2:Place", "Fall After?:Fall"])
def test_what_was_made_from_a_conf_before_links_were_read_still_serves_it(cli, link):
    Path("falls.conf").write_text(
        "[entities]\nStatus\nPlace\nAid\n[attributes]\nStatusVal Arg:Status, Value:yes|no\n"
        f"[events]\nFall Status:Status, Place*:Place\n{link}"
    )
    guideline = load_guideline("falls.conf")
    run = extract(cli, "falls.conf", "extracted.jsonl", "--weights", "model")
    assert (run.status, "has learnt no relations" in run.err) == (0, True)
    assert "warning" not in cli("convert", "falls.jsonl", "-o", "read.jsonl", "--schema", "falls.conf").err
    for name in ("extracted.jsonl", "read.jsonl"):
        falls = [(it, event) for it in read_results(name) for event in it.events if event.type == "Fall"]
        assert all(guideline.defines(event) and event.confidence for _, event in falls)
        assert {it.event_at(place).type for it, event in falls for place in event.place} == {"Place"}
        assert json.loads(cli("score", "falls.jsonl", name, "--json").out)["overall"]["recall"] == 1


def test_a_model_is_not_asked_for_a_type_of_a_later_edition(cli):
    Path("falls.yaml").write_text(Path("falls.yaml").read_text() + "  Injury: {since: 2}\n")
    run = extract(cli, "falls.yaml", "new.jsonl", "--weights", "model", "--events", "Injury")
    assert (run.status, "trained before the guideline had Injury" in run.err) == (2, True)


def test_a_batch_that_began_with_a_conf_is_collected_without_its_links(cli):
    conf = "[entities]\nAid\n[events]\nFall\n[relations]\n"
    Path("a.conf").write_text(conf)
    command = ["--schema", "a.conf", "notes.jsonl", "--model", "m", "-o", "a.jsonl"]
    assert cli("batch", "prepare", *command).status == 0
    # To an earlier release, this was the same guideline.
    Path("a.conf").write_text(conf + "With Arg1:Fall, Arg2:Aid\n")
    reply = {"choices": [{"message": {"content": '{"events": []}'}, "finish_reason": "stop"}]}
    replies = [
        {"custom_id": it["custom_id"], "response": {"status_code": 200, "body": reply}}
        for it in lines("a.jsonl.run/requests-1-0001.jsonl")
    ]
    Path("replies.jsonl").write_text("".join(json.dumps(it) + "\n" for it in replies))
    run = cli("batch", "collect", "replies.jsonl", "-o", "a.jsonl")
    assert "goes on with the guideline as it was then" in run.err
    assert {line["outcome"] for line in lines("a.jsonl")} == {"ok"}


def test_a_live_run_that_began_with_a_conf_is_finished_without_its_links(cli, server):
    conf = "[entities]\nAid\n[events]\nFall Aid*:Aid\n[relations]\n"
    Path("a.conf").write_text(conf)
    server.replies(*[listed()] * 3, error(400))
    options = [*server.arguments, "--concurrency", "1"]
    extract(cli, "a.conf", "a.jsonl", *options)
    server.replies(listed())
    server.requests.clear()
    # To an earlier release, this was the same guideline.
    Path("a.conf").write_text(conf + "With Arg1:Fall, Arg2:Aid\n")
    stopped = extract(cli, "a.conf", "a.jsonl", *options)
    assert (sorted(outcomes("a.jsonl"), reverse=True), server.requests) == (THREE_DONE, [])
    earlier = re.search(r"pass --schema (\S+)\.", stopped.err)[1]
    assert extract(cli, earlier, "a.jsonl", *options).status == 0
    assert len(server.requests) == 2
    assert "links" not in json.dumps(server.requests)
