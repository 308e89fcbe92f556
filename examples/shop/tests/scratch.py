from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def scratch_data() -> Iterator[dict[str, str]]:
    """The environment for an empty store, far from the real one."""
    with TemporaryDirectory(prefix="mcp-test-") as folder:
        yield {"MCP_DATABASE": str(Path(folder, "store.db"))}
