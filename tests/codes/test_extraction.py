import csv
import json
import re

import pytest

import notespan
from notespan.learning.workflow import drafting
from tests.records.replies import answering
from tests.scripted_server import claimed, listed, question

GUIDELINE = """
vocabularies:
  terms: {file: terms.csv, system: snomed, ask_below: 0.99}
events:
  Problem:
    vocabulary: terms
    arguments:
      status: {labels: {present: , absent: {marks: negated}}, default: present}
      cause: {vocabulary: terms}
"""
TERMS = "code,term,omop_id\n01,Heart failure,71\n02,Anemia,72\n03,Lung edema,73\n04,Ankle edema,74\n"
NOTE = "Heart failure (HF) for years. HF from anaemia. No ankle edema. Some lung or ankle edema."
EVENTS = listed(
    Problem=[
        claimed("HF", cause="anaemia"),
        claimed("ankle edema", "No", "absent"),
        claimed("lung or ankle edema"),
    ]
)


def choosing(entry):
    return lambda request: {"A": entry} if "\nEntries:" in question(request) else EVENTS


@pytest.fixture
def site(tmp_path, server):
    (tmp_path / "terms.csv").write_text(TERMS)
    (tmp_path / "g.yaml").write_text(GUIDELINE)
    (tmp_path / "1.txt").write_text(NOTE)
    server.script = choosing("1")
    return tmp_path


def extract(cli, server, site, *more):
    return cli(
        "extract",
        "--schema",
        site / "g.yaml",
        site / "1.txt",
        "-o",
        site / "r.jsonl",
        *server.arguments,
        *more,
    )


def codes(path):
    (result,) = notespan.read_results(path)
    return [it.trigger.concept and it.trigger.concept.code for it in result.events]


@pytest.mark.parametrize(("entry", "expected"), [("1", "04"), ("2", "03"), ("none", None)])
def test_the_model_chooses_only_where_a_link_is_unsure_and_convert_keeps_it(
    cli, server, site, entry, expected
):
    server.script = choosing(entry)
    assert extract(cli, server, site).status == 0
    assert codes(site / "r.jsonl") == ["01", "04", expected]
    _, asked = server.requests
    assert question(asked).endswith("1. Ankle edema\n2. Lung edema")
    assert asked["response_format"]["json_schema"]["schema"]["properties"]["A"]["enum"] == [
        "1",
        "2",
        "none",
    ]
    cli("convert", site / "r.jsonl", "--schema", site / "g.yaml", "-o", site / "again.jsonl")
    assert codes(site / "again.jsonl") == ["01", "04", expected]


def test_a_code_of_the_models_own_is_never_taken(cli, server, site):
    server.script = lambda request: EVENTS if len(server.requests) == 1 else {"A": "I50.9"}
    assert extract(cli, server, site).status == 1
    (result,) = notespan.read_results(site / "r.jsonl")
    assert result.outcome == "partial" and "I50.9" not in (site / "r.jsonl").read_text()


def test_a_notes_unsure_mentions_share_requests_which_a_dry_run_foresees(cli, server, site):
    mentions = [f"anemia of kind{letter}" for letter in "abcdefghijkl"]
    (site / "1.txt").write_text(". ".join(mentions))
    assert "Choosing codes adds about 1 short request" in extract(cli, server, site, "--dry-run").out

    def script(request):
        if not (asked := re.findall(r"^([A-Z])\nNote: .*\nWords: .*(\w)$", question(request), re.MULTILINE)):
            return listed(Problem=[claimed(it) for it in mentions])
        return {letter: "1" if last in "bl" else "none" for letter, last in asked}

    server.script = script
    assert extract(cli, server, site).status == 0 and len(server.requests) == 3
    assert codes(site / "r.jsonl") == [None, "02", *[None] * 9, "02"]
    (site / "g.yaml").write_text(GUIDELINE.replace("0.99", "0"))
    assert "Choosing" not in extract(cli, server, site, "--dry-run", "--overwrite").out


def test_a_spans_further_codes_are_kept_and_the_vocabularys_own_leads(cli, site):
    (gold := site / "gold").mkdir()
    (gold / "1.txt").write_text("Thin blood.")
    lines = "N1\tReference T1 umls:C9\tOther\nN2\tReference T1 snomed:02\tAnemia\n"
    (gold / "1.ann").write_text(f"T1\tProblem 0 10\tThin blood\nE1\tProblem:T1\n{lines}")
    assert "normalisations" not in cli("convert", gold, "-o", site / "plain.jsonl").err
    cli("convert", site / "plain.jsonl", "-o", site / "back", "--format", "brat")
    assert (site / "back/1.ann").read_text().endswith(lines)
    cli("convert", gold, "--schema", site / "g.yaml", "-o", site / "linked.jsonl")
    (result,) = notespan.read_results(site / "linked.jsonl")
    assert [(it.code, it.omop_id) for it in result.events[0].trigger.concept.each()] == [
        ("02", 72),
        ("C9", None),
    ]
    assert notespan.load_vocabulary(site / "terms.csv", gold).link(["thin blood"])[0].code == "02"


def test_a_missing_vocabulary_is_refused_before_any_request(cli, server, site):
    (site / "terms.csv").unlink()
    for done in (extract(cli, server, site), cli("schema", site / "g.yaml", "--check")):
        assert done.status == 2 and "terms.csv: no such vocabulary" in done.err
    assert not server.requests


def test_a_changed_vocabulary_stops_a_resume_and_convert_links_anew(cli, server, site):
    extract(cli, server, site)
    (site / "terms.csv").write_text(TERMS)
    assert extract(cli, server, site).status == 0 and len(server.requests) == 2
    (site / "terms.csv").write_text(TERMS.replace("01,", "011,"))
    done = extract(cli, server, site)
    assert done.status == 2 and "differs in the vocabularies" in done.err
    cli("convert", site / "r.jsonl", "--schema", site / "g.yaml", "-o", site / "new.jsonl")
    assert codes(site / "new.jsonl")[0] == "011"
    assert notespan.extract(NOTE, site / "g.yaml", **server.options).events[0].trigger.concept.code == "011"


@pytest.mark.filterwarnings("ignore")
def test_codes_reach_every_export(cli, server, site):
    extract(cli, server, site)

    def converted(name, *form):
        assert (
            cli("convert", site / "r.jsonl", "--schema", site / "g.yaml", "-o", site / name, *form).status
            == 0
        )
        return site / name

    row = next(csv.DictReader(converted("t.csv").read_text("utf-8-sig").splitlines()))
    assert (row["code"], row["term"], row["cause_code"]) == ("01", "Heart failure", "02")
    row = next(csv.DictReader(converted("o.csv", "--format", "omop").read_text().splitlines()))
    assert (
        row["note_nlp_concept_id"] == "71" and "code=snomed|01;cause_code=snomed|02" in row["term_modifiers"]
    )
    present, denied, _ = map(json.loads, converted("f.ndjson", "--format", "fhir").read_text().splitlines())
    assert present["code"]["coding"] == [{"system": "http://snomed.info/sct", "code": "01"}]
    assert "coding" not in denied["code"] and "valueBoolean" not in denied
    assert denied["component"][-1]["valueCodeableConcept"]["coding"][0]["code"] == "04"

    brat = converted("brat", "--format", "brat")
    assert "N1\tReference T1 snomed:01\tHeart failure\n" in (brat / "1.ann").read_text()
    (brat / "1.ann").write_text((brat / "1.ann").read_text().replace("snomed:01", "snomed:02"))
    cli("convert", brat, "--schema", site / "g.yaml", "-o", site / "back.jsonl")
    (back,) = notespan.read_results(site / "back.jsonl")
    given = back.events[0].trigger.concept
    assert (given.code, given.term, given.omop_id, given.score) == ("02", "Anemia", 72, None)
    assert [it.kind for it in notespan.score(brat, site / "r.jsonl").fact_errors] == ["wrong_code"]


def test_a_records_fields_are_linked(server, site):
    fields = {"problems": {"list": True, "fields": {"name": {"vocabulary": "terms"}}}}
    schema = {"vocabularies": {"terms": str(site / "terms.csv")}, "fields": fields}
    server.script = answering({"problems": [{"quotes": ["HF from"], "name": "HF"}]})
    result = notespan.extract(NOTE, schema, **server.options)
    assert result.outcome == "ok", result.reason
    assert result.record["problems"][0]["name"].concept.code == "01"


def test_a_column_is_linked_but_never_shown_to_the_model(server, site):
    fields = {"given": {"column": "dx", "vocabulary": "terms"}, "other": "Anything else."}
    schema = {"vocabularies": {"terms": {"file": str(site / "terms.csv"), "ask_below": 1}}, "fields": fields}
    server.script = answering({})
    result = notespan.extract(notespan.Note("1", NOTE, {"dx": "worsening anemia"}), schema, **server.options)
    assert result.record["given"].concept.code == "02"
    assert "worsening" not in json.dumps(server.requests)


def test_a_trained_models_guideline_finds_its_vocabulary(site):
    guideline = notespan.load_guideline(site / "g.yaml")
    with pytest.raises(KeyboardInterrupt), drafting(site / "models/one", guideline, []) as draft:
        copy = notespan.load_guideline(draft / "guideline.yaml")
        raise KeyboardInterrupt  # in place of the training
    assert copy.vocabularies["terms"].paths == [(site / "terms.csv").resolve()]
    assert copy.fingerprint == guideline.fingerprint
