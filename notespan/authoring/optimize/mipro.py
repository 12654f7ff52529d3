"""A joint search over definitions and examples, by DSPy's MIPROv2.

DSPy proposes and chooses, and that is all. Each of its predictors stands for one definition, and our own
extractor and scorers run the guideline that they add up to. Its requests go to our critic, not to a model of
its own, so it caches nothing and connects nowhere.
"""

import io
import logging
import os
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from itertools import islice
from typing import Any, TypeVar

from notespan.authoring.optimize.critic import IN_GENERAL, Rewrite
from notespan.authoring.optimize.runner import f1
from notespan.authoring.optimize.search import Search, Trial, most_blamed
from notespan.authoring.optimize.targets import Target, redefined
from notespan.tasks import task_for
from notespan.tasks.mistakes import LabelledNote, ModelMistake, clipped

os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # or a price list may be fetched
import dspy

T = TypeVar("T")

_MOST_DEFINITIONS = 4
_CANDIDATES = 4
_SAMPLE = 16
_NOTES_PER_SUMMARY = 8
_GOOD_DEMO = 0.5
_TEMPERATURE = 0.7
_INPUTS = ("number", "note")
_NO_PROPOSAL = "(none)"
_PROPOSING = (
    "The instruction is one definition in a guideline for reading clinical notes. Give only the definition,"
    " in at most 100 words: what counts, what does not, and which words to give."
)


class _Stop(BaseException):
    """Carries an error out through DSPy, which would log any `Exception` with its notes, and go on."""


def search_jointly(search: Search, trials: int, shots: int, examples: Sequence[LabelledNote]) -> None:
    """`examples` are the notes that may be chosen."""
    original = search.best
    found = search.mistakes(search.split.train[:_SAMPLE])
    if not (targets := most_blamed(found, _MOST_DEFINITIONS)):
        return
    showable = (case for case in examples if task_for(original).can_be_shown(case.gold))
    # An example with nothing of what is scored teaches nothing of it.
    sample = list(islice(filter(search.critic.labels_of, showable), _SAMPLE))
    blamed = {target: found[target] for target in targets}
    bridge = _Bridge(search, blamed, sample or search.split.train[:_SAMPLE], shots if sample else 0)
    try:
        bridge.compile(trials)
    except _Stop as stop:
        raise stop.args[0] from None
    if search.best.example_ids != original.example_ids:
        # Examples lengthen every prompt for good, so they must earn their place.
        without = redefined(search.best, {}, original.example_ids)
        match = search.match(without, search.split.held_out)
        if match.candidate >= match.best:
            search.best = without
            search.record(Trial("The examples", False, f"without them {match.on('held-out notes')}"))


class _Program(dspy.Module):  # type: ignore[misc]
    """DSPy copies this freely. A function is not copied, so `run` leads every copy to the one search."""

    def __init__(self, instructions: Sequence[str], run: Callable[..., Any]) -> None:
        super().__init__()
        self.parts = [dspy.Predict(dspy.Signature("note -> answer", text)) for text in instructions]
        self.run = run

    def forward(self, number: int | None, note: str) -> Any:
        return self.run(self.parts, number)


class _Bridge:
    def __init__(
        self,
        search: Search,
        blamed: Mapping[Target, list[ModelMistake]],
        sample: list[LabelledNote],
        shots: int,
    ) -> None:
        self._search = search
        self._original = search.best
        self._targets = list(blamed)
        self._sample = sample
        self._shots = shots
        self._seeds = [
            f"Definition of {target.about}: {' '.join(target.definition(search.best).split())}".strip()
            for target in blamed
        ]
        self._mistakes = dict(zip(self._seeds, blamed.values(), strict=True))
        self._proposed_for: set[str] = set()
        self._rewrites: dict[tuple[Target, str], Rewrite] = {}
        self._scores: dict[str, float] = {}
        self._streams = sys.stdout, sys.stderr

    def compile(self, trials: int) -> None:
        for case in self._sample:
            self._search.critic.guard.show(case.patient_texts)
        notes = [
            dspy.Example(number=n, note=clipped(case.text), answer=self._answer(case)).with_inputs(*_INPUTS)
            for n, case in enumerate(self._sample)
        ]
        # One item stands for all held-out notes, so that DSPy climbs our micro F1 and not a mean over notes.
        held_out = dspy.Example(number=None, note="").with_inputs(*_INPUTS)
        dspy.configure_cache(enable_disk_cache=False, enable_memory_cache=False)
        unused = dspy.BaseLM("notespan", cache=False)
        with _silenced(), dspy.context(adapter=self._ours(self._propose), lm=unused, disable_history=True):
            optimizer = dspy.MIPROv2(
                lambda example, prediction, trace=None: prediction.score,
                auto=None,
                num_candidates=_CANDIDATES,
                max_bootstrapped_demos=self._shots,
                max_labeled_demos=self._shots,
                metric_threshold=_GOOD_DEMO,
                init_temperature=_TEMPERATURE,
                num_threads=1,
                track_stats=False,
            )
            optimizer.compile(
                _Program(self._seeds, self._ours(self._run)),
                trainset=notes,
                valset=[held_out],
                num_trials=trials,
                minibatch=False,
                program_aware_proposer=False,
                view_data_batch_size=_NOTES_PER_SUMMARY,
            )

    def _ours(self, function: Callable[..., T]) -> Callable[..., T]:
        """A function for DSPy to call, which may show progress and whose errors end the search."""

        def call(*arguments: Any, **keywords: Any) -> T:
            try:
                with redirect_stdout(self._streams[0]), redirect_stderr(self._streams[1]):
                    return function(*arguments, **keywords)
            except Exception as error:
                raise _Stop(error) from None

        return call

    def _propose(self, lm: Any, signature: Any, inputs: dict[str, Any], **_: Any) -> list[dict[str, str]]:
        """In the place of DSPy's adapter, which would ask its own model."""
        (key,) = signature.output_fields
        seed = inputs.get("basic_instruction", "")
        if seed and seed not in self._proposed_for:  # DSPy throws the first proposal away, for the original
            self._proposed_for.add(seed)
            return [{key: _NO_PROPOSAL}]
        self._search.require(2 * len(self._search.split.held_out), calls=1)
        self._search.on_step("Proposing a definition." if seed else "Summing up the training notes.")
        given = [f"{name}: {inputs[name]}" for name in signature.input_fields if inputs.get(name)]
        if mistakes := self._mistakes.get(seed):  # DSPy shows only what went well
            given.append(self._search.critic.listed(mistakes))
        written = self._search.critic.write(
            key,
            " ".join(filter(None, [signature.instructions, seed and _PROPOSING, IN_GENERAL])),
            "\n\n".join(given),
            len(seed),
            sample=lm.kwargs.get("rollout_id") or 0,
            temperature=lm.kwargs.get("temperature"),
        )
        return [{key: written.text or _NO_PROPOSAL}]

    def _run(self, predictors: Sequence[Any], number: int | None) -> Any:
        if number is None:
            return dspy.Prediction(score=self._score(predictors))
        # DSPy is looking for notes that go well. The original guideline tells that at no further cost.
        case = self._sample[number]
        demo = {"number": number, "note": clipped(case.text)}, dspy.Prediction(answer=self._answer(case))
        dspy.settings.trace.extend((predictor, *demo) for predictor in predictors)
        return dspy.Prediction(score=f1(self._search.run(self._original, [case])))

    def _score(self, predictors: Sequence[Any]) -> float:
        changes = {}
        for target, seed, predictor in zip(self._targets, self._seeds, predictors, strict=True):
            proposal = predictor.signature.instructions
            if proposal not in (seed, _NO_PROPOSAL) and (text := self._vetted(target, proposal)):
                changes[target] = text
        # A prompt has one set of examples, so only the first predictor's count.
        ids = [self._sample[demo.number].gold.id for demo in predictors[0].demos]
        candidate, search = redefined(self._original, changes, ids or None), self._search
        if candidate.fingerprint == self._original.fingerprint:
            return f1(search.run(candidate, search.split.held_out))
        if candidate.fingerprint not in self._scores:
            subject = ", ".join([*(target.name for target in changes), *["examples"] * bool(ids)])
            self._scores[candidate.fingerprint] = search.challenge(subject, candidate).candidate
        return self._scores[candidate.fingerprint]

    def _vetted(self, target: Target, proposal: str) -> str:
        if (target, proposal) not in self._rewrites:
            rewrite = self._search.critic.vetted(Rewrite(proposal.strip()), target.definition(self._original))
            self._rewrites[target, proposal] = rewrite
            if rewrite.objection:
                self._search.record(Trial(target.name, False, rewrite.objection))
        return self._rewrites[target, proposal].text

    def _answer(self, case: LabelledNote) -> str:
        return self._search.critic.labels_of(case) or "no events"


@contextmanager
def _silenced() -> Iterator[None]:
    """DSPy prints and logs what it proposes before we have checked it for quotes."""
    logger = logging.getLogger("dspy")
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()), warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="dspy|optuna")
            yield
    finally:
        logger.setLevel(level)
