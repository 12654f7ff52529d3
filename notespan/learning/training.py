"""`notespan train`: from gold to a model folder."""

import random
import shutil
import tempfile
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import yaml

from notespan.errors import InputError, NotespanWarning, UsageError
from notespan.extractors.local import LocalExtractor
from notespan.extractors.local import folder as files
from notespan.extractors.local.decoding import Decoder
from notespan.extractors.local.layout import Layout
from notespan.files import make_folder, refuse_existing, replacing
from notespan.guidelines import EventGuideline
from notespan.learning.batches import Batcher
from notespan.learning.calibration import calibrate
from notespan.learning.encoders import Encoder, load_encoder
from notespan.learning.examples import Example, all_spans, cut, read_example
from notespan.learning.exporting import export
from notespan.learning.filter_fitting import fit_filter
from notespan.learning.fitting import Progress, SpanNetwork, fit
from notespan.model import Note, Result
from notespan.parsers.gold import read_gold
from notespan.scoring import Counts, Report, score
from notespan.text import CleanText

_HELD_OUT, _MOST_HELD_OUT = 0.1, 150
_TOKEN_BUDGET, _FEWEST_EPOCHS, _MOST_EPOCHS = 2_500_000, 3, 60
_STEPS = 4000
_PASSAGE_WORDS = 80


@dataclass(frozen=True)
class Settings:
    encoder: str
    epochs: int | None = None
    """By default, more for a small corpus than for a large one."""
    seed: int = 0


def train(
    guideline: EventGuideline,
    sources: Sequence[Path],
    output: Path,
    settings: Settings,
    *,
    dev: Path | None = None,
    overwrite: bool = False,
    report: Callable[[Progress], None] = lambda _: None,
) -> Report:
    """Writes the model to `output`, and returns its scores, as written, on the validation notes."""
    refuse_existing(output, overwrite)
    if output.is_file():
        raise UsageError(f"{output} is a file, and a model is a folder. Choose another output.")
    rng = random.Random(settings.seed)
    gold = _read(sources, guideline)
    taught, held = (gold, _read([dev], guideline)) if dev else _hold_out(gold, rng)
    _check_gold(guideline, taught, held)
    # Scores near zero make a CPU crawl. Set before torch starts its threads, which inherit it.
    torch.set_flush_denormal(True)
    torch.manual_seed(settings.seed)
    encoder = load_encoder(settings.encoder)
    make_folder(output)

    network, epochs = _fit_network(guideline, encoder, taught, held, settings.epochs, rng, report)
    with tempfile.TemporaryDirectory(dir=output, suffix=".part") as name:
        draft = Path(name)
        _write_parts(draft, guideline, encoder, network, taught)
        card = files.Card(
            fingerprint=files.fingerprint(draft),
            longest_span=network.reader.longest_span,
            calibration=(1, 0),
            training={
                "encoder": settings.encoder,
                "seed": settings.seed,
                "epochs": epochs,
                "notes": len(taught),
                "validation_notes": len(held),
            },
        )
        scores = _validate(draft, card, guideline, held)
        # Without its card a folder is no model, so a mixture of two is never taken for one.
        (output / files.CARD).unlink(missing_ok=True)
        for part in (*files.PARTS, files.SCORES, files.CARD):
            with replacing(output / part) as private:
                shutil.copyfile(draft / part, private)
    return scores


def _read(sources: Sequence[Path], guideline: EventGuideline) -> list[Result]:
    """Numbered afresh, since two folders may use the same ids."""
    results = (result for source in sources for result in read_gold(source, guideline))
    written = (result for result in results if CleanText(result.text or "").text.strip())
    return [result.model_copy(update={"id": str(number)}) for number, result in enumerate(written)]


def _hold_out(gold: list[Result], rng: random.Random) -> tuple[list[Result], list[Result]]:
    """Copies of a note stay on one side."""
    texts = list(dict.fromkeys(result.text for result in gold))
    rng.shuffle(texts)
    chosen = set(texts[: min(max(round(len(texts) * _HELD_OUT), 1), _MOST_HELD_OUT)])
    return [r for r in gold if r.text not in chosen], [r for r in gold if r.text in chosen]


def _check_gold(guideline: EventGuideline, taught: Sequence[Result], held: Sequence[Result]) -> None:
    seen = {event.type for result in taught for event in result.events}
    if not seen:
        raise InputError(
            f"the gold has too few notes with events of the guideline {guideline.name!r} to learn from."
            " Check that --schema is the guideline that it was labelled with, or label more notes."
        )
    if not any(result.events for result in held):
        raise InputError("the validation notes hold no events. Give --dev notes that do, or more gold.")
    if unseen := [name for name in guideline.events if name not in seen]:
        message = f"the model will never find these types, since it has no example: {', '.join(unseen)}."
        warnings.warn(message, NotespanWarning, stacklevel=3)


def _fit_network(
    guideline: EventGuideline,
    encoder: Encoder,
    taught: Sequence[Result],
    held: Sequence[Result],
    epochs: int | None,
    rng: random.Random,
    report: Callable[[Progress], None],
) -> tuple[SpanNetwork, int]:
    layout, vocabulary = Layout(guideline), encoder.vocabulary
    examples = [part for result in taught for part in cut(read_example(result, layout), _PASSAGE_WORDS)]
    longest = _longest_span(examples)
    tokens = sum(len(vocabulary.tokens(word)) for example in examples for word in example.words)
    epochs = epochs or min(max(_TOKEN_BUDGET // tokens, _FEWEST_EPOCHS), _MOST_EPOCHS)
    batcher = Batcher(layout, vocabulary, longest, tokens=min(max(tokens * epochs // _STEPS, 256), 4096))

    def validate(network: SpanNetwork) -> float:
        decoder = Decoder(guideline, vocabulary, network, longest)
        predicted = []
        for note in _notes(held):
            clean = CleanText(note.text)
            predicted.append(guideline.result(note, decoder.events(clean, [(0, len(clean.text))])))
        with warnings.catch_warnings(action="ignore", category=NotespanWarning):
            scores = score(held, predicted)
        return Counts.total([scores.overall, scores.total("attributes")]).f1

    network = SpanNetwork(encoder.module, encoder.size, layout, longest)
    return fit(network, examples, batcher, epochs, rng, validate, report)


def _longest_span(examples: Sequence[Example]) -> int:
    """In words. Every span up to this length is scored, so the rare very long one is given up."""
    spans = [span for example in examples for event in example.events for span in all_spans(event)]
    return int(np.quantile([last - first + 1 for first, last in spans], 0.998).clip(8, 32))


def _write_parts(
    folder: Path, guideline: EventGuideline, encoder: Encoder, network: SpanNetwork, taught: Sequence[Result]
) -> None:
    vocabulary = encoder.vocabulary
    content = guideline.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    (folder / files.GUIDELINE).write_bytes(yaml.safe_dump(content, sort_keys=False, encoding="utf-8"))
    vocabulary.tokenizer.save(str(folder / files.TOKENIZER), pretty=False)
    export(network, vocabulary.encode([" a"] * 5, network.reader.longest_span), folder)
    weights = fit_filter(taught, vocabulary, encoder.embeddings)._asdict()
    np.savez_compressed(folder / files.FILTER, **{k: v.astype(np.float16) for k, v in weights.items()})


def _validate(folder: Path, card: files.Card, guideline: EventGuideline, held: Sequence[Result]) -> Report:
    """Runs the model as extraction will, then completes the folder with its scores and calibration."""
    (folder / files.CARD).write_text(card.model_dump_json(), encoding="utf-8")
    predicted = LocalExtractor(guideline, files.ModelFolder(folder)).extract(_notes(held))
    card = card.model_copy(update={"calibration": calibrate(held, predicted)})
    (folder / files.CARD).write_text(card.model_dump_json(indent=2) + "\n", encoding="utf-8")
    scores = score(held, predicted)
    scores.write_csv(folder / files.SCORES)
    return scores


def _notes(results: Sequence[Result]) -> list[Note]:
    return [Note(result.id, result.text or "") for result in results]
