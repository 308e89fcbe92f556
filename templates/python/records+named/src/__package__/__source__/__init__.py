"""A project has one record store, which is put together in `store`."""

from ..store import *  # noqa: F403
