"""What stands between the network and the tools, apart from authorization."""

from abc import ABC, abstractmethod

from .client import HttpCase, bearer, rpc, web

LIST = rpc("tools/list")
RATE_LIMIT = 10


class Guards(HttpCase, ABC):
    @abstractmethod
    def authorize(self) -> tuple[dict[str, str], str]:
        """The server's variables for authorization, and a token that it then takes."""

    def setUp(self) -> None:
        settings, self.token = self.authorize()
        public = {"MCP_PUBLIC_URL": "https://mcp.example.com", "MCP_RATE_LIMIT": str(RATE_LIMIT)}
        self.server = self.start(settings | public)
        self.caller = bearer(self.token)

    def status(self, body: str, **headers: str) -> int:
        return self.server.post(body, self.caller | headers).status_code

    def test_both_eras_are_served_and_logged_without_arguments_or_token(self) -> None:
        self.assertIn("tools", self.server.post(LIST, self.caller).json()["result"])

        meta = {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        }
        call = rpc("tools/call", name="unknown", arguments={"text": "confidential"}, _meta=meta)
        routing = {"mcp-protocol-version": "2026-07-28", "mcp-method": "tools/call"}
        reply = self.server.post(call, self.caller | routing | {"mcp-name": "unknown"})
        self.assertIn("Unknown tool", reply.json()["error"]["message"])

        log = self.server.stop()
        self.assertIn("tools/call unknown", log)
        self.assertNotIn("confidential", log)
        self.assertNotIn(self.token, log)

    def test_foreign_names_batches_and_large_bodies_are_refused(self) -> None:
        own = {"host": "mcp.example.com", "origin": "https://mcp.example.com"}
        self.assertEqual(self.status(LIST, **own), 200)
        self.assertEqual(self.status(LIST, host="other.example"), 403)
        self.assertEqual(self.status(LIST, origin="https://other.example"), 403)
        self.assertEqual(self.status(f"[{LIST}]"), 400)
        self.assertEqual(self.status(LIST.ljust(4 * 1024 * 1024 + 1)), 413)

    def test_the_rate_limit_holds_for_all_but_the_health_route(self) -> None:
        for _ in range(RATE_LIMIT):
            self.assertEqual(self.status(rpc("ping")), 200)
        reply = self.server.post(LIST, self.caller)
        self.assertEqual(reply.status_code, 429)
        self.assertGreater(int(reply.headers["retry-after"]), 0)
        self.assertEqual(web.get(self.server.url.replace("/mcp", "/health")).status_code, 200)
