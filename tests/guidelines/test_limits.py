"""Without its limit, each of these would run for ever or end in a traceback."""

import json

import pytest
from pydantic import create_model

from notespan import load_guideline
from notespan.errors import GuidelineError

TOO_MANY, TOO_LONG, TOO_DEEP = "100,000 entries", "5,000,000 (characters|bytes)", "100 levels"


def doubling(step, levels=40):
    definitions = {f"d{n}": step({"$ref": f"#/$defs/d{n - 1}"}) for n in range(1, levels)}
    return json.dumps(
        {
            "properties": {"a": {"$ref": f"#/$defs/d{levels - 1}"}},
            "$defs": {"d0": {"type": "string"}, **definitions},
        }
    )


def names(stem, count, between="\n"):
    return between.join(f"{stem}{n}" for n in range(count))


def groups(levels):
    return "fields: " + "{a: {fields: " * levels + "{a: x}" + "}}" * levels


def aliases(step, levels=30):
    return "fields:\n  f0: &f0 {}\n" + "".join(
        f"  f{n}: &f{n} {step.replace('BEFORE', f'*f{n - 1}')}\n" for n in range(1, levels)
    )


PAST_A_LIMIT = {
    "aliases.yaml": (aliases("{fields: {a: BEFORE, b: BEFORE}}"), TOO_MANY),
    "lists.yaml": (aliases("[BEFORE, BEFORE, BEFORE]"), TOO_MANY),
    "merges.yaml": (aliases("{<<: BEFORE}", 400), TOO_DEEP),
    "text.yaml": (f"description: &a {'x' * 100_000}\nrules: [{'*a,' * 1000}]", TOO_LONG),
    "groups.yaml": (groups(400), TOO_DEEP),
    "brackets.yaml": ("rules: " + "[" * 1_000_000, "100 levels|nesting depth"),
    "large.yaml": ("#" * 5_000_001, TOO_LONG),
    "wide.yaml": (f"rules: [{'a,' * 1_000_000}]", TOO_MANY),
    "marks.yaml": (f"events: {{A: a}}\nexamples: ['{'{x' * 100_000}{'|A}' * 100_000}']", TOO_DEEP),
    "refs.json": (doubling(lambda it: {"properties": {"a": it, "b": it}}, 25), TOO_MANY),
    "refs.yaml": (doubling(lambda it: {"properties": {"a": it, "b": it}}, 25), TOO_MANY),
    "classes.json": (doubling(lambda it: {"properties": {"a": it, "b": it}}, 13), "2,000 groups"),
    "types.yaml": (f"events: {{{names('T', 3000, ', ')}}}", "2,000 event types"),
    "types.conf": (f"[entities]\n{names('T', 3000)}", "2,000 event types"),
    "all_of.json": (doubling(lambda it: {"allOf": [it, it]}, 25), TOO_MANY),
    "any_of.json": (doubling(lambda it: {"anyOf": [it, it]}, 25), TOO_MANY),
    "chain.json": (doubling(lambda it: it, 2000), TOO_DEEP),
    "objects.json": ('{"properties": {"a": ' * 400 + "{}" + "}}" * 400, TOO_DEEP),
    "brackets.json": ("[" * 1_000_000, TOO_DEEP),
    "macros.conf": (
        "[events]\n<M0>=A\n" + "".join(f"<M{n + 1}>=<M{n}>|<M{n}>\n" for n in range(60)),
        TOO_MANY,
    ),
    "letters.conf": (
        "[events]\n<M0>=A\n" + "".join(f"<M{n + 1}>=<M{n}><M{n}>\n" for n in range(60)),
        TOO_LONG,
    ),
    "any.conf": (
        f"[entities]\n{names('T', 3000)}\n[events]\n{names('E', 3000, ' Theme:<ANY>' + chr(10))}",
        TOO_MANY,
    ),
    "inherit.conf": (
        f"[events]\nTop {names('R', 3000, ':A, ')}:A\n{names(' E', 3000, ' <INHERIT>' + chr(10))}",
        TOO_MANY,
    ),
    "values.conf": (
        f"[entities]\n{names('T', 3000)}\n[attributes]\nKind Arg:<ANY>, Value:{names('v', 3000, '|')}",
        TOO_MANY,
    ),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_file_past_a_limit_is_refused_by_its_name(tmp_path, name):
    text, limit = PAST_A_LIMIT[name]
    (tmp_path / name).write_text(text)
    with pytest.raises(GuidelineError, match=f"{name}.*({limit})"):
        load_guideline(tmp_path / name)


@pytest.mark.parametrize(("fields", "levels", "limit"), [("ab", 20, TOO_MANY), ("a", 120, TOO_DEEP)])
def test_a_class_has_the_same_limits(fields, levels, limit):
    model = create_model("Leaf", value=str)
    for level in range(levels):
        model = create_model(f"Level{level}", **dict.fromkeys(fields, model))
    with pytest.raises(GuidelineError, match=limit):
        load_guideline(model)


def test_large_and_deep_guidelines_within_the_limits_compile(cli, tmp_path):
    (tmp_path / "deep.yaml").write_text(groups(49))
    for form in ("--json", "--python", "--prompt"):
        assert cli("schema", tmp_path / "deep.yaml", form).status == 0
    (tmp_path / "codes.yaml").write_text(f"fields: {{code: {{labels: {{{names('C', 20_000, ': a, ')}}}}}}}")
    assert len(load_guideline(tmp_path / "codes.yaml").fields["code"].labels) == 20_000


def test_definitions_that_nothing_refers_to_are_not_written_out(tmp_path):
    schema = json.loads(PAST_A_LIMIT["refs.json"][0]) | {"properties": {"age": {"type": "integer"}}}
    (tmp_path / "form.json").write_text(json.dumps(schema))
    assert list(load_guideline(tmp_path / "form.json").fields) == ["age"]


def test_a_mistake_that_aliases_repeat_is_not_listed_without_end(tmp_path):
    (tmp_path / "typo.yaml").write_text(
        aliases("{fields: {a: BEFORE, b: BEFORE}}", 12).replace("{}", "{x: y}")
    )
    with pytest.raises(GuidelineError, match="unknown key 'x'") as refusal:
        load_guideline(tmp_path / "typo.yaml")
    assert len(str(refusal.value).splitlines()) == 20
