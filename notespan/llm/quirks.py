"""How servers and models differ, as data. To serve another one, add a row."""

import re
from typing import Literal, NamedTuple

Meaning = Literal[
    "filtered", "thought_too_long", "limit_too_high", "too_long", "queue_full", "no_money", "no_model"
]

COMPLAINTS: dict[Meaning, tuple[str, ...]] = {
    "filtered": ("content_filter", "content_policy_violation"),
    "thought_too_long": ("max_tokens or model output limit was reached",),  # OpenAI and Azure
    "limit_too_high": (
        "cannot be greater than max_model_len",  # vLLM
        r"max_(completion_)?tokens is too large: \d+\. this model supports",  # OpenAI
    ),
    "too_long": (
        "context_length_exceeded|string_above_max_length|request too large",  # OpenAI and Azure
        "maximum (context|model) length|max_(completion_)?tokens.{0,30} is too large",  # vLLM
        "exceeds the available context size|exceed_context_size",  # llama.cpp
        "longer than the context length",  # Ollama
        "(prompt|input) is too long|exceeds the maximum number of tokens",  # Bedrock and Gemini
    ),
    "queue_full": ("token_limit_exceeded",),  # Azure as a batch is created, and OpenAI later
    "no_money": (
        "insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_exceeded|billing_hard_limit_reached",
    ),
    "no_model": ("model_not_found|deploymentnotfound|invalid model|unknown model",),
}
"""What an error means, by patterns for its text in lower case. The first meaning that fits holds."""

ABOUT_THE_LIMIT = re.compile("max_(completion_)?tokens|in the completion|output tokens")
"""In a complaint of length, this says that the room asked for the reply was counted too."""

UNKNOWN = "unrecogni[sz]ed|unknown|unexpected|extra inputs"
OBJECTION = (
    f"{UNKNOWN}|unsupported|not support|not permitted|not allowed|invalid[ _](?!req)|unavailable|must be"
    "|deprecated"
)

Change = dict[str, bool | str]
"""New values for fields of a `Dialect`."""


class Parameter(NamedTuple):
    """One that a server may object to."""

    names: tuple[str, ...]
    """Patterns, all of which the complaint has."""
    change: Change | None = None
    """What gets round it."""
    option: str | None = None
    """If the user set this, nothing is changed."""
    advice: str | None = None
    """For when nothing gets round it."""
    objection: str = OBJECTION


_OR_ANOTHER = "Leave it out, or choose another"
PARAMETERS = (
    Parameter(("temperature",), {"temperature": False}, "temperature", f"--temperature. {_OR_ANOTHER}"),
    Parameter(("reasoning_effort",), advice=f"--reasoning-effort. {_OR_ANOTHER}"),
    Parameter(("seed",), advice="--seed. Leave it out"),
    Parameter(
        ("prompt_cache_(options|breakpoint)",),
        {"cache_marks": False},
        "cache_marks",
        "--cache-marks. Leave it out",
    ),
    Parameter(("prompt_cache_key",), {"cache_key": False}),
    Parameter(("max_tokens", "max_completion_tokens"), {"limit_name": "max_completion_tokens"}),
    Parameter(("max_completion_tokens",), {"limit_name": "max_tokens"}),
    # Gemini. A server that has never heard of `store` is not one that stores unless it is told not to.
    Parameter(("store",), {"store": False}, objection=UNKNOWN),
    Parameter(("store",), advice="`store: false`, which requests carry so that notes are not kept"),
    Parameter(
        ("response_format|json_schema",),
        advice="strict structured output. Add --instructor json (or tools, or md-json)",
    ),
    Parameter(("tool_choice|support tools",), advice="tool calls. Use --instructor json or md-json"),
)

BY_MODEL: dict[str, Change] = {
    # OpenAI's reasoning models refuse a temperature, and the open ones repeat themselves endlessly at 0.
    r"^o\d|^gpt-[5-9]|gpt-oss|qwen-?3|qwq|deepseek-r|gemini-[3-9]|think|reason": {"reasons": True},
    r"^gpt-(5\.([6-9]|\d\d)|[6-9](?!\d))": {"cache_marks": True, "cache_key": True},
}
BY_URL: dict[str, Change] = {
    r":11434/": {"limit_name": "max_tokens"},  # Ollama ignores the newer name
    r"//generativelanguage\.googleapis\.com/": {"store": False},
}
"""First guesses, by patterns for the model's name in lower case and for the URL. Responses correct them."""

BY_FINGERPRINT: dict[str, Change] = {"fp_ollama": {"limit_name": "max_tokens"}}

THOUGHT_FIELDS = ("reasoning_content", "reasoning")
"""Where a message has its reasoning. Some of vLLM's parsers put the answer there, and leave no content."""

THOUGHT_TAGS = ("think", "reasoning")
"""Around reasoning that stands before the answer, as from Qwen3, and from gpt-oss on Bedrock."""

WINDOWS = frozenset(2**power - less for power in range(11, 19) for less in (0, 1))
"""Ollama cuts a long prompt silently, and reports the size of its window as the tokens that it read."""
