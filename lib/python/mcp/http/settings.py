"""What the command line and the environment say about serving HTTP."""

import os
import re
from argparse import ArgumentParser
from dataclasses import dataclass

from ..context import Refusal


@dataclass
class Settings:
    port: int
    bind: str
    public_url: str | None
    """Where clients reach `/mcp` through a proxy."""
    requests_per_minute: int


def variable(name: str) -> str | None:
    """A blank variable counts as unset, since that is what compose files and shells pass on."""
    return os.environ.get(name, "").strip() or None


def is_loopback(host: str) -> bool:
    return bool(re.fullmatch(r"localhost|127(\.\d+){3}|::1", host.lower()))


def _integer(name: str, text: str, least: int, most: int) -> int:
    if text.isdecimal() and least <= int(text) <= most:
        return int(text)
    raise Refusal(f"{name} must be a whole number from {least} to {most}.")


def _public_url() -> str | None:
    """The public name may be given with or without `/mcp`."""
    text = variable("MCP_PUBLIC_URL")
    if not text:
        return None
    if match := re.fullmatch(r"(?ai)(https?://[\w.:\[\]-]+)(/[\w/.~%-]*)?", text):
        return f"{match[1].lower()}{(match[2] or '').rstrip('/').removesuffix('/mcp')}/mcp"
    raise Refusal("MCP_PUBLIC_URL must be a plain URL, such as https://mcp.example.com.")


def http_settings() -> Settings | None:
    """Nothing, if the server is to speak stdio."""
    parser = ArgumentParser(allow_abbrev=False)
    parser.add_argument("--http", action="store_true", help="serve HTTP instead of stdio")
    parser.add_argument("--port", help="default 3000; 0 picks a free one")
    parser.add_argument("--bind", help="default 127.0.0.1")
    flags = parser.parse_args()
    if not flags.http:
        if flags.port or flags.bind:
            parser.error("--port and --bind need --http.")
        return None
    rate = variable("MCP_RATE_LIMIT") or "1200"
    return Settings(
        port=_integer("--port", flags.port or "3000", 0, 65535),
        bind=flags.bind or "127.0.0.1",
        public_url=_public_url(),
        requests_per_minute=_integer("MCP_RATE_LIMIT", rate, 1, 10**9),
    )
