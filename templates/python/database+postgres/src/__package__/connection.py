"""Connects to MCP_DATABASE. The URL is a secret, so no message quotes more than its host."""

import os
import re
import sys

import psycopg

from .limits import TIME_LIMIT_SECONDS
from .mcp.types import Refusal

# Strict, because the driver would take part of a password with a bare @ or / for the host.
_URL_SHAPE = re.compile(
    r"postgres(?:ql)?://(?:[^@/?#]*@)?((?:\[[\da-f:]+\]|[^@/?#:]*)(?::\d+)?)(?:[/?][^@#]*)?",
    re.IGNORECASE,
)
_BAD_URL = (
    "Set MCP_DATABASE to a URL such as postgresql://user:password@host:5432/name, "
    "with special characters percent-encoded."
)


def connect() -> psycopg.Connection:
    url = os.environ.get("MCP_DATABASE", "").strip()
    shape = _URL_SHAPE.fullmatch(url)
    if not shape or re.search(r"\s|%00|%(?![\da-fA-F]{2})", url):
        raise Refusal(_BAD_URL)
    try:
        # Less than the time limit, so that the error names the connection.
        patience = max(1, int(TIME_LIMIT_SECONDS * 0.8))
        return psycopg.connect(url, connect_timeout=patience, client_encoding="utf8")
    except (psycopg.ProgrammingError, UnicodeError):
        raise Refusal(_BAD_URL) from None
    except psycopg.OperationalError as error:
        print(f"Cannot connect to PostgreSQL: {error}", file=sys.stderr)
        raise Refusal(
            f"Cannot connect to PostgreSQL at {shape[1] or 'its default address'}. Check that it "
            "runs, and the user, password and database in MCP_DATABASE. The server's log has the "
            "cause."
        ) from None
