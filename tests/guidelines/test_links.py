"""Relations and arguments that hold events, in guidelines, markup and mappings."""

import json
import runpy

import pytest

from notespan.errors import GuidelineError, InputError
from notespan.guidelines import load_guideline
from notespan.guidelines.base import Mistake
from notespan.guidelines.editor import definitions, guideline_yaml, revised, rewritten
from notespan.guidelines.mappings import map_result
from notespan.parsers.results import parse_result, result_line
from tests.marked_up import DRUGS, RASH, links

GUIDELINE = load_guideline(DRUGS)


def test_markup_points_by_number_and_by_an_arguments_own_mark():
    result = GUIDELINE.read_markup(RASH, "a")
    assert links(result) == {
        ("Caused_by", "Rash", "penicillin"),
        ("With", "penicillin", "aspirin"),
        ("dose", "penicillin", "2 g"),
    }
    pointed = GUIDELINE.read_markup("{Aspirin|Drug dose>1,2}: {1 g|Dose#1}, then {2 g|Dose#2}", "a")
    assert links(pointed) == {("dose", "Aspirin", "1 g"), ("dose", "Aspirin", "2 g")}


def test_twins_keep_their_own_links():
    result = GUIDELINE.read_markup(
        "{Rash|Effect#1 Effect#2 status=absent#2 Caused_by#2>3} {aspirin|Drug#3}", "a"
    )
    assert result.event_at(result.relations[0].source).status.label == "absent"


@pytest.mark.parametrize(
    ("markup", "message"),
    [
        ("{a|Effect Caused_by>2} {b|Drug#1}", "points to nothing"),
        ("{a|Effect#1} {b|Drug Caused_by>1}", "cannot lead from Drug to Effect"),
        ("{a|Effect Cause_by>1} {b|Drug#1}", "Caused_by"),
        ("{a|Effect#1} {b|Drug Caused_by#1}", "is a relation"),
        ("{a|Drug#1} {b|dose#1}", "needs just one of Dose"),
        ("{a|Drug dose>1} {b|Effect#1}", "cannot lead from Drug to Effect"),
    ],
)
def test_a_wrong_link_is_explained(markup, message):
    with pytest.raises(Mistake, match=message):
        GUIDELINE.read_markup(markup, "a")


def mapped(*rules, **relations):
    target = {
        "name": "site",
        "events": {
            "Medicine": {"arguments": {"strength": {"events": "Dose"}, "dose": ""}},
            "Dose": "",
            "Effect": "",
        },
        "relations": relations,
        "mappings": {"drugs": [{"from": "Drug", "to": "Medicine", "spans": {"strength": "dose"}}, *rules]},
    }
    return map_result(GUIDELINE.read_markup(RASH, "a"), load_guideline(target))


def test_a_mapping_carries_links_to_what_their_ends_became():
    result = mapped({"from": ["Dose", "Effect"]}, Caused_by={"from": "Effect", "to": "Medicine"})
    assert links(result) == {("Caused_by", "Rash", "penicillin"), ("strength", "penicillin", "2 g")}
    assert (result.relations[0].target.type, result.events[1].dose[0].text) == ("Medicine", "2 g")
    assert parse_result(result_line(result)) == result


def test_a_mapping_renames_and_turns_a_relation_and_drops_what_lost_an_end():
    causes = {"Causes": {"from": "Medicine", "to": "Effect"}}
    rename = {"from": "Caused_by", "to": "Causes"}
    assert links(mapped({"from": "Effect"}, rename, **causes)) == {("Causes", "penicillin", "Rash")}
    assert links(mapped(rename, **causes)) == set()


def test_a_relations_definition_can_be_edited():
    place = ("relations", "Caused_by")
    changed = revised(GUIDELINE, {place: "The note blames it."})
    assert definitions(changed)[place] == "The note blames it."
    assert "The note blames it." in rewritten(guideline_yaml(GUIDELINE), changed)


def test_too_many_relations_are_refused():
    relations = {f"R{number}": {"from": "A", "to": "A"} for number in range(2001)}
    with pytest.raises(GuidelineError, match="more than 2,000 types of relation"):
        load_guideline({"events": {"A": ""}, "relations": relations})


@pytest.mark.parametrize(("gone", "place"), [("Effect", "relations.0.source"), ("Dose", "events.1")])
def test_a_line_that_points_nowhere_is_refused(gone, place):
    line = json.loads(result_line(GUIDELINE.read_markup(RASH, "a")))
    line["events"] = [it for it in line["events"] if it["type"] != gone]
    with pytest.raises(InputError, match=f"{place}: it points to an event at"):
        parse_result(json.dumps(line))


def test_generated_types_hold_links(cli, tmp_path):
    (tmp_path / "drugs.json").write_text(json.dumps(DRUGS))
    (tmp_path / "drugs.py").write_text(cli("schema", tmp_path / "drugs.json", "--python").out)
    types, line = runpy.run_path(tmp_path / "drugs.py"), result_line(GUIDELINE.read_markup(RASH, "a"))
    types["Result"].model_rebuild(_types_namespace=types)
    result = types["Result"].model_validate_json(line)
    assert isinstance(result.event_at(result.events[1].dose[0]), types["Dose"])
    assert isinstance(result.relations[0], types["Relation"])
    assert json.loads(result_line(result)) == json.loads(line)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name",
    [
        "leaf-trials/annotation.conf",
        "drug-effects/dev/annotation.conf",
        "sdoh-schemes/n2c2-annotation.conf",
        "uw-social-history/annotation.conf",
        "brat-in-the-wild/bionlp-cg/annotation.conf",
        "brat-in-the-wild/brat-tutorials/annotation.conf",
    ],
)
def test_the_yaml_of_a_conf_loads_to_the_same_guideline(cli, shared, tmp_path, name):
    (tmp_path / "mine.yaml").write_text(cli("schema", shared / "data" / name, "--yaml").out)
    assert (
        load_guideline(tmp_path / "mine.yaml").fingerprint
        == load_guideline(shared / "data" / name).fingerprint
    )


def test_the_yaml_has_one_place_for_each_definition(cli, tmp_path):
    (tmp_path / "a.conf").write_text(
        "[entities]\nSure\n[events]\nFall Sure:Sure\nCut Sure:Sure\n"
        "[attributes]\nSureVal Arg:Sure, Value:yes|no"
    )
    text = cli("schema", tmp_path / "a.conf", "--yaml").out
    assert text.count("'yes': ''") == 1
    (tmp_path / "a.yaml").write_text(text.replace("'yes': ''", "'yes': It happened."))
    assert load_guideline(tmp_path / "a.yaml").events["Cut"].arguments["sure"].labels["yes"].definition
