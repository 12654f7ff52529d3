"""Results made from inline markup, for tests of what is done with results."""

from notespan import load_guideline, write_results


def result(markup, note_id="1", schema="sdoh", outcome="ok", **meta):
    made = load_guideline(schema).read_markup(markup, note_id)
    return made.model_copy(update={"meta": meta, "outcome": outcome})


def saved(folder, *results, **options):
    write_results(results, folder / "results.jsonl", overwrite=True, **options)
    return folder / "results.jsonl"
