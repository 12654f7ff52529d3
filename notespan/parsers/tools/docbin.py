"""spaCy's DocBin: `doc.ents`, span groups, and the extensions in which its users keep the rest."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from notespan.errors import warn
from notespan.files import replacing
from notespan.parsers.format import Output
from notespan.parsers.tools.annotation import (
    STAMP,
    Annotation,
    Arc,
    Region,
    note_id,
    stamp_of,
    tokens_of,
)

if TYPE_CHECKING:
    from spacy.tokens import Doc

_GROUP = "sc"
"""The one that spaCy's span categoriser learns from."""
_EXTENSION = "._."
_RELATIONS = (_EXTENSION, "rel", None, None)
"""`doc._.rel`, where spaCy's relation component has a score for each label and pair of first tokens."""


def recognises(start: bytes) -> bool:
    with suppress(zlib.error):
        return (
            b"version" in (unpacked := zlib.decompressobj().decompress(start, 100)) and b"attrs" in unpacked
        )
    return False


def read(content: bytes, lost: Counter[str]) -> Iterator[Annotation]:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    for number, doc in enumerate(DocBin().from_bytes(content).get_docs(Vocab()), 1):
        extensions: dict[object, dict[str, Any]] = defaultdict(dict)
        for key, value in doc.user_data.items():
            if isinstance(key, tuple) and key[0] == _EXTENSION:
                extensions[key[2:4]][key[1]] = value
        of_doc = extensions[None, None]
        note = Annotation(note_id([doc.user_data, of_doc], number), doc.text, stamp=stamp_of(doc.user_data))
        _add_regions(note, doc, extensions, lost)
        if note.stamp:
            note.arcs = [Arc(*it) for it in note.stamp["arcs"]]
        else:
            note.arcs = list(_arcs(doc, of_doc.get("rel") or of_doc.get("relations") or (), note.regions))
        lost["labels of whole notes"] += bool(doc.cats)
        if not doc.spans and not doc.has_annotation("ENT_IOB"):
            note.unusable = "nobody has annotated it"
        elif not doc.spans and not doc.has_annotation("ENT_IOB", require_complete=True):
            note.unfinished = "some of its tokens are marked as not annotated"
        yield note


def _add_regions(
    note: Annotation, doc: "Doc", extensions: dict[object, dict[str, Any]], lost: Counter[str]
) -> None:
    """The span categoriser's group, or else all groups, and any of `doc.ents` that those lack."""
    seen = set()
    for name, spans in [*doc.spans.items(), ("", doc.ents)]:
        if name not in (_GROUP, "") and _GROUP in doc.spans:
            lost[f"spans of the group {name}"] += len(spans)
            continue
        for span in spans:
            place = (span.start_char, span.end_char)
            key = (span.label_ or name, *place)
            own = span.id_ if note.stamp and name else ""
            if own or key not in seen:
                seen.add(key)
                given = [(k, v) for k, v in extensions.get(place, {}).items() if v]
                attributes = [
                    (k, v if isinstance(v, str) else None) for k, v in given if isinstance(v, str | bool)
                ]
                lost["extensions that are neither words nor true"] += len(given) - len(attributes)
                lost["knowledge base ids"] += bool(span.kb_id)
                attributes += note.stamp.get("attributes", {}).get(own, ())
                note.regions.append(Region(own or key, *key, tuple(attributes)))


def _arcs(doc: "Doc", relations: Any, regions: list[Region]) -> Iterator[Arc]:
    ents = [(it.label_, it.start_char, it.end_char) for it in doc.ents]
    if isinstance(relations, dict):
        starting = {it.start: it.id for it in regions} | {it[1]: it for it in ents}
        for tokens, scores in relations.items():
            source, target = (starting.get(doc[it].idx) for it in tokens)
            yield from (Arc(label, source, target) for label, score in scores.items() if score >= 0.5)
    else:  # as spacy-llm has them, by their places among the entities
        yield from (Arc(it["relation"], ents[it["dep"]], ents[it["dest"]]) for it in relations)


def write(notes: Iterable[Annotation], output: Output) -> None:
    from spacy.lang.en import English
    from spacy.tokens import Doc, DocBin, Span
    from spacy.util import filter_spans
    from spacy.vocab import Vocab

    tokenize, vocab, overlapping = English().tokenizer, Vocab(), 0
    docs = DocBin(["ENT_IOB", "ENT_TYPE"], store_user_data=True)
    for note in notes:
        cuts = (at for it in tokenize(note.text) for at in (it.idx, it.idx + len(it)))
        tokens = list(tokens_of(note, cuts))
        doc = Doc(vocab, [note.text[start:end] for start, end, _ in tokens], [it[2] for it in tokens])
        first, last = ({it[edge]: index for index, it in enumerate(tokens)} for edge in (0, 1))
        spans = {
            it.id: Span(doc, first[it.start], last[it.end] + 1, it.label, span_id=str(it.id))
            for it in note.regions
        }
        doc.spans[_GROUP] = list(spans.values())
        doc.set_ents(ents := filter_spans(spans.values()))
        # `doc.ents` cannot overlap, and `doc._.rel` joins only those. The stamp has all.
        kept = {it.id_ for it in ents}
        scores: dict[tuple[int, int], dict[str, float]] = defaultdict(dict)
        for arc in note.arcs:
            if arc.source in kept and arc.target in kept:
                scores[spans[arc.source].start, spans[arc.target].start][arc.label] = 1.0
        attributes = {it.id: it.attributes for it in note.regions if it.attributes}
        stamp = note.stamp | {"arcs": [it[:3] for it in note.arcs], "attributes": attributes}
        doc.user_data |= {"note_id": note.id, STAMP: stamp, _RELATIONS: dict(scores)}  # type: ignore[dict-item]
        docs.add(doc)
        overlapping += len(spans) - len(ents)
    with replacing(output.path) as temporary:
        docs.to_disk(temporary)
    if overlapping:
        warn(
            f"{output.path}: spans that overlap a longer one ({overlapping}) are in doc.spans[{_GROUP!r}],"
            " but not in doc.ents, and their relations are not in doc._.rel."
        )
