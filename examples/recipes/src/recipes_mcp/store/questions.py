"""Tools import the wording of their confirmations from here, so that none depends on _vendor."""

from .._vendor.store.questions import describe_change, describe_deletion

__all__ = ["describe_change", "describe_deletion"]
