"""What a tool asks the person before it changes or deletes a record."""

from .._vendor.store.questions import describe_change, describe_deletion

__all__ = ["describe_change", "describe_deletion"]
