import base64
import gzip
import io
import json
import subprocess
import sys
from datetime import datetime
from types import SimpleNamespace

import pytest

from notespan import read_notes
from notespan.errors import InputError, NotespanWarning, UsageError
from notespan.parsers.notes import SIZE_LIMIT


@pytest.fixture
def read(tmp_path):
    def read(content, name="notes.csv", **reading):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_notes(tmp_path / name, **reading)

    return read


def texts(notes):
    return {note.id: None if note.problem else note.text for note in notes}


def test_a_folder(tmp_path):
    (tmp_path / "wärd 1").mkdir()
    files = {
        "wärd 1/b.TXT": b"\xef\xbb\xbfone\r\n",
        "a.txt.gz": gzip.compress(b"two"),
        "a-1.txt": b"caf\xe9",
        "big.txt": b"x" * (SIZE_LIMIT + 1),
        "wide.txt": "text".encode("utf-16-le"),
        ".DS_Store": b"",
        "._a.txt": b"",
        "a.ann": b"",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    notes = list(read_notes(tmp_path))
    assert list(texts(notes).items()) == [
        ("a", "two"),
        ("a-1", None),
        ("big", None),
        ("wide", None),
        ("wärd 1/b", "\ufeffone\r\n"),
    ]
    assert "a-1.txt:1" in notes[1].problem and "10 MB" in notes[2].problem
    assert texts(read_notes(tmp_path / "a-1.txt", encoding="cp1252")) == {"a-1": "café"}


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_a_link_back_up_doubles_nothing_and_a_dead_one_fails_alone(tmp_path):
    (tmp_path / "a.txt").write_text("one")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "dead.txt").symlink_to(tmp_path / "gone")
    assert texts(read_notes(tmp_path)) == {"a": "one", "dead": None}


def test_a_folder_needs_nothing_heavy(tmp_path):
    (tmp_path / "a.txt").write_text("one")
    program = (
        "import sys, notespan.parsers.notes as notes; assert 'pydantic' not in sys.modules;"
        "list(notes.read_notes(sys.argv[1])); assert not {'pyarrow', 'numpy', 'yaml'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program, tmp_path]).returncode == 0


def test_stdin_is_a_note_or_a_table(monkeypatch):
    def pipe(data):
        monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BufferedReader(io.BytesIO(data))))

    pipe(b"id,text\n")
    assert texts(read_notes("-")) == {"stdin": "id,text\n"}
    pipe(gzip.compress(b"id,n,text\n1,2,b\n2,1,c\n1,1,a\n"))
    assert texts(read_notes("-", line_column="n")) == {"1": "ab", "2": "c"}


@pytest.mark.parametrize(
    ("table", "date"),
    [
        ("ROW_ID,SUBJECT_ID,HADM_ID,CHARTDATE,CHARTTIME,TEXT\n007,03,9,2151-08-04,,x\n", "2151-08-04"),
        (
            "note_id,subject_id,charttime,storetime,text\n007,03,2180-05-07 09:30:00,,x\n",
            "2180-05-07T09:30:00",
        ),
        (
            "note_id,person_id,note_date,note_datetime,note_title,note_text\n007,03,1/13/2024,NULL,t,x",
            "2024-01-13",
        ),
    ],
)
def test_the_usual_columns(read, table, date):
    (note,) = read(table)
    assert (note.id, note.text, note.meta) == ("007", "x", {"patient": "03", "date": date})


def test_kept_columns_cannot_pass_for_the_date(read):
    (note,) = read(
        "id,seen,date,Ward,text\n1,2024-01-02,x,A,t\n", date_column="SEEN", keep_columns=["ward", "date"]
    )
    assert note.meta == {"date": "2024-01-02", "Ward": "A", "kept_date": "x"}


@pytest.mark.parametrize(
    ("table", "reading", "message"),
    [
        ("id,text,note_text\n1,a,b\n", {}, "--text-column. The columns are: id, text, note_text"),
        ("id,note_id,text\n1,a,b\n", {}, "--id-column"),
        ("id,story\n1,a\n", {}, "--text-column. The columns are: id, story"),
        ("id,text\n1,a\n", {"keep_columns": ["ward"]}, "no column is called ward"),
        ("id,text\n", {}, "no notes"),
        ("id,date,text\n1,01/02/2024,a\n", {}, "notes.csv:2: .*--date-order"),
        ("NOTE_ID,LINE,NOTE_TEXT\n1,1,a\n1,2,b\n", {}, "--line-column LINE"),
    ],
)
def test_a_fault_of_the_source_is_raised_by_the_call(read, table, reading, message):
    with pytest.raises(InputError, match=message):
        read(table, **reading)


def test_sources_that_hold_no_notes(tmp_path):
    for name in ("", "gone.txt", "gone.csv", "notes.xlsx"):
        with pytest.raises(InputError):
            read_notes(tmp_path / name)
    with pytest.raises(UsageError, match="--id-column"):
        read_notes(tmp_path, id_column="id")


def test_a_column_of_dates_can_prove_its_order(read):
    notes = read("id,date,text\n1,01/02/2024,a\n2,25/03/2024,b\n")
    assert [note.meta["date"] for note in notes] == ["2024-02-01", "2024-03-25"]


def test_no_repeated_or_missing_id_loses_a_note(read):
    with pytest.warns(NotespanWarning, match="notes.csv:3"):
        notes = list(read("id,text\n7,a\n7,b\n7~2,c\n7,d\n,e\n"))
    assert texts(notes) == {"7": "a", "7~2": "b", "7~2~2": "c", "7~3": "d", "row-5": "e"}
    assert notes[1].meta == {"source_id": "7"}


def test_a_bad_row_fails_alone_and_shows_none_of_its_text(read):
    table = b"id,pat_id,text\n1,p1,caf\xe9 secret\n2,p2,secret, b\nsecret words,secret\n4,p4,fine\n5,p5,"
    notes = list(read(table + b"x" * (SIZE_LIMIT + 1)))
    assert texts(notes) == {"1": None, "2": None, "4": "fine", "5": None}
    assert [note.meta.get("patient") for note in notes] == ["p1", "p2", "p4", "p5"]
    assert "secret" not in str([(note.problem, note.meta) for note in notes])


def test_a_bad_json_line_fails_alone(read):
    lines = '{"id": 1, "text": "a"}\n{"id": 2, "te\n{"id": 3}\n{"id": 4, "text": "\\ud800"}\n'
    assert texts(read(lines, "notes.jsonl")) == {"1": "a", "row-2": None, "3": None, "4": None}


def test_a_null_text_fails_alone(read):
    lines = '{"id": 1, "text": null}\n{"id": 2, "text": "None"}\n'
    assert texts(read(lines, "notes.jsonl")) == {"1": None, "2": "None"}
    assert texts(read("id,text\n1,\n2,NULL\n3,a\n")) == {"1": None, "2": None, "3": "a"}
    assert texts(read("id,line,text\n1,1,\n2,1,a\n2,2,\n", line_column="line")) == {"1": None, "2": "a"}


def test_numbered_rows_are_joined_in_any_order(read):
    rows = ["a,10,!", "b,1,whole", *(f"a,{n},{n} " for n in range(9, 0, -1)), "b,1,whole"]
    rows += ["gap,1,x", "gap,3,z", "twice,1,x", "twice,1,y"]
    notes = read("\n".join(["NOTE_ID,LINE,NOTE_TEXT", *rows]), line_column="line")
    assert texts(notes) == {"a": "1 2 3 4 5 6 7 8 9 !", "b": "whole", "gap": None, "twice": None}


def document(note_id, *attachments, **fields):
    content = [{"attachment": attachment} for attachment in attachments]
    return {"resourceType": "DocumentReference", "id": note_id, "content": content, **fields}


def attached(data, kind="text/plain"):
    return {"contentType": kind, "data": base64.b64encode(data).decode()}


def test_fhir_documents(read, server):
    resources = [
        document(
            "a",
            attached(b"%PDF", "application/pdf"),
            attached(b"caf\xe9", "text/plain; charset=ISO-8859-1"),
            subject={"reference": "Patient/007/_history/2"},
            date="2024-01-02T10:00:00Z",
        ),
        {"resourceType": "Patient", "id": "007"},
        document("url", {"contentType": "text/plain", "url": server.url}),
        document("pdf", attached(b"%PDF-1", "application/pdf")),
        document("bad", {"data": "not base64!"}),
        document("wrong", attached(b"x"), status="entered-in-error"),
        {"resourceType": "Bundle", "entry": [{"resource": document("inner", attached(b"y"))}]},
    ]
    with pytest.warns(NotespanWarning, match="entered-in-error"):
        notes = list(read("\n".join(map(json.dumps, resources)), "DocumentReference.ndjson"))
    assert texts(notes) == {"a": "café", "url": None, "pdf": None, "bad": None, "inner": "y"}
    assert notes[0].meta == {
        "patient": "007",
        "date": "2024-01-02T10:00:00Z",
        "reference": "DocumentReference/a",
    }
    assert not server.requests


def test_published_dialogue_tables(shared):
    visits = read_notes(shared / "data/aci-bench/valid.csv", id_column="encounter_id", text_column="dialogue")
    sections = read_notes(shared / "data/mts-dialog/valid.csv", text_column="section_text")
    assert [sum(map(bool, texts(notes).values())) for notes in (visits, sections)] == [20, 100]


def test_a_short_note_in_place_of_the_only_header_is_not_shown(cli, tmp_path):
    (tmp_path / "n.csv").write_text("Mr Smith smokes\nJane drinks\n")
    run = cli("extract", "--schema", "sdoh", tmp_path / "n.csv")
    assert (run.status, "Smith" in run.err, "no header row" in run.err) == (2, False, True)


def workbook(**sheets):
    from openpyxl import Workbook

    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
        sheet["A3"].number_format = "000"
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_a_workbook(read):
    rows = [["Notes of 2024"], ["ID", "Date", "Text"], [7, datetime(2024, 1, 2), "one_x000D_\ntwo"], []]
    rows += [[8], [9.0, None, "x" * 40_000], [10, None, "#NAME?"], [11, None, "fine", "a remark"]]
    notes = list(read(workbook(about=[["By", "me"]], notes=rows, hidden=rows), "à b.XLSX"))
    assert texts(notes) == {"007": "one\r\ntwo", "8": None, "9": None, "10": None, "11": "fine"}
    assert (notes[0].meta, "XLSX:6: a cell has 32,767" in notes[2].problem) == ({"date": "2024-01-02"}, True)
    for content, message in [
        (workbook(a=rows, b=rows), "sheets a and b"),
        (workbook(), "empty"),
        (workbook(a=rows)[:-50], "not a whole .xlsx"),
    ]:
        with pytest.raises(InputError, match=message):
            read(content, "notes.xlsx")


def test_a_folder_of_parquet_parts(tmp_path):
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pa.table({"id": ["a", "b", "a"], "n": [2, 1, 1], "text": list("yzx"), "ward": ["1/2", None, "3"]})
    pq.write_to_dataset(table, tmp_path, ["ward"])
    pq.write_to_dataset(table, tmp_path / "_temporary")
    (tmp_path / "_SUCCESS").touch()
    notes = read_notes(tmp_path, line_column="n", keep_columns=["ward"])
    assert [(it.id, it.text, it.meta["ward"]) for it in notes] == [("a", "xy", "1/2"), ("b", "z", "")]
    pq.write_table(pa.table({"other": [1]}), tmp_path / "z.parquet")
    with pytest.raises(InputError, match=r"z\.parquet: its columns"):
        read_notes(tmp_path)
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(InputError, match="Delta Lake"):
        read_notes(tmp_path)
    (tmp_path / "a.txt").write_text("one")
    assert texts(read_notes(tmp_path)) == {"a": "one"}
