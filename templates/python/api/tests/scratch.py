from collections.abc import Iterator
from contextlib import contextmanager

from .mock_api import start_mock_api


@contextmanager
def scratch_data() -> Iterator[dict[str, str]]:
    """The environment of a test's server: a mock, so that no test reaches the real API."""
    with start_mock_api() as api:
        yield api.env
