"""The tokens that a note costs going in, with the schema, on the UW `dev` sections. Needs tiktoken.

python benchmarks/request_size.py [SCHEMA ...]
"""

import json
import subprocess
import sys
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import tiktoken

DEV = Path(__file__).parent.parent.parent / "shared/data/uw-social-history/dev"
AROUND_A_MESSAGE = 4


def main(*schemas: str) -> None:
    encode = tiktoken.get_encoding("o200k_base").encode
    for schema in schemas or ("sdoh-n2c2", "sdoh"):
        with TemporaryDirectory() as folder:
            job = ["--schema", schema, DEV, "--model", "any", "-o", Path(folder, "out.jsonl")]
            command = [sys.executable, "-m", "notespan", "batch", "prepare", *job]
            file = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
            bodies = [json.loads(line)["body"] for line in Path(file).read_text().splitlines()]
        form = bodies[0]["response_format"]["json_schema"]["schema"]
        shape = len(encode(json.dumps(form, separators=(",", ":"))))
        messages = fmean(
            sum(len(encode(it["content"])) + AROUND_A_MESSAGE for it in body["messages"]) for body in bodies
        )
        print(f"{schema:10} {messages + shape:,.0f} tokens, of which the schema is {shape}")


if __name__ == "__main__":
    main(*sys.argv[1:])
