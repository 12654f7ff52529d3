from pathlib import Path

import pytest

from notespan.guidelines import load_guideline
from notespan.guidelines.editor import definitions
from tests.answers.cases import CLOT, HEPARIN, HOME, key, link, xml
from tests.authoring.optimize.falls import asked_for, rewrite
from tests.records.replies import said
from tests.scripted_server import question

GUIDELINE = """\
name: visits
fields:
  kind:
    topic: true
    labels:
      pain: About pain.
      sleep: About sleep.
  summary: {type: narrative, definition: Sum it up.}
  mood: The gold never has this.
"""
HINT = "Mention both the trouble and its length."


def changed(schema):
    before, after = (definitions(load_guideline(it)) for it in (schema, "better.yaml"))
    assert before.keys() == after.keys()
    return {place[1::2]: text for place, text in after.items() if text != before[place]}


def with_critic(extract):
    def script(request):
        key = asked_for(request)
        hinted = HINT in request["messages"][0]["content"]
        if key == "definitions":
            return rewrite(request, HINT)
        return {key: HINT} if key == "advice" else extract(request, hinted)

    return script


@pytest.mark.parametrize(("only", "place"), [("", ("summary",)), ("kind=sleep", ("kind", "sleep"))])
def test_a_narrative_improves_by_its_own_definition_or_by_its_topics(optimize, server, only, place):
    notes = [(kind, f"Bad {kind} for {days} days.") for days in range(2, 14) for kind in ("pain", "sleep")]
    Path("gold.csv").write_text("text,kind,summary\n" + "".join(f"{it},{kind},{it}\n" for kind, it in notes))
    Path("visits.yaml").write_text(GUIDELINE)

    def extract(request, hinted):
        note = question(request)
        summary = note if hinted else note.partition(" for")[0]
        return {"kind": said(note.split()[1]), "summary": [said(summary)], "mood": said("Bad")}

    server.script = with_critic(extract)
    done = optimize("--only", only, schema="visits.yaml", gold="gold.csv")
    assert changed("visits.yaml") == {place: HINT}
    assert done.report["test"]["before"] < done.report["test"]["after"] == 1


def test_a_stage_of_patient_answer_is_run_and_scored_alone(optimize, server):
    rows = (
        f"Why drug {n}?,She is well. Drug {n} was for a clot.,Drug {n} was for a clot.\n" for n in range(12)
    )
    Path("gold.csv").write_text("question,text,evidence\n" + "".join(rows))

    def extract(request, hinted):
        return {"quotes": ["was for a clot." if hinted else "She is well."]}

    server.script = with_critic(extract)
    done = optimize(schema="patient-answer", gold="gold.csv")
    assert done.status == 0, done.err
    assert changed("patient-answer") == {("evidence",): HINT}
    assert (done.report["test"]["before"], done.report["test"]["after"]) == (0, 1)
    assert "Why drug" in question(next(it for it in server.requests if asked_for(it) == "advice"))


@pytest.mark.parametrize(
    ("stage", "poor", "good"),
    [
        ("question", {"question": "What happened?"}, {"question": "Why was he given heparin?"}),
        ("answer", {"answer": "It was needed."}, {"answer": "He had heparin for a clot."}),
        ("links", {"1": [link(HOME)]}, {"1": [link(CLOT), link(HEPARIN)]}),
    ],
)
def test_the_other_stages_are_tuned_on_the_tasks_files(optimize, server, stage, poor, good):
    ids = list(map(str, range(12)))
    cases = xml(*ids)
    for name in ids:
        cases = cases.replace(f"{HOME} <", f"{HOME} Bed {name}.<", 1)
    Path("task").mkdir()
    Path("task/cases.xml").write_text(cases)
    Path("task/key.json").write_text(key(*ids))
    server.script = with_critic(lambda request, hinted: good if hinted else poor)
    done = optimize("--only", stage, schema="patient-answer", gold="task")
    assert done.status == 0, done.err
    assert changed("patient-answer") == {(stage,): HINT}
    assert done.report["test"]["before"] < done.report["test"]["after"] == 1


@pytest.mark.parametrize("source", ["terms.csv", "{file: terms.csv, synonyms: [terms.csv]}"])
def test_codes_are_scored_and_a_guideline_in_another_folder_finds_its_vocabulary(optimize, server, source):
    Path("in").mkdir()
    Path("in/terms.csv").write_text("code,term\nR52,Pain\n")
    Path("in/g.yaml").write_text(
        f"name: g\nvocabularies:\n  terms: {source}  # ours\nfields:\n  dx: {{vocabulary: terms}}\n"
    )
    rows = "".join(f"Bad pain for {days} days.,pain,R52\n" for days in range(2, 26))
    Path("gold.csv").write_text(f"text,dx,dx_code\n{rows}")
    server.script = with_critic(lambda request, hinted: {"dx": said("pain", "pain") if hinted else None})
    done = optimize(schema="in/g.yaml", gold="gold.csv")
    assert done.status == 0 and done.report["test"]["after"] == 1
    assert set(load_guideline("better.yaml").vocabularies["terms"].paths) == {Path("in/terms.csv").resolve()}
    assert "# ours" in Path("better.yaml").read_text()
