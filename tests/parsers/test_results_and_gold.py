import gzip
import json

import pytest

from notespan.errors import InputError, NotespanWarning, UsageError
from notespan.guidelines import load_guideline
from notespan.model import Event, Label, Result
from notespan.parsers.gold import read_gold
from notespan.parsers.results import read_results, result_line
from notespan.tasks.outputs import write_results

pytestmark = pytest.mark.filterwarnings("error")

SDOH, N2C2 = load_guideline("sdoh"), load_guideline("sdoh-n2c2")
MARKUP = "Secret\u2028{Quit|status=past} {smoking|Tobacco} {in 2015|history}."
RESULT = SDOH.read_markup(MARKUP, "a")
LINE = result_line(RESULT)


def saved(path, content):
    path.write_bytes(content.encode())
    return path


def test_results_read_back_however_they_were_saved(tmp_path):
    path = saved(
        tmp_path / "r.jsonl", f"\ufeff{LINE}\n{result_line(RESULT, text=False)}".replace("\n", "\r\n")
    )
    assert list(read_results(path)) == [RESULT, RESULT.model_copy(update={"text": None})]


def test_a_typed_event_keeps_its_arguments():
    class Typed(Event):
        status: Label

    event = Typed(type="X", trigger=RESULT.events[0].trigger, status=Label(label="past"))
    [written] = json.loads(result_line(Result(id="a", events=[event])))["events"]
    assert (list(written), written["status"]["label"]) == (["type", "trigger", "status"], "past")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (LINE[:-20], "cut short"),
        (LINE.replace('"version":1', '"version":2'), "Upgrade notespan"),
        (json.dumps({"id": "a", "text": "Secret"}), "no `events`"),
        (json.dumps({"id": "a", "outcome": "Secret"}), "outcome: "),
        (json.dumps(["Secret"]), "not one whole JSON object"),
        (LINE.replace("Secret", "Secrets"), "differs from the note's text"),
    ],
)
def test_errors_name_the_line_and_never_quote_it(tmp_path, line, message):
    with pytest.raises(InputError, match=rf"r\.jsonl:2: .*{message}") as error:
        list(read_results(saved(tmp_path / "r.jsonl", LINE + line)))
    assert "Secret" not in str(error.value) and error.value.__context__ is None


def test_markup_files(tmp_path):
    path = saved(tmp_path / "x.markup", f"\ufeff---\r\n{MARKUP}\r\n--- \r\n\r\nNothing.\r\n---\r\n")
    for source in (path, tmp_path):
        first, second = read_gold(source, SDOH)
        assert (first.id, first.events, second.id, second.text) == ("x-1", RESULT.events, "x-2", "Nothing.")
    with pytest.raises(UsageError, match="--schema"):
        list(read_gold(path))
    with pytest.raises(InputError, match=r"x\.markup:5: .*lacks its status"):
        list(read_gold(saved(path, "One\ntwo\n---\n\n{Smokes|Tobacco}"), SDOH))


def test_gold_is_ok_and_has_its_text(tmp_path):
    path = saved(tmp_path / "r.jsonl", LINE + result_line(Result(id="b", outcome="failed")))
    with pytest.warns(NotespanWarning, match=r"left out \(1\)"):
        assert list(read_gold(path, SDOH)) == [RESULT]
    with pytest.raises(InputError, match="needs the notes' text"):
        list(read_gold(saved(path, result_line(RESULT, text=False))))


def test_gold_in_another_guideline_is_mapped(tmp_path):
    [result] = read_gold(saved(tmp_path / "r.jsonl", LINE), N2C2)
    assert (result.guideline, result.events[0].status.label) == ("sdoh-n2c2", "past")


def test_brat_takes_the_guidelines_names_and_the_rest_is_counted_once(tmp_path):
    saved(tmp_path / "a.txt", "Was a heavy smoker abroad")
    saved(
        tmp_path / "a.ann",
        "T1\tTobacco 12 18\tsmoker\nT2\tStatusTime 0 3\tWas\nT3\tDegree 6 11\theavy\n"
        "T4\tCountry 19 25\tabroad\n"
        "E1\tTobacco:T1 AnyRole:T2 Degree:T3\nE2\tCountry:T4\nA1\tStatusTimeVal T2 past\n",
    )
    with pytest.warns(NotespanWarning, match=r"Country events \(1\), Degree arguments \(1\)") as caught:
        [result] = read_gold(tmp_path, N2C2)
    [event] = result.events
    assert (event.status.label, event.status.span.text, event.amount, len(caught)) == ("past", "Was", [], 1)


@pytest.mark.parametrize("types", [["Tobacco", "Drug"], []])
def test_brat_keeps_the_types_that_were_looked_for(cli, tmp_path, types):
    narrow = RESULT.model_copy(update={"types": types, "events": []})
    write_results([narrow, RESULT.model_copy(update={"id": "b"})], tmp_path / "all/one", "brat")
    cli("convert", tmp_path / "all/one", "-o", tmp_path / "copy", "--format", "brat")
    outcomes = tmp_path / "copy/outcomes.csv"
    saved(outcomes, "\ufeff" + outcomes.read_text().replace(",", ";"))  # by way of Excel
    for source in ("all/one", "all", "copy", "copy/a.ann"):
        with pytest.warns(NotespanWarning, match=r"--events \(1\)"):
            first, *others = read_gold(tmp_path / source, SDOH)
        assert first.types == types and all(it.types is None for it in others)


def test_outcomes_without_types_and_somebody_elses_outcomes(tmp_path):
    write_results([RESULT], tmp_path, "brat")
    saved(tmp_path / "outcomes.csv", "id,outcome,rejected,reason,file\r\nx:y,ok,0,,a\r\n")
    assert [(it.id, it.types) for it in read_gold(tmp_path)] == [("x:y", None)]
    saved(tmp_path / "outcomes.csv", "id,outcome\na,died\n")
    assert [it.id for it in read_gold(tmp_path)] == ["a"]


def test_corrections_keep_the_types_that_were_looked_for(tmp_path):
    note = {"id": "a", "finished": True, "text": "Well.", "types": ["Tobacco"], "decisions": []}
    content = {"format": "notespan-corrections", "version": 1, "brat": {}, "notes": [note]}
    with pytest.warns(NotespanWarning, match="--events"):
        [result] = read_gold(saved(tmp_path / "c.json", json.dumps(content)), SDOH)
    assert result.types == ["Tobacco"]


def test_gzipped_results(tmp_path):
    (tmp_path / "r.jsonl.gz").write_bytes(gzip.compress(LINE.encode()))
    assert list(read_gold(tmp_path / "r.jsonl.gz")) == [RESULT]
