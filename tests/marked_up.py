"""Results made from inline markup, for tests of what is done with results."""

from notespan import load_guideline, write_results


def result(markup, note_id="1", schema="sdoh", outcome="ok", **meta):
    made = load_guideline(schema).read_markup(markup, note_id)
    return made.model_copy(update={"meta": meta, "outcome": outcome})


def saved(folder, *results, **options):
    write_results(results, folder / "results.jsonl", overwrite=True, **options)
    return folder / "results.jsonl"


DRUGS = {
    "name": "drugs",
    "events": {
        "Drug": {"arguments": {"dose": {"events": "Dose"}}},
        "Dose": {"entity": True},
        "Effect": {"arguments": {"status": {"labels": {"present": "", "absent": {"marks": "negated"}}}}},
    },
    "relations": {
        "Caused_by": {"from": "Effect", "to": "Drug"},
        "With": {"from": "Drug", "to": "Drug", "symmetric": True},
    },
}
RASH = "{Rash|Effect Caused_by>1} after {penicillin|Drug#1} {2 g|Dose dose#1} and {aspirin|Drug With>1}."


def links(result):
    """Each relation, and each argument that holds an event, with the words at its ends."""
    held = {
        (name, event.trigger.text, result.event_at(span).trigger.text)
        for event in result.events
        for name, spans in event.spans.items()
        for span in spans
        if hasattr(span, "type")
    }
    return held | {(it.type, it.source.text, it.target.text) for it in result.relations}
