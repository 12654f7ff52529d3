import csv
import json

import pytest

import notespan
from notespan.guidelines import EventGuideline
from notespan.model import Event, Mention, Note, Range, Relation, Result, Span, ValueSpan
from notespan.tasks.mistakes import LabelledNote, mark_events

TEXT = "Aspirin and warfarin interact."
SPANS = "T1\tDrug 0 7\tAspirin\nT2\tDrug 12 20\twarfarin\nT3\tInteraction 21 29\tinteract\n"
EVENT = "E1\tInteraction:T3 Cause:T1 Theme:T2\n"
RAISES, SWAPPED = "R1\tRaises Arg1:T1 Arg2:T2\n", "R1\tRaises Arg1:T2 Arg2:T1\n"


def listed(path, *columns):
    rows = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    return [tuple(row[it] for it in columns) for row in rows]


def score(cli, folder, gold, predicted, *more):
    for name, lines in (("gold", gold), ("predicted", predicted)):
        (folder / name).mkdir(exist_ok=True)
        (folder / name / "a.txt").write_text(TEXT)
        (folder / name / "a.ann").write_text(SPANS + lines)
    return cli("score", folder / "gold", folder / "predicted", *more)


def test_relations_are_scored_and_the_official_csv_stays(cli, tmp_path):
    related = score(cli, tmp_path, EVENT + "R1\tWith Arg1:T1 Arg2:T2\n", EVENT, tmp_path / "a.csv", "--json")
    found = json.loads(related.out)
    assert (found["relations"]["gold"], found["relations"]["f1"], found["not_compared"]) == (1, 0, {})
    plain = score(cli, tmp_path, EVENT, EVENT, tmp_path / "b.csv", "--json")
    assert "relations" not in json.loads(plain.out) and "warning" not in plain.err + related.err
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text()


def test_swapped_roles_are_wrong_in_all_but_the_official_figure(cli, tmp_path):
    swapped = score(cli, tmp_path, EVENT, "E1\tInteraction:T3 Cause:T2 Theme:T1\n", "--json")
    found = json.loads(swapped.out)
    assert [found[name]["f1"] for name in ("overall", "roles", "whole_events")] == [1, 0, 0]


def test_spans_outside_any_event_are_counted(cli, tmp_path):
    fewer = "E1\tInteraction:T3 Cause:T1\n"
    found = json.loads(score(cli, tmp_path, fewer, fewer, "--json").out)
    assert found["not_compared"] == {"spans outside any event": 1}


def test_swapped_roles_are_listed_and_a_respelled_role_leaves_the_event_whole(cli, tmp_path):
    errors = tmp_path / "errors.csv"
    score(cli, tmp_path, EVENT, "E1\tInteraction:T3 Cause:T2 Theme:T1\n", "--errors", errors)
    assert listed(errors, "kind", "gold_label", "predicted_label", "gold_text") == [
        ("wrong_role", "Cause", "Theme", "Aspirin"),
        ("wrong_role", "Theme", "Cause", "warfarin"),
    ]
    found = json.loads(score(cli, tmp_path, EVENT, EVENT.replace("Cause", "Agent"), "--json").out)
    assert (found["roles"]["f1"], found["whole_events"]["f1"]) == (0.5, 1)


def test_events_as_arguments(cli, tmp_path):
    more = "T4\tDoubt 29 30\t.\nE2\tDoubt:T4 {}:E1\n"
    sides = (EVENT + more.format(role) for role in ("Of", "Against"))
    found = json.loads(score(cli, tmp_path, *sides, "--json").out)
    assert [found["event_arguments"][it] for it in ("gold", "predicted", "correct")] == [1, 1, 0]
    assert (found["roles"]["correct"], found["entity_types"]["Drug"]["entities"]["correct"]) == (2, 2)


def test_a_swapped_relation_is_wrong_and_said_to_be_swapped(cli, tmp_path):
    errors = tmp_path / "errors.csv"
    ran = score(cli, tmp_path, RAISES, SWAPPED, "--errors", errors, "--intervals")
    assert "swapped: Raises (1)" in ran.out
    assert listed(errors, "kind", "event", "gold_text") == [
        ("swapped", "Raises", "Aspirin (Drug 0-7) → warfarin (Drug 12-20)")
    ]
    found = json.loads(score(cli, tmp_path, RAISES, SWAPPED, "--json", "--intervals").out)
    lenient = found["relation_types"]["Raises"]["lenient_relations"]
    assert (found["swapped"], lenient["f1"], lenient["f1_interval"]) == ({"Raises": 1}, 0, [0, 0.975])


@pytest.mark.parametrize(
    ("gold", "predicted", "counts"),
    [
        (RAISES, RAISES + RAISES.replace("R1", "R2"), (1, 1, 1)),
        ("R1\tRaises Who:T1 Of:T2\n", RAISES, (1, 1, 1)),
        ("R1\tRaises Who:T1 Of:T2\n", "R1\tRaises Of:T2 Who:T1\n", (1, 1, 1)),
        ("R1\tRaises Who:T1 Of:T2\n", "R1\tRaises Of:T1 Who:T2\n", (1, 1, 0)),
        ("*\tSame T1 T2\n*\tSame T3 T2\n", "*\tSame T3 T1\n", (3, 1, 1)),
    ],
)
def test_ways_to_write_a_relation(cli, tmp_path, gold, predicted, counts):
    found = json.loads(score(cli, tmp_path, gold, predicted, "--json").out)["relations"]
    assert (found["gold"], found["predicted"], found["correct"]) == counts


def test_relations_with_the_other_options(cli, tmp_path):
    def found(*options):
        return json.loads(score(cli, tmp_path, both, RAISES, "--json", *options).out)

    both = RAISES + "R2\tIn Arg1:T1 Arg2:T3\n"
    assert list(found("--events", "Drug")["relation_types"]) == ["Raises"]
    assert found("--agreement")["relations"]["f1"] == pytest.approx(2 / 3)
    compared = found("--compare", tmp_path / "gold")["comparison"]
    assert compared["lenient_relations"]["difference"] == pytest.approx(-1 / 3)
    assert notespan.score(tmp_path / "gold", [Result(id="a", outcome="failed")]).relations == (2, 0, 0)


def test_values_are_scored_where_the_gold_has_them():
    def sizes(*values):
        spans = [
            ValueSpan(start=at, end=at + 1, text="x", value=it, unit="mm") for at, it in enumerate(values)
        ]
        return [Result(id="a", events=[Event(type="Size", trigger=it) for it in spans])]

    report = notespan.score(
        sizes(23, Range(low=1, high=2), 5, 7, 9),
        sizes(2.3 * 10.000000000000002, Range(low=1.0, high=2.0), 50, None),
    )
    assert (report.total("values"), report.total("value_accuracy")) == ((5, 3, 2), (4, 4, 2))
    assert [(it.gold.value, it.predicted.value) for it in report.fact_errors] == [
        ("5 mm", "50 mm"),
        ("7 mm", None),
    ]
    assert "values" not in notespan.score(sizes(None), sizes(5)).summary


def test_a_critic_is_told_of_swapped_roles_and_relations():
    sides = {name: {"brat": {"type": "Drug", "role": name.title()}} for name in ("cause", "theme")}
    guideline = EventGuideline(
        name="g",
        events={"Pill": {}, "Interaction": {"arguments": sides}},
        relations={"Raises": {"from": "Pill", "to": "Pill"}},
    )
    drugs = [Span(start=0, end=7, text="Aspirin"), Span(start=12, end=20, text="warfarin")]

    def result(one, other):
        pills = [Event(type="Pill", trigger=it) for it in (one, other)]
        event = Event(
            type="Interaction", trigger=Span(start=21, end=29, text="interact"), cause=[one], theme=[other]
        )
        relation = Relation(type="Raises", source=Mention.of(pills[0]), target=Mention.of(pills[1]))
        return guideline.result(Note("a", TEXT), [*pills, event], [relation])

    gold = result(*drugs)
    counts, mistakes = mark_events(LabelledNote(gold), gold, result(*drugs[::-1]), guideline)
    assert counts["relations", "Raises"] == counts["events", "Interaction", "arguments", "theme"] == (1, 1, 0)
    assert [it.problem for it in mistakes[1:]] == [
        'For the Interaction event "interact", "warfarin" is the theme. The model gave it as the cause.',
        'There is a Raises relation from "Aspirin" to "warfarin".'
        ' The model gave from "warfarin" to "Aspirin".',
    ]


def test_codes_on_n_lines_whatever_their_database_is_called(cli, tmp_path):
    gold = "N1\tReference T1 MeSH:D1\nN2\tReference T1 RxNorm:7\nN3\tReference T2 MeSH:D2\twarfarin\n"
    predicted, errors = "N1\tReference T1 RXNORM:7\nN2\tReference T2 MeSH:D3\n", tmp_path / "errors.csv"
    ran = score(cli, tmp_path, gold, predicted, "--json", "--errors", errors)
    assert json.loads(ran.out)["coded_types"]["Drug"]["code_accuracy"]["f1"] == 0.5
    assert listed(errors, "kind", "gold_label", "predicted_label") == [("wrong_code", "D2", "D3")]
    drug = Event(type="Drug", trigger=Span(start=12, end=20, text="warfarin", concept={"code": "MESH:D2"}))
    assert notespan.score(tmp_path / "gold", [Result(id="a", events=[drug])]).total("codes") == (2, 1, 1)
