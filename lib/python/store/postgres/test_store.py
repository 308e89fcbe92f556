"""The store's tests on PostgreSQL, each in a schema of its own in MCP_TEST_DATABASE."""

import os
from unittest.mock import patch
from uuid import uuid4

import psycopg

from .. import test_store
from ..engine import Engine
from . import postgres


class OnPostgres(test_store.StoreCase):
    def setUp(self) -> None:
        super().setUp()
        url, schema = os.environ["MCP_TEST_DATABASE"], f"test_{uuid4().hex}"
        connection = self.enterContext(psycopg.connect(url, autocommit=True))
        connection.execute(f"CREATE SCHEMA {schema}")
        self.addCleanup(connection.execute, f"DROP SCHEMA {schema} CASCADE")
        in_schema = f"{url}{'&' if '?' in url else '?'}schema={schema}"
        self.enterContext(patch.dict(os.environ, MCP_DATABASE=in_schema))

    def engine(self) -> Engine:
        return postgres(variable="MCP_DATABASE")


class Records(OnPostgres, test_store.Records):
    pass
