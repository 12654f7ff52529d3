"""`notespan train --method t5`: from gold to a fine-tuned generator's folder."""

import random
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

import torch
import transformers
from torch import Tensor, nn

from notespan.errors import UsageError
from notespan.extractors.generator.extractor import GeneratorExtractor, Reader
from notespan.extractors.generator.folder import PARTS, Card
from notespan.extractors.generator.network import DEVICE, Generator, batches, load_model, padded
from notespan.extractors.generator.wording import PUNCTUATION
from notespan.extractors.local.folder import SCORES, TOKENIZER
from notespan.extractors.options import Strategy
from notespan.files import content_digest, make_folder
from notespan.guidelines import EventGuideline
from notespan.learning import workflow
from notespan.learning.fitting import Progress, has_bfloat16, share_of_peak
from notespan.learning.generator_lessons import Lesson, make_lessons
from notespan.learning.tuning import merit
from notespan.scoring import Report, score

_TOKEN_BUDGET, _FEWEST_EPOCHS, _MOST_EPOCHS = 400_000, 3, 20
_STEPS = 1000
_RATE_TIMES_WIDTH = 0.35
"""A wider model needs a lower rate: 7e-4 for flan-t5-small, and half of that for -large."""
_CHECKS = 4
_WORTH_GOING_BACK = 0.02
_NO_LOSS = -100


def train(
    guideline: EventGuideline,
    sources: Sequence[Path],
    output: Path,
    settings: workflow.Settings,
    strategy: Strategy,
    *,
    dev: Path | None = None,
    overwrite: bool = False,
    report: Callable[[Progress], None] = lambda _: None,
) -> Report:
    """Writes the model to `output`, and returns its scores, as written, on the validation notes."""
    taught, held, rng = workflow.begin(guideline, sources, dev, output, settings.seed, overwrite=overwrite)
    generator = _load(settings.encoder)
    lessons, habits = make_lessons(guideline, taught, strategy, generator)
    make_folder(output)

    tokens = sum(lesson.size for lesson in lessons)
    epochs = settings.epochs or min(max(_TOKEN_BUDGET // tokens, _FEWEST_EPOCHS), _MOST_EPOCHS)
    batch_tokens = min(max(tokens * epochs // _STEPS, 640), 4096)
    plan = [_epoch(lessons, batch_tokens, rng) for _ in range(epochs)]
    reader, notes = Reader(guideline, generator, habits), workflow.notes_of(held)
    epochs = _fit(generator, plan, lambda: merit(held, reader.read(notes)), report)

    record = asdict(settings) | {"epochs": epochs, "notes": len(taught)}
    with workflow.drafting(output, guideline, PARTS) as draft:
        generator.model.save_pretrained(draft)
        generator.tokenizer.save(str(draft / TOKENIZER), pretty=False)
        workflow.write_card(draft, Card(fingerprint=content_digest(draft), training=record, **dict(habits)))
        scores = score(held, GeneratorExtractor(guideline, draft, None).extract(notes))
        scores.write_csv(draft / SCORES)
    return scores


def _load(name: str) -> Generator:
    try:
        model = load_model(name)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        generator = Generator(model, tokenizer.backend_tokenizer)
    except (OSError, ValueError, AttributeError) as error:
        problem = str(error).splitlines()[0].rstrip(".")
    else:
        if generator.spells(PUNCTUATION):
            return generator
        problem = f"its vocabulary lacks one of {PUNCTUATION}"
    raise UsageError(
        f"--base: cannot use {name!r} ({problem}). Give the name of a T5 model on the Hugging Face hub or,"
        " without a network, a folder that holds one."
    )


def _epoch(lessons: Sequence[Lesson], batch_tokens: int, rng: random.Random) -> list[list[Lesson]]:
    """Lessons of about one size go together, so that little is padding, but not always the same ones."""
    ordered = sorted(lessons, key=lambda lesson: lesson.size * rng.uniform(0.9, 1.1))
    groups = list(batches(ordered, lambda lesson: lesson.size, batch_tokens))
    rng.shuffle(groups)
    return groups


def _fit(
    generator: Generator,
    plan: Sequence[Sequence[list[Lesson]]],
    validate: Callable[[], float],
    report: Callable[[Progress], None],
) -> int:
    """Leaves the model as it stood when it last validated well, and gives the epoch of that."""
    model = generator.model
    # Frozen, so that words which the gold lacks can still be copied. They are also a third of the work.
    for table in (model.get_input_embeddings(), model.get_output_embeddings()):
        table.requires_grad_(False)
    learnt = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    optimizer = torch.optim.AdamW(learnt.values(), betas=(0.9, 0.98), fused=True)
    steps = [(epoch, group) for epoch, groups in enumerate(plan, 1) for group in groups]
    scores: list[float] = []
    for step, (epoch, group) in enumerate(steps, 1):
        done = step / len(steps)
        share = share_of_peak((step - 1) / len(steps), done)
        optimizer.param_groups[0]["lr"] = share * _RATE_TIMES_WIDTH / model.config.d_model
        _loss(generator, group).backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(learnt.values(), 1.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        if int(done * _CHECKS) <= len(scores):
            report(Progress(done, epoch))
            continue
        model.eval()
        scores.append(validate())
        report(Progress(done, epoch, scores[-1]))
        if scores[-1] >= max(scores) - _WORTH_GOING_BACK:
            kept = {name: weight.detach().to("cpu", copy=True) for name, weight in learnt.items()}
            kept_epoch = epoch
    model.load_state_dict(kept, strict=False)
    return kept_epoch


def _loss(generator: Generator, group: Sequence[Lesson]) -> Tensor:
    prompts, answers = zip(*group, strict=True)
    with torch.autocast(DEVICE.type, torch.bfloat16, enabled=has_bfloat16(DEVICE)):
        run = generator.model.train()(
            **generator.inputs(prompts), labels=padded(answers, _NO_LOSS), use_cache=False
        )
    loss: Tensor = run.loss
    return loss
