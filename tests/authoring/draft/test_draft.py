import json
import os
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from notespan import load_guideline
from notespan.authoring.draft import questions
from notespan.authoring.draft.document import ProseGuideline
from notespan.authoring.draft.merger import Merger
from notespan.authoring.draft.outline import Draft, draft_yaml
from notespan.guidelines import EventGuideline, RecordGuideline
from notespan.guidelines.yaml_file import YamlFile
from notespan.schemas.strict import exceeded_limits, strict_schema
from tests.authoring.draft.replies import argument, events, field, item, label, overview, record
from tests.scripted_server import completion, error, question

PROSE = """\
# Pressure ulcer

Mark each sore that comes from lying still. A burn is
not an ulcer. Link it to its cause. Skip what is said of relatives.

Its Type is deep if bone shows, and shallow otherwise.

# Itch

Mark any complaint of itching. The trigger is the word for it. Its Status is yes, or no when the
patient denies it. Both ulcers and itch may have a body site.
"""
ULCER = events(
    [item("PRESSURE ULCER", "mark each sore", "A sore from lying still.")],
    [
        argument(
            "Type",
            "Its Type is",
            ["Pressure ulcer"],
            label("Deep", "deep if bone shows"),
            label("shallow", "shallow otherwise"),
            default="Shallow",
            required=True,
        )
    ],
    [{"quote": "Skip what is said", "rule": "Only the patient counts."}],
    ["Link it to its cause"],
)
ITCH = events(
    [item("Itch", "Mark any complaint", "Itching.")],
    [
        argument("Trigger", "The trigger is the word", ["itch"], definition="The trigger is its word."),
        argument(
            "Status",
            "Its Status is",
            ["Itch"],
            label("yes", "Status is yes"),
            label("no", "no when the patient denies", mark="negated"),
            required=True,
            on_trigger=True,
        ),
        argument("body site", "may have a body site", ["pressure_ulcer", "Itch"]),
    ],
)


def files():
    return sorted(path.name for path in Path().iterdir())


@pytest.fixture
def draft(cli, server, tmp_path, monkeypatch):
    """Drafts PROSE, which is two sections, into skin.yaml."""
    monkeypatch.chdir(tmp_path)
    Path("skin.md").write_text(PROSE)
    return lambda *more: cli(
        "draft", "skin.md", "-o", "skin.yaml", "--chunk-size", 200, *server.arguments, *more
    )


def test_sections_add_up_to_a_guideline(draft, server):
    server.replies(overview(), ULCER, ITCH)
    done = draft()
    assert done.status == 0 and "2 event types, 4 arguments, 4 labels, 1 rule" in done.err
    guideline = load_guideline("skin.yaml")
    ulcer, itch = guideline.events["Pressure_ulcer"], guideline.events["Itch"]
    assert (guideline.description, guideline.rules) == ("Problems of the skin.", ["Only the patient counts."])
    assert list(ulcer.arguments) == ["type_", "body_site"] and ulcer.arguments["type_"].default == "shallow"
    assert itch.definition == "Itching. The trigger is its word."
    status = itch.arguments["status"]
    assert (status.required, status.cue, status.labels["no"].marks) == (True, False, ["negated"])
    text = Path("skin.yaml").read_text()
    assert '  # line 3: "Mark each sore that comes from lying still."\n  Pressure_ulcer:' in text
    assert '# - line 4: an instruction: the format has no place for it. "Link it to its cause."' in text
    assert "# lines 10-11: \"Its Status is yes, or no when the patient denies it.\"\n          'no':" in text
    assert list(yaml.safe_load(text)["events"]["Itch"]["arguments"]["status"]["labels"]) == ["yes", "no"]
    assert "Pressure_ulcer (type_ (Deep, shallow))" in question(server.requests[2])
    assert files() == ["skin.md", "skin.yaml"]
    assert os.name == "nt" or Path("skin.yaml").stat().st_mode & 0o077 == 0


def test_what_has_no_passage_is_listed_and_left_out(draft, server):
    invented = events(
        [item("Burn", "Mark all scalds", "Heat damage."), item("Wart", "Mark each wart", "A growth.")],
        [argument("size", "Give its size", ["Wart"])],
    )
    server.replies(overview(), invented, events([item("Itch", "Mark no complaint of itching")]))
    done = draft()
    assert {name: kind.definition for name, kind in load_guideline("skin.yaml").events.items()} == {
        "Burn": "",
        "Itch": "",
    }
    for listed in ("the definition of Burn: its quote was refused", "Wart: neither", "Wart.size", "negation"):
        assert listed in done.err and listed in Path("skin.yaml").read_text()
    assert "Heat damage." in Path("skin.yaml").read_text() and "2 names got no definition" in done.err


def test_a_relation_is_drafted_between_types_that_exist(draft, server):
    relations = [
        item(
            "caused by",
            "Both ulcers and itch",
            "Its cause.",
            source=["pressure ulcer"],
            target=["Itch", "Moon"],
        ),
        item("Near", "Both ulcers and itch", source=["Itch"], target=["Moon"]),
    ]
    server.replies(overview(), ULCER, ITCH | {"relations": relations})
    done = draft()
    ((name, relation),) = load_guideline("skin.yaml").relations.items()
    assert (name, relation.source, relation.target) == ("Caused_by", ["Pressure_ulcer"], ["Itch"])
    assert "1 relation" in done.err and "Near: one of its ends is no event type" in done.err


def test_the_links_of_a_conf_are_kept_and_defined(draft, server):
    Path("annotation.conf").write_text(
        "[entities]\nCause\n[relations]\nCaused-by\tArg1:Itch, Arg2:Cause\n"
        "[events]\nItch\nUlcer\tWith?:Itch\n[attributes]\n"
    )
    said = item("caused by", "Link it to its cause", "Its cause.", source=["Ulcer"], target=[])
    server.replies(overview(), events(relations=[said]))
    draft("--conf", "annotation.conf")
    drafted, conf = load_guideline("skin.yaml"), load_guideline("annotation.conf")
    assert drafted.events == conf.events and drafted.has_links
    assert drafted.relations["Caused-by"] == conf.relations["Caused-by"].model_copy(
        update={"definition": "Its cause."}
    )


def test_a_conf_fixes_the_names(draft, server):
    Path("annotation.conf").write_text(
        "[entities]\nItchStatus\nBodySite\n[relations]\n[events]\nItch\tStatus:ItchStatus, Where?:BodySite\n"
        "[attributes]\nPresence\tArg:ItchStatus, Value:yes|maybe\n"
    )
    server.replies(
        overview("record"),
        ULCER,
        ITCH
        | {
            "arguments": [
                argument(
                    "itch status",
                    "Its Status is",
                    ["Itch"],
                    label("Yes", "is yes"),
                    label("no", "no when"),
                    default="yes",
                ),
                argument("body_site", "a body site", ["Itch"]),
            ]
        },
    )
    done = draft("--conf", "annotation.conf")
    drafted, fixed = load_guideline("skin.yaml"), load_guideline("annotation.conf")

    def without_definitions(node):
        if not isinstance(node, dict):
            return node
        return {key: without_definitions(it) for key, it in node.items() if key != "definition"}

    assert without_definitions(drafted.model_dump()["events"]) == without_definitions(
        fixed.model_dump()["events"]
    )
    status, site = drafted.events["Itch"].arguments.values()
    assert [it.definition for it in status.labels.values()] == ["What Yes means.", ""]
    assert site.definition == "Its role is Where. What body_site means."
    assert "Pressure_ulcer: the annotation.conf has no such name" in done.err
    assert "Use only these names" in question(server.requests[1])


def test_a_record(draft, server):
    server.replies(
        overview("record"),
        record(
            field("Ulcers", "Mark each sore", type="group", many=True),
            field("depth", "Its Type is", item("very deep", "deep if bone"), inside="ulcers", type="integer"),
        ),
        record(
            field("Present?", "Its Status is", inside="Itch", type="boolean"),
            field("site", "a body site", inside="depth"),
        ),
    )
    assert "there is no group depth" in draft().err
    fields = load_guideline("skin.yaml").fields
    assert fields["ulcers"].many and fields["ulcers"].fields["depth"].choices == ["very deep"]
    assert fields["itch"].fields["present"].type == "boolean"


def test_a_section_that_fails_is_named_and_alone_asked_again(draft, server):
    server.replies(overview(), ULCER, error(400))
    done = draft()
    assert done.status == 1 and "lines 8-12: not read" in done.err
    assert "lines 8-12: not read" in Path("skin.yaml").read_text()
    assert "--overwrite" in draft().err and len(server.requests) == 3
    server.replies(ITCH)
    assert draft("--overwrite").status == 0 and len(server.requests) == 4
    assert list(load_guideline("skin.yaml").events) == ["Pressure_ulcer", "Itch"]


def test_a_section_whose_reply_was_invalid_is_asked_again(draft, server):
    server.replies(overview(), ULCER, "No JSON here.")
    assert (draft().status, len(server.requests)) == (1, 4)
    server.replies(ITCH)
    assert (draft("--overwrite").status, len(server.requests)) == (0, 5)


def test_a_reply_that_is_cut_off_keeps_what_it_finished(draft, server):
    whole = json.dumps(ITCH)
    server.replies(overview(), ULCER, completion(whole[: whole.index("denies")], "length"))
    done = draft()
    assert done.status == 1 and "read only in part" in done.err
    assert list(load_guideline("skin.yaml").events["Itch"].arguments["status"].labels) == ["yes"]
    server.replies(overview(), ULCER, ITCH)
    assert draft("--overwrite", "--max-tokens", 9000).status == 0


def test_a_section_too_long_for_the_model_is_cut_smaller(draft, server):
    Path("skin.md").write_text(PROSE * 3)

    def script(request):
        if len(request["messages"]) == 2:
            return overview()
        if question(request).count("Mark any") > 1:
            return error(400, "context_length_exceeded", "maximum context length")
        return ITCH if "Mark any" in question(request) else events()

    server.script = script
    assert draft("--chunk-size", 4000).status == 0
    assert load_guideline("skin.yaml").events["Itch"].definition == "Itching. The trigger is its word."


def test_a_spent_budget_loses_no_reply(draft, server):
    server.replies(completion(overview(), prompt_tokens=300), completion(ULCER, prompt_tokens=900), ITCH)
    done = draft("--token-budget", 1300)
    assert done.status == 1 and "budget is spent" in done.err and not Path("skin.yaml").exists()
    assert draft().status == 0 and len(server.requests) == 3


def test_nothing_is_written_if_nothing_came_out(draft, server):
    server.replies(overview(), events())
    done = draft()
    assert done.status == 2 and "no event type came out" in done.err and not Path("skin.yaml").exists()


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["-o", "skin.md", "--overwrite"], "ends in .yaml"),
        (["--conf", "annotation.conf", "--kind", "record"], "not a record"),
        (["--conf", "none.conf"], "none.conf"),
        (["--max-tokens", 0], "at least 1"),
    ],
)
def test_a_wrong_call_sends_nothing(draft, server, more, message):
    done = draft(*more)
    assert done.status == 2 and message in done.err
    assert not server.requests and files() == ["skin.md"]


def test_it_needs_a_model(draft, cli):
    assert "--model" in cli("draft", "skin.md", "-o", "skin.yaml").err and files() == ["skin.md"]


@pytest.mark.parametrize("reply_type", questions.REPLY_TYPES.values())
def test_replies_are_within_every_providers_limits(reply_type):
    assert exceeded_limits(strict_schema(reply_type)) == []


ODD = [
    "",
    " ",
    "type",
    "Itch",
    "itch",
    "yes",
    "007",
    "<<",
    "a: b",
    "#",
    "½",
    "x²",
    "- a",
    "\x00\x85",
    "é" * 200,
    "null",
]
names = st.sampled_from(ODD) | st.text(max_size=6)
quotes = st.sampled_from(["Mark each sore", "Its Status is", "nowhere to be found", ""])
items = {"name": names, "quote": quotes, "definition": names}
few = lambda kind, **more: st.lists(st.builds(kind, **items, **more), max_size=4)  # noqa: E731
REPLIES = {
    "events": st.builds(
        questions.EventsReply,
        event_types=few(questions.Item),
        arguments=few(
            questions.ArgumentItem,
            of=st.lists(names, max_size=2),
            required=st.booleans(),
            on_trigger=st.booleans(),
            default=st.none() | names,
            labels=few(questions.LabelItem, mark=st.sampled_from([None, "past"])),
        ),
        relations=few(
            questions.RelationItem, source=st.lists(names, max_size=2), target=st.lists(names, max_size=2)
        ),
        rules=st.lists(st.builds(questions.RuleItem, quote=quotes, rule=names), max_size=2),
        unsupported=st.lists(quotes | names, max_size=2),
    ),
    "record": st.builds(
        questions.RecordReply,
        fields=few(
            questions.FieldItem,
            inside=st.none() | names,
            type=st.sampled_from(["text", "narrative", "integer", "boolean", "group"]),
            many=st.booleans(),
            labels=few(questions.Item),
        ),
        rules=st.just([]),
        unsupported=st.just([]),
    ),
}


@pytest.mark.parametrize(("kind", "model"), [("events", EventGuideline), ("record", RecordGuideline)])
@given(data=st.data())
def test_whatever_the_model_says_the_draft_loads(kind, model, data, tmp_path_factory):
    document = ProseGuideline("skin.md", "line", PROSE.split("\n"))
    drafted = Draft(kind, document.name)
    first = drafted.root.add("events" if kind == "events" else "fields", "first")
    for reply in data.draw(st.lists(REPLIES[kind], max_size=3)):
        Merger(drafted, document, document.sections(4000)[0]).merge(reply)
    path = tmp_path_factory.getbasetemp() / "any.yaml"
    path.write_text(draft_yaml(drafted, "any", "a model"), encoding="utf-8")
    loaded = getattr(YamlFile(path).validate(model), drafted.root.holds)
    assert first.name in loaded and list(loaded) == list(drafted.root.parts)
