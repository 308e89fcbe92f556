"""An issuer on loopback: its metadata, its public key, and tokens made to order."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import jwt
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

AUDIENCE = "https://mcp.example.com/mcp"
KEY = Ed25519PrivateKey.generate()


class Issuer:
    def __init__(self, url: str) -> None:
        self.url = url
        self.env = {"MCP_OAUTH_ISSUER": url, "MCP_OAUTH_AUDIENCE": AUDIENCE}

    def sign(self, key: Ed25519PrivateKey | None = KEY, **changes: object) -> str:
        """None leaves out the signature, or a claim."""
        usual = {"iss": self.url, "aud": AUDIENCE, "exp": time.time() + 3600, "scope": "mcp:write"}
        claims = {name: value for name, value in (usual | changes).items() if value is not None}
        return jwt.encode(claims, key or "", "EdDSA" if key else "none", {"kid": "1"})


class _Documents(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        url = f"http://{self.headers['host']}"
        key = jwt.algorithms.OKPAlgorithm.to_jwk(KEY.public_key(), as_dict=True) | {"kid": "1"}
        metadata = {"issuer": url, "jwks_uri": f"{url}/keys"}
        self.send_response_only(200)
        self.end_headers()
        self.wfile.write(json.dumps({"keys": [key]} if self.path == "/keys" else metadata).encode())


@contextmanager
def start_issuer() -> Iterator[Issuer]:
    with HTTPServer(("127.0.0.1", 0), _Documents) as http:
        Thread(target=http.serve_forever).start()
        try:
            yield Issuer(f"http://127.0.0.1:{http.server_port}")
        finally:
            http.shutdown()
