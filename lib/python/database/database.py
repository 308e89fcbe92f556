"""What a tool can do with one database."""

from collections.abc import Sequence

from ..mcp import Page
from .changes import Change
from .engine import Access, Engine
from .limits import RESULT_SIZE, Size
from .rows import Rows, Statement
from .runner import Runner
from .statement import JsonParam, check_statement
from .tables import Tables


class Database:
    def __init__(
        self,
        *,
        name: str,
        engine: Engine,
        access: Access,
        hide: Sequence[str] = (),
        show: Sequence[str] = (),
    ) -> None:
        """`name` starts the names of the tools that messages mention, and the URIs of tables.

        Each of `hide` is a `TABLE` or a `TABLE.COLUMN` that is not described, and that no client's
        SQL can read. Each of `show` is a `COLUMN` or a `TABLE.COLUMN` that is shown though its name
        says that it is a secret.
        """
        self._dialect = engine.dialect
        self._runner = Runner(engine, access, hide, show)
        self._tables = Tables(self._runner, name)

    async def read_rows(self, statement: Statement, size: Size = RESULT_SIZE) -> Rows:
        """Runs one statement in the engine's read-only mode."""
        return await self._runner.read(statement, size)

    async def read_page(self, statement: Statement, cursor: str | None) -> Rows:
        """As `read_rows`, but a result that is cut has a `nextCursor` for the rows after it."""
        return await self._runner.read(statement, RESULT_SIZE, cursor or "")

    async def change_rows(self, statement: Statement, size: Size = RESULT_SIZE) -> Change:
        """Runs one statement in a transaction of its own."""
        return await self._runner.change(statement, size)

    async def prepare(self, sql: str) -> None:
        """Has the engine check a statement's syntax and names, and runs nothing."""
        await self.read_rows(self._dialect.trial_of(sql))

    def check_query(self, sql: str, params: Sequence[JsonParam] = ()) -> Statement:
        """Refuses all but one statement that reads. Run what it returns, marked as a client's."""
        return check_statement(self._dialect, "read", sql, params)

    def check_change(self, sql: str, params: Sequence[JsonParam] = ()) -> Statement:
        """As `check_query`, for one statement that makes a change which the access level allows."""
        return check_statement(self._dialect, self._runner.rules.access, sql, params)

    async def list_tables(self, cursor: str | None = None) -> Page[dict[str, str]]:
        return await self._tables.named("", cursor)

    async def search_tables(self, query: str, cursor: str | None = None) -> Page[dict[str, str]]:
        """Those whose names, columns and comments match the words, the best first."""
        return await self._tables.search(query, cursor)

    async def complete_table(self, typed: str) -> list[str]:
        """The names that hold what is typed."""
        page = await self._tables.named(typed)
        return [table["name"] for table in page["items"]]

    async def describe_table(self, table: str, cursor: str | None = None) -> dict[str, object]:
        """The columns, keys and indexes of a table, in pages if they are many, with a few rows."""
        return await self._tables.describe(table, cursor)

    async def describe_schema(self) -> dict[str, object]:
        return await self._tables.describe_schema()

    def table_uri(self, name: str) -> str:
        return self._tables.uri_of(name)
