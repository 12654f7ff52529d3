"""INCEpTION's exports in UIMA CAS XMI or CAS JSON: one document, or a project with its annotators."""

import io
import json
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from notespan.errors import InputError
from notespan.extras import require
from notespan.parsers.tools.annotation import ARGUMENT, Annotation, Arc, Region
from notespan.parsers.tools.members import Member, blaming
from notespan.parsers.tools.terms import Terms

PROJECT = "exportedproject.json"

_SIGNATURE = re.compile(rb'http:///uima/cas\.ecore|^\W*"%(?:TYPES|HEADER|FEATURE_STRUCTURES|VIEWS)"')
_IN_PROJECT = re.compile(r"(?:.*/)?(annotation|curation)/([^/]+)/([^/]+?)(?:\.zip/.*|\.\w+)")
_DKPRO = "de.tudarmstadt.ukp.dkpro.core.api."
_MACHINERY = (
    "uima.",
    f"{_DKPRO}segmentation",
    f"{_DKPRO}metadata",
    "de.tudarmstadt.ukp.clarin",
    "de.tudarmstadt.ukp.inception",
)
_NAMING_FEATURE = re.compile(r"value|labels?|tag|category|.*(?:type|label)", re.IGNORECASE)
_NOT_FEATURES = ("begin", "end", "sofa", "Governor", "Dependent")


def recognises(start: bytes) -> bool:
    return bool(_SIGNATURE.search(start))


def is_beside_the_point(member: Member, members: Mapping[str, Member]) -> bool:
    """What a project was given to start from, which may be annotated in its own way."""
    above = re.match(r"((?:.*/)?)(?:source|annotation_ser|curation_ser)/", member.name)
    return bool(above and above[1] + PROJECT in members)


def read(
    documents: list[Member], members: Mapping[str, Member], terms: Terms, lost: Counter[str]
) -> Iterator[Annotation]:
    require("inception", "reading INCEpTION's export", "cassis")
    import cassis

    type_system = cache(lambda content: cassis.load_typesystem(_checked(content)))
    finished = _finished(members)
    for member in documents:
        place = _IN_PROJECT.fullmatch(member.name)
        with blaming(member.place, "a whole UIMA CAS that fits its types"), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They can quote the note.
            if (content := member.read()).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
                cas = cassis.load_cas_from_json(content.decode("utf-8-sig"))
            else:
                cas = cassis.load_cas_from_xmi(_checked(content), type_system(_types_for(member, members)))
            kind, name, user = place.groups() if place else ("", member.stem, "")
            titles = (it.documentTitle for it in cas.select_all() if it.type.short_name == "DocumentMetaData")
            name = name if place else next(filter(None, titles), name)
            note = Annotation(re.sub(r"\.(?:txt|xmi|json)$", "", name), cas.sofa_string)
            note.curated = kind == "curation"
            note.annotator = "" if note.curated or user == "INITIAL_CAS" else user
            if user == "INITIAL_CAS":
                note.unusable = "nobody has annotated it"
            else:
                _add_layers(note, cas, terms, lost)
        if finished is not None and (name, note.annotator) not in finished:
            note.unfinished = "it is not marked as finished"
        elif finished is None and not note.regions:
            note.unfinished = "it has no spans, and only a project's backup says whether anybody has read it"
        yield note


def _checked(xml: bytes) -> io.BytesIO:
    if b"<!DOCTYPE" in xml or b"\0" in xml[:4] or re.match(rb"[^>]*encoding\s*=\s*.(?!utf-8)", xml, re.I):
        raise InputError(
            "this XML has a DOCTYPE or is not in UTF-8, unlike any that INCEpTION writes. Export it again."
        )
    return io.BytesIO(xml)


def _types_for(member: Member, members: Mapping[str, Member]) -> bytes:
    for folder in PurePosixPath(member.name).parents:
        for name in ("TypeSystem.xml", "typesystem.xml"):
            if found := members.get(str(folder / name)):
                return found.read()
    raise InputError("its TypeSystem.xml is missing. Put that beside it, or give the zip that holds both.")


def _finished(members: Mapping[str, Member]) -> set[tuple[str, str]] | None:
    """Each document with each annotator who has finished it, and with no name if its curation is finished."""
    if not (member := next((it for name, it in members.items() if name.endswith(PROJECT)), None)):
        return None
    with blaming(member.place, "the description of an INCEpTION project"):
        project = json.loads(member.read())
        states = [*project["source_documents"], *project["annotation_documents"]]
        done = ("FINISHED", "CURATION_FINISHED")
        return {(it["name"], it.get("user") or "") for it in states if it["state"] in done}


def _add_layers(note: Annotation, cas: Any, terms: Terms, lost: Counter[str]) -> None:
    for found in cas.select_all():
        layer = found.type
        if layer.name.startswith(_MACHINERY):
            continue
        if layer.name.startswith(_DKPRO) and not re.search(r"\.(?:ner|semantics)\.", layer.name):
            lost[f"{layer.short_name} annotations"] += 1
            continue
        features = {it.name: found[it.name] for it in layer.all_features if it.name not in _NOT_FEATURES}
        for name in [name for name, it in features.items() if hasattr(it, "elements")]:
            several = features.pop(name).elements or []
            links = [it for it in several if hasattr(it, "target")]
            note.arcs += [Arc(ARGUMENT + (it.role or name), found.xmiID, it.target.xmiID) for it in links]
            features[name] = "+".join(sorted(it for it in several if isinstance(it, str)))
        words = {name: it for name, it in features.items() if it and isinstance(it, str)}
        # A layer is either one type, or has a feature that names the type.
        naming = [name for name, it in words.items() if terms.knows(it)]
        if not terms.knows(layer.short_name):
            naming += filter(_NAMING_FEATURE.fullmatch, words)
        label = features.pop(naming[0]) if naming else layer.short_name
        given = {name: it for name, it in features.items() if it}
        if hasattr(found, "Governor"):
            label = label if naming or len(given) != 1 else str(given.popitem()[1])
            note.arcs.append(Arc(label, found.Governor.xmiID, found.Dependent.xmiID))
            lost["features of relations"] += len(given)
        elif hasattr(found, "begin"):
            labels = {
                name: it for name, it in given.items() if isinstance(it, str | bool) and "://" not in str(it)
            }
            lost["features that are numbers, links or concepts"] += len(given) - len(labels)
            attributes = tuple((name, None if it is True else str(it)) for name, it in labels.items())
            note.regions.append(Region(found.xmiID, label, found.begin, found.end, attributes))
        else:
            lost["labels of whole notes"] += 1
