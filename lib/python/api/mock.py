"""Stands in for the API on loopback. It records each request and answers as a test tells it to."""

import json
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl

CREDENTIALS = ("TOKEN", "USER", "PASSWORD", "HEADERS", "CLIENT_ID", "LOGIN_FILE")


@dataclass
class RecordedRequest:
    method: str
    url: str
    """The path and the query."""
    headers: dict[str, str]
    body: bytes


@dataclass
class MockReply:
    body: object = None
    """Sent as JSON, unless it is bytes, or a text with a `content-type` among the headers."""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


Answer = MockReply | Callable[[RecordedRequest], MockReply]


def _matches(pattern: str, url: str) -> bool:
    (wanted, _, wanted_query), (path, _, query) = pattern.partition("?"), url.partition("?")
    any_segment = "[^/]*".join(map(re.escape, re.split(r"\{[^/]*\}", wanted)))
    has_query = set(parse_qsl(wanted_query)) <= set(parse_qsl(query))
    return has_query and re.fullmatch(any_segment, path) is not None


class MockApi(HTTPServer):
    def __init__(self, prefix: str) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self._routes: list[tuple[str, str, Answer]] = []
        self.requests: list[RecordedRequest] = []
        self.status = 200
        self.body: object = {}
        """What a request gets that no `on` matches: 200 with `{}`, or 404 once there is an `on`."""
        self.env = {f"{prefix}_{name}": "" for name in CREDENTIALS} | {
            f"{prefix}_URL": f"http://127.0.0.1:{self.server_port}",
            "no_proxy": "127.0.0.1",
        }
        """Points a server at the mock, and clears any real credentials."""

    def on(self, method: str, path: str, answer: Answer) -> None:
        """Answers a method and path, such as `GET /books/{id}`.

        A query in the path must be part of the request's. Of several that match, the last wins.
        """
        self._routes.insert(0, (method, path, answer))

    def answer_to(self, request: RecordedRequest) -> MockReply:
        for method, path, answer in self._routes:
            if method == request.method and _matches(path, request.url):
                return answer(request) if callable(answer) else answer
        if self._routes and (self.status, self.body) == (200, {}):
            message = f"The mock has no answer to {request.method} {request.url}"
            return MockReply({"message": message}, 404)
        return MockReply(self.body, self.status)


class _Handler(BaseHTTPRequestHandler):
    server: MockApi

    def answer(self) -> None:
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        received = {name.lower(): value for name, value in self.headers.items()}
        request = RecordedRequest(self.command, self.path, received, sent)
        self.server.requests.append(request)

        reply = self.server.answer_to(request)
        headers = {name.lower(): value for name, value in reply.headers.items()}
        self.send_response_only(reply.status)
        for name, value in ({"content-type": "application/json"} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        if isinstance(reply.body, bytes):
            self.wfile.write(reply.body)
        elif isinstance(reply.body, str) and "content-type" in headers:
            self.wfile.write(reply.body.encode())
        elif reply.body is not None:
            self.wfile.write(json.dumps(reply.body).encode())

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = answer


@contextmanager
def start_mock_api(prefix: str = "MCP_API") -> Iterator[MockApi]:
    """`prefix` is how the names of the API's variables start."""
    with MockApi(prefix) as api:
        threading.Thread(target=api.serve_forever, kwargs={"poll_interval": 0.02}).start()
        try:
            yield api
        finally:
            api.shutdown()
