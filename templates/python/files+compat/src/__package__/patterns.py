"""Kept for your files that import it. Import from .files.patterns instead."""

from .files.patterns import fold_case as fold
from .files.patterns import glob_matcher, name_matches

__all__ = ["fold", "glob_matcher", "name_matches"]
