"""Serves a SQL database that exists already. The engines are in sqlite/ and postgres/."""

from .changes import CHANGE_SCHEMA, Change
from .database import Database
from .decimals import decimal_param
from .rows import PAGE_SCHEMA, ROWS_SCHEMA, Rows, Statement
from .statement import PARAMS_SCHEMA, JsonParam

__all__ = [
    "CHANGE_SCHEMA",
    "PAGE_SCHEMA",
    "PARAMS_SCHEMA",
    "ROWS_SCHEMA",
    "Change",
    "Database",
    "JsonParam",
    "Rows",
    "Statement",
    "decimal_param",
]
