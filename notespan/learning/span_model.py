"""`notespan train`: from gold to a span model's folder."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from notespan.errors import UsageError
from notespan.extractors.forms import as_answered
from notespan.extractors.local import LocalExtractor
from notespan.extractors.local import folder as files
from notespan.extractors.local.decoder import Decoder
from notespan.extractors.local.filter import Passage
from notespan.extractors.local.language import languages_of
from notespan.extractors.local.layout import Layout
from notespan.extractors.local.screens import PhraseWeights
from notespan.files import make_folder
from notespan.guidelines import EventGuideline
from notespan.learning import workflow
from notespan.learning.batches import Batcher
from notespan.learning.calibration import initial_tuning, merit, tune
from notespan.learning.encoders import Encoder, load_encoder
from notespan.learning.examples import cut, read_example
from notespan.learning.filter_weights import fit_screen
from notespan.learning.loop import Progress, fit
from notespan.learning.losses import SpanNetwork
from notespan.learning.onnx_export import export
from notespan.learning.sentences import read_sentences, sentence_tables
from notespan.model import Result
from notespan.scoring import Report, score

_FEWEST_EPOCHS, _MOST_EPOCHS = 3, 40
_STEPS = 3000
_PASSAGE_WORDS = 80
_MOST_HELD_SENTENCES = 500


class _Effort(NamedTuple):
    tokens: int
    """To be read in all epochs together."""
    least_batch: int
    pace: float


# A wide encoder learns in fewer passes, and in longer and gentler steps.
_USUAL, _FOR_WIDE = _Effort(1_500_000, 256, 1), _Effort(450_000, 512, 0.5)
_WIDE = 768


def train(
    guideline: EventGuideline,
    sources: Sequence[Path],
    output: Path,
    settings: workflow.Settings,
    *,
    dev: Path | None = None,
    overwrite: bool = False,
    filter_recall: float = 0.99,
    report: Callable[[Progress], None] = lambda _: None,
) -> Report:
    """Writes the model to `output`, and returns its scores, as written, on the validation notes."""
    tables = {source: sentence_tables(source) for source in sources}
    marked = [source for source in sources if not tables[source]]
    if not marked:
        raise UsageError("sentences without spans cannot teach which words to mark. Add gold that has spans.")
    unplaced = [row for table in chain(*tables.values()) for row in read_sentences(table, guideline)]
    taught, held, rng = workflow.begin(guideline, marked, dev, output, settings.seed, overwrite=overwrite)
    rng.shuffle(unplaced)
    spare = min(len(unplaced) // 20, _MOST_HELD_SENTENCES)
    held_sentences, unplaced = unplaced[:spare], unplaced[spare:]
    encoder = load_encoder(settings.encoder)
    make_folder(output)

    layout = Layout(guideline)
    examples = [part for result in taught for part in cut(read_example(result, layout), _PASSAGE_WORDS)]
    tuning = initial_tuning(examples, layout)
    examples += [read_example(result, layout, placed=False) for result in unplaced]
    tokens = sum(len(encoder.vocabulary.tokens(word)) for example in examples for word in example.words)
    effort = _FOR_WIDE if encoder.size >= _WIDE else _USUAL
    epochs = settings.epochs or min(max(effort.tokens // tokens, _FEWEST_EPOCHS), _MOST_EPOCHS)
    batch_tokens = min(max(tokens * epochs // _STEPS, effort.least_batch), 4096)
    network, epochs = fit(
        SpanNetwork(encoder.module, encoder.size, layout, tuning.longest_span),
        examples,
        Batcher(layout, encoder.vocabulary, tuning.longest_span, batch_tokens),
        epochs,
        effort.pace,
        rng,
        lambda network: merit(held, _predict(Decoder(guideline, encoder.vocabulary, network, tuning), held)),
        report,
    )

    record = asdict(settings) | {
        "epochs": epochs,
        "notes": len(taught),
        "sentences": len(unplaced),
        "filter_recall": filter_recall,
    }
    with workflow.drafting(output, guideline, files.PARTS) as draft:
        _write_parts(
            draft,
            encoder,
            network,
            fit_screen(taught, unplaced, encoder.vocabulary, encoder.embeddings, filter_recall),
        )
        languages = languages_of(result.text or "" for result in taught)
        card = files.Card(
            fingerprint=files.fingerprint(draft), languages=languages, training=record, **dict(tuning)
        )
        return _validate(draft, card, guideline, held, held_sentences)


def _predict(decoder: Decoder, gold: Sequence[Result]) -> list[Result]:
    """Of whole notes, since there is no sentence filter yet."""
    cleaned = [(note, as_answered(note.text, relined=True)) for note in workflow.notes_of(gold)]
    return [decoder.result(note, clean, [Passage([], (0, len(clean.text)))]) for note, clean in cleaned]


def _write_parts(folder: Path, encoder: Encoder, network: SpanNetwork, screen: PhraseWeights | None) -> None:
    vocabulary = encoder.vocabulary
    vocabulary.tokenizer.save(str(folder / files.TOKENIZER), pretty=False)
    export(network, vocabulary.encode([" a"] * 5, network.reader.longest_span), folder)
    arrays = screen._asdict() if screen else {}
    np.savez_compressed(folder / files.FILTER, **{k: v.astype(np.float16) for k, v in arrays.items()})


def _validate(
    folder: Path,
    card: files.Card,
    guideline: EventGuideline,
    held: Sequence[Result],
    sentences: Sequence[Result],
) -> Report:
    """Runs the model as extraction will, and completes the folder with its tuning and scores."""

    def predict(tuned: files.Card, gold: Sequence[Result]) -> list[Result]:
        workflow.write_card(folder, tuned)
        return LocalExtractor(guideline, files.ModelFolder(folder)).extract(workflow.notes_of(gold))

    scores = score(held, predict(tune(card, held, sentences, predict), held), schema=guideline)
    scores.write_csv(folder / files.SCORES)
    return scores
