from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def scratch_data() -> Iterator[dict[str, str]]:
    """The environment for a small root, far from the real one. Its parent is scratch too."""
    with TemporaryDirectory(prefix="mcp-test-") as folder:
        root = Path(folder, "root")
        (root / "notes").mkdir(parents=True)
        (root / "hello.txt").write_bytes(b"one\ntwo\nthree\n")
        (root / "notes" / "to do.md").write_bytes(b"Water the plants\n")
        yield {"MCP_ROOT": str(root), "MCP_CACHE": str(Path(folder, "cache"))}
