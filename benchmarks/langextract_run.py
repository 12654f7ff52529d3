"""langextract over the notes of a JSONL file, for `runs.py`. It needs langextract and openai."""

import json
import sys
from pathlib import Path

import langextract as lx
from langextract.providers.openai import OpenAILanguageModel

source, base_url, concurrency = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
example = lx.data.ExampleData(
    text="Never used tobacco.",
    extractions=[lx.data.Extraction("Tobacco", "tobacco", attributes={"status": "none"})],
)
with source.open(encoding="utf-8") as lines:
    documents = lx.extract(
        [lx.data.Document(note["text"], document_id=note["id"]) for note in map(json.loads, lines)],
        prompt_description="List the social determinants of health.",
        examples=[example],
        model=OpenAILanguageModel("loopback", api_key="none", base_url=base_url, max_workers=concurrency),
        use_schema_constraints=False,
        max_workers=concurrency,
        batch_length=concurrency,
        fetch_urls=False,
        show_progress=False,
    )
    print(sum(any(found.char_interval for found in document.extractions) for document in documents))
