"""`notespan train`: from gold to a model folder."""

import random
import shutil
import tempfile
import warnings
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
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
from notespan.learning.encoders import Encoder, load_encoder
from notespan.learning.examples import cut, read_example
from notespan.learning.exporting import export
from notespan.learning.filter_fitting import fit_filter
from notespan.learning.fitting import Progress, SpanNetwork, fit
from notespan.learning.tuning import initial_tuning, merit, tune
from notespan.model import Note, Result
from notespan.parsers.gold import read_gold
from notespan.scoring import Report, score
from notespan.text import CleanText

_HELD_OUT, _MOST_HELD_OUT = 0.1, 150
_TOKEN_BUDGET, _FEWEST_EPOCHS, _MOST_EPOCHS = 1_500_000, 3, 40
_STEPS = 3000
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
    with tempfile.TemporaryDirectory(dir=output, suffix=".part") as name:
        draft = Path(name)
        _write_parts(draft, guideline, encoder, network, taught)
        card = files.Card(fingerprint=files.fingerprint(draft), training=record, **dict(tuning))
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


def _predict(decoder: Decoder, gold: Sequence[Result]) -> list[Result]:
    """Of whole notes, since there is no sentence filter yet."""
    cleaned = [(note, CleanText(note.text)) for note in _notes(gold)]
    return [
        decoder.guideline.result(note, decoder.events(clean, [(0, len(clean.text))]))
        for note, clean in cleaned
    ]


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
    """Runs the model as extraction will, and completes the folder with its tuning and scores."""

    def predict(tuned: files.Card) -> list[Result]:
        (folder / files.CARD).write_bytes(f"{tuned.model_dump_json(indent=2)}\n".encode())
        return LocalExtractor(guideline, files.ModelFolder(folder)).extract(_notes(held))

    scores = score(held, predict(tune(card, held, predict)))
    scores.write_csv(folder / files.SCORES)
    return scores


def _notes(results: Sequence[Result]) -> list[Note]:
    return [Note(result.id, result.text or "") for result in results]
