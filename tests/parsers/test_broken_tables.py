import csv
import gzip
import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from notespan import read_notes
from notespan.errors import InputError
from notespan.parsers.tables.delimited import delimited_table
from tests.parsers.test_notes import texts, workbook
from tests.parsers.test_tables import save


@pytest.mark.parametrize("ids", ["1234", "abcd", ["N-9", "N-10", "N-11", "N-12"]])
def test_a_quote_in_a_databases_tsv_is_only_a_character(tmp_path, ids):
    notes = dict(zip(ids, ['"Fine, he says', "Smokes", "Height 5'10\"", '"Drinks'], strict=True))
    content = "id\ttext\n" + "".join(f"{name}\t{text}\n" for name, text in notes.items())
    assert texts(read_notes(save(tmp_path, "a.tsv", content))) == notes


@pytest.mark.parametrize(
    "broken",
    [
        '"Says \\"no\\" to it\nHas HIV, smokes\n2019,quit"',
        '"Height 70\\"\n2019,has HIV"',
        '"Says \\"no\\", then\nHIV"',
        '"Says "no" to it\nHIV,smokes\n2019, quit\n\nAlone"',
        '"Height 70"\nHas HIV"',
        '"Never closed\nHas HIV, smokes',
        "Smokes\nHas HIV",
        "Smokes\nHas HIV, drinks",
        "Smokes\nHIV, drinks",
        "Smokes\nHas HIV,drinks",
        "Smokes\n\n2 packs a day, HIV\r\nAlone, sad, poor\n120/80",
        "Smokes, drinks\nHas HIV",
    ],
)
@pytest.mark.parametrize("last", ["", '3,"Last"\n', "3,Last\n"])
def test_a_broken_row_fails_once_as_a_whole(tmp_path, broken, last):
    notes = list(read_notes(save(tmp_path, "a.csv", f"id,text\n1,First\n2,{broken}\n{last}")))
    assert texts(notes) == {"1": "First", "2": None} | ({"3": "Last"} if last else {})
    assert "a.csv:3" in notes[1].problem and "HIV" not in notes[1].problem


@pytest.mark.parametrize(
    ("table", "notes"),
    [
        ("id,text,ward\n1,Has\nHIV,A\n2,Fine,B\n", {"1": None, "2": "Fine"}),
        ("id,text,ward\n1,Has\nHIV, smokes,A\n2,Fine,B\n", {"1": None, "2": "Fine"}),
        ("text,id\nFine,1\nHas\nHIV,2\nWell,3\n", {"1": "Fine", "row-2": None, "3": "Well"}),
        ("text,id\nFine,1\nHas HIV, smokes\nAlone,2\n", {"1": "Fine", "row-2": None}),
        ("id,text\nab,Has\nHIV too, smokes\ncd,Fine\n", {"row-1": None, "cd": "Fine"}),
        ("id\ttext\n1\tHas\nTobacco use:\tnever\n2\tFine\n", {"1": None, "2": "Fine"}),
        ('id,text\n1,"Fine"\nExported by me\n', {"1": "Fine", "row-2": None}),
        ("id,text\n1,Fine\n\n(1 row affected)\n", {"1": "Fine"}),
        ('id,text\n1,"C:\\"\n2,"a\\"" b"\n3,c\n', {"1": "C:\\", "2": 'a\\" b', "3": "c"}),
        ('id,text\n1,"Open\n2,Fine\n3,Is 70"\n', {"1": None, "2": "Fine", "3": 'Is 70"'}),
        ('id,text\n1,"Diet\n2,000 kcal"\n', {"1": "Diet\n2,000 kcal"}),
        ('id\ttext\n1\t"Says \\"no\\""\n2\tFine\n', {"1": None, "2": "Fine"}),
        ("kind,id,text\nNursing,1,a\nWard round,2, b\n", {"1": "a", "2": " b"}),
        ("id,text\n1,a\nabc,b\n../x,c\nnote 4,d\n", {"1": "a", "abc": "b", "../x": "c", "note 4": "d"}),
    ],
)
def test_lines_are_told_from_rows_in_any_layout(tmp_path, table, notes):
    assert texts(read_notes(save(tmp_path, "a.csv", table))) == notes


@given(st.lists(st.text('ab 12,"\\\n', min_size=1, max_size=12), max_size=5))
def test_sound_csv_is_never_taken_for_broken(cells):
    rows = [[f"n{number}", cell] for number, cell in enumerate(cells)]
    file = io.StringIO(newline="")
    csv.writer(file).writerows([["id", "text"], *rows])
    file.seek(0)
    assert [list(row.checked().cells.values()) for row in delimited_table("t", file, ["text"])] == rows


@pytest.mark.parametrize(
    "row", ["MRN123, Pt has HIV", "Smith,HIV", "p1,HIV patient", "Smith,HIV note", "MRN123,Note,HIV"]
)
def test_the_first_row_of_a_table_without_a_header_is_not_shown(tmp_path, row):
    cells = [row.split(","), row.replace("3", "4").split(",")]
    for name, content in [("a.csv", "\n".join(map(",".join, cells))), ("a.xlsx", workbook(a=cells))]:
        with pytest.raises(InputError, match="header row") as caught:
            read_notes(save(tmp_path, name, content))
        assert "HIV" not in str(caught.value)


@pytest.mark.parametrize(
    ("name", "start", "filler"),
    [
        ("a.csv.gz", b"id,text\n1,", b"x"),
        ("a.csv.gz", b'id,text\n1,"', b"x" * 999 + b"\n"),
        ("a.csv.gz", b"id,text\n1,a\n", b"\n"),
        ("a.jsonl.gz", b'{"text": "', b"x"),
        ("a.json.gz", b'[{"text": "', b"x"),
    ],
    ids=["line", "cell", "blank", "jsonl", "json"],
)
def test_a_small_gzip_file_with_a_huge_row_is_refused(tmp_path, name, start, filler):
    megabyte = filler * (10**6 // len(filler))
    for level in (1, 6):  # The first packs too loosely for the check of the file's start.
        content = gzip.compress(start) + gzip.compress(megabyte, level) * 40
        with pytest.raises(InputError, match="over the limit"):
            list(read_notes(save(tmp_path, name, content)))


def test_a_small_workbook_or_parquet_file_that_unpacks_hugely_is_refused(tmp_path):
    import pyarrow as pa
    import pyarrow.parquet as pq

    path = save(tmp_path, "a.xlsx", workbook(a=[["id", "text"], [1, "a"]]))
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings2.xml", "x" * 31_000_000)
    pq.write_table(pa.table({"text": ["x" * 21_000_000]}), tmp_path / "a.parquet", compression="zstd")
    for name in ("a.xlsx", "a.parquet"):
        with pytest.raises(InputError, match="over the limit"):
            read_notes(tmp_path / name)
