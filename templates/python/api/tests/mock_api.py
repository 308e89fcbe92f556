"""Stands in for the API on loopback. It records each request and answers as a test tells it to."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer


@dataclass
class RecordedRequest:
    method: str
    url: str
    """The path and the query."""
    headers: dict[str, str]
    body: bytes


class MockApi(HTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests: list[RecordedRequest] = []
        self.status = 200
        self.body: object = {}
        """What every request gets, with that status. A test may replace both."""
        self.env = {
            "MCP_API_URL": f"http://127.0.0.1:{self.server_port}",
            "MCP_API_TOKEN": "",
            "MCP_API_USER": "",
            "MCP_API_PASSWORD": "",
            "MCP_API_HEADERS": "",
            "no_proxy": "127.0.0.1",
        }
        """Points a server at the mock, and clears any real credentials."""


class _Handler(BaseHTTPRequestHandler):
    server: MockApi

    def answer(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.requests.append(RecordedRequest(self.command, self.path, headers, body))

        self.send_response_only(self.server.status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(self.server.body).encode())

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = answer


@contextmanager
def start_mock_api() -> Iterator[MockApi]:
    with MockApi() as api:
        threading.Thread(target=api.serve_forever, kwargs={"poll_interval": 0.02}).start()
        try:
            yield api
        finally:
            api.shutdown()
