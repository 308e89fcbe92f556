"""Loads the driver, and reads the URL in the variable, at the first statement."""

from ..engine import Engine
from ..on_demand import OnDemand
from .dialect import DIALECT
from .structure import STRUCTURE


def postgres(*, variable: str) -> Engine:
    def open() -> Engine:
        from .engine import Postgres

        return Postgres(variable=variable)

    return OnDemand(DIALECT, STRUCTURE, open)
