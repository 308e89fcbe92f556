"""What a server behind OAuth must let in, and keep out."""

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from ..http import guards
from ..http.client import HttpCase, HttpServer, NotStarted, bearer, rpc, start_http, web
from .issuer import Issuer, start_issuer

LIST = rpc("tools/list")


class Guards(guards.Guards):
    def authorize(self) -> tuple[dict[str, str], str]:
        issuer = self.enterContext(start_issuer())
        return issuer.env, issuer.sign()


class OAuth(HttpCase):
    issuer: Issuer
    server: HttpServer

    @classmethod
    def setUpClass(cls) -> None:
        cls.issuer = cls.enterClassContext(start_issuer())
        cls.server = cls.enterClassContext(start_http(cls.scratch, cls.issuer.env))

    def status(self, body: str, token: str) -> int:
        return self.server.post(body, bearer(token)).status_code

    def test_without_an_issuer_it_does_not_serve_http(self) -> None:
        with self.assertRaisesRegex(NotStarted, "Set MCP_OAUTH_ISSUER"):
            self.start({})

    def test_a_stranger_is_led_to_the_issuer(self) -> None:
        reply = self.server.post(LIST)
        self.assertEqual(reply.status_code, 401)
        link = reply.headers["www-authenticate"].split("resource_metadata=")[1].strip('"')
        metadata = web.get(link).json()
        self.assertEqual(metadata["resource"], self.server.url)
        self.assertEqual(metadata["authorization_servers"], [self.issuer.url])

    def test_a_bad_token_is_refused(self) -> None:
        sign = self.issuer.sign
        for fault, token in {
            "has expired": sign(exp=1),
            "never expires": sign(exp=None),
            "is for another audience": sign(aud="https://other.example"),
            "is from another issuer": sign(iss="https://other.example"),
            "is signed with another key": sign(key=Ed25519PrivateKey.generate()),
            "is unsigned": sign(key=None),
        }.items():
            self.assertEqual(self.status(LIST, token), 401, fault)

    def test_a_token_without_our_scopes_may_do_nothing(self) -> None:
        self.assertEqual(self.status(LIST, self.issuer.sign(scope="email")), 403)

    def test_the_read_scope_calls_the_tools_that_only_read_and_no_others(self) -> None:
        reader, writer = self.issuer.sign(scope="mcp:read"), self.issuer.sign()
        for tool in self.server.post(LIST, bearer(reader)).json()["result"]["tools"]:
            # Arguments that are no object get past authorization, but never reach the tool.
            call = rpc("tools/call", name=tool["name"], arguments="none")
            reads = tool.get("annotations", {}).get("readOnlyHint")
            self.assertEqual(self.status(call, reader), 200 if reads else 403, tool["name"])
            self.assertEqual(self.status(call, writer), 200, tool["name"])
