"""The JSON Schema of the guideline format, for editors. `guideline.schema.json` is generated from it.

An editor types YAML's scalars, where we read them all as text. So the schema takes `007` and `true` as text,
`yes` as a boolean, and an empty value wherever empty text will do.
"""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema
from pydantic_core import core_schema

from notespan.guidelines.base import FORMAT_VERSION, Defined, VocabularySource
from notespan.guidelines.codes import Code
from notespan.guidelines.events import EventGuideline
from notespan.guidelines.records import RecordGuideline
from notespan.guidelines.variables import EventSource

_SCALARS = ["string", "number", "boolean", "null"]

_HELP = {
    "version": "The version of this format.",
    "description": "What the task is, in a sentence or two for the model.",
    "rules": "Instructions that hold for the whole task.",
    "definition": "What counts, and what does not.",
    "examples": "Worked examples, which every prompt includes.",
    "example_ids": "The ids of the notes in --examples that every prompt includes.",
    "labels": "The values to choose from.",
    "marks": "What keeps an event from being a present finding about the patient. Exports rely on them.",
    "FieldLayout.marks": "Entries with a value that begins so come first, in this order and this style.",
    "events": "The types of event to find.",
    "Argument.events": "The types of event that this argument holds, each as a mention of its trigger.",
    "relations": "The types of link to find between two events or entities.",
    "unit": "The unit to give the value in, such as mm. With `any`, it is the note's own.",
    "pick": "Which number to take of several that go together, as in 3 x 2 cm or 120/80.",
    "date_order": "How the notes write dates. Without it, 03/04/2024 is not read.",
    "symmetric": "The relation says the same in both directions.",
    "arguments": "What is recorded about an event besides its trigger.",
    "entity": "In BRAT files this type is a bare span, with no event line.",
    "since": "The edition of the guideline that added this. Earlier results and models know nothing of it.",
    "required": "Every event has one of the labels.",
    "default": "The label that holds when the note gives no other.",
    "cue": "Whether the label has words of its own. If not, its span is the trigger's.",
    "brat": "The argument's names in BRAT files, where they are not the usual ones.",
    "mappings": "How events of other guidelines become events of this one, by those guidelines' names.",
    "category": "The FHIR category of the Observations, such as social-history.",
    "codes": "Which events stand for which terms of LOINC, SNOMED CT and the like, by event type.",
    "vocabularies": "The vocabularies that types, arguments and fields are linked to, by name.",
    "vocabulary": "The name of the vocabulary that gives these words a code.",
    "VocabularySource.file": "A table of codes and terms, Athena's folder or zip, or an OBO file.",
    "synonyms": "Coded gold, whose words are added as synonyms.",
    "VocabularySource.system": "The terminology that the codes are of, by its name or its FHIR URI.",
    "keep": "The only terminologies of the file to link to, such as SNOMED.",
    "domains": "The only OMOP domains or OBO namespaces to link to, such as Condition.",
    "ask_below": "With --model, the LLM chooses among the candidates where a link's score is lower.",
    "min_score": "Words that fit no entry this well get no code.",
    "variables": "The columns of a patient's row in `notespan rollup`, and which mention stands for each.",
    "like": "A built-in guideline, whose entry of this name fills in the keys that are left out.",
    "by": "The labelled arguments whose labels are kinds.",
    "kinds": "The words for each kind. A denial of one kind does not end another.",
    "usual": "The kind of a finding that names none.",
    "exclusive": "A finding of one kind ends an earlier one of another.",
    "ended_by": "Other events that end a finding.",
    "firm": "Mentions that outweigh others in their note.",
    "weak": "Mentions that give way to others in their note.",
    "order": "Within one note, an earlier label in this list outranks a later one.",
    "outlasts": "For a label, the later labels that do not replace it.",
    "only": "The one kind that the variable is about.",
    "rename": "What the column holds in place of a label.",
    "suggest": "The codes to suggest for a finding that still stands. The first rule that fits gives one.",
    "gives": "What the column holds.",
    "fields": "The fields to fill in. A field that has fields is a group.",
    "list": "The field holds any number of values.",
    "key": "In a list of groups, the field that tells which items are about the same thing.",
    "column": "The input column that fills this field. The model is never asked for it.",
    "input": "What one record is made from.",
}


class _AsWritten(GenerateJsonSchema):
    """What a file may hold, which is more than what the models hold once it is read."""

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        return super().str_schema(schema) if "pattern" in schema else {"type": _SCALARS}

    def bool_schema(self, schema: core_schema.BoolSchema) -> JsonSchemaValue:
        return {"enum": [True, False, "yes", "no"]}

    def dict_schema(self, schema: core_schema.DictSchema) -> JsonSchemaValue:
        written = super().dict_schema(schema)
        written.pop("propertyNames", None)
        for pattern, values in written.pop("patternProperties", {}).items():
            written |= {"additionalProperties": values, "propertyNames": {"pattern": pattern}}
        return written

    def function_before_schema(self, schema: core_schema.BeforeValidatorFunctionSchema) -> JsonSchemaValue:
        written = super().function_before_schema(schema)
        # Only `Listed` stands before a list, and it takes a single item bare.
        return {"anyOf": [written["items"], written]} if written.get("type") == "array" else written

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        written: JsonSchemaValue = super().model_schema(schema) | {"additionalProperties": False}
        written.pop("description", None)  # a docstring, which is for programmers
        for key, value in written["properties"].items():
            if hint := _HELP.get(f"{schema['cls'].__name__}.{key}") or _HELP.get(key):
                value["description"] = hint
        if issubclass(schema["cls"], Defined | EventSource | VocabularySource):
            written["type"] = ["object", *_SCALARS]
        elif schema["cls"] is Code:
            written |= {"type": ["object", "string"], "pattern": r"\S\s+\S"}
        elif schema["cls"] in (EventGuideline, RecordGuideline):
            written["required"].remove("name")
            written["properties"]["version"]["const"] = FORMAT_VERSION
        return written

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])  # no file can say None

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def format_schema_text() -> str:
    _, generated = models_json_schema(
        [(EventGuideline, "validation"), (RecordGuideline, "validation")],
        ref_template="#/definitions/{model}",
        schema_generator=_AsWritten,
    )
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",  # the draft that editors know best
        "title": "notespan guideline",
        "type": "object",
        "if": {"required": ["fields"]},
        "then": {"$ref": "#/definitions/RecordGuideline"},
        "else": {"$ref": "#/definitions/EventGuideline"},
        "definitions": generated["$defs"],
    }
    return json.dumps(schema, indent=2) + "\n"
