"""`notespan train --method t5`: from gold to a fine-tuned generator's folder."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import torch
import transformers
from torch import Tensor, nn

from notespan.errors import InputError, UsageError, warn
from notespan.extractors.events.examples import Labelled, is_complete, short_examples
from notespan.extractors.events.strategies import Topic
from notespan.extractors.local.folder import SCORES, TOKENIZER
from notespan.extractors.local.language import languages_of
from notespan.extractors.t5.extractor import T5Extractor, T5Reader
from notespan.extractors.t5.folder import PARTS, T5Card, T5Settings
from notespan.extractors.t5.formats import PUNCTUATION, T5Format
from notespan.extractors.t5.network import DEVICE, Generator, batches, load_model, padded
from notespan.files import content_digest, make_folder
from notespan.guidelines import EventGuideline
from notespan.learning import workflow
from notespan.learning.calibration import merit
from notespan.learning.loop import Progress, share_of_peak
from notespan.learning.losses import has_bfloat16
from notespan.model import Event, Result, Span
from notespan.options import Strategy
from notespan.scoring import Report, score
from notespan.text import sentences

_SHORTEST_PASSAGE, _LONGEST_PASSAGE = 200, 600
"""In characters. A small model loses its place in a longer answer, and attention grows with the square."""
_TOKEN_BUDGET, _FEWEST_EPOCHS, _MOST_EPOCHS = 400_000, 3, 20
_STEPS = 1000
_RATE_TIMES_WIDTH = 0.35
"""A wider model needs a lower rate: 7e-4 for flan-t5-small, and half of that for -large."""
_CHECKS = 4
_WORTH_GOING_BACK = 0.02
_NO_LOSS = -100


class Lesson(NamedTuple):
    prompt: list[int]
    answer: list[int]

    @property
    def size(self) -> int:
        return len(self.prompt) + len(self.answer)


def make_lessons(
    guideline: EventGuideline, gold: Sequence[Result], strategy: Strategy, generator: Generator
) -> tuple[list[Lesson], T5Settings]:
    examples = list(short_examples(gold, guideline, _LONGEST_PASSAGE))
    _check_labels(guideline, [event for example in examples for event in example.answer.events])
    wording = T5Format(guideline, generator.spells)
    lessons = [
        Lesson(generator.encode(prompt), generator.encode(answer))
        for example in examples
        for topic, events in _topics(guideline, example, strategy)
        for prompt, answer in zip(wording.prompts(topic), wording.write(topic, events), strict=True)
    ]
    if not lessons:
        raise InputError("every note of the gold has an event that lacks a required label. Add the labels.")
    return lessons, T5Settings(
        strategy=strategy,
        # A model reads badly what is longer than all that it was taught.
        chunk_size=max(_SHORTEST_PASSAGE, *(len(example.text) for example in examples)),
        max_tokens=max(len(lesson.answer) for lesson in lessons) * 3 // 2 + 16,
    )


def _check_labels(guideline: EventGuideline, events: Sequence[Event]) -> None:
    if incomplete := sum(not is_complete(event, guideline) for event in events):
        message = f"gold events lack a required label ({incomplete}). Answers that need it are not taught."
        warn(message)


def _topics(
    guideline: EventGuideline, example: Labelled, strategy: Strategy
) -> Iterator[tuple[Topic, list[Event]]]:
    """Each question that the gold can answer, with the events that it is about."""
    events = sorted(example.answer.events, key=lambda event: event.trigger.start)
    if strategy == "one-step":
        if all(is_complete(event, guideline) for event in events):
            yield Topic(example.text), events
        return
    for name in guideline.events:
        of_type = [event for event in events if event.type == name]
        yield Topic(example.text, name), of_type
        counts = Counter(event.trigger.text for event in of_type)
        for event in of_type:
            if is_complete(event, guideline):
                context = _sentence(event.trigger, example) if counts[event.trigger.text] > 1 else []
                yield Topic(example.text, name, event.trigger.text, context), [event]


def _sentence(trigger: Span, example: Labelled) -> list[str]:
    """What tells two triggers of the same words apart."""
    return [example.text[a:b] for a, b in sentences(example.text) if a <= trigger.start < b]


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
    if guideline.has_links:
        raise UsageError(
            f"a T5 cannot learn relations or events as arguments, which {guideline.name} has. Leave out"
            " --method t5 to train a span model, which learns them."
        )
    taught, held, rng = workflow.begin(guideline, sources, dev, output, settings.seed, overwrite=overwrite)
    generator = _load(settings.encoder)
    lessons, habits = make_lessons(guideline, taught, strategy, generator)
    make_folder(output)

    tokens = sum(lesson.size for lesson in lessons)
    epochs = settings.epochs or min(max(_TOKEN_BUDGET // tokens, _FEWEST_EPOCHS), _MOST_EPOCHS)
    batch_tokens = min(max(tokens * epochs // _STEPS, 640), 4096)
    plan = [_epoch(lessons, batch_tokens, rng) for _ in range(epochs)]
    reader, notes = T5Reader(guideline, generator, habits), workflow.notes_of(held)
    epochs = _fit(generator, plan, lambda: merit(held, reader.read(notes)), report)

    record = asdict(settings) | {"epochs": epochs, "notes": len(taught)}
    with workflow.drafting(output, guideline, PARTS) as draft:
        generator.model.save_pretrained(draft)
        generator.tokenizer.save(str(draft / TOKENIZER), pretty=False)
        languages = languages_of(result.text or "" for result in taught)
        card = T5Card(fingerprint=content_digest(draft), languages=languages, training=record, **dict(habits))
        workflow.write_card(draft, card)
        scores = score(held, T5Extractor(guideline, draft, None).extract(notes))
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
