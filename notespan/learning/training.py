"""`notespan train`: from gold to a span model's folder."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from notespan.extractors.local import LocalExtractor
from notespan.extractors.local import folder as files
from notespan.extractors.local.decoding import Decoder
from notespan.extractors.local.layout import Layout
from notespan.files import make_folder
from notespan.guidelines import EventGuideline
from notespan.learning import workflow
from notespan.learning.batches import Batcher
from notespan.learning.encoders import Encoder, load_encoder
from notespan.learning.examples import cut, read_example
from notespan.learning.exporting import export
from notespan.learning.filter_fitting import fit_filter
from notespan.learning.fitting import Progress, SpanNetwork, fit
from notespan.learning.tuning import initial_tuning, merit, tune
from notespan.model import Result
from notespan.scoring import Report, score
from notespan.text import CleanText

_TOKEN_BUDGET, _FEWEST_EPOCHS, _MOST_EPOCHS = 1_500_000, 3, 40
_STEPS = 3000
_PASSAGE_WORDS = 80


def train(
    guideline: EventGuideline,
    sources: Sequence[Path],
    output: Path,
    settings: workflow.Settings,
    *,
    dev: Path | None = None,
    overwrite: bool = False,
    report: Callable[[Progress], None] = lambda _: None,
) -> Report:
    """Writes the model to `output`, and returns its scores, as written, on the validation notes."""
    taught, held, rng = workflow.begin(guideline, sources, dev, output, settings.seed, overwrite=overwrite)
    encoder = load_encoder(settings.encoder)
    make_folder(output)

    layout = Layout(guideline)
    examples = [part for result in taught for part in cut(read_example(result, layout), _PASSAGE_WORDS)]
    tuning = initial_tuning(examples, layout)
    tokens = sum(len(encoder.vocabulary.tokens(word)) for example in examples for word in example.words)
    epochs = settings.epochs or min(max(_TOKEN_BUDGET // tokens, _FEWEST_EPOCHS), _MOST_EPOCHS)
    batch_tokens = min(max(tokens * epochs // _STEPS, 256), 4096)
    network, epochs = fit(
        SpanNetwork(encoder.module, encoder.size, layout, tuning.longest_span),
        examples,
        Batcher(layout, encoder.vocabulary, tuning.longest_span, batch_tokens),
        epochs,
        rng,
        lambda network: merit(held, _predict(Decoder(guideline, encoder.vocabulary, network, tuning), held)),
        report,
    )

    record = asdict(settings) | {"epochs": epochs, "notes": len(taught)}
    with workflow.drafting(output, guideline, files.PARTS) as draft:
        _write_parts(draft, encoder, network, taught)
        card = files.Card(fingerprint=files.fingerprint(draft), training=record, **dict(tuning))
        return _validate(draft, card, guideline, held)


def _predict(decoder: Decoder, gold: Sequence[Result]) -> list[Result]:
    """Of whole notes, since there is no sentence filter yet."""
    cleaned = [(note, CleanText(note.text)) for note in workflow.notes_of(gold)]
    return [
        decoder.guideline.result(note, decoder.events(clean, [(0, len(clean.text))]))
        for note, clean in cleaned
    ]


def _write_parts(folder: Path, encoder: Encoder, network: SpanNetwork, taught: Sequence[Result]) -> None:
    vocabulary = encoder.vocabulary
    vocabulary.tokenizer.save(str(folder / files.TOKENIZER), pretty=False)
    export(network, vocabulary.encode([" a"] * 5, network.reader.longest_span), folder)
    weights = fit_filter(taught, vocabulary, encoder.embeddings)._asdict()
    np.savez_compressed(folder / files.FILTER, **{k: v.astype(np.float16) for k, v in weights.items()})


def _validate(folder: Path, card: files.Card, guideline: EventGuideline, held: Sequence[Result]) -> Report:
    """Runs the model as extraction will, and completes the folder with its tuning and scores."""

    def predict(tuned: files.Card) -> list[Result]:
        workflow.write_card(folder, tuned)
        return LocalExtractor(guideline, files.ModelFolder(folder)).extract(workflow.notes_of(held))

    scores = score(held, predict(tune(card, held, predict)))
    scores.write_csv(folder / files.SCORES)
    return scores
