import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def scratch_data() -> Iterator[dict[str, str]]:
    """The environment for a database made from fixture.sql, far from the real one."""
    with TemporaryDirectory(prefix="mcp-test-", ignore_cleanup_errors=True) as folder:
        file = Path(folder, "test.db")
        with closing(sqlite3.connect(file)) as database:
            database.executescript(Path(__file__).with_name("fixture.sql").read_text("utf-8"))
        yield {"MCP_DATABASE": str(file)}
