"""Looks for the file, or builds the sample, at the first statement."""

from pathlib import Path

from ..engine import Engine
from ..on_demand import OnDemand
from .dialect import DIALECT
from .structure import STRUCTURE


def sqlite(
    *, variable: str, default_path: str, server_name: str, sample_script: Path | None = None
) -> Engine:
    def open() -> Engine:
        from .engine import Sqlite

        return Sqlite(
            variable=variable,
            default_path=default_path,
            server_name=server_name,
            sample_script=sample_script,
        )

    return OnDemand(DIALECT, STRUCTURE, open)
