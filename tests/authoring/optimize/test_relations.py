from pathlib import Path

import pytest

from notespan import load_guideline
from tests.authoring.optimize.falls import asked_for, offered, rewrite
from tests.scripted_server import question

GUIDELINE = """\
version: 1
name: effects
events: {Drug: A drug., Effect: An effect., Dose: A dose.}
relations:
  Caused_by: {from: Effect, to: Drug, definition: A proven cause.}
  Dose_of: {from: Dose, to: Drug, definition: Its dose.}
"""
BETTER = "A cause, even if only suspected."


def script(request):
    if asked_for(request) == "advice":
        return {"advice": "Suspicion is enough."}
    if asked_for(request) == "definitions":
        return rewrite(request, BETTER)
    events = [{"id": 1, "trigger": "Rash", "type": "Effect"}, {"id": 2, "trigger": "niacin", "type": "Drug"}]
    knows = BETTER in request["messages"][0]["content"]
    return {"events": events, "links": [{"from": 1, "is": "Caused_by", "to": 2}] * knows}


@pytest.mark.parametrize("dose", ["", "{1 g|Dose Dose_of>1}"], ids=["all types", "chosen types"])
def test_a_relation_that_is_missed_gets_a_better_definition(optimize, server, dose):
    notes = (
        f"{{Rash|Effect Caused_by>1}} on day {n}, maybe from {{niacin|Drug#1}} {dose}" for n in range(24)
    )
    Path("effects.markup").write_text("\n---\n".join(notes))
    Path("effects.yaml").write_text(GUIDELINE)
    server.script = script
    done = optimize(
        *(["--events", "Drug,Effect"] if dose else []), schema="effects.yaml", gold="effects.markup"
    )
    assert load_guideline("better.yaml").relations["Caused_by"].definition == BETTER, done.err
    assert done.report["test"]["before"] < done.report["test"]["after"] == 1
    advice, rewriting = [it for it in server.requests if asked_for(it) != "events"][:2]
    assert 'Caused_by from "Rash" to "niacin"' in question(advice) and offered(rewriting) == ["Caused_by"]
