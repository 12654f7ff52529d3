import pytest

from notespan.errors import GuidelineError, NotespanWarning
from notespan.guidelines import load_guideline
from notespan.guidelines.brat_conf import annotation_conf
from notespan.guidelines.names import brat_names

pytestmark = pytest.mark.filterwarnings("error")

CONF = """\
# A comment
[spans]
!Things
 Dose|Dosage
 Route
-----
StatusTime
Allergen
[relations]
<OVERLAP> Arg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>
ENTITY-NESTING Arg1:Dose, Arg2:Route
[events]
<HOW>=Dose|Route
!Treatment\tStatus:StatusTime
\tGiven\t<INHERIT>, How*:<HOW>, Other?:Things
Stopped Before{0-1}:StatusTime, After{1}:StatusTime
[attributes]
StatusTimeVal Arg:StatusTime, Value:now|then, <DEFAULT>:now
Negation Arg:<EVENT>
Severity Arg:Allergen, Value:mild|severe
"""


@pytest.fixture
def load(tmp_path):
    def load(content):
        (tmp_path / "annotation.conf").write_bytes(content.encode())
        return load_guideline(tmp_path / "annotation.conf")

    return load


def in_brat(guideline):
    """What BRAT files can tell of a guideline."""
    return {
        (name, event.entity, brat_names(key, argument.brat), argument.required, label)
        for name, event in guideline.events.items()
        for key, argument in event.arguments.items()
        for label in argument.labels or [None]
    }


def test_macros_headings_aliases_inheritance_and_counts(load):
    events = load(CONF).events
    assert {name: list(event.arguments) for name, event in events.items()} == {
        "Given": ["status", "dose", "route", "negation"],
        "Stopped": ["before", "after", "negation"],
        "Allergen": ["severity"],
    }
    given, stopped = events["Given"].arguments, events["Stopped"].arguments
    assert brat_names("status", given["status"].brat) == ("StatusTime", "Status", "StatusTimeVal")
    assert [a.required for a in (given["status"], stopped["before"], stopped["after"])] == [True, False, True]
    assert (list(given["negation"].labels), given["negation"].brat.on) == (["true"], "event")
    assert (events["Allergen"].entity, events["Allergen"].arguments["severity"].brat.on) == (True, "trigger")


def test_how_it_was_saved_makes_no_difference(load):
    assert load("\ufeff" + CONF.replace("\n", " \r\n").replace("[events]", "[Events]")) == load(CONF)


def test_what_cannot_be_extracted_is_named_once(load):
    with pytest.warns(NotespanWarning, match=r"other things \(Sure\); relations .* \(Near\)") as caught:
        guideline = load("[entities]\nA\n[relations]\nNear Arg1:A, Arg2:B\n[attributes]\nSure Arg:<RELATION>")
    assert (len(caught), list(guideline.events), guideline.relations) == (1, ["A"], {})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Dose", ":1: .*no section"),
        ("[labels]", ":1: an annotation.conf has"),
        ("[events]\nE Role:<LATER>", ":2: <LATER> is not defined"),
        ("[events]\nE A:B C:D", ":2: .*commas"),
        ("[events]\nE <INHERIT>", ":2: .*needs a parent"),
        ("[entities]\nA\n[attributes]\nB Value:x|y", ":4: say which types"),
        ("[entities]\n", "nothing to extract"),
    ],
)
def test_errors_name_the_line(load, content, message):
    with pytest.raises(GuidelineError, match=message):
        load(content)


@pytest.mark.parametrize("name", ["sdoh-n2c2", "sdoh-pedshac", None])
def test_a_guideline_reads_back_from_its_conf(load, name):
    guideline = load_guideline(name) if name else load(CONF)
    # A conf gives an attribute one list of values, so a label may reach other types.
    assert in_brat(guideline) <= in_brat(load(annotation_conf(guideline)))


def test_the_published_n2c2_conf_holds_our_built_in(shared):
    published = in_brat(load_guideline(shared / "data/sdoh-schemes/n2c2-annotation.conf"))
    assert in_brat(load_guideline("sdoh-n2c2")) <= published


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[entities]\nA\n<OVERLAP> Arg1:<ANY>, Arg2:<ANY>\n", r"conf:3: .*put \[relations\] above"),
        ("[entities]\nArea_m²\n[events]\nBurn Size:Area_m²\n", "area_m².*only letters"),
        ("[entities]\nA\nB\n[events]\nC Role:A;B\n", "conf:5: after Role:"),
    ],
)
def test_what_is_no_name_is_refused(tmp_path, content, message):
    (tmp_path / "annotation.conf").write_bytes(content.encode())
    with pytest.raises(GuidelineError, match=message):
        load_guideline(tmp_path / "annotation.conf")
