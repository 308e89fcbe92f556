from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def scratch_data() -> Iterator[dict[str, str]]:
    """The environment of a test's server. Once it has data, point it at a throwaway copy here."""
    yield {}
