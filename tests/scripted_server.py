"""An OpenAI-compatible server on loopback whose answers the test decides."""

import json
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Http:
    """A whole response. A script may return a dict in its place, as the content of a good completion."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


DROP = object()
"""A script may return this, to close the connection without a word."""


def completion(content, finish_reason="stop", refusal=None, **usage):
    text = content if content is None or isinstance(content, str) else json.dumps(content)
    message = {"role": "assistant", "content": text, "refusal": refusal}
    return Http(
        {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}], "usage": usage}
    )


def error(status, code=None, message="", **headers):
    return Http({"error": {"code": code, "message": message}}, status, headers)


def listed(**by_type):
    """A one-step reply. Each event is its trigger and any arguments."""
    events = [(name, event) for name, own in by_type.items() for event in own]
    return {"events": [{"trigger": event["trigger"], "type": name, **event} for name, event in events]}


def claimed(trigger, cue=None, status=None, **others):
    """An event for `listed`. Each other argument is a quote, under NAME or NAME__LABEL."""
    quoted = [(cue, f"status={status}")] if status else []
    quoted += [(quote, tag.replace("__", "=")) for tag, quote in others.items()]
    return {"trigger": trigger, "arguments": [{"quote": quote, "is": tag} for quote, tag in quoted]}


def empty_lists(request):
    return {key: [] for key in request["response_format"]["json_schema"]["schema"]["properties"]}


def question(request):
    return request["messages"][-1]["content"]


class ScriptedServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, handler=None):
        super().__init__(("127.0.0.1", 0), handler or Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.options = {"model": "scripted", "base_url": self.url}
        self.arguments = ["--model", "scripted", "--base-url", self.url]
        self.requests = []
        self.calls = []  # each request's path and headers
        self.script = empty_lists
        self.pages = {}  # by path, what a GET is answered with
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, address):
        if not isinstance(sys.exception(), ConnectionError):  # a client that was killed, or gave up
            super().handle_error(request, address)

    def replies(self, *replies):
        """Answer with these in turn, and with the last from then on."""
        queue = list(replies)
        self.script = lambda request: queue.pop(0) if len(queue) > 1 else queue[0]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.calls.append((self.path, self.headers))
        self.answer(self.server.script(request))

    def do_GET(self):
        self.answer(self.server.pages.get(self.path) or error(404))

    def answer(self, reply):
        if reply is DROP:
            self.close_connection = True
            return
        reply = reply if isinstance(reply, Http) else completion(reply)
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(body),
            **reply.headers,
        }.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
