"""An OpenAI-compatible endpoint on loopback, whose replies a test gives."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.asked.append((self.headers["authorization"], body))
        status, message = self.server.reply(body)
        data = json.dumps({"choices": [{"message": message}]} if status == 200 else {"error": message}, default=str)
        data = message if isinstance(message, bytes) else data.encode()
        self.send_response(status)
        for header in {"content-type": "application/json", "content-length": len(data), "retry-after-ms": 1}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@contextmanager
def serving(reply):
    """`reply` takes a request's body, and gives a status with a message, or with a whole body as bytes."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.asked, server.reply, server.url = [], reply, f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


def calling(name, **arguments):
    call = {"id": "1", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return 200, {"tool_calls": [call]}


def ended(reason, **message):
    return 200, json.dumps({"choices": [{"message": message, "finish_reason": reason}]}).encode()


FAILURES = [
    ended("length", content="I will"),
    ended("content_filter", content=""),
    ended("stop", refusal="No."),
    ended("stop", content='{"name": "timer", "arguments": {"minutes": 9}}'),
    ended("stop", content="timer(minutes=9)"),
    (200, b'{"choices": [{"mess'),
    (200, b'{"choices": [{"message": null}]}'),
    calling("timer", minutes="ever"),
    calling("nap"),
]
