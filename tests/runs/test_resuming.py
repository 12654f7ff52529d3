import json
import os
import shutil
import threading
from pathlib import Path

import pytest
import yaml

from notespan.guidelines import BUILT_IN
from notespan.runs.folder import ResultStore
from tests.conftest import ROOT
from tests.runs.corpus import SECRET, answer, asked, lines, note_text, number_in, outcomes
from tests.scripted_server import completion, error


def failing(numbers, reply=None):
    return lambda request: (reply or error(400)) if number_in(request) in numbers else answer(request)


def test_a_finished_run_is_left_alone(run, notes, server):
    notes(5)
    assert run().status == 0
    assert [line["id"] for line in lines()] == ["n0", "n1", "n2", "n3", "n4"]
    assert (lines()[3]["text"], asked(server)) == (note_text(3), [0, 1, 2, 3, 4])
    written = Path("out.jsonl").stat().st_mtime_ns
    again = run()
    assert (again.status, asked(server), Path("out.jsonl").stat().st_mtime_ns) == (0, [], written)
    assert "Nothing to do" in again.err


def test_failed_notes_are_tried_again_and_filtered_or_refused_ones_are_not(run, notes, server):
    notes(5)
    troubles = {
        0: error(400),
        1: completion("Sorry."),
        2: error(400, "content_filter"),
        3: completion(None, refusal="No"),
    }
    server.script = lambda request: troubles.get(number_in(request)) or answer(request)
    assert (run().status, outcomes()) == (1, ["failed", "failed", "filtered", "refused", "ok"])
    asked(server)
    server.script = answer
    assert (run().status, asked(server), outcomes()) == (1, [0, 1], ["ok", "ok", "filtered", "refused", "ok"])
    assert (run().status, asked(server)) == (1, [])


def test_a_partial_note_pays_again_only_for_the_part_that_failed(run, notes, server):
    notes([f"{note_text(0)}{' All is calm.' * 11}\n\n{note_text(1)}{' All is calm.' * 11}"])
    server.script = failing({1})
    run("--chunk-size", 200)
    assert (outcomes(), asked(server)) == (["partial"], [0, 1])
    server.script = answer
    assert (run("--chunk-size", 200).status, asked(server)) == (0, [1])


def test_identical_notes_are_asked_once(run, notes, server):
    notes([note_text(number % 2) for number in range(100)])
    assert (run().status, asked(server)) == (0, [0, 1])
    assert all(len(line["events"]) == 1 for line in lines())


def test_a_trial_grows_into_the_whole_run_and_never_shrinks_back(run, notes, server):
    notes(5)
    run("--limit", 2)
    assert (len(lines()), asked(server)) == (2, [0, 1])
    run()
    assert (len(lines()), asked(server)) == (5, [2, 3, 4])
    shrunk = run("--limit", 2)
    assert (shrunk.status, len(lines())) == (2, 5)
    assert "not in this input (3)" in shrunk.err
    Path("out.jsonl").rename("kept.jsonl")
    assert (run("--limit", 2).status, len(lines()), asked(server)) == (0, 2, [])


def test_a_changed_note_is_done_again(run, notes, server):
    notes(3)
    run()
    asked(server)
    notes([note_text(0), note_text(7), note_text(2)])
    assert "1 note had changed" in run().err
    assert (asked(server), lines()[1]["events"][0]["history"][0]["text"]) == ([7], "in 2007")


def test_another_kept_column_costs_no_request(run, server):
    Path("notes.jsonl").write_text(json.dumps({"id": "a", "text": note_text(0), "ward": "7"}))
    run()
    run("--keep-columns", "ward")
    assert (lines()[0]["meta"], asked(server)) == ({"ward": "7"}, [0])


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (["--model", "other"], "--model (it was scripted)"),
        (["--schema", "edited.yaml"], "the guideline"),
        (["--events", "Tobacco"], "--events (it was not given)"),
        (["--no-text"], "--no-text"),
    ],
)
def test_another_run_is_never_mixed_in(run, notes, server, change, named):
    notes(2)
    Path("edited.yaml").write_text(
        json.dumps(yaml.safe_load(BUILT_IN["sdoh"].read_bytes()) | {"description": "New"})
    )
    server.script = failing({1})
    run()
    before, _ = Path("out.jsonl").read_bytes(), asked(server)
    refused = run(*change)
    assert (refused.status, asked(server), Path("out.jsonl").read_bytes()) == (2, [], before)
    assert named in refused.err
    assert (run(*change, "--overwrite").status, asked(server)) == (1, [0, 1])


def test_the_pace_may_change_and_the_folder_may_move(run, notes, server, monkeypatch):
    Path("before").mkdir()
    monkeypatch.chdir("before")
    notes(3)
    run("--limit", 2)
    monkeypatch.chdir("..")
    shutil.copytree("before", "after")
    monkeypatch.chdir("after")
    assert (run("--concurrency", 2, "--timeout", 5).status, asked(server)) == (0, [0, 1, 2])


def test_what_is_not_this_runs_output_is_not_replaced(run, cli, command, notes, server):
    notes(2)
    Path("out.jsonl").write_text("gold")
    assert (run().status, Path("out.jsonl").read_text(), Path("out.jsonl.run").exists()) == (2, "gold", False)
    assert "would change the input" in cli(*command, "-o", "notes.jsonl", "--overwrite").err
    assert run("--overwrite").status == 0
    notes(2, "others.jsonl")
    others = [it.replace("notes.", "others.") for it in command]
    assert "holds the results of notes.jsonl" in cli(*others, "-o", "out.jsonl").err


def test_corrections_in_a_brat_output_survive_a_retry(cli, command, notes, server):
    notes(2)
    server.script = failing({1})
    cli(*command, "-o", "out", "--format", "brat")
    Path("out/n0.ann").write_text("")
    again = cli(*command, "-o", "out", "--format", "brat")
    assert (again.status, Path("out/n0.ann").read_text()) == (2, "")
    assert "has been changed" in again.err


def test_an_output_inside_the_input_folder_is_not_read_as_notes(cli, command):
    Path("a.txt").write_text(note_text(0))
    call = [*("." if it == "notes.jsonl" else it for it in command), "-o", "out", "--format", "brat"]
    cli(*call)
    assert "Nothing to do" in cli(*call).err


def test_a_wrong_key_leaves_nothing_in_the_way(run, notes, server):
    notes(200)
    server.replies(error(401))
    assert run("--model", "wrong").status == 2
    assert len(server.requests) <= 8
    assert os.listdir() == ["notes.jsonl"]  # noqa: PTH208


def test_a_second_run_on_one_output_is_turned_away(run, notes):
    notes(2)
    run("--limit", 1)
    held = ResultStore(Path("out.jsonl.run/results.db"))
    second = run()
    held.close()
    assert (second.status, "another run is using" in second.err) == (2, True)
    assert run().status == 0


@pytest.mark.parametrize("overwrite", [[], ["--overwrite"]])
def test_a_budget_stops_cleanly_and_the_same_command_goes_on(run, notes, server, overwrite):
    notes(10)
    server.script = lambda request: completion(answer(request), prompt_tokens=3900, completion_tokens=100)
    stopped = run("--token-budget", 26_000, *overwrite)
    assert (stopped.status, outcomes()) == (1, ["ok"] * 6 + ["failed"] * 4)
    assert "23,400 tokens in, 600 out" in stopped.err
    assert "budget" in lines()[-1]["reason"]
    assert (run("--token-budget", 26_000, *overwrite).status, asked(server)) == (0, list(range(10)))
    manifest = json.loads(Path("out.jsonl.run/manifest.json").read_text())
    assert (manifest["status"], manifest["usage"]["requests"]) == ("finished", 10)
    assert manifest["identity"].keys() == {"notespan", "guideline", "model", "host"}


def test_the_runs_folder_is_private_and_holds_no_whole_note(run, notes, server):
    notes(3)
    server.script = failing({1})
    run("--no-text")
    kept = list(Path("out.jsonl.run").iterdir())
    assert {path.name for path in kept} == {"manifest.json", "results.db", "replies.db"}
    assert not any(SECRET.encode() in path.read_bytes() for path in [*kept, Path("out.jsonl")])
    assert os.name == "nt" or not any(path.stat().st_mode & 0o77 for path in [*kept, kept[0].parent])
    server.script = answer
    run("--no-text")
    assert not Path("out.jsonl.run/replies.db").exists()


def test_a_slow_reply_holds_up_no_others(run, notes, server):
    notes(150)
    the_last_was_asked, in_time = threading.Event(), []

    def script(request):
        if number_in(request) == 0:
            in_time.append(the_last_was_asked.wait(30))
        if number_in(request) == 149:
            the_last_was_asked.set()
        return answer(request)

    server.script = script
    assert (run("--concurrency", 2).status, in_time, lines()[0]["id"]) == (0, [True], "n0")


def test_a_run_in_which_every_note_fails_stops_and_can_still_get_past_them(run, notes, server):
    notes(80)
    server.script = failing(range(70))
    for count in (10, 50):
        stopped = run("--concurrency", 1)
        assert (stopped.status, f"{count} notes in a row failed" in stopped.err) == (2, True)
    assert (run("--concurrency", 1).status, outcomes().count("ok")) == (1, 10)


def test_a_dry_run_counts_what_is_left_and_sends_nothing(run, cli, command, notes, server):
    notes([note_text(number) for number in (0, 1, 2, 2)])
    assert f"3 requests would go to {server.url}" in run("--dry-run").out
    assert (asked(server), os.listdir()) == ([], ["notes.jsonl"])  # noqa: PTH208
    run("--limit", 1)
    assert "1 already done.\n2 requests" in run("--dry-run", "--limit", 4).out
    cli("extract", "--schema", "sdoh", "notes.jsonl", *server.arguments, "-o", "gold.jsonl")
    assert "also hold labelled examples" in cli(*command, "--dry-run", "--examples", "gold.jsonl").out
    assert "no note would leave" in cli(*command[:4], "--dry-run").out


def test_several_sources_keep_every_note(cli, command, notes):
    notes(2)
    notes([note_text(5)], "more.jsonl")
    cli(*command, "more.jsonl", "-o", "out.jsonl")
    assert [line["id"] for line in lines()] == ["n0", "n1", "n0~2"]


def test_the_local_model_resumes_to_the_same_output(cli, notes):
    notes(20)
    local = ["extract", "--schema", "sdoh", "notes.jsonl"]
    cli(*local, "-o", "out.jsonl", "--limit", 7)
    assert "7 notes came from the earlier run" in cli(*local, "-o", "out.jsonl").err
    assert Path("out.jsonl").read_text() == cli(*local).out


def test_records_come_back_from_the_runs_folder_as_they_went_in(cli, server):
    def nothing(schema):
        if schema.get("type") == "object":
            return {name: nothing(it) for name, it in schema["properties"].items()}
        return schema.get("enum", [{"array": [], "string": "", "boolean": False}.get(schema.get("type"))])[0]

    server.script = lambda request: nothing(request["response_format"]["json_schema"]["schema"])
    stays = ["extract", "--schema", "rcp-discharge", ROOT / "examples/stays", *server.arguments]
    assert (cli(*stays, "-o", "out", "--format", "brat").status, server.requests) == (2, [])
    assert cli(*stays, "-o", "out.jsonl").status == 0
    assert Path("out.jsonl").read_text("utf-8") == cli(*stays).out
    cli(*stays, "-o", "bare.jsonl", "--no-text")
    assert Path("bare.jsonl").read_text("utf-8") == cli(*stays, "--no-text").out
