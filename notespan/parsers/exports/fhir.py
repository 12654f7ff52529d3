"""FHIR R4 Observations, one to a line, shaped after Gravity's SDOH assessment and US Core."""

import json
import re
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from notespan.errors import UsageError, warn
from notespan.files import writing
from notespan.guidelines import EventGuideline, Guideline
from notespan.guidelines.codes import OMOP, SYSTEMS, Code, CodeRule, system_uri
from notespan.model import (
    AnyResult,
    Concept,
    FieldPath,
    Json,
    Leaf,
    Range,
    RecordResult,
    Result,
    Span,
    ValueSpan,
)
from notespan.parsers.exports.facts import Meaning, meanings, supported, value_spans, with_guideline
from notespan.parsers.exports.wide import column_name
from notespan.parsers.format import Output
from notespan.parsers.notes.options import DATE, PATIENT, REFERENCE, SOURCE_ID
from notespan.parsers.tables import parse_date
from notespan.values.units import ucum

NAME = "FHIR output"

_CATEGORIES = "http://terminology.hl7.org/CodeSystem/observation-category"
_US_CORE_CATEGORIES = "http://hl7.org/fhir/us/core/CodeSystem/us-core-category"
_DOMAINS = "http://hl7.org/fhir/us/sdoh-clinicalcare/CodeSystem/SDOHCC-CodeSystemTemporaryCodes"
_UCUM = "http://unitsofmeasure.org"
_DAY = re.compile(r"[0-9]{4}-[01][0-9]-[0-3][0-9]")
_ID = re.compile(r"(?!\.+$)[A-Za-z0-9.-]{1,64}")
_DOCUMENT = re.compile(r"(DocumentReference|DiagnosticReport)/[A-Za-z0-9.-]{1,64}")
_SPACES = re.compile(r"[\s\x00-\x1f]+")
_LONGEST_QUOTE = 500

_OTHERS = "events about someone other than the patient are left out ({})."
_UNKNOWN = "events that have no code or value, and may or may not be denied, are left out ({})."
_NO_PATIENT = "some Observations have no subject ({}). Read the notes from a table, with --patient-column."
_NO_DATE = "some Observations have no date ({}). Read the notes from a table, with --date-column."


def check_guideline(guideline: Guideline) -> None:
    if isinstance(guideline, EventGuideline) and not (
        guideline.has_marks or guideline.codes or guideline.measured
    ):
        raise UsageError(
            f"{NAME} would show a denial as a finding, since the guideline {guideline.name!r} does not say"
            " which labels deny one. Give its labels `marks:` in a YAML guideline, or write csv."
        )


def write(results: Iterable[AnyResult], output: Output) -> None:
    doubts: Counter[str] = Counter()
    with writing(output.path) as file:
        for given in results:
            if isinstance(given, RecordResult):
                file.writelines(_line(it, doubts) for it in _record_observations(given, doubts))
                continue
            result, guideline = with_guideline(given, output.guideline, NAME)
            check_guideline(guideline)
            context = _context(result)
            for index, meaning in enumerate(meanings(result, guideline)):
                rule = meaning.code_rule()
                if "other_person" in (meaning.marks or ()):
                    doubts[_OTHERS] += 1
                elif meaning.marks is None and not rule and not _is_only_measured(meaning):
                    doubts[_UNKNOWN] += 1
                else:
                    observation = _observation(meaning, rule, _identity(result, index, meaning), output.text)
                    file.write(_line(observation | context, doubts))
    for message, number in (+doubts).items():
        warn(f"{output.path}: {message.format(number)}")


def _is_only_measured(meaning: Meaning) -> bool:
    """With no marks in its guideline, a value can still be written, under no code and with no "present"."""
    return not meaning.guideline.has_marks and bool(value_spans(meaning.event))


def _line(observation: Json, doubts: Counter[str]) -> str:
    doubts[_NO_PATIENT] += "subject" not in observation
    doubts[_NO_DATE] += "effectiveDateTime" not in observation
    return json.dumps(observation, separators=(",", ":")) + "\n"


def _record_observations(result: RecordResult, doubts: Counter[str]) -> Iterator[Json]:
    """One for each value. The values of a list's item stay together, as the components of one."""
    items: dict[FieldPath, dict[FieldPath, Leaf]] = {}
    for path, leaf in supported(result, doubts):
        depth = next((at for at, step in enumerate(path, 1) if isinstance(step, int)), len(path))
        items.setdefault(path[:depth], {})[path[depth:]] = leaf
    context, meta = _context(result), result.meta
    for path, own in items.items():
        identity = json.dumps([result.guideline, meta.get(PATIENT), meta.get(DATE), result.id, path])
        observation: Json = {
            "resourceType": "Observation",
            "id": str(uuid.uuid5(uuid.NAMESPACE_OID, identity)),
            "status": "preliminary",
            "code": {"text": ".".join(step for step in path if isinstance(step, str))},
        }
        if () in own:
            observation |= _leaf_value(own[()])
        else:
            observation["component"] = [
                {"code": {"text": column_name(at)}, **_leaf_value(leaf)} for at, leaf in own.items()
            ]
        notes = [
            *dict.fromkeys(_quoted(span, span.text) for leaf in own.values() for span in leaf.evidence),
            *(f"Doubt: {_code_span(_string(leaf.doubt))}" for leaf in own.values() if leaf.doubt),
        ]
        yield observation | ({"note": [{"text": it} for it in notes]} if notes else {}) | context


def _leaf_value(leaf: Leaf) -> Json:
    if isinstance(leaf.value, bool):
        return {"valueBoolean": leaf.value}
    if isinstance(leaf.value, int | float | Range):
        return _amount(leaf.value, leaf.unit)
    if leaf.words or (leaf.support == "reviewed" and _DAY.fullmatch(leaf.text)):  # No other text is computed.
        return {"valueDateTime": leaf.value}
    if leaf.concept:
        return {"valueCodeableConcept": _linked(leaf.concept, leaf.text)}
    return {"valueString": _string(leaf.text)}


def _span_value(span: ValueSpan) -> Json:
    if span.value is None:
        return {"valueString": _string(span.text)}
    return {"valueDateTime": span.value} if isinstance(span.value, str) else _amount(span.value, span.unit)


def _amount(value: float | Range, unit: str | None) -> Json:
    named = {"unit": unit} if unit else {}
    if unit and (code := ucum(unit)):
        named |= {"system": _UCUM, "code": code}

    def quantity(number: float | None) -> Json:
        return {"value": number, **named}

    if not isinstance(value, Range):
        return {"valueQuantity": quantity(value)}
    if sign := value.comparator:
        return {
            "valueQuantity": quantity(value.high if value.low is None else value.low) | {"comparator": sign}
        }
    return {"valueRange": {"low": quantity(value.low), "high": quantity(value.high)}}


def _quoted(span: Span, words: str) -> str:
    return f"Characters {span.start}-{span.end}: {_code_span(_string(words))}"


def _identity(result: Result, index: int, meaning: Meaning) -> str:
    """The same each time, so that loading an export twice doubles nothing."""
    trigger = meaning.event.trigger
    parts = [meaning.guideline.name, result.meta.get(PATIENT), result.meta.get(DATE), result.id, index]
    return str(uuid.uuid5(uuid.NAMESPACE_OID, json.dumps([*parts, meaning.event.type, trigger.start])))


def _context(result: AnyResult) -> Json:
    meta = result.meta
    context: Json = {}
    if patient := meta.get(PATIENT, "").strip():
        context["subject"] = _patient(patient)
    with suppress(ValueError):
        if moment := parse_date(meta.get(DATE, "")):
            context["effectiveDateTime"] = moment.date().isoformat()  # A time would need its zone.
    if found := _DOCUMENT.fullmatch(meta.get(REFERENCE, "")):
        # R4 lets no Observation be derived from a report, which can only be named.
        context["derivedFrom"] = [{"reference" if found[1] == "DocumentReference" else "display": found[0]}]
    elif note_id := _string(meta.get(SOURCE_ID, result.id)):
        context["derivedFrom"] = [{"type": "DocumentReference", "identifier": {"value": note_id}}]
    return context


def _patient(patient: str) -> Json:
    if _ID.fullmatch(patient.removeprefix("Patient/")):
        return {"reference": f"Patient/{patient.removeprefix('Patient/')}"}
    if patient.startswith(("urn:uuid:", "urn:oid:")):  # As a reference, it means nothing outside its Bundle.
        return {"type": "Patient", "identifier": {"system": "urn:ietf:rfc:3986", "value": patient}}
    return {"type": "Patient", "identifier": {"value": patient}}


def _observation(meaning: Meaning, rule: CodeRule | None, identity: str, with_text: bool) -> Json:
    event = meaning.event
    # No profile is claimed: US Core's smoking status may not be preliminary, and nobody has checked this.
    observation: Json = {"resourceType": "Observation", "id": identity, "status": "preliminary"}
    categories = {_CATEGORIES: meaning.guideline.category} if meaning.guideline.category else {}
    if rule and rule.domain:
        categories |= {_US_CORE_CATEGORIES: "sdoh", _DOMAINS: rule.domain}
    if categories:
        observation["category"] = [{"coding": [{"system": it, "code": categories[it]}]} for it in categories]
    observation["code"] = _concept(rule.code if rule else [], event.type)
    # A search by code must find no denial, so the code of an event that has a mark is only a component.
    is_unknown = meaning.marks is None and not rule
    linked = None if rule or meaning.marks or is_unknown else event.trigger.concept
    if linked:
        observation["code"] = _linked(linked, event.trigger.text)
    values = value_spans(event)
    may_be_denied = meaning.marks or (is_unknown and meaning.labels)
    if "trigger" in values and not may_be_denied and not (rule and rule.value):
        observation |= _span_value(values.pop("trigger")[0])
    elif linked or (rule and not rule.value):
        observation["valueBoolean"] = True
    elif meaning.labels or not is_unknown:
        observation["valueCodeableConcept"] = _concept(rule.value if rule else [], _in_words(meaning))
    details: Mapping[str, str] = meaning.labels | {
        name: " | ".join(span.text for span in spans) for name, spans in event.spans.items()
    }
    components = [
        {"code": {"text": name}, "valueString": _string(it)}
        for name, it in details.items()
        if _string(it) and name not in values
    ]
    components += [{"code": {"text": name}, **_span_value(it)} for name, own in values.items() for it in own]
    if components:
        observation["component"] = components
    for name, spans in {event.type: [] if linked else [event.trigger], **event.spans}.items():
        for span in spans:
            if span.concept:
                coded = {"code": {"text": name}, "valueCodeableConcept": _linked(span.concept, span.text)}
                observation.setdefault("component", []).append(coded)
    quote = meaning.quotes.sentence(event, _LONGEST_QUOTE) if with_text else event.trigger.text
    return observation | {"note": [{"text": _quoted(event.trigger, quote)}]}


def _in_words(meaning: Meaning) -> str:
    """As in "negated: status=none"."""
    labels = ", ".join(f"{name}={label}" for name, label in meaning.labels.items())
    return ": ".join(filter(None, [" ".join(sorted(meaning.marks or ())), labels])) or "present"


def _concept(codes: list[Code], spare_text: str) -> Json:
    """A name goes in `text`, since a `display` must be the terminology's own words exactly."""
    codings = [
        {"system": SYSTEMS.get(it.system, it.system), "code": it.code} for it in codes if it.system != OMOP
    ]
    text = next((it.name for it in codes if it.name), spare_text)
    return {"coding": codings, "text": text} if codings else {"text": text}


def _linked(concept: Concept, words: str) -> Json:
    system = {"system": uri} if (uri := system_uri(concept.system)) else {}
    return {"coding": [system | {"code": concept.code}], "text": _string(words)}


def _string(text: str) -> str:
    """FHIR's strings may hold no control characters."""
    return _SPACES.sub(" ", text).strip()


def _code_span(text: str) -> str:
    """An Annotation is Markdown, in which a note's words could be links or HTML."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}"
