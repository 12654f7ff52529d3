"""What stands in for the models that the manual names."""

import json
import re
import string
from types import SimpleNamespace

import pytest

import notespan
from notespan.extractors.events.examples import as_shown
from notespan.schemas.event_reply import EventReplyFormat
from tests.answers import cases
from tests.authoring.draft.replies import events, item, overview
from tests.authoring.optimize import falls
from tests.docs.stock import EXAMPLES, NOTES
from tests.runs.test_batch import BatchApi
from tests.scripted_server import Handler, question

QUOTES = ("Left breast", "smoking", "Smoking", "shelter", "Allergies", "fall")


def any_reply(request):
    """Fits any schema. It fills every field with a quote if the request has one of ours, or else is empty."""
    schema = request["response_format"]["json_schema"]["schema"]
    quote = next((it for it in QUOTES if it in question(request)), "")

    def fill(node):
        if "$ref" in node:
            return fill(schema["$defs"][node["$ref"].rpartition("/")[2]])
        if "anyOf" in node:
            return fill(node["anyOf"][0 if quote else -1])
        if "enum" in node:
            return node["enum"][0]
        if "properties" in node:
            return {name: fill(child) for name, child in node["properties"].items()}
        if "items" in node:
            return [fill(node["items"])] if quote else []
        kind = node["type"] if isinstance(node["type"], str) else node["type"][0 if quote else -1]
        return {"string": quote or "Nothing.", "boolean": False, "null": None}.get(kind, 1)

    if quote and schema["properties"].keys() == {"arguments"}:
        return {"arguments": [{"quote": quote, "is": tag} for tag in first_labels(schema)]}
    return fill(schema)


def first_labels(schema):
    """One label for each argument that the second of two steps asks about, since some are required."""
    tags = re.findall(r'"((\w+)=[^"]+)"', json.dumps(schema))
    return {argument: tag for tag, argument in reversed(tags)}.values()


def drafted(request):
    is_overview = "kind" in request["response_format"]["json_schema"]["schema"]["properties"]
    return overview() if is_overview else events([item("Fall", "fall")])


SCRIPTS = {"ask": cases.script(), "draft": drafted, "optimize": falls.script(falls.BETTER)}
"""By command or function, for the examples that show what a model's work leads to."""


def drug_effects(request):
    """The gold's own answer."""
    guideline = notespan.load_guideline(EXAMPLES / "drug-effects/guideline.yaml")
    shown = (as_shown(it, guideline) for it in notespan.read_gold(EXAMPLES / "drug-effects/gold", guideline))
    note = next(it for it in shown if it.text in question(request))
    return EventReplyFormat(guideline).answer(note.answer.events, note.text, note.answer.links)


def script_for(example):
    if "examples/drug-effects" in example:
        return drug_effects
    return next((it for name, it in SCRIPTS.items() if re.search(rf"notespan.{name}\b", example)), any_reply)


class ChatAndBatches(BatchApi):
    def do_POST(self):
        return (Handler if self.path.endswith("/completions") else BatchApi).do_POST(self)

    def do_GET(self):
        return (Handler if self.path.endswith("/props") else BatchApi).do_GET(self)


def say_nothing(generator, prompts, max_tokens):
    """In place of a T5's answers. An untrained one never stops, which takes minutes."""
    return [(prompt, SimpleNamespace(text="not mentioned", finished=True)) for prompt in prompts]


def tiny_base(t5):
    """The folder of an untrained model of a few thousand weights."""
    transformers = pytest.importorskip("transformers")
    transformers.set_seed(0)
    words = sorted({*" ".join(NOTES).split(), *string.ascii_letters, *string.digits, *string.punctuation})
    if t5:
        pieces = ["<pad>", "</s>", "<unk>", "▁", *words]
        tokenizer = transformers.T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=0)
        sizes = {"d_model": 8, "d_kv": 8, "d_ff": 8, "num_layers": 1, "num_heads": 1}
        config = transformers.T5Config(vocab_size=len(tokenizer), decoder_start_token_id=0, **sizes)
        network = transformers.T5ForConditionalGeneration(config)
    else:
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
        tokenizer = transformers.BertTokenizer({piece: n for n, piece in enumerate(pieces)})
        sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
        network = transformers.BertModel(transformers.BertConfig(vocab_size=len(tokenizer), **sizes))
    folder = "tiny-t5" if t5 else "tiny-bert"
    for part in (tokenizer, network):
        part.save_pretrained(folder)
    return folder
