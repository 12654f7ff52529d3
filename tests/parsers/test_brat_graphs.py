"""Relations and events as arguments, from BRAT to results and back."""

import warnings
from itertools import combinations

import pytest

from notespan import load_guideline, read_gold, read_results
from notespan.errors import NotespanWarning
from notespan.extractors.events.examples import example_pool
from notespan.options import Options
from notespan.parsers import gold
from notespan.parsers.brat import read_brat
from notespan.parsers.brat.document import plain_role
from tests.marked_up import links


def graph(document):
    """The annotations without their ids, their order and their repeats."""

    def node(name):
        span = document.span_of(name)
        return name[0], span.type, span.fragments

    facts = {node(name) for name in (*document.spans, *document.events)}
    for line in document.events.values():
        facts |= {(node(line.id), plain_role(role, node(it)[1]), node(it)) for role, it in line.arguments}
    for target, attributes in document.attributes.items():
        facts |= {(node(target), it.name, it.value) for it in attributes}
    for link in document.links:
        if link.is_relation:
            facts.add((link.id[0], link.type, frozenset((role, node(it)) for role, it in link.arguments)))
    return facts


def graphs(folder):
    return {document.note.id: graph(document) for document in read_brat(folder)}


def there_and_back(cli, source, folder, *options):
    there = cli("convert", source, "-o", folder / "r.jsonl", *options)
    back = cli("convert", folder / "r.jsonl", "-o", folder / "back", "--format", "brat", *options)
    assert (there.status, back.status) == (0, 0), there.err + back.err
    return there.err + back.err


@pytest.mark.parametrize("with_conf", [False, True])
@pytest.mark.parametrize(("corpus", "notes"), [("leaf-trials", 250), ("drug-effects/dev", 166)])
def test_real_graphs_survive_jsonl(cli, shared, tmp_path, corpus, notes, with_conf):
    source = shared / "data" / corpus
    options = ["--schema", source / "annotation.conf"] if with_conf else []
    assert "warning" not in there_and_back(cli, source, tmp_path, *options)
    before, after = graphs(source), graphs(tmp_path / "back")
    assert len(before) == notes
    assert {name: facts ^ after[name] for name, facts in before.items() if facts != after[name]} == {}


TEXT = "Ann told Bob that she fell."
SPANS = "T1\tPerson 0 3\tAnn\nT2\tPerson 9 12\tBob\nT3\tPerson 18 21\tshe\n"
SPANS += "T4\tTell 4 8\ttold\nT5\tFall 22 26\tfell\n"
EVENTS = "E1\tTell:T4 Who:T1 What:E2\nE2\tFall:T5 Who:T3\n"
CONF = """\
[entities]
Person
[relations]
Same Anaphor:Person, Antecedent:Person
Knows Arg1:Person, Arg2:Person, <REL-TYPE>:symmetric
Alias Arg1:Person, Arg2:Person, <REL-TYPE>:symmetric-transitive
Before Arg1:Fall, Arg2:Tell
Before Arg2:Fall, Arg1:Person
[events]
Tell Who:Person, What*:<EVENT>
Fall Who*:Person, Cause?:<EVENT>
[attributes]
Denied Arg:<EVENT>
"""


@pytest.fixture(params=["no guideline", "conf"])
def note(request, cli, tmp_path):
    """Takes annotations there and back. Gives the warnings, the result and the annotations that came back."""

    def round_trip(annotations):
        (source := tmp_path / "in").mkdir()
        for name, content in {"a.txt": TEXT, "a.ann": SPANS + annotations, "annotation.conf": CONF}.items():
            (source / name).write_text(content)
        options = ["--schema", source / "annotation.conf"] if request.param == "conf" else []
        messages = there_and_back(cli, source, tmp_path, *options)
        [result], [back] = read_results(tmp_path / "r.jsonl"), read_brat(tmp_path / "back")
        return messages, result, back

    return round_trip


@pytest.mark.parametrize(
    "lines",
    [
        "R1\tSame Anaphor:T3 Antecedent:T1\nR2\tSame Antecedent:T2 Anaphor:T3\n",
        "R1\tBefore Arg2:E1 Arg1:E2\nR2\tBefore Arg1:T1 Arg2:E2\n",
        "*\tAlias T3 T1 T2\n",
        "E3\tFall:T5 Cause:E3 Cause2:E1\nR1\tKnows Arg1:T1 Arg2:T1\n",
        "T6\tFall 13 17\tthat\nR1\tBefore Arg1:T6 Arg2:E1\nT7\tFall 26 27\t.\nE3\tFall:T7\n",
    ],
    ids=["own roles", "several conf lines", "equivalence", "cycles", "an event's type as a bare span"],
)
def test_odd_graphs_come_back(note, tmp_path, lines):
    messages, _, back = note(EVENTS + lines)
    assert "warning" not in messages
    assert graph(back) == graphs(tmp_path / "in")["a"]
    written = load_guideline(tmp_path / "back" / "annotation.conf")
    assert written.relations.keys() >= {link.type for link in back.links}
    assert "Fall" in written.events["Tell"].arguments["what"].events


def test_roles_decide_a_relations_direction_whatever_their_order(note):
    _, result, _ = note(EVENTS + "R1\tBefore Arg2:E1 Arg1:E2\nR2\tBefore Arg1:T1 Arg2:E2\n")
    assert {it for it in links(result) if it[0] == "Before"} == {
        ("Before", "fell", "told"),
        ("Before", "Ann", "fell"),
    }


def test_twins_keep_their_own_links(note):
    _, result, back = note(
        "E1\tTell:T4 What:E3\nE2\tFall:T5 Who:T3\nE3\tFall:T5 Who:T2\n"
        "A1\tDenied E3\nR1\tBefore Arg1:E2 Arg2:E1\n"
    )
    [told] = [event for event in result.events if event.type == "Tell"]
    assert result.event_at(told.what[0]).denied.label == "true"
    assert result.event_at(result.relations[0].source).who[0].text == "she"
    [(_, held)] = next(line.arguments for line in back.events.values() if line.type == "Tell")
    assert (list(back.attributes), back.links[0].arguments[0][1] != held) == ([held], True)


def test_an_equivalence_relates_each_pair(note):
    _, result, _ = note(EVENTS + "*\tAlias T3 T1 T2\n")
    assert [(it.source.text, it.target.text) for it in result.relations] == [
        ("Ann", "Bob"),
        ("Ann", "she"),
        ("Bob", "she"),
    ]


def test_a_relation_with_a_missing_end_is_named_and_the_rest_is_kept(note):
    messages, result, _ = note(
        EVENTS + "R1\tKnows Arg1:T1 Arg2:T9\nR2\tKnows Arg1:T1\nR3\tKnows Arg1:T1 Arg2:T2\n"
    )
    assert "a.ann:8: no span or event is T9, so R1 is not used" in messages
    assert "a.ann:9: a relation has two ends" in messages
    assert [it.target.text for it in result.relations] == ["Bob"]


def test_a_relation_reshapes_only_the_types_that_it_ends_on(cli, tmp_path):
    (source := tmp_path / "in").mkdir()
    (source / "annotation.conf").write_text(
        "[entities]\nStatus\nAmount\nType\n[relations]\nOr Arg1:Amount, Arg2:Amount\n[events]\n"
        "Use Status:Status, Amount*:Amount, Type?:Type\n[attributes]\nStatusVal Arg:Status, Value:now|then"
    )
    for name, relation in (("a", ""), ("b", "R1\tOr Arg1:T3 Arg2:T4\n")):
        (source / f"{name}.txt").write_text("Drinks 1 or 2 beers")
        (source / f"{name}.ann").write_text(
            "T1\tUse 0 6\tDrinks\nT2\tStatus 0 6\tDrinks\nT3\tAmount 7 8\t1\nT4\tAmount 12 13\t2\n"
            f"T5\tType 14 19\tbeers\nE1\tUse:T1 Status:T2 Amount:T3 Type:T5\nA1\tStatusVal T2 now\n{relation}"
        )
    for guideline in (None, load_guideline(source / "annotation.conf")):
        for result in read_gold(source, guideline):
            use = result.events[0]
            assert [it.type for it in result.events] == ["Use", "Amount", "Amount"]
            assert (use.status.label, use.amount[0].type, use.type_[0].text) == ("now", "Amount", "beers")


def test_what_departs_from_the_conf_is_kept_but_not_taught(shared):
    source = shared / "data/leaf-trials"
    guideline = load_guideline(source / "annotation.conf")

    def departures(results):
        events = (event for result in results for event in result.events)
        further = (
            (it, {*it.spans, *it.labels} - guideline.events[it.type].arguments.keys()) for it in events
        )
        return sum(len(it.spans.get(name, [name])) for it, names in further for name in names)

    with warnings.catch_warnings(action="error"):
        assert departures(read_gold(source, guideline)) == 8
        assert example_pool(guideline, Options(examples=str(source), model="m"))
    with pytest.warns(NotespanWarning, match=r"Acuteness arguments \(3\)"):
        assert departures(gold.read_gold(source, guideline)) == 0


@pytest.mark.parametrize("with_conf", [False, True])
def test_the_attributes_of_a_relation_reach_brat_and_the_tables(cli, tmp_path, with_conf):
    (source := tmp_path / "gold").mkdir()
    (source / "annotation.conf").write_text(CONF)
    (source / "a.txt").write_text(TEXT)
    lines = "A1\tDenied R1\nA2\tSure R1 low\nR1\tKnows Arg1:T1 Arg2:T2\n"
    (source / "a.ann").write_text("T1\tPerson 0 3\tAnn\nT2\tPerson 9 12\tBob\n" + lines)
    options = ["--schema", source / "annotation.conf"] if with_conf else []
    assert "warning" not in there_and_back(cli, source, tmp_path, *options)
    assert (tmp_path / "back/a.ann").read_text().endswith(lines)
    assert "attributes of relations (2)" in cli("score", source, tmp_path / "back").out
    for name, shown in ("t.csv", ",Bob (Denied Sure=low),"), ("t.relations.csv", ",Denied Sure=low\n"):
        cli("convert", tmp_path / "r.jsonl", "-o", tmp_path / name)
        assert shown in (tmp_path / name).read_text()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("corpus", ["bionlp-cg", "brat-tutorials", "chia"])
def test_links_in_the_wild_survive_jsonl(cli, shared, tmp_path, corpus):
    def linked(folder):
        found = set()
        for document in read_brat(folder):

            def at(name, document=document):
                span = document.span_of(name)  # A line break at its edge is not written back.
                words = document.text[span.start : span.end]
                return document.note.id, span.type, span.end - len(words.lstrip()), words.strip()

            for line in document.events.values():
                found |= {(at(line.id), plain_role(role, ""), at(it)) for role, it in line.arguments}
            for link in (it for it in document.links if it.is_relation):
                ends = [(role, at(it)) for role, it in link.arguments]
                found |= {(link.type, *pair) for pair in combinations(sorted(set(ends)), 2)}
        return found

    there_and_back(cli, source := shared / "data/brat-in-the-wild" / corpus, tmp_path)
    assert linked(source) == linked(tmp_path / "back") != set()


@pytest.mark.parametrize(
    ("fragments", "is_lost"), [("0 6;7 12\tacute  renal", False), ("0 5;13 20\tacute failure", True)]
)
def test_only_a_gap_that_holds_words_is_a_loss(cli, tmp_path, fragments, is_lost):
    (source := tmp_path / "gold").mkdir()
    (source / "a.txt").write_text("acute \nrenal failure")
    (source / "a.ann").write_text(f"T1\tADE {fragments}\n")
    assert ("gaps inside spans" in there_and_back(cli, source, tmp_path)) == is_lost
