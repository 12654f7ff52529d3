"""Shares requests out among endpoints that each answer a request only one way, or remember what they saw.

    python benchmarks/router.py PORT URL URL URL

With `--seed 0 --votes 3`, each sample goes to a URL of its own. With `--critic critic`, the requests of
`optimize` that show gold go to the last URL, and the others to the first.
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import ProxyHandler, Request, build_opener

PORT, *URLS = sys.argv[1:]


class Router(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        asked = json.loads(body)
        url = URLS[-1 if asked["model"] == "critic" else asked.get("seed", 0) % len(URLS)]
        request = Request(f"{url}/chat/completions", body, {"Content-Type": "application/json"})
        with build_opener(ProxyHandler({})).open(request) as response:
            answer = response.read()
        self.send_response(200)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_: object) -> None:
        pass


if __name__ == "__main__":
    ThreadingHTTPServer.request_queue_size = 256
    ThreadingHTTPServer(("127.0.0.1", int(PORT)), Router).serve_forever()
