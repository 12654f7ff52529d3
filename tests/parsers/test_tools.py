"""Gold from annotation tools. The files here are invented, in the shapes that those tools give."""

import io
import json
import zipfile
import zlib
from xml.etree import ElementTree

import pytest

import notespan
from notespan.errors import InputError, NotespanWarning, UsageError
from notespan.guidelines import load_guideline
from notespan.model import Result
from notespan.parsers.gold import read_labelled
from notespan.parsers.tools import FORMATS, Choice
from notespan.tasks.outputs import convert

pytestmark = pytest.mark.filterwarnings("ignore::notespan.errors.NotespanWarning")

TEXT = "😀 Rash\r\nafter aspirin 81 mg."
RASH, ASPIRIN, DOSE = (2, 6), (14, 21), (22, 27)
GUIDELINE = """
name: effects
events:
  Drug:
    arguments:
      dose: {}
      status: {labels: {taken: "", not_taken: ""}}
  Adverse_effect:
    entity: true
relations:
  Caused_by: {from: Adverse_effect, to: Drug}
"""
CAUSED = {("Adverse_effect", "Rash"), ("Drug", "aspirin"), ("Rash", "Caused_by", "aspirin")}


@pytest.fixture
def guideline(tmp_path):
    (tmp_path / "effects.yaml").write_text(GUIDELINE)
    return load_guideline(tmp_path / "effects.yaml")


@pytest.fixture
def brat(tmp_path):
    folder = tmp_path / "gold"
    folder.mkdir()
    for name, text in {"a": TEXT, "empty": "Well.", "unread": "Not yet."}.items():
        (folder / f"{name}.txt").write_bytes(text.encode())
    (folder / "empty.ann").touch()
    (folder / "a.ann").write_text(
        "T1\tAdverse_effect 2 6\tRash\nT2\tDrug 14 21\taspirin\nT3\tDose 22 24\t81\nT4\tStatus 8 12\tafte\n"
        "T5\tStatus 14 21\taspirin\nE1\tDrug:T2 Dose:T3 Status:T4\nE2\tDrug:T2 Status:T5\n"
        "A1\tStatusVal T4 taken\nA2\tStatusVal T5 not_taken\nR1\tCaused_by Arg1:T1 Arg2:E2\n"
    )
    return folder


def saved(path, *values):
    lines = [json.dumps(values)] if path.suffix == ".json" else map(json.dumps, values)
    path.write_text("\n".join(lines))
    return path


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def facts(result):
    found = {(it.source.text, it.type, it.target.text) for it in result.relations}
    for event in result.events:
        found.add((event.type, event.trigger.text))
        found |= {(event.trigger.text, name, it.label) for name, it in event.labels.items()}
        found |= {(event.trigger.text, name, it.text) for name, spans in event.spans.items() for it in spans}
    return found


def read(path, guideline=None, **choice):
    results = read_labelled(path, guideline, Choice(**choice) if choice else None)
    return {it.id: facts(it) if it.outcome == "ok" else it.reason for it in results}


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("format", FORMATS)
def test_all_goes_round_whatever_the_file_is_called(brat, guideline, tmp_path, format, named):
    guideline = guideline if named else None
    convert(brat, out := tmp_path / "download", format, schema=guideline)
    before, after = ({it.id: it for it in read_labelled(path, guideline)} for path in (brat, out))
    assert len(before["a"].events) == 3
    assert [after[name] for name in ("a", "empty")] == [before["a"], before["empty"]]
    assert after["unread"].outcome == "failed"


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("corpus", ["uw-social-history", "leaf-trials"])
def test_real_gold_scores_in_full_against_its_own_export(shared, tmp_path, format, corpus):
    gold = shared / "data" / corpus / "dev"
    convert(gold, out := tmp_path / "out.json", format)
    own, against, reverse = (
        notespan.score(*sides).overall for sides in [(gold, gold), (gold, out), (out, gold)]
    )
    assert against == own and reverse.f1 == 1


@pytest.mark.parametrize("format", FORMATS)
def test_every_command_takes_it(brat, guideline, tmp_path, cli, format):
    schema = ["--schema", tmp_path / "effects.yaml"]
    assert cli("convert", brat, "-o", out := tmp_path / "out.jsonl", "--format", format).status == 1
    assert cli("score", out, out, "--agreement", "--errors", tmp_path / "errors.csv", *schema).status == 0
    assert cli("review", out, "--gold", out, "-o", tmp_path / "page.html", *schema).status == 1
    assert "aspirin" in (tmp_path / "page.html").read_text()
    assert [it.id for it in notespan.read_gold(out, guideline)] == ["a", "empty"]


def test_a_file_of_one_scheme_is_mapped_into_another(tmp_path):
    result = load_guideline("sdoh").read_markup(load_guideline("sdoh").examples[0].strip(), "a")
    notespan.write_results([result], ours := tmp_path / "a.jsonl")
    notespan.write_results([result], theirs := tmp_path / "a.doccano.jsonl")
    n2c2 = load_guideline("sdoh-n2c2")
    assert read(theirs, n2c2) == read(ours, n2c2) != {"a": set()}


def region(name, label, bounds, **value):
    value = {"start": bounds[0], "end": bounds[1], "text": TEXT[slice(*bounds)], "labels": [label]} | value
    return {"id": name, "from_name": "ner", "to_name": "body", "type": "labels", "value": value}


def arc(source, target, direction, *labels):
    return {"type": "relation", "from_id": source, "to_id": target, "direction": direction, "labels": labels}


def task(number, *annotations, **more):
    return {"id": number, "data": {"report": TEXT, "ward": "7"}, "annotations": annotations} | more


ENTITIES = [region("r", "adverse effect", RASH), region("a", "DRUG", ASPIRIN)]


def test_label_studio_with_a_teams_own_labels(tmp_path, guideline):
    status = choice("Status", "Not taken")
    links = [arc("a", "r", "left", "caused by"), arc("d", "a", "right")]
    path = saved(
        tmp_path / "x.json", task(7, {"result": [*ENTITIES, region("d", "dose", DOSE), status, *links]})
    )
    arguments = {("aspirin", "dose", "81 mg"), ("aspirin", "status", "not_taken")}
    assert read(path, guideline) == {"7": CAUSED | arguments}


def test_label_studio_tasks_that_nobody_finished_are_not_empty(tmp_path):
    path = saved(
        tmp_path / "x.json",
        task(1, predictions=[{"result": ENTITIES}]),
        task(2, {"result": ENTITIES, "was_cancelled": True}),
        task(3, {"result": []}),
    )
    assert read(path) == {"1": "nobody has annotated it", "2": "its annotator skipped it", "3": set()}


def test_label_studio_offsets_are_held_to_their_words(tmp_path):
    in_utf16 = region("r", "Effect", RASH, start=3, end=7)
    over_lines = region("r", "Effect", (2, 13), text="Rash\\n\\nafter")
    wrong = region("r", "Effect", RASH, start=9, end=13)
    tasks = (task(n, {"result": [it]}) for n, it in enumerate([in_utf16, over_lines, wrong]))
    assert list(read(saved(tmp_path / "x.json", *tasks)).values()) == [
        {("Effect", "Rash")},
        {("Effect", "Rash\r\nafter")},
        "its offsets belong to another text",
    ]


def test_json_min_says_what_it_lacks(tmp_path):
    line = {"text": TEXT, "id": 1, "annotator": None, "annotation_id": None}
    done = line | {"id": 2, "annotator": 1, "annotation_id": 5, "ner": [ENTITIES[1]["value"]]}
    with pytest.warns(NotespanWarning, match="JSON-MIN"):
        found = read(saved(tmp_path / "x.json", line, done))
    assert found == {"1": "nobody has annotated it", "2": {("DRUG", "aspirin")}}


def test_annotators_who_differ_are_never_merged(tmp_path, cli):
    ann, bo = ({"result": [it], "completed_by": who} for it, who in zip(ENTITIES, [1, 2], strict=True))
    path = saved(
        tmp_path / "x.json", task(1, ann, bo), task(2, ann), task(3, ann, bo | {"ground_truth": True})
    )
    with pytest.raises(InputError, match=r"differ on 1 of 3 notes.*--annotator 1,2"):
        read(path)
    drug, effect = {("DRUG", "aspirin")}, {("adverse_effect", "Rash")}
    assert read(path, annotators=["2"]) == {"1": drug, "2": "none of the chosen annotators has it", "3": drug}
    assert cli("convert", path, "-o", tmp_path / "gold.jsonl", "--annotator", "2,1").status == 0
    assert read(tmp_path / "gold.jsonl") == {"1": drug, "2": effect, "3": drug}
    assert "unknown annotator" in cli("convert", path, "-o", tmp_path / "b.jsonl", "--annotator", "9").err


def test_one_export_gives_the_agreement_of_its_two_annotators(tmp_path, cli):
    ann, bo = {"result": ENTITIES, "completed_by": 1}, {"result": ENTITIES[:1], "completed_by": 2}
    path = saved(tmp_path / "x.json", task(1, ann, bo), task(2, ann))
    overall = json.loads(cli("score", path, "--agreement", "--json").out)["overall"]
    assert (overall["gold"], overall["predicted"], overall["correct"]) == (2, 1, 1)
    assert "names 1 annotators" in cli("score", saved(path, task(1, ann)), "--agreement").err


def test_predictions_in_an_export_are_read_by_their_models_name(tmp_path):
    path = saved(tmp_path / "x.json", task(1, predictions=[{"result": ENTITIES[1:], "model_version": "v2"}]))
    assert read(path, unfinished=True) == {"1": "nobody has annotated it"}
    assert read(path, annotators=["v2"]) == {"1": {("DRUG", "aspirin")}}


def test_without_a_guideline_labels_are_spelt_as_on_the_other_side(brat, tmp_path):
    done = task(1, {"result": [*ENTITIES, arc("r", "a", "right", "CAUSED BY")]})
    path = saved(tmp_path / "x.json", done | {"data": {"note_id": "a", "text": TEXT}})
    with pytest.warns(NotespanWarning, match="has no arguments"):
        report = notespan.score(path, brat)
    assert (report.triggers.correct, report.relations.correct) == (2, 1)


def choice(name, value):
    return {"id": "a", "from_name": name, "type": "choices", "value": {"start": 14, "choices": [value]}}


def test_a_choice_is_not_given_to_an_argument_that_it_does_not_name(tmp_path, guideline):
    path = saved(tmp_path / "x.json", task(1, {"result": [ENTITIES[1], choice("photo", "taken")]}))
    with pytest.warns(NotespanWarning, match=r"photo labels \(1\)"):
        assert read(path, guideline) == {"1": {("Drug", "aspirin")}}


def test_a_choice_of_true_or_false_keeps_its_value(tmp_path):
    tasks = (task(it, {"result": [ENTITIES[1], choice("new", it)]}) for it in ("true", "false"))
    convert(saved(tmp_path / "x.json", *tasks), out := tmp_path / "out", "brat")
    assert all((out / f"{it}.ann").read_text().endswith(f"new T1 {it}\n") for it in ("true", "false"))


def test_a_models_results_are_predictions_and_come_with_a_configuration(brat, tmp_path, cli):
    convert(brat, results := tmp_path / "results.jsonl")
    for source, key in [(brat, "annotations"), (results, "predictions")]:
        convert(source, out := tmp_path / f"{key}.label-studio.json")
        assert json.loads(out.read_text())[0].keys() == {"data", key}
    view = ElementTree.parse(configuration := tmp_path / f"{out.name}.config.xml")
    offered = {it.get("value") for it in view.iter() if it.tag in ("Label", "Relation", "Choice")}
    assert offered >= {"Drug", "Dose", "Caused_by", "arg:Dose", "not_taken"}
    for path in tmp_path.glob("predictions.*"):
        path == configuration or path.unlink()
    assert "config.xml already exists" in cli("convert", results, "-o", out).err


@pytest.mark.parametrize("key", ["label", "labels", "entities"])
@pytest.mark.parametrize("shift", [0, 1], ids=["code points", "utf-16"])
def test_doccano_triples(tmp_path, key, shift):
    line = {"id": 4, "text": TEXT, key: [[2 + shift, 6 + shift, "Side effect"]], "Comments": []}
    assert read(saved(tmp_path / "x.jsonl", line)) == {"4": {("Side_effect", "Rash")}}


def test_doccanos_zip_has_every_note_for_every_user(tmp_path, guideline):
    entities = [
        {"id": 8, "label": "Adverse Effect", "start_offset": 3, "end_offset": 7},
        {"id": 9, "label": "drug", "start_offset": 15, "end_offset": 22},
    ]
    done = {"entities": entities, "relations": [{"id": 1, "from_id": 8, "to_id": 9, "type": "CAUSED-BY"}]}

    def lines(own):
        bare = ({"id": n, "text": TEXT, "entities": [], "relations": [], "Comments": []} for n in (1, 2, 3))
        return "\n".join(json.dumps(it | done if it["id"] == own else it) for it in bare)

    (path := tmp_path / "export.zip").write_bytes(zipped({"ann.jsonl": lines(1), "bo.jsonl": lines(2)}))
    found = read(path, guideline)
    assert found["1"] == found["2"] == CAUSED and found["3"] == set()
    assert "--unfinished" in read(path, guideline, annotators=["bo"])["1"]
    assert read(path, guideline, annotators=["bo"], unfinished=True) == {"1": set(), "2": CAUSED, "3": set()}


@pytest.mark.parametrize(
    ("file", "gold"),
    [("..x.x...x..", "..x.x...x.."), ("x.x......", "x.x"), (".....xx.", "xx."), ("...", "")],
    ids=["finished", "stopped", "began later", "untouched"],
)
def test_doccano_notes_without_spans_are_gold_as_far_as_their_annotator_came(tmp_path, file, gold):
    lines = ({"text": TEXT, "label": [[3, 7, "A"]] * (it == "x"), "Comments": []} for it in file)
    path = saved(tmp_path / "all.jsonl", *lines)
    assert "".join(".x"[len(it.events)] for it in notespan.read_gold(path)) == gold
    assert len(list(notespan.read_gold(path, unfinished=True))) == len(file)


@pytest.mark.parametrize("format", FORMATS)
def test_confidences_are_not_dropped_without_a_word(tmp_path, format):
    results = [notespan.extract("Smokes daily.", "sdoh")]
    with pytest.warns(NotespanWarning, match=r"confidences \(1\)"):
        notespan.write_results(results, tmp_path / "out", format)


def test_python_chooses_an_annotator_as_the_command_does(tmp_path, guideline, brat):
    spans = [{"start": 14, "end": 21, "label": "DRUG"}]
    task = {"text": TEXT, "_input_hash": 1, "answer": "accept"}
    tasks = (task | {"spans": spans * n, "_annotator_id": it} for n, it in enumerate(["ann", "bo"]))
    path = saved(tmp_path / "db.jsonl", *tasks)
    for names, events in [("bo,ann", 1), (["ann"], 0)]:
        assert [len(it.events) for it in notespan.read_gold(path, guideline, annotator=names)] == [events]
    with pytest.raises(UsageError, match="is not one"):
        list(notespan.read_gold(brat, annotator="ann"))


def test_doccano_is_given_the_offsets_that_its_page_counts(brat, tmp_path):
    convert(brat, out := tmp_path / "x.doccano.jsonl")
    entities = json.loads(out.read_text().splitlines()[0])["entities"]
    assert {"Adverse_effect": 3, "Status=taken": 9}.items() <= {
        it["label"]: it["start_offset"] for it in entities
    }.items()


def test_prodigy_answers_and_repeats(tmp_path, guideline):
    head, child = {"start": 2, "end": 6, "label": "ADVERSE_EFFECT"}, {"start": 14, "end": 21, "label": "DRUG"}
    relation = {"head": 1, "child": 4, "head_span": head, "child_span": child, "label": "CAUSED_BY"}

    def answer(number, answer, **more):
        return {"text": TEXT, "_input_hash": number, "spans": [head], "answer": answer} | more

    path = saved(
        tmp_path / "x.jsonl",
        answer(1, "accept"),
        answer(2, "reject"),
        answer(3, "ignore"),
        answer(4, "accept", _view_id="ner"),
        answer(1, "accept", spans=[head, child], relations=[relation]),
        answer(5, "accept", spans=[], meta={"id": "ward/5"}),
    )
    with pytest.warns(NotespanWarning, match=r"twice and differently.*\(1\)"):
        found = read(path, guideline)
    assert {name: it for name, it in found.items() if isinstance(it, set)} == {"1": CAUSED, "ward/5": set()}
    assert len(found) == 5


def test_prodigy_spans_lie_on_its_tokens(brat, tmp_path):
    convert(brat, out := tmp_path / "x.prodigy.jsonl")
    written = json.loads(out.read_text().splitlines()[0])
    tokens = written["tokens"]
    assert "".join(it["text"] + " " * it["ws"] for it in tokens) == TEXT
    for span in written["spans"]:
        assert (tokens[span["token_start"]]["start"], tokens[span["token_end"]]["end"]) == (
            span["start"],
            span["end"],
        )


def test_docbin_as_spacys_users_fill_it(tmp_path, guideline):
    import spacy
    from spacy.tokens import DocBin

    related, grouped, unread = (spacy.blank("en")(TEXT) for _ in range(3))
    related.ents = [related.char_span(*RASH, "ADVERSE_EFFECT"), related.char_span(*ASPIRIN, "DRUG")]
    rash, aspirin = (it.start for it in related.ents)
    scores = {(rash, aspirin): {"CAUSED_BY": 1.0}, (aspirin, rash): {"CAUSED_BY": 0.0}}
    related.user_data["._.", "rel", None, None] = scores
    grouped.spans["sc"] = [grouped.char_span(*ASPIRIN, "DRUG"), grouped.char_span(14, 27, "DRUG")]
    grouped.user_data["._.", "status", *ASPIRIN] = "taken"
    DocBin(docs=[related, grouped, unread], store_user_data=True).to_disk(path := tmp_path / "x.spacy")
    assert read(path, guideline) == {
        "1": CAUSED,
        "2": {("Drug", "aspirin"), ("Drug", "aspirin 81 mg"), ("aspirin", "status", "taken")},
        "3": "nobody has annotated it",
    }


def test_spacy_opens_our_docbin(brat, tmp_path):
    import spacy
    from spacy.tokens import DocBin

    with pytest.warns(NotespanWarning, match=r"overlap a longer one \(2\)"):
        convert(brat, out := tmp_path / "x.spacy")
    doc, empty = DocBin().from_disk(out).get_docs(spacy.blank("en").vocab)
    assert (doc.text, [it.text for it in doc.ents]) == (TEXT, ["Rash", "afte", "aspirin", "81"])
    assert len(doc.spans["sc"]) == 6 and empty.has_annotation("ENT_IOB", require_complete=True)


@pytest.fixture
def cas():
    cassis = pytest.importorskip("cassis")
    types = cassis.TypeSystem()
    entity = types.create_type("de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity")
    token = types.create_type("de.tudarmstadt.ukp.dkpro.core.api.segmentation.type.Token")
    drug, relation = (types.create_type(f"webanno.custom.{it}") for it in ("Drug", "Relation"))
    link = types.create_type("webanno.custom.DrugPartsLink", "uima.cas.TOP")
    for owner, name in [(entity, "value"), (drug, "status"), (relation, "label"), (link, "role")]:
        types.create_feature(owner, name, "uima.cas.String")
    for owner, name in [(relation, "Governor"), (relation, "Dependent"), (link, "target")]:
        types.create_feature(owner, name, "uima.tcas.Annotation")
    types.create_feature(drug, "parts", "uima.cas.FSArray", elementType=link.name)

    def make(whole=True):
        made = cassis.Cas(types, sofa_string=TEXT)
        rash = entity(begin=2, end=6, value="Adverse effect")
        made.add_all([rash, token(begin=2, end=6)])
        if whole:
            dose = entity(begin=22, end=27, value="Dose")
            parts = types.get_type("uima.cas.FSArray")(elements=[link(role="dose", target=dose)])
            aspirin = drug(begin=14, end=21, status="taken", parts=parts)
            caused = relation(begin=14, end=21, Governor=rash, Dependent=aspirin, label="caused by")
            made.add_all([dose, aspirin, caused])
        return made

    return make


WHOLE = CAUSED | {("aspirin", "dose", "81 mg"), ("aspirin", "status", "taken")}


def xmi_files(made, name):
    return {f"{name}.xmi": made.to_xmi(), "TypeSystem.xml": made.typesystem.to_xml()}


def test_one_document_of_inception_in_each_form(cas, tmp_path, guideline):
    (folder := tmp_path / "unpacked").mkdir()
    for name, content in xmi_files(cas(), "a").items():
        (folder / name).write_text(content, encoding="utf-8")
    (tmp_path / "download.zip").write_bytes(zipped(xmi_files(cas(), "a")))
    cas().to_json(tmp_path / "a.json")
    for path in (folder, folder / "a.xmi", tmp_path / "download.zip", tmp_path / "a.json"):
        assert read(path, guideline) == {"a": WHOLE}
    (folder / "TypeSystem.xml").unlink()
    with pytest.raises(InputError, match=r"TypeSystem\.xml is missing"):
        read(folder)


def test_an_inception_project_gives_what_is_curated_or_finished(cas, tmp_path, guideline):
    states = [("a.txt", "ann", "FINISHED"), ("a.txt", "bo", "FINISHED"), ("b.txt", "ann", "FINISHED")]
    states += [("b.txt", "bo", "IN_PROGRESS"), ("c.txt", "bo", "IN_PROGRESS")]
    project = {"source_documents": [{"name": "a.txt", "state": "CURATION_FINISHED"}]}
    project["annotation_documents"] = [dict(zip(["name", "user", "state"], it, strict=True)) for it in states]
    files = {"exportedproject.json": json.dumps(project), "source/a.txt": TEXT}
    for name, user, _ in [*states, ("d.txt", "INITIAL_CAS", "")]:
        files[f"annotation/{name}/{user}.zip"] = zipped(xmi_files(cas(whole=user == "bo"), user))
    files["curation/a.txt/CURATION_USER.json"] = cas().to_json()
    (path := tmp_path / "project.zip").write_bytes(zipped(files))
    found, rash = read(path, guideline), {("Adverse_effect", "Rash")}
    assert (found["a"], found["b"], found["d"]) == (WHOLE, rash, "nobody has annotated it")
    assert "not marked as finished" in found["c"]
    assert read(path, guideline, annotators=["ann"])["a"] == rash


def test_xml_with_entities_is_refused(cas, tmp_path):
    files = xmi_files(cas(), "a")
    for name in files:
        tricked = files | {name: files[name].replace("?>", '?><!DOCTYPE x [<!ENTITY e "e">]>', 1)}
        (path := tmp_path / "x.zip").write_bytes(zipped(tricked))
        with pytest.raises(InputError, match="DOCTYPE"):
            read(path)


def test_bombs_are_refused(tmp_path):
    bomb = zipped({"a.jsonl": bytes(60_000_000)})
    for content in (bomb, zipped({"a.zip": bomb}), zlib.compress(b"version attrs" + bytes(60_000_000))):
        (path := tmp_path / "bomb").write_bytes(content)
        with pytest.raises(InputError, match="over the limit"):
            read(path)


@pytest.mark.parametrize(
    "broken",
    [
        {"text": "SECRET", "label": [["SECRET", 2, "A"]]},
        {"text": "SECRET", "label": [[0, 2, ["SECRET"]]]},
        {"text": "SECRET", "entities": [{"start_offset": 0.5, "end_offset": 2, "label": "A"}]},
        {"text": "SECRET\ud83d", "label": []},
        {"label": []},
        "SECRET",
    ],
)
def test_a_broken_line_is_named_and_not_quoted(tmp_path, broken):
    with pytest.raises(InputError, match=r"x\.jsonl:2: ") as raised:
        read(saved(tmp_path / "x.jsonl", {"text": "Well.", "label": []}, broken))
    assert "SECRET" not in f"{raised.value} {raised.value.__context__!r}"


def test_a_result_without_its_text_is_refused(tmp_path):
    with pytest.raises(InputError, match="has no text"):
        notespan.write_results([Result(id="a")], tmp_path / "x.doccano.jsonl")
    assert not list(tmp_path.iterdir())


def test_a_guideline_is_checked_against_an_export(brat, guideline, tmp_path, cli):
    convert(brat, out := tmp_path / "x.label-studio.json")
    (schema := tmp_path / "effects.yaml").write_text(GUIDELINE.replace(', not_taken: ""', ""))
    assert "not_taken" in cli("schema", schema, "--check", "--gold", out).out


def test_an_unpacked_export_is_not_written_into(tmp_path, cli):
    before = saved(own := tmp_path / "ann.jsonl", {"text": TEXT, "label": [[2, 6, "Effect"]]}).read_text()
    assert cli("convert", tmp_path, "-o", own, "--overwrite").status == 2
    assert own.read_text() == before


def test_an_export_gives_an_llm_its_examples(brat, guideline, tmp_path, server):
    convert(brat, out := tmp_path / "x.doccano.jsonl")
    server.replies({"events": [], "relations": []})
    notespan.extract("Rash after aspirin.", schema=guideline, model="m", base_url=server.url, examples=out)
    assert "aspirin 81 mg" in json.dumps(server.requests[0]["messages"])


def test_a_space_that_the_mouse_took_along_is_no_part_of_a_span(tmp_path):
    for name, start, end in [("ann", 4, 12), ("bo", 5, 13)]:
        saved(tmp_path / f"{name}.jsonl", {"text": "Took aspirin daily", "label": [[start, end, "Drug"]]})
    assert read(tmp_path) == {"1": {("Drug", "aspirin")}}


def test_spans_that_an_edit_of_the_text_has_shifted_are_told_of(tmp_path):
    path = saved(tmp_path / "x.jsonl", {"text": "  Took aspirin daily", "label": [[5, 12, "Drug"]]})
    with pytest.warns(NotespanWarning, match="cut a word"):
        read(path)
