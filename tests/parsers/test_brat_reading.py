import warnings

import pytest

from notespan.errors import InputError, NotespanWarning
from notespan.parsers.brat import read_brat

pytestmark = pytest.mark.filterwarnings("error")

TEXT = "Denies tobacco or alcohol use."
ANN = """\
E1\tTobacco:T2 Status:T1
T1\tStatusTime 0 6\tDenies
T2\tTobacco 7 14\ttobacco
A1\tStatusTimeVal T1 none
"""


@pytest.fixture
def read(tmp_path):
    def read(ann, text=TEXT):
        (tmp_path / "a.txt").write_bytes(text.encode())
        (tmp_path / "a.ann").write_bytes(ann.encode())
        [document] = read_brat(tmp_path)
        return document

    return read


def test_roles_are_kept_and_may_point_ahead(read):  # pybrat#5
    document = read(ANN)
    assert document.events["E1"].arguments == [("Status", "T1")]
    assert document.attributes["T1"][0].value == "none"


def test_every_kind_of_line(read):
    document = read(
        ANN + "R1\tAbout Arg1:T1 Arg2:E1\t\n*\tEquiv T1 T2\n*\tEquiv T2 T1\nM1\tNegation E1\n"
        "N1\tReference T2 UMLS:C1\tTobacco\n#1\tAnnotatorNotes T2\tsee T9: odd\n"
    )
    assert [(link.id, [target for _, target in link.arguments]) for link in document.links] == [
        ("R1", ["T1", "E1"]),
        ("*", ["T1", "T2"]),
        ("*", ["T2", "T1"]),
        ("N1", ["T2"]),
        ("#1", ["T2"]),
    ]
    assert document.attributes["E1"] == [("M1", "Negation", "E1", None)]


@pytest.mark.parametrize(
    "saved", ["\ufeff" + ANN, ANN.replace("\n", "\r\n"), ANN.replace("\n", "\n \n"), ANN.replace("\t", " ")]
)
def test_how_the_ann_was_saved_makes_no_difference(read, saved):
    clean, document = read(ANN), read(saved)
    assert (document.spans, document.events, document.attributes) == (
        clean.spans,
        clean.events,
        clean.attributes,
    )
    assert document.files() == {".ann": saved}


@pytest.mark.parametrize(
    ("line", "bounds"),
    [
        ("T1\tX 7 14;26 29\ttobacco use", (7, 29)),  # pybrat#3
        ("T1\tX 7 17;15 17\ttobacco or or", (7, 17)),  # brat#956
        ("T1\tX 26 29;0 6;7 14\tuse Denies tobacco", (0, 29)),
    ],
)
def test_fragments(read, line, bounds):
    span = read(line).spans["T1"]
    assert (span.start, span.end) == bounds
    assert str(span) == line


def test_crlf_and_bom_count(read):  # brat#853
    assert read("T1\tX 4 10\tSmokes", "Hi\r\nSmokes").spans["T1"].start == 4
    assert read("T1\tX 1 3\tHi", "\ufeffHi").text == "\ufeffHi"


def test_a_form_feed_does_not_end_a_line(read):
    assert read("T1\tX 0 3\ta\fb", "a\fb").spans["T1"].text == "a\fb"


@pytest.mark.parametrize(
    ("line", "text", "cause"),
    [
        ("T1\tX 3 9\tSmokes", "Hi\r\nSmokes", "CRLF as one"),
        ("T1\tX 4 10\tSmokes", "Hi\nSmokes", "as two"),
        ("T1\tX 0 6\tSmokes", "\ufeffSmokes", "byte order mark"),
        ("T1\tX 5 11\tSmokes", "🚬🚬 Smokes", "UTF-16"),
        ("T1\tX 0 6\tSmokes", "Drinks wine", "1 of 1 spans"),
        ("T1\tX 40 46\tSmokes\nT2\tX 0 1\tD\nT3\tX 1 2\tr", "Drinks wine", "1 of 3 spans"),
    ],
)
def test_offsets_of_another_text_are_an_error(read, line, text, cause):
    with pytest.raises(InputError, match=rf"a\.ann:1: the offsets belong to another text.*{cause}") as error:
        read(line, text)
    assert "Smokes" not in str(error.value)


def test_a_text_edited_near_its_end_is_an_error(read):
    words = [f"w{number}" for number in range(10)]
    ann = "".join(f"T{n}\tX {3 * n} {3 * n + 2}\t{word}\n" for n, word in enumerate(words))
    with pytest.raises(InputError, match=r"a\.ann:8: "):
        read(ann, " ".join(words).replace("w7", "new w7"))


def test_off_by_one_is_a_clear_warning(read):  # brat#260
    with pytest.warns(NotespanWarning, match=r"a\.ann:1: .*T1 \(length 2\).* 0-1 \(length 1\)"):
        assert read("T1\tX 0 1\tba", "ba").spans["T1"].end == 1


def test_one_wrong_span_and_a_stray_line_are_warnings_without_the_text(read):
    with pytest.warns(NotespanWarning) as caught:
        read(ANN + "T3\tAlcohol 18 25\tsecrets\n secrets again\n")
    messages = sorted(str(warning.message) for warning in caught)
    assert "a.ann:5: " in messages[0] and "a.ann:6: " in messages[1]
    assert "secrets" not in "".join(messages)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("T3\tAlcohol 18\tsecret", "Write it as T1<TAB>"),
        pytest.param(f"T3\tAlcohol 18 {'9' * 5000}\tx", "Write it as T1<TAB>", id="endless offset"),
        pytest.param(f"A2\tSure T1{' ' * 5000}\tx", "Write it as A1<TAB>", id="padded"),
        ("T1\tAlcohol 18 25\talcohol", "T1 stands twice"),
        ("E2\tAlcohol:T9", "uses T9"),
        ("E2\tTobacco:T2 Status:T9", "uses T9"),
    ],
)
def test_broken_lines(read, line, message):
    with pytest.raises(InputError, match=rf"a\.ann:5: .*{message}"):
        read(ANN + line)


def test_folders_as_people_keep_them(tmp_path):
    files = {
        "é/A.TXT": TEXT,
        "é/A.ANN": ANN,
        "b.txt": TEXT,
        "._b.ann": "\0",
        ".DS_Store": "\0",
        "c.txt": TEXT,
    }
    files |= {"c.a1": "T1\tX 0 6\tDenies\n", "c.a2": "T2\tY 7 14\ttobacco\nE1\tY:T2 Theme:T1\n"}
    (tmp_path / "é").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    found = [(d.note.id, d.note.outcome, len(d.events)) for d in read_brat(tmp_path)]
    assert found == [("b", "failed", 0), ("c", "ok", 1), ("é/A", "ok", 1)]
    assert [len(document.spans) for document in read_brat(tmp_path / "c.a2")] == [2]


def test_unusable_folders(tmp_path):
    with pytest.raises(InputError, match=r"no \.ann"):
        list(read_brat(tmp_path))
    (tmp_path / "a.ann").write_text(ANN)
    with pytest.raises(InputError, match=r"a\.ann: its \.txt is missing"):
        list(read_brat(tmp_path))


def test_only_the_six_faulty_chia_files_warn(shared):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        documents = list(read_brat(shared / "data/brat-in-the-wild"))
    assert len({str(warning.message).partition(".ann:")[0] for warning in caught}) == 6
    for document in documents:
        lines = [line for content in document.stored.values() for line in content.split("\n") if line.strip()]
        parts = (document.spans, document.events, document.links, *document.attributes.values())
        assert sum(map(len, parts)) + document.stray_lines == len(lines)
