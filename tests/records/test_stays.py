import json

import pytest

from notespan import read_notes
from notespan.errors import InputError, NotespanWarning

MIMIC = "ROW_ID,SUBJECT_ID,HADM_ID,CHARTDATE,CHARTTIME,CATEGORY,DESCRIPTION,ISERROR,TEXT\n"


def stays(path, **reading):
    return {it.id: it for it in read_notes(path, "rcp-discharge", **reading)}


def texts(stay):
    return [part.text for part in stay.parts]


def table(tmp_path, content):
    (tmp_path / "notes.csv").write_text(content)
    return tmp_path / "notes.csv"


def folder(tmp_path, *names):
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    return tmp_path


def test_mimic_rows_are_grouped_sorted_and_sifted(tmp_path):
    rows = (
        "1,7,100.0,2150-03-02,2150-03-02 14:00:00,Nursing,Discharge planning,,later\n"
        "2,8,200,2150-01-01,,ECG,Report,,other\n"
        "3,7,100.0,2150-03-02,2150-03-02 09:00:00,Physician ,Progress Note,,earlier\n"
        "4,7,100.0,2150-03-04,,Discharge summary,Report,,the answer\n"
        "5,7,100.0,2150-03-01,,Nursing,Note,1.0,entered in error\n"
        "6,9,,2150-03-01,,Radiology,Chest,,outpatient\n"
    )
    with pytest.warns(NotespanWarning, match=r"without an admission id are left out \(1\)"):
        found = stays(table(tmp_path, MIMIC + rows))
    assert {name: texts(it) for name, it in found.items()} == {"100": ["earlier", "later"], "200": ["other"]}
    first = found["100"].parts[0]
    assert (first.id, first.meta) == ("3", {"type": "Physician: Progress Note", "time": "2150-03-02 09:00"})


def test_the_papers_json_and_its_record_columns(tmp_path):
    rows = [
        {"hadm_id": 5, "title": "Round", "timestamp": "2031-01-10 08:00", "text": "b", "DOB": None},
        {
            "hadm_id": 5,
            "title": "Clerking",
            "timestamp": "2031-01-09 23:00",
            "text": "a",
            "DOB": "1950-02-03",
        },
    ]
    (tmp_path / "stay.json").write_text(json.dumps(rows))
    for source in (tmp_path, tmp_path / "stay.json"):
        stay = stays(source)["5"]
        assert ([it.id for it in stay.parts], stay.meta) == (["5/2", "5/1"], {"DOB": "1950-02-03"})


def test_day_and_month_are_never_guessed(tmp_path):
    content = "hadm_id,timestamp,text\n1,03/04/2031,a\n1,04/03/2031,b\n"
    with pytest.raises(InputError, match=r"notes.csv:2: the day and the month"):
        stays(table(tmp_path, content))
    assert texts(stays(table(tmp_path, content), date_order="mdy")["1"]) == ["a", "b"]
    assert texts(stays(table(tmp_path, content + "2,25/03/2031,c\n"))["1"]) == ["b", "a"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,7,2031-01-01,a\n1,8,2031-01-02,b\n", "csv:3: this stay has two patient ids"),
        ("1,7,,a\n1,7,2031-01-02,b\n", "csv:2: this note has no time"),
    ],
)
def test_rows_that_cannot_be_one_stay_are_refused_up_front(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read_notes(table(tmp_path, "hadm_id,subject_id,timestamp,text\n" + rows), "rcp-discharge")


def test_a_stay_with_nothing_to_read_fails_alone(tmp_path):
    found = stays(table(tmp_path, "hadm_id,title,timestamp,text\n1,DS,2031-01-01,a\n2,Note,2031-01-01,b\n"))
    assert "no notes" in found["1"].problem and found["2"].problem is None


def test_a_row_whose_text_was_lost_is_named(tmp_path):
    rows = "hadm_id,timestamp,text\n1,2031-01-01,None\n1,2031-01-02,NULL\n1,2031-01-03,\n"
    with pytest.warns(NotespanWarning, match=r"notes.csv:3: .* empty or null \(2\)"):
        assert texts(stays(table(tmp_path, rows))["1"]) == ["None"]


def test_folders_are_ordered_by_the_dates_or_numbers_in_their_names(tmp_path):
    a = ["a/day-2.txt", "a/day-10.txt"]
    b = ["b/ward 28-01-2031.txt", "b/clinic 2031-02-01_0900.txt", "b/alert 2031-02-01_1400.txt"]
    found = stays(folder(tmp_path, *a, *b, "b/Discharge_Summary.txt", "b/.DS_Store"))
    assert (texts(found["a"]), texts(found["b"])) == (a, b)
    assert texts(stays(tmp_path / "a")["a"]) == a


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["a/03-04-2031.txt"], "the day and the month"),
        (["a/2031-04-03.txt", "a/letter.txt"], "cannot be put in order"),
        (["a/one.txt", "two.txt"], "some notes are in folders"),
    ],
)
def test_folders_whose_order_or_owner_is_unclear_are_refused(tmp_path, names, message):
    with pytest.raises(InputError, match=message):
        stays(folder(tmp_path, *names))
