"""What training any kind of model begins and ends with: the gold, and the model's folder."""

import random
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import torch
from pydantic import BaseModel

from notespan.errors import InputError, UsageError, warn
from notespan.extractors.local import folder as files
from notespan.extractors.t5 import folder as generator_files
from notespan.files import make_folder, refuse_existing, replacing
from notespan.guidelines import EventGuideline
from notespan.guidelines.editor import guideline_yaml
from notespan.model import Note, Result
from notespan.parsers.gold import read_gold
from notespan.text import CleanText

_HELD_OUT, _MOST_HELD_OUT = 0.1, 150


@dataclass(frozen=True)
class Settings:
    encoder: str
    """The pretrained model to start from."""
    epochs: int | None = None
    """By default, more for a small corpus than for a large one."""
    seed: int = 0


def begin(
    guideline: EventGuideline,
    sources: Sequence[Path],
    dev: Path | None,
    output: Path,
    seed: int,
    *,
    overwrite: bool,
) -> tuple[list[Result], list[Result], random.Random]:
    """The notes to learn from, the notes to validate on, and the source of every further random choice."""
    refuse_existing(output, overwrite)
    if output.is_file():
        raise UsageError(f"{output} is a file, and a model is a folder. Choose another output.")
    rng = random.Random(seed)
    gold = _read(sources, guideline)
    taught, held = (gold, _read([dev], guideline)) if dev else _hold_out(gold, rng)
    _check_gold(guideline, taught, held)
    # Scores near zero make a CPU crawl. Set before torch starts its threads, which inherit it.
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    return taught, held, rng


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
    related = {relation.type for result in taught for relation in result.relations}
    unseen = [name for name in guideline.events if name not in seen]
    if unseen := unseen + [name for name in guideline.relations if name not in related]:
        message = f"the model will never find these types, since it has no example: {', '.join(unseen)}."
        warn(message)


def notes_of(results: Sequence[Result]) -> list[Note]:
    return [Note(result.id, result.text or "") for result in results]


@contextmanager
def drafting(output: Path, guideline: EventGuideline, parts: Sequence[str]) -> Iterator[Path]:
    """A folder that holds the guideline. Its parts, scores and card go to `output` if the block succeeds."""
    make_folder(output)
    with tempfile.TemporaryDirectory(dir=output, suffix=".part") as name:
        draft = Path(name)
        located = {name: it.located() for name, it in guideline.vocabularies.items()}
        copy = guideline.model_copy(update={"vocabularies": located})
        (draft / files.GUIDELINE).write_bytes(guideline_yaml(copy).encode())
        yield draft
        if (output / files.CARD).exists():
            earlier = generator_files.PARTS if files.holds_generator(output) else files.PARTS
            # Without its card a folder is no model, so a mixture of two is never taken for one.
            for part in (files.CARD, *earlier):
                (output / part).unlink(missing_ok=True)
        for part in (*parts, files.SCORES, files.CARD):
            with replacing(output / part) as private:
                shutil.copyfile(draft / part, private)


def write_card(folder: Path, card: BaseModel) -> None:
    (folder / files.CARD).write_bytes(f"{card.model_dump_json(indent=2)}\n".encode())
