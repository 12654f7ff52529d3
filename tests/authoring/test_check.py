import json
from pathlib import Path

import pytest

from notespan.guidelines import BUILT_IN

SOUND = """\
events:
  Rash:
    definition: A skin eruption.
    arguments:
      course:
        required: true
        labels: {spreading: It grows., resolved: It has cleared.}
      site: Where it is.
examples:
  - "{Spreading|course=spreading} {rash|Rash} on the {arm|site}."
  - "The {rash|Rash} has {gone|course=resolved}."
"""
RECORD = """\
fields:
  ward: {column: ward}
  skin:
    fields:
      course: {labels: {spreading: It grows., resolved: It has cleared.}}
      site: Where it is.
"""


@pytest.fixture
def check(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(text, *more):
        Path("g.yaml").write_text(text)
        done = cli("schema", "g.yaml", "--check", *more)
        done.lines = done.out.splitlines()[:-1]
        done.problems = [line for line in done.lines if line.startswith("problem")]
        return done

    return run


def test_a_sound_guideline(check):
    done = check(SOUND)
    assert (done.status, done.out) == (0, "No problems.\n")


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_built_in_guidelines_have_no_problems(cli, name):
    done = cli("schema", name, "--check")
    assert done.status == 0, done.out


@pytest.mark.parametrize(
    ("old", "new", "finding"),
    [
        (
            "It grows.",
            '""',
            "problem: g.yaml:7: events.Rash.arguments.course.labels: no definition for spreading.",
        ),
        ("Where it is.", "", "problem: g.yaml:4: events.Rash.arguments: no definition for site."),
        ("It grows.", "It has  cleared.", "spreading and resolved have the same definition"),
        ("examples:", "  RASH: Another.\nexamples:", "Rash and RASH differ only in letter case"),
        ("examples:", "  Site: A place.\nexamples:", "its spans are called Site, and so is an event type"),
        (
            "examples:",
            'examples:\n  - "The rash has gone."',
            "problem: g.yaml:12: examples: example 1 has the same",
        ),
    ],
)
def test_problems(check, old, new, finding):
    done = check(SOUND.replace(old, new))
    assert done.status == 1 and len(done.problems) == 1 and finding in done.problems[0]


def test_a_lack_of_examples_is_advice(check):
    done = check(SOUND.replace("course=resolved", "course=spreading").replace("{arm|site}", "arm"))
    assert done.status == 0 and done.lines == [
        "advice: g.yaml:7: events.Rash.arguments.course.labels: no example of resolved.",
        "advice: g.yaml:4: events.Rash.arguments: no example of site.",
    ]
    assert "examples: there are none" in check(SOUND.partition("examples")[0]).out


def test_an_example_serves_every_type_that_shares_the_argument(check):
    shared = SOUND.replace("arguments:", "arguments: &shared").replace(
        "examples:", "  Itch: {definition: Itching., arguments: *shared}\nexamples:"
    )
    assert check(shared.replace("{rash|Rash} has", "{itch|Itch} has")).lines == []
    assert check(shared).lines == ["advice: g.yaml:1: events: no example of Itch."]


def test_every_broken_example_is_found(check):
    done = check(SOUND + '  - "A {rash|Rash}."\n  - "A {rash|Rash course=resolve}."\n')
    assert done.status == 1 and len(done.lines) == 2
    assert "g.yaml:12: examples: a Rash event lacks" in done.lines[0]
    assert "g.yaml:13" in done.lines[1] and "Did you mean 'resolved'?" in done.lines[1]


def test_the_examples_of_a_record(check):
    examples = """examples:
- {text: On the arm., record: {skin: {site: arm}}}
- {text: Gone., record: {skin: {course: gone}}}"""
    done = check(RECORD + examples)
    assert len(done.problems) == 1 and "g.yaml:9" in done.problems[0] and "none of the labels" in done.out
    assert "g.yaml:8: examples: no quotes for site" in done.out and "no example of course" in done.out


@pytest.mark.parametrize("fault", ["colour: red\n", "  - {a: b}\n"])
def test_other_faults_are_errors(check, fault):
    done = check(SOUND + fault)
    assert done.status == 2 and "g.yaml:12" in done.err


def test_limits(check):
    labels = {f"label{n}": f"Number {n}." for n in range(1001)}
    assert (
        "enum values (the limit is 1000)"
        in check(json.dumps({"events": {"A": {"arguments": {"b": {"labels": labels}}}}})).out
    )
    assert "is sent 2 times" in check(json.dumps({"fields": dict(list(labels.items())[:40])})).out
    deep = "A value."
    for _ in range(3):
        deep = {"list": True, "fields": {"inner": deep}}
    done = check(json.dumps({"fields": {"outer": deep}}))
    assert done.status == 1 and "fields.outer: a provider may refuse" in done.out and not done.err


def test_a_conf_has_no_definitions(cli, tmp_path):
    (conf := tmp_path / "annotation.conf").write_text("[entities]\nRash\nItch\n")
    assert "annotation.conf: events: no definition for Rash, Itch." in cli("schema", conf, "--check").out


def test_gold_that_disagrees(check):
    Path("gold").mkdir()
    for name in "ab":
        Path(f"gold/{name}.txt").write_text("rash worse itch red")
        Path(f"gold/{name}.ann").write_text(
            "T1\tRash 0 4\trash\nT2\tCourse 5 10\tworse\nT3\tRashes 11 15\titch\nT4\tColour 16 19\tred\n"
            "E1\tRash:T1 Course:T2 Colour:T4\nE2\tRashes:T3\nA1\tCourseVal T2 Spreading\n"
        )
    done = check(SOUND, "--gold", "gold")
    assert done.status == 1 and len(done.problems) == 4 and not done.err
    for finding in (
        "unknown event type 'Rashes'. Did you mean 'Rash'? (2 in the gold, first in 'a')",
        "g.yaml:5: events.Rash.arguments.course: the gold has an unknown CourseVal label 'Spreading'. Did",
        "the gold's Colour arguments",
        "it is required, but gold events have none",
        "the gold never has course, site",
    ):
        assert finding in done.out


def test_gold_that_agrees(check, cli):
    Path("gold.markup").write_text("{Worse|course=spreading} {rash|Rash} on the {leg|site}.")
    check(SOUND)
    cli("convert", "gold.markup", "--schema", "g.yaml", "-o", "gold.jsonl")
    done = check(SOUND, "--gold", "gold.jsonl")
    assert done.status == 0 and len(done.lines) == 1 and "the gold never has resolved" in done.out
    assert (
        "unknown CourseVal label 'spreading'"
        in check(SOUND.replace("spreading", "worse"), "--gold", "gold.jsonl").out
    )


def test_gold_records(check):
    secret = "Mrs Smith has a rash that has been getting worse for a week"
    Path("gold.csv").write_text(f"id,text,course\n1,x,Resolved\n2,x,better\n3,x,better\n4,x,{secret}\n")
    done = check(RECORD, "--gold", "gold.csv")
    assert (
        "unknown label 'better'. Choose from: spreading, resolved. (2 in the gold, first in '2')" in done.out
    )
    assert "free text" in done.out and "Smith" not in done.out
    assert "the gold never has spreading." in done.out and "the gold never has site." in done.out
