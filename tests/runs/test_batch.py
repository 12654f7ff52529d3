import json
import math
import random
import re
from itertools import count
from pathlib import Path

import pytest

from tests.runs.corpus import SECRET, answer, lines, note_text, number_in, outcomes
from tests.scripted_server import Handler, Http, ScriptedServer, completion, error

JOB = ["--schema", "sdoh", "notes.jsonl", "--model", "scripted", "-o", "out.jsonl"]


def replies_to(requests, script):
    """A reply file's content, in no order."""
    answered = []
    for line in requests:
        reply = script(line["body"])
        if reply is None:
            outcome = {"response": None, "error": {"code": "batch_expired", "message": ""}}
        else:
            reply = reply if isinstance(reply, Http) else completion(reply)
            outcome = {"response": {"status_code": reply.status, "body": reply.body}, "error": None}
        answered.append(json.dumps({"custom_id": line["custom_id"], **outcome}) + "\n")
    random.Random(0).shuffle(answered)
    return "".join(answered)


def open_requests():
    return [line for file in sorted(Path("out.jsonl.run").glob("requests-*")) for line in lines(file)]


@pytest.fixture
def collect(cli):
    def one_round(script=answer):
        Path("replies.jsonl").write_text(replies_to(open_requests(), script))
        return cli("batch", "collect", "replies.jsonl", "-o", "out.jsonl")

    return one_round


def mixed(request):
    number = number_in(request)
    if number == 1 and "not valid" not in request["messages"][-1]["content"]:
        return completion("Here you are: none.")
    troubles = {
        2: error(400, "content_filter"),
        3: completion(None, refusal="No"),
        4: error(400, None, SECRET),
    }
    return troubles.get(number) or answer(request)


def test_rounds_of_files_give_the_results_of_a_live_run(cli, command, collect, notes, server):
    notes([note_text(number) for number in (0, 1, 2, 3, 4, 0)])
    prepared = cli("batch", "prepare", *JOB)
    first = open_requests()
    assert (prepared.status, len(lines(prepared.out.strip())), Path("out.jsonl").exists()) == (0, 5, False)
    assert {(line["method"], line["url"]) for line in first} == {("POST", "/v1/chat/completions")}
    assert collect(mixed).status == 1
    assert ("waiting" in lines()[1]["reason"], len(open_requests())) == (True, 1)
    assert SECRET not in collect(mixed).err
    assert (open_requests(), server.requests) == ([], [])
    server.script = mixed
    cli(*command, "-o", "live.jsonl")
    assert Path("out.jsonl").read_bytes() == Path("live.jsonl").read_bytes()
    live = [{key: body[key] for key in first[0]["body"]} for body in server.requests]
    assert all(line["body"] in live for line in first)


def test_all_parts_of_a_long_note_share_a_round(cli, notes):
    notes(["\n\n".join(note_text(number) + " All is calm." * 11 for number in range(5))])
    cli("batch", "prepare", *JOB, "--chunk-size", 200)
    assert len(open_requests()) == 5


@pytest.mark.parametrize("limit", ["MOST_REQUESTS", "MOST_BYTES"])
def test_files_keep_to_the_providers_limits(cli, notes, monkeypatch, limit):
    notes(5)
    whole = Path(cli("batch", "prepare", *JOB).out.strip()).stat().st_size
    monkeypatch.setattr(f"notespan.runs.batch.{limit}", 2 if limit == "MOST_REQUESTS" else whole // 2)
    assert [len(lines(file)) for file in cli("batch", "prepare", *JOB).out.split()] == [2, 2, 1]


def test_what_expired_is_asked_again_and_may_be_finished_live(cli, run, collect, notes, server):
    notes(4)
    cli("batch", "prepare", *JOB)
    collect(lambda request: {0: None, 1: error(500)}.get(number_in(request), answer(request)))
    assert sorted(number_in(line) for line in open_requests()) == [0, 1]
    assert (run().status, len(server.requests), open_requests()) == (0, 2, [])


def test_a_rejected_temperature_is_left_out_of_the_next_round(cli, collect, notes):
    notes(2)
    cli("batch", "prepare", *JOB)
    collect(lambda request: error(400, "unsupported_value", "Unsupported value: 'temperature'"))
    assert ["temperature" in line["body"] for line in open_requests()] == [False, False]
    assert collect().status == 0


def test_vllms_error_lines_are_read(cli, notes):
    notes(["Short."])
    cli("batch", "prepare", *JOB)
    problem = {"error": {"message": "This model's maximum context length is 2048 tokens.", "code": 400}}
    line = {"custom_id": open_requests()[0]["custom_id"], "response": {"status_code": 400, "body": None}}
    Path("replies.jsonl").write_text(f"\ufeff{json.dumps(line | {'error': problem})}\r\n\r\n", "utf-8")
    cli("batch", "collect", "replies.jsonl", "-o", "out.jsonl")
    assert "longer than" in lines()[0]["reason"]


def test_replies_to_other_notes_or_the_wrong_file_are_noticed(cli, collect, notes):
    notes(1)
    assert "no batch was prepared" in cli("batch", "collect", "notes.jsonl", "-o", "out.jsonl").err
    requests = cli("batch", "prepare", *JOB).out.strip()
    wrong = cli("batch", "collect", requests, "-o", "out.jsonl")
    assert (wrong.status, f"{requests}:1: not a reply" in wrong.err, SECRET in wrong.err) == (2, True, False)
    notes([note_text(9)])
    assert "answer none of the requests" in collect().err
    assert (outcomes(), number_in(open_requests())) == (["failed"], 9)


class BatchApi(Handler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        files, batches = self.server.files, self.server.batches
        name = f"id-{next(self.server.numbers)}"
        if self.path.endswith("/files"):
            files[name] = [json.loads(line) for line in body.splitlines() if line.startswith(b'{"custom_id')]
            self.server.names[name] = re.search(rb'filename="(.+?)"', body)[1].decode()
            return self.answer(
                self.server.upload_errors.pop() if self.server.upload_errors else Http({"id": name})
            )
        source = json.loads(body)["input_file_id"]
        running = [it["input_file_id"] for it in batches.values() if it["status"] == "in_progress"]
        if sum(len(files[it]) for it in (source, *running)) > self.server.queue:
            if self.server.refuses_at_once:
                return self.answer(error(400, "token_limit_exceeded"))
            self.server.refusals.append("token_limit_exceeded")
        if self.server.creation_errors:
            return self.answer(self.server.creation_errors.pop())
        batch = batches[name] = {"id": name, "input_file_id": source, "status": "in_progress"}
        batch["request_counts"] = {"completed": None, "failed": None, "total": len(files[source])}
        if self.server.refusals:
            batch |= {"status": "failed", "errors": {"data": [{"code": self.server.refusals.pop()}]}}
        else:
            files[f"out-{name}"] = replies_to(files[source], self.server.script).encode()
        return self.answer(error(self.server.blips.pop()) if self.server.blips else Http(batch))

    def do_GET(self):
        kind, name, more = [*self.path.partition("?")[0].split("/")[2:], "", ""][:3]
        if more and self.server.cuts:
            self.close_connection = True
            return self.answer(Http(b"{", headers={"Content-Length": self.server.cuts.pop()}))
        if kind == "files" and not name:
            listed = [{"id": it, "filename": self.server.names.get(it)} for it in self.server.files]
            return self.answer(Http({"data": listed}))
        if kind == "files":
            return self.answer(Http(self.server.files[name] if more else {"status": "processed"}))
        if not name:
            return self.answer(Http({"data": list(self.server.batches.values())}))
        batch = self.server.batches[name]
        self.answer(Http(batch))
        if batch["status"] == "in_progress":
            batch |= {"status": self.server.ending, "output_file_id": f"out-{name}"}
        return None

    def do_DELETE(self):
        gone = self.server.files.pop(self.path.rpartition("/")[2], None) is None
        self.answer(error(404) if gone else Http({"deleted": True}))


def offer_batches(server):
    """With a queue that is counted in requests."""
    server.files, server.batches, server.names, server.numbers = {}, {}, {}, count()
    server.refusals, server.blips, server.cuts, server.upload_errors, server.creation_errors = (
        [],
        [],
        [],
        [],
        [],
    )
    server.ending, server.queue, server.refuses_at_once = "completed", math.inf, False


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setattr("notespan.runs.batch_api.FIRST_POLL", 0.001)
    with ScriptedServer(BatchApi) as server:
        offer_batches(server)
        server.script = answer
        yield server
        server.shutdown()


def test_run_goes_through_every_round_and_deletes_the_remote_files(cli, notes, provider):
    notes(5)
    provider.script = mixed
    done = cli("batch", "run", *JOB, *provider.arguments)
    assert (done.status, outcomes()) == (1, ["ok", "ok", "filtered", "refused", "failed"])
    assert (len(provider.batches), provider.files, "6 requests" in done.err) == (2, {}, True)


def test_a_batch_whose_creation_seemed_to_fail_is_found_and_not_paid_for_twice(cli, notes, provider):
    notes(2)
    provider.blips = [500]
    assert cli("batch", "run", *JOB, *provider.arguments).status == 0
    assert (len(provider.batches), provider.files) == (1, {})


def test_a_file_that_does_not_fit_the_queue_waits_and_an_invalid_one_stops_the_run(
    cli, notes, provider, monkeypatch
):
    monkeypatch.setattr("notespan.runs.batch.MOST_REQUESTS", 1)
    notes(2)
    provider.refusals = ["token_limit_exceeded"]
    assert (cli("batch", "run", *JOB, *provider.arguments).status, len(provider.batches)) == (0, 3)
    provider.refusals = ["model_not_found"]
    stopped = cli("batch", "run", *JOB, *provider.arguments, "--overwrite")
    assert (stopped.status, "model_not_found" in stopped.err, provider.files) == (2, True, {})


@pytest.mark.parametrize("at_once", [True, False])
def test_a_batch_is_halved_until_it_fits_the_queue(cli, notes, provider, at_once):
    notes(20)
    provider.queue, provider.refuses_at_once, asked = 6, at_once, []
    provider.script = lambda request: asked.append(number_in(request)) or answer(request)
    assert cli("batch", "run", *JOB, *provider.arguments).status == 0
    assert (sorted(asked), provider.files) == (list(range(20)), {})
    provider.queue = 0
    stopped = cli("batch", "run", *JOB, *provider.arguments, "--overwrite")
    assert (stopped.status, "no room for even one" in stopped.err, provider.files) == (2, True, {})


@pytest.mark.parametrize("trouble", [error(400, "odd_code", SECRET), error(401), error(429), error(500)])
def test_a_batch_that_is_not_created_leaves_no_note_uploaded(cli, notes, provider, trouble):
    notes(2)
    provider.creation_errors = [trouble]
    stopped = cli("batch", "run", *JOB, *provider.arguments)
    assert (stopped.status, provider.files, SECRET in stopped.err) == (2, {}, False)
    assert ("odd_code" in stopped.err) == (trouble.status == 400)
    assert cli("batch", "run", *JOB, *provider.arguments).status == 0


def test_an_upload_that_seemed_to_fail_is_deleted(cli, notes, provider):
    notes(2)
    provider.upload_errors = [error(502)]
    assert (cli("batch", "run", *JOB, *provider.arguments).status, provider.files) == (0, {})


def test_no_more_is_submitted_once_every_request_is_rejected(cli, notes, provider):
    notes(60)
    provider.queue, provider.refuses_at_once = 20, True
    provider.script = lambda request: error(400, None, "Guardrail policy 77 forbids it")
    done = cli("batch", "run", *JOB, *provider.arguments)
    assert (done.status, len(provider.batches), "Guardrail policy" in done.err) == (1, 1, True)


def test_a_download_that_breaks_off_is_taken_up_again(cli, notes, provider):
    notes(2)
    provider.cuts = [1000]
    assert "takes the batch up again" in cli("batch", "run", *JOB, *provider.arguments).err
    assert [name[:4] for name in provider.files] == ["out-"]
    assert "under way" in cli("batch", "prepare", *JOB).err
    assert (cli("batch", "run", *JOB, *provider.arguments).status, len(provider.batches)) == (0, 1)


@pytest.mark.parametrize(
    ("ending", "reply", "cause"),
    [("cancelled", None, "was cancelled"), ("completed", error(429, "insufficient_quota"), "used up")],
)
def test_a_batch_that_is_stopped_halfway_keeps_what_was_paid_for(cli, notes, provider, ending, reply, cause):
    notes(3)
    provider.ending = ending
    provider.script = lambda request: reply if number_in(request) == 1 else answer(request)
    stopped = cli("batch", "run", *JOB, *provider.arguments)
    assert (stopped.status, cause in stopped.err, len(provider.batches), provider.files) == (2, True, 1, {})
    cli("batch", "prepare", *JOB)
    assert list(map(number_in, open_requests())) == [1]
