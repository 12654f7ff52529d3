"""A chat-completions server that costs next to nothing, in a process of its own, for the run benchmarks."""

import asyncio
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

QUOTED = "Quit smoking in 2015."
"""Each benchmark note holds this sentence, and each reply quotes it."""

_STATUS = {"quote": "Quit", "is": "status=past"}
_OURS = {"events": [{"trigger": "smoking", "type": "Tobacco", "arguments": [_STATUS]}]}
_THEIRS = {"extractions": [{"Tobacco": "smoking", "Tobacco_attributes": {"status": "past"}}]}


@contextmanager
def serving(delay: float) -> Iterator[str]:
    """The base URL of a server that takes `delay` seconds over each request."""
    with subprocess.Popen(
        [sys.executable, __file__, str(delay)], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            assert process.stdout
            yield f"http://127.0.0.1:{process.stdout.readline().strip()}/v1"
        finally:
            process.terminate()


def _response(content: object) -> bytes:
    usage = {"prompt_tokens": 4500, "completion_tokens": 30, "total_tokens": 4530}
    message = {"role": "assistant", "content": json.dumps(content)}
    body = json.dumps(
        {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}], "usage": usage}
    ).encode()
    return b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%b" % (
        len(body),
        body,
    )


async def _serve(delay: float) -> None:
    ours, theirs, nothing = _response(_OURS), _response(_THEIRS), _response({"extractions": []})

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while length := re.search(rb"(?i)content-length: (\d+)", await reader.readuntil(b"\r\n\r\n")):
                body = await reader.readexactly(int(length[1]))
                if delay:
                    await asyncio.sleep(delay)
                writer.write(
                    ours if b"extractions" not in body else theirs if QUOTED.encode() in body else nothing
                )
        writer.close()

    server = await asyncio.start_server(answer, "127.0.0.1", 0, backlog=512)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(_serve(float(sys.argv[1])))
