import csv
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from notespan.errors import InputError, NotespanWarning, UsageError
from notespan.guidelines import load_guideline
from notespan.model import Event, Rejected, Result, Span
from notespan.parsers.brat import read_brat, to_document
from notespan.parsers.brat.folder import FileNames, folded
from notespan.parsers.gold import read_gold, read_labelled
from notespan.tasks import outputs
from notespan.tasks.outputs import output_format, write_results
from tests.generated import SDOH, one_result
from tests.marked_up import saved

pytestmark = pytest.mark.filterwarnings("error")


def whole(text, note_id="a"):
    return Result(
        id=note_id, text=text, events=[Event(type="X", trigger=Span(start=0, end=len(text), text=text))]
    )


def test_shared_spans_are_written_once():
    markup = "{Denies|status=none#1,2} {tobacco|Tobacco#1} or {alcohol|Alcohol#2}"
    assert to_document(load_guideline("sdoh-n2c2").read_markup(markup, "a")).files()[".ann"].splitlines() == [
        "T1\tTobacco 7 14\ttobacco",
        "T2\tStatusTime 0 6\tDenies",
        "T3\tAlcohol 18 25\talcohol",
        "E1\tTobacco:T1 Status:T2",
        "E2\tAlcohol:T3 Status:T2",
        "A1\tStatusTimeVal T2 none",
    ]


def test_a_default_label_sits_on_the_trigger_and_repeated_roles_are_numbered(tmp_path):
    sdoh = load_guideline("sdoh")
    result = sdoh.read_markup("{Drinks|Alcohol status=current} {gin|substance}, {rum|substance}", "a")
    write_results([result], tmp_path, "brat", guideline=sdoh)
    ann = (tmp_path / "a.ann").read_text()
    assert "Experiencer 0 6\tDrinks" in ann and "Substance:T2 Substance2:T3" in ann
    assert list(read_gold(tmp_path, sdoh)) == [result]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Foo\r\nBar", "T1\tX 0 3;5 8\tFoo Bar"),  # brat#1169
        ("Foo\n  Bar", "T1\tX 0 3;6 9\tFoo Bar"),  # brat#1042
        ("a\fb\u2028c d", "T1\tX 0 1;2 3;4 7\ta b c d"),
    ],
)
def test_line_breaks_make_fragments_that_read_back(tmp_path, text, line):
    write_results([whole(text)], tmp_path, "brat")
    assert (tmp_path / "a.ann").read_bytes().decode() == f"{line}\nE1\tX:T1\n"
    assert (tmp_path / "a.txt").read_bytes() == text.encode()
    assert list(read_gold(tmp_path)) == [whole(text)]


@given(one_result)
def test_any_result_reads_back(tmp_path_factory, result):
    folder = tmp_path_factory.mktemp("brat")
    write_results([result], folder, "brat", guideline=SDOH)
    assert list(read_gold(folder, SDOH)) == [result]
    # Without the guideline, arguments may get other names, which must lead back to the same annotations.
    assert list(read_gold(saved(folder, *read_gold(folder)), SDOH)) == [result]


def test_awkward_ids_stay_inside_and_read_back(tmp_path):
    ids = [
        "../x",
        "/etc/x",
        "a:b",
        "a%3Ab",
        "CON",
        "nul.1/x",
        "A",
        "a",
        "a~2",
        "ward/17",
        "",
        "a//b",
        "..\\x",
    ]
    ids += [
        "a.txt/b",
        ".hidden",
        "~$x",
        "é" * 300,
        "é" * 301,
        "=1+1",
        "'quoted",
        "line\nbreak",
        "outcomes.csv/x",
    ]
    out = tmp_path / "deep" / "out"
    write_results([whole(f"note {n}", note_id) for n, note_id in enumerate(ids)], out, "brat")
    assert all(out in path.parents for path in tmp_path.rglob("*") if path.is_file())
    assert (out / "ward" / "17.ann").is_file() and (out / "%43ON.ann").is_file()
    assert {d.note.id: d.text for d in read_brat(out)} == {
        note_id: f"note {n}" for n, note_id in enumerate(ids)
    }


@given(st.sets(st.text("aA./~2: %", max_size=4), max_size=40))
def test_names_never_collide_or_climb(ids):
    names = FileNames()
    claimed = [names.claim(note_id) for note_id in sorted(ids)]
    assert len(set(map(folded, claimed))) == len(ids)
    assert all(part and not part.startswith(".") for name in claimed for part in name.split("/"))


def test_a_note_that_is_not_ok_gets_no_ann_not_even_a_stale_one(tmp_path):
    write_results([whole("x", "=a"), whole("y", "b")], tmp_path, "brat")
    failed = whole("x", "=a").model_copy(update={"outcome": "partial", "reason": "cut off"})
    failed.rejected = [Rejected(quote="q", field="X.trigger", reason="not found")]
    assert write_results([failed, whole("y", "b")], tmp_path, "brat", overwrite=True) == {
        "partial": 1,
        "ok": 1,
    }
    assert [path.name for path in tmp_path.glob("*.ann")] == ["b.ann"]
    with (tmp_path / "outcomes.csv").open(newline="") as file:
        assert list(csv.reader(file))[1] == ["'=a", "partial", "1", "cut off", "", ""]
    assert [(r.id, r.outcome) for r in read_labelled(tmp_path)] == [("=a", "partial"), ("b", "ok")]


def test_leftovers_of_an_earlier_run_are_named_and_kept(tmp_path):
    write_results([whole("x", "old")], tmp_path, "brat")
    with pytest.warns(NotespanWarning, match=r"from before \(1\)"):
        write_results([whole("x", "new")], tmp_path, "brat", overwrite=True)
    assert (tmp_path / "old.ann").exists()


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_files_are_private(tmp_path):
    write_results([whole("x", "ward/1")], tmp_path / "out", "brat")
    assert {path.stat().st_mode & 0o077 for path in tmp_path.rglob("*")} == {0}


def test_what_brat_cannot_take(tmp_path):
    with pytest.raises(InputError, match="two notes have the id 'a'"):
        write_results([whole("x"), whole("y")], tmp_path, "brat")
    with pytest.raises(InputError, match="--no-text"):
        write_results([Result(id="b")], tmp_path / "other", "brat")
    with pytest.raises(UsageError, match="--no-text"):
        output_format(tmp_path, "brat", text=False)


def test_choosing_the_format(tmp_path):
    assert output_format(Path("x.JSONL")) == output_format(Path("x.txt"), "jsonl") == "jsonl"
    for path, format, message in [
        ("x.doc", None, "--format"),
        ("x", "brot", "'brat'"),
        (tmp_path, "jsonl", "a file"),
    ]:
        with pytest.raises(UsageError, match=message):
            output_format(Path(path), format)


def test_any_other_format_gets_an_outcomes_file(tmp_path, monkeypatch):
    ids = outputs.Format(
        lambda results, output: output.path.write_text("".join(r.id for r in results)), (".ids",)
    )
    monkeypatch.setitem(outputs.FORMATS, "ids", ids)
    write_results([Result(id="a"), Result(id="b", outcome="refused")], tmp_path / "x.ids")
    assert (tmp_path / "x.ids").read_text() == "ab"
    assert (tmp_path / "x.ids.outcomes.csv").read_text().splitlines()[1:] == ["a,ok,0,,,", "b,refused,0,,,"]
