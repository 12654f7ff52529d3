import csv
import gzip
import io
import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from notespan.errors import InputError, UsageError
from notespan.parsers.tables import AmbiguousDate, parse_date, read_rows
from notespan.parsers.tables.dates import order_shown
from notespan.parsers.tables.delimited import delimited_table
from notespan.parsers.tables.objects import json_array

ROWS = [{"id": "007", "text": 'Café, "no"\nsmoke'}, {"id": "8", "text": "None"}]
CSV = 'id,text\n007,"Café, ""no""\nsmoke"\n8,None\n'
JSONL = "".join(json.dumps(row) + "\n" for row in ROWS)


def save(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("à b.CSV", "\ufeff" + CSV),
        ("a.csv.gz", gzip.compress(CSV.encode())),
        ("a.csv", 'sep=;\r\nid;text\r\n007;"Café, ""no""\nsmoke"\r\n8;None'),
        ("a.csv", 'Export,\nRun by me,\n,\nid , text,\n\n007,"Café, ""no""\nsmoke",\n,,\n8,None,\n'),
        ("a.csv", 'id, text\n007, "Café, ""no""\nsmoke"\n8, None\n'),
        ("a.csv", CSV + "\ufeffid,text\n"),
        ("a.tsv", 'id\ttext\n007\t"Café, ""no""\nsmoke"\n8\tNone\n'),
        ("a.jsonl", "\ufeff" + JSONL.replace("}\n", "}\r\n\r\n")),
        ("a.json", json.dumps(ROWS, indent=2)),
        ("a.json", JSONL),
        ("a.jsonl", json.dumps(ROWS)),
    ],
)
def test_every_way_of_saving_gives_the_same_rows(tmp_path, name, content):
    assert [row.cells for row in read_rows(save(tmp_path, name, content), expect=["TEXT"])] == ROWS


@pytest.mark.parametrize("zipped", [False, True])
def test_parquet_values_become_text(tmp_path, zipped):
    import pyarrow as pa
    import pyarrow.parquet as pq

    times = pa.array([datetime(2024, 1, 2, 3), None], pa.timestamp("ns"))
    pq.write_table(pa.table({"id": [17.0, float("nan")], "at": times}), tmp_path / "a.parquet")
    data = (tmp_path / "a.parquet").read_bytes()
    rows = read_rows(save(tmp_path, "b.parquet.gz", gzip.compress(data) if zipped else data))
    assert [row.cells for row in rows] == [{"id": "17", "at": "2024-01-02T03:00:00"}, {"id": "", "at": ""}]


def test_an_unclosed_quote_spoils_only_its_own_row(tmp_path):
    path = save(tmp_path, "a.csv", 'id,text\n1,"open\n2,fine\n3,"two\nlines"\n4,a,b\n5,last\n')
    seen = [(row.place.rpartition(":")[2], not row.problem and row["text"]) for row in read_rows(path)]
    assert seen == [("2", False), ("3", "fine"), ("4", "two\nlines"), ("6", False), ("7", "last")]


def test_a_value_that_is_an_expected_name_is_no_header(tmp_path):
    path = save(tmp_path, "a.csv", "Run by,me\nid,kind,story\n1,Note,Smokes\n")
    assert read_rows(path, expect=["story"]).columns == ["id", "kind", "story"]
    assert "Note" not in read_rows(path, expect=["note"]).columns


def test_tsv_from_a_database_has_no_quoting(tmp_path):
    path = save(tmp_path, "a.tsv", 'id\ttext\n1\t"Fine" he says\n')
    assert [row.checked()["text"] for row in read_rows(path)] == ['"Fine" he says']


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", CSV.encode("utf-16"), "--encoding utf-16"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-12], "cut short"),
        ("a.parquet", "PAR1 smoke", "not a whole Parquet"),
        ("a.json", json.dumps(ROWS)[:-1], "cut short"),
        ("a.jsonl", "smoke\n", "a.jsonl:1"),
    ],
)
def test_a_fault_of_the_whole_file_is_raised_at_once(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message) as caught:
        read_rows(save(tmp_path, name, content))
    assert "smoke" not in str(caught.value)


def test_a_named_encoding(tmp_path):
    path = save(tmp_path, "a.csv", CSV.encode("utf-16"))
    assert [row.cells for row in read_rows(path, encoding="utf-16")] == ROWS
    with pytest.raises(UsageError, match="--encoding"):
        read_rows(path, encoding="klingon")


def test_columns_are_found_in_any_case_and_a_note_is_never_listed_as_one(tmp_path):
    assert read_rows(save(tmp_path, "a.csv", "Note ID,x\n1,2\n")).column("note_id") == "Note ID"
    assert read_rows(save(tmp_path, "a.csv", "Re\u0301sume\u0301,x\n1,2\n")).find("résumé")
    with pytest.raises(InputError, match="no header") as caught:
        read_rows(save(tmp_path, "b.csv", "1,Smokes\n")).column("text")
    assert "Smokes" not in str(caught.value)


cells = st.text('ab,;"\r\n\t é', max_size=8)


@given(st.lists(st.tuples(cells, cells), max_size=5), st.sampled_from(",;\t"))
def test_what_the_csv_module_writes_is_read_back(pairs, delimiter):
    rows = [[str(number), *pair] for number, pair in enumerate(pairs)]
    file = io.StringIO(newline="")
    csv.writer(file, delimiter=delimiter).writerows([["id", "x", "y"], *rows])
    file.seek(0)
    assert [list(row.checked().cells.values()) for row in delimited_table("t", file, ())] == rows


@given(st.lists(st.dictionaries(cells, cells)), st.integers(1, 9))
def test_a_json_array_may_be_cut_into_pieces_anywhere(objects, size):
    text = json.dumps(objects, indent=1)
    pieces = (text[start : start + size] for start in range(0, len(text), size))
    assert [row.cells for row in json_array("t", pieces)] == objects


@pytest.mark.parametrize(
    "text",
    [
        "2024-01-13",
        "20240113",
        "2024/1/13",
        "13.01.2024",
        "1/13/24",
        "13-JAN-24",
        "13JAN2024",
        "Jan 13th, 2024",
    ],
)
def test_dates(text):
    assert parse_date(text) == datetime(2024, 1, 13)


def test_times_are_those_of_the_local_clock():
    assert parse_date("1/13/2024 12:05 AM") == datetime(2024, 1, 13, 0, 5)
    assert parse_date("2024-01-13T23:30:00-08:00") == datetime(2024, 1, 13, 23, 30)


def test_day_and_month_are_never_guessed():
    with pytest.raises(AmbiguousDate, match="--date-order"):
        parse_date("01/02/2024")
    assert parse_date("01/02/2024", "dmy") == datetime(2024, 2, 1)
    assert parse_date("02/02/2024") == datetime(2024, 2, 2)
    assert order_shown(["01/02/2024", "", "25/03/2024"]) == "dmy"
    assert order_shown(["03/25/2024", "25/03/2024"]) is None


@pytest.mark.parametrize("text", ["45123", "2024", "2024-01", "2024-02-30", "March 2024", "soon"])
def test_what_is_no_date_is_refused(text):
    with pytest.raises(ValueError, match="not a date"):
        parse_date(text)
