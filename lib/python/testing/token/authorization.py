"""What a server with a shared token must let in, and keep out."""

from ..http import guards
from ..http.client import HttpCase, NotStarted, bearer, rpc

LIST = rpc("tools/list")
TOKEN = "a-token-for-tests-that-is-long-enough"


class Guards(guards.Guards):
    def authorize(self) -> tuple[dict[str, str], str]:
        return {"MCP_TOKEN": TOKEN}, TOKEN


class _Token(HttpCase):
    def test_only_the_token_opens_the_server(self) -> None:
        server = self.start({"MCP_TOKEN": TOKEN})
        self.assertEqual(server.post(LIST, bearer(TOKEN)).status_code, 200)
        for credentials in ({}, bearer(TOKEN[:-1]), bearer(f"{TOKEN}2")):
            reply = server.post(LIST, credentials)
            self.assertEqual(reply.status_code, 401)
            self.assertRegex(reply.headers["www-authenticate"], "^Bearer ")


class TokenRequired(_Token):
    def test_without_a_token_it_does_not_serve_http(self) -> None:
        with self.assertRaisesRegex(NotStarted, "Set MCP_TOKEN"):
            self.start({"MCP_TOKEN": " "})


class TokenBeyondLoopback(_Token):
    def test_without_a_token_it_serves_this_machine_alone(self) -> None:
        self.assertEqual(self.start({}).post(LIST).status_code, 200)
        with self.assertRaisesRegex(NotStarted, "Set MCP_TOKEN"):
            # An address reserved for examples, so that not even a broken guard could open a port.
            self.start({}, "--bind", "192.0.2.1")
        with self.assertRaisesRegex(NotStarted, "Set MCP_TOKEN"):
            self.start({"MCP_PUBLIC_URL": "https://example.com"})
