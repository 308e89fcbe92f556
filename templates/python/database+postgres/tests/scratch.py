import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psycopg


def _run_sql(url: str, sql: str) -> None:
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(sql)


@contextmanager
def scratch_data() -> Iterator[dict[str, str]]:
    """The environment for a database made from fixture.sql, on the server in MCP_TEST_DATABASE."""
    server = os.environ.get("MCP_TEST_DATABASE")
    if not server:
        raise RuntimeError(
            "Set MCP_TEST_DATABASE to a PostgreSQL URL whose user may create databases."
        )
    name = f"mcp_test_{uuid.uuid4().hex}"
    url = re.sub(r"(//[^/?]*)[^?]*", rf"\1/{name}", server, count=1)
    _run_sql(server, f"CREATE DATABASE {name}")
    try:
        _run_sql(url, Path(__file__).with_name("fixture.sql").read_text("utf-8"))
        yield {"MCP_DATABASE": url}
    finally:
        _run_sql(server, f"DROP DATABASE {name} WITH (FORCE)")
