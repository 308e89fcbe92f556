"""Starts the real server on this project's scratch data, and talks to it as a host would."""

from functools import partial

from recipes_mcp._vendor.testing import *  # noqa: F403
from recipes_mcp._vendor.testing import start_on

from .scratch import scratch_data

start_server = partial(start_on, scratch_data)
"""Use it in a `with`. It takes `env`, with variables to add, and the protocol's `era`."""
