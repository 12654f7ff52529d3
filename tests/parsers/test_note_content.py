import base64
import csv
import html
import json

import pytest

import notespan
from notespan.errors import InputError, NotespanWarning
from tests.parsers.test_notes import attached, document, texts

PLAIN = "Café owner.\nDenies tobacco & alcohol."
RTF = r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}\f0 Caf\'e9 owner.\par Den{\b ies} tobacco & alcohol.\par}"
HTML = (
    "<html><head><style>p{}</style></head><div>Caf&eacute;\n owner.<br>Den<b>ies</b> tobacco &amp; alcohol."
)


def read_cells(folder, *cells):
    with (folder / "notes.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(cells)])
    return list(notespan.read_notes(folder / "notes.csv"))


def read_resources(folder, *resources):
    (folder / "fhir.ndjson").write_text("\n".join(map(json.dumps, resources)))
    return list(notespan.read_notes(folder / "fhir.ndjson"))


def bundle(**entries):
    listed = [{"fullUrl": f"urn:uuid:{name}", "resource": it} for name, it in entries.items()]
    return {"resourceType": "Bundle", "entry": listed}


@pytest.mark.parametrize(("content", "kind"), [(RTF, "rtf"), (HTML, "html")])
def test_rtf_and_html_are_read_as_text_wherever_they_stand(tmp_path, content, kind):
    (tmp_path / f"a.{kind}").write_text(content)
    notes = [*notespan.read_notes(tmp_path), *notespan.read_notes(tmp_path / f"a.{kind}")]
    notes += read_cells(tmp_path, content)
    notes += read_resources(tmp_path, document("a", attached(content.encode(), f"text/{kind}")))
    assert [note.text for note in notes] == [PLAIN] * 4
    assert notespan.extract(content, schema="sdoh") == notespan.extract(PLAIN, schema="sdoh")


def test_html_that_an_export_has_escaped_is_read_as_html(tmp_path):
    no_markup = "EtOH &lt;2/wk, per &lt;NAME&gt;."
    assert [note.text for note in read_cells(tmp_path, html.escape(HTML), no_markup)] == [PLAIN, no_markup]


def test_rtf_that_is_cut_over_rows_is_joined_first(tmp_path):
    (tmp_path / "a.csv").write_text(f"id,line,text\n1,1,{RTF[:30]}\n1,2,{RTF[30:]}\n")
    assert texts(notespan.read_notes(tmp_path / "a.csv", line_column="line")) == {"1": PLAIN}


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (
            "Smokes<br>EtOH <2/wk, per <NAME>, a<b and c>d\nAlone",
            "Smokes\nEtOH <2/wk, per <NAME>, a<b and c>d\nAlone",
        ),
        ("<html><body>First</body></html><div>Addendum</div>", "First\nAddendum"),
        ("<table><tr><td>Tobacco</td><td>Never</td></tr></table>", "Tobacco  Never"),
        ("<p><input type=checkbox checked>Never <input type=checkbox>Former</p>", "[x] Never [ ] Former"),
        (r"{\rtf1 First \u-10179?\u-8704?}{\rtf1 Addendum}", "First 😀\nAddendum"),
    ],
)
def test_markup_loses_no_words(tmp_path, content, text):
    assert read_cells(tmp_path, content)[0].text == text


def test_text_that_only_resembles_markup_stays_as_it_is(tmp_path):
    cells = ["<NAME> smokes <5 a day,\r\n BP >140 ", "Tobacco/Alcohol", "Deceased", "{a} &amp; b", "x" * 99]
    assert [note.text for note in read_cells(tmp_path, *cells)] == cells


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (" \r\n\xa0\ufeff", "blank"),
        ("<p>&nbsp;</p>", "blank"),
        (r"{\rtf1{\pict 00ff}}", "blank"),
        (base64.b64encode(b"Smokes daily").decode(), "base64"),
        (base64.encodebytes(RTF.encode() * 3).decode(), "base64"),
        (RTF.encode().hex(), "hex"),
        ('<?xml version="1.0"?><ClinicalDocument><td>Smokes</td></ClinicalDocument>', "XML"),
        ("<note><text>Smokes</text></note>\n", "XML"),
        ("%PDF-1.4 Smokes", "PDF"),
        (RTF[:-9], "cut short"),
    ],
)
def test_what_is_no_text_is_never_ok(tmp_path, content, cause):
    (tmp_path / "a.txt").write_text(content, encoding="utf-8")
    notes = [*notespan.read_notes(tmp_path / "a.txt"), *read_cells(tmp_path, content), content]
    for result in notespan.extract_many(notes, schema="sdoh"):
        assert (result.outcome, cause in result.reason, "Smokes" in result.reason) == ("failed", True, False)


def test_files_that_are_passed_over_are_counted_by_suffix(tmp_path):
    (tmp_path / "ward").mkdir()
    for name in ("a.pdf", "ward/b.PDF", "c.md", "d", "e.2024", "a.ann", ".hidden"):
        (tmp_path / name).write_text("x")
    counts = r"2 \.pdf, 2 with no suffix, 1 \.md\."
    with pytest.raises(InputError, match=counts):
        notespan.read_notes(tmp_path)
    (tmp_path / "a.txt").write_text("one")
    with pytest.warns(NotespanWarning, match=counts):
        assert texts(notespan.read_notes(tmp_path)) == {"a": "one"}


def test_a_diagnostic_report_with_a_presented_form_is_a_note(tmp_path):
    report = {"resourceType": "DiagnosticReport", "subject": {"reference": "Patient/7"}}
    written = {"id": "r", "effectiveDateTime": "2024-01-02", "presentedForm": [attached(b"Smokes")]}
    (note,) = read_resources(tmp_path, report | {"id": "lab"}, report | written)
    assert (note.id, note.text) == ("r", "Smokes")
    assert note.meta == {"patient": "7", "date": "2024-01-02", "reference": "DiagnosticReport/r"}


def test_references_inside_a_bundle_are_resolved(tmp_path):
    def about(name):
        return {"subject": {"reference": f"urn:uuid:{name}"}}

    notes = read_resources(
        tmp_path,
        bundle(
            a=document("a", {"url": "urn:uuid:data"}, **about("p")),
            b=document("b", attached(b"y"), **about("elsewhere")),
            p={"resourceType": "Patient", "id": "007"},
            data={"resourceType": "Binary", **attached(b"x")},
        ),
    )
    assert [(it.text, it.meta["patient"]) for it in notes] == [("x", "007"), ("y", "urn:uuid:elsewhere")]


@pytest.mark.parametrize(
    "target",
    [
        {"reference": "urn:uuid:first"},
        {"reference": "https://example.org/fhir/DocumentReference/old/_history/2"},
        {"identifier": {"value": "N1"}},
    ],
)
def test_a_correction_names_the_document_that_it_replaces(tmp_path, target):
    relations = [{"code": "replaces", "target": target}, {"code": "appends", "target": {"reference": "A/b"}}]
    old = document("old", attached(b"x"), status="superseded", masterIdentifier={"value": "N1"})
    notes = read_resources(
        tmp_path, bundle(first=old, b=document("new", attached(b"y"), relatesTo=relations))
    )
    assert [note.meta.get("replaces") for note in notes] == [None, "DocumentReference/old"]


def test_a_replaced_document_cannot_outvote_its_correction(tmp_path):
    about = {"subject": {"reference": "Patient/7"}, "status": "superseded"}
    replaces = [{"code": "replaces", "target": {"reference": "DocumentReference/wrong"}}]
    notes = read_resources(
        tmp_path,
        document("right", attached(b"Never smoked."), date="2024-01-01", relatesTo=replaces, **about),
        document("wrong", attached(b"Smokes 1 pack a day."), date="2024-01-02", **about),
    )
    (patient,) = notespan.rollup(notespan.extract_many(notes, schema="sdoh"))
    assert patient.statuses["Tobacco"].status == "never"
