import json
import re
from pathlib import Path

import pytest

from tests.authoring.optimize.falls import (
    BETTER,
    GUIDELINE,
    VERBS,
    WORSE,
    asked_for,
    known_verbs,
    offered,
    script,
)
from tests.scripted_server import completion, error, question


def rooms(requests):
    return {int(room) for it in requests for room in re.findall(r"room (\d+)", str(it["messages"]))}


def rooms_of(report, share):
    return {399 + int(name.removeprefix("gold-")) for name in report["notes"][share]}


def test_a_better_rewrite_is_kept_and_tested_on_unseen_notes(optimize, server):
    server.script = script(BETTER)
    done = optimize("--critic", "wise")
    assert done.status == 0, done.err
    assert Path("better.yaml").read_text() == GUIDELINE.replace("A fall.", BETTER)
    assert f"-    definition: A fall.  # too short?\n+    definition: {BETTER}  # too short?" in done.out
    test = done.report["test"]
    assert test["before"] < test["after"] == 1 and test["notes"] == 12
    assert f"{test['before']:.3f} before, 1.000 after" in done.out

    critic = [it for it in server.requests if it["model"] == "wise"]
    assert list(map(asked_for, critic)) == ["advice", "definitions"]
    assert rooms(critic[:1]) and rooms(critic[:1]) <= rooms_of(done.report, "train") and not rooms(critic[1:])
    assert rooms(server.requests[-24:]) == rooms_of(done.report, "test")
    assert rooms(server.requests[:-24]).isdisjoint(rooms_of(done.report, "test"))
    assert "Okafor" not in done.out + done.err


def test_a_rewrite_that_mends_the_shown_notes_but_loses_on_held_out_ones_is_dropped(optimize, server):
    server.script = script(WORSE)
    done = optimize("--rounds", "1")
    (trial,) = done.report["trials"]
    assert not trial["kept"] and "held-out" in trial["reason"]
    assert Path("better.yaml").read_text() == GUIDELINE
    assert done.status == 0 and done.out.startswith("Nothing was gained")
    assert rooms(server.requests).isdisjoint(rooms_of(done.report, "test"))


def test_a_useless_rewrite_costs_no_held_out_calls(optimize, server):
    server.script = script("Some kind of fall.")
    done = optimize("--rounds", "2")
    assert [trial["kept"] for trial in done.report["trials"]] == [False, False]
    assert rooms(server.requests) <= rooms_of(done.report, "train")


def test_mending_some_inventions_is_progress(optimize, server):
    notes = [f"Her mood {VERBS[n % 2]} in week {n}." for n in range(24)]
    Path("more.markup").write_text(Path("gold.markup").read_text() + "\n---\n" + "\n---\n".join(notes))

    def knows(request):
        wiser = BETTER in request["messages"][0]["content"] and "mood" in question(request)
        return ["slipped"] if wiser else VERBS

    server.script = script(BETTER, knows=knows)
    assert optimize("--rounds", "1", "--batch", "20", gold="more.markup").report["trials"][0]["kept"]


def test_a_gain_that_does_not_carry_over_is_called_none(optimize, server):
    Path("other.markup").write_text(
        "\n---\n".join(f"He {{fell|Fall status=happened}} at {n}." for n in range(5))
    )
    server.script = script(BETTER)
    done = optimize("--test", "other.markup")
    assert "Kept 1 of 1" in done.out and "Nothing was gained" in done.out
    assert done.report["test"]["p_value"] == 1


@pytest.mark.parametrize("quote", ["As in: slipped beside the window of a room.", "As with okafor."])
def test_a_rewrite_that_quotes_a_note_is_refused(optimize, server, quote):
    server.script = script(f"{BETTER} {quote}")
    done = optimize("--rounds", "1")
    assert "a note" in done.report["trials"][0]["reason"]
    assert Path("better.yaml").read_text() == GUIDELINE
    assert quote not in done.out + done.err + Path("better.yaml.run/report.json").read_text()


def test_cut_off_advice_keeps_its_whole_sentences(optimize, server):
    usual, cut = script(BETTER), completion('{"advice": "Name slips too. And then', "length")
    server.script = lambda request: cut if asked_for(request) == "advice" else usual(request)
    optimize()
    assert any(question(it).endswith("Advice: Name slips too.") for it in server.requests)


def test_one_round_rewrites_all_that_is_blamed_and_drops_only_what_quotes_a_note(optimize, server):
    usual = script(BETTER)
    written = {"Fall": BETTER, "Fall.status": "Whether it did.", "Fall.status=happened": "As with okafor."}

    def answer(request):
        if asked_for(request) == "events" and "Whether it did" not in request["messages"][0]["content"]:
            return json.loads(json.dumps(usual(request)).replace("=happened", "=denied"))
        if asked_for(request) != "definitions":
            return usual(request)
        return {
            "definitions": [
                {"name": it, "definition": written[it]} for it in offered(request) if it in written
            ]
        }

    server.script = answer
    done = optimize("--rounds", "1")
    assert [(it["subject"], it["kept"]) for it in done.report["trials"]] == [
        ("Fall.status=happened", False),
        ("Fall.status, Fall", True),
    ]
    advice = next(it for it in server.requests if asked_for(it) == "advice")
    assert rooms([advice]) == rooms_of(done.report, "train") and 'Fall "fell" (status=' in question(advice)


def test_a_label_is_rewritten_in_its_place(optimize, server):
    usual = script("The patient went down.", knows=lambda request: VERBS)

    def answer(request):
        reply = usual(request)
        if "went down" not in request["messages"][0]["content"]:
            for event in reply.get("events", ()):
                event["arguments"][0]["is"] = "status=denied"
        return reply

    server.script = answer
    done = optimize("--only", "status=happened")
    assert Path("better.yaml").read_text() == GUIDELINE.replace("It did.,", "The patient went down.,")
    assert done.report["trials"][0]["subject"] == "Fall.status=happened"
    assert "The new guideline is better" in done.out


def test_an_outage_is_no_gain(optimize, server):
    def answer(request):
        lost = asked_for(request) == "events" and "fell" in question(request)
        return error(400) if lost and "A fall." in request["messages"][0]["content"] else usual(request)

    usual = script(WORSE, knows=lambda request: [*known_verbs(request), "fell"])
    server.script = answer
    done = optimize("--rounds", "1")
    compared = sum((room - 400) % 3 > 0 for room in rooms_of(done.report, "held_out"))
    assert f"on {compared} held-out notes" in done.report["trials"][0]["reason"]


def test_refusals_do_not_pass_for_a_guideline_without_mistakes(optimize, server):
    server.replies(completion(None, refusal="No."))
    done = optimize()
    assert done.status == 2 and "no note came out ok" in done.err


def test_the_budget_is_never_passed_and_leaves_room_for_the_test(optimize, server):
    def knows(request):
        return ["fell", "slipped"] if BETTER in request["messages"][0]["content"] else ["fell"]

    server.script = script(BETTER, knows=knows)
    done = optimize("--max-calls", "70")
    assert len(server.requests) == done.report["calls"] <= 70
    assert done.report["test"]["notes"] == 12 and "The budget ended the search" in done.err


def test_a_budget_too_small_for_anything_is_refused_before_any_call(optimize, server):
    done = optimize("--max-calls", "30")
    assert done.status == 2 and "--max-calls 30" in done.err
    assert not server.requests and not Path("better.yaml.run").exists()


def test_it_resumes_without_asking_anything_twice(optimize, server):
    server.script = script(BETTER)
    assert optimize("--token-budget", "4000").status == 1
    assert server.requests and not Path("better.yaml").exists()
    done = optimize()
    assert done.status == 0 and len(server.requests) == done.report["calls"]
    again = optimize()
    assert (again.status, again.out, len(server.requests)) == (0, done.out, done.report["calls"])


def test_an_edited_output_is_not_overwritten(optimize, server):
    server.script = script(BETTER)
    optimize()
    Path("better.yaml").write_text(edited := GUIDELINE + "# an expert was here\n")
    assert "--overwrite" in optimize().err
    assert "would change the input" in optimize("--overwrite", schema="better.yaml").err
    assert Path("better.yaml").read_text() == edited


def test_held_out_and_test_notes_are_never_examples(optimize, server):
    server.script = script(BETTER)
    done = optimize("--examples", "gold.markup")
    shown = rooms({"messages": it["messages"][:-1]} for it in server.requests)
    assert shown and shown <= rooms_of(done.report, "train")
    assert not Path("better.yaml.run/examples.jsonl").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--only", "Fal"], "Did you mean 'Fall'"), (["--held-out", "30"], "too few labelled notes")],
)
def test_a_wrong_call_costs_nothing(optimize, server, arguments, message):
    done = optimize(*arguments)
    assert done.status == 2 and message in done.err and not server.requests
