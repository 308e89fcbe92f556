import sqlite3
import unittest
from collections.abc import Sequence
from threading import Event

from ...mcp import Refusal
from .. import Database, Statement
from ..engine import Access, Job, Outcome, Rules
from ..hidden import Hidden
from ..rows import Rows
from .dialect import DIALECT
from .hiding import Hiding
from .statements import run_change, run_query
from .structure import STRUCTURE

SHOP = """
    CREATE TABLE users (name, token, pay); INSERT INTO users VALUES ('Ada', 'a', 9);
    CREATE TABLE sessions (token); INSERT INTO sessions VALUES ('b');"""


class InMemory:
    """The engine without its workers."""

    dialect = DIALECT
    structure = STRUCTURE

    def __init__(self) -> None:
        self.database = sqlite3.connect(":memory:", isolation_level=None)
        self.database.executescript(SHOP)

    async def read(self, job: Job) -> Rows:
        return run_query(self.database, job)

    async def change(self, job: Job, may_have_committed: Event) -> Outcome:
        return run_change(self.database, job)

    async def find_hidden(self, rules: Rules) -> Hidden:
        return Hiding(self.database, rules.hide).find_hidden()


class Statements(unittest.IsolatedAsyncioTestCase):
    def open(
        self, name: str, access: Access, hide: Sequence[str] = (), show: Sequence[str] = ()
    ) -> Database:
        engine = InMemory()
        self.addCleanup(engine.database.close)
        return Database(name=name, engine=engine, access=access, hide=hide, show=show)

    async def test_two_databases_keep_their_own_names_and_rules(self) -> None:
        shop, copy = self.open("shop", "read", hide=["users"]), self.open("copy", "full")

        with self.assertRaisesRegex(Refusal, "See shop_tables"):
            await shop.describe_table("users")
        self.assertEqual((await copy.describe_table("users"))["name"], "users")
        self.assertEqual(shop.table_uri("a b"), "shop://tables/a%20b")
        with self.assertRaisesRegex(Refusal, "only reads"):
            await shop.change_rows(Statement("DELETE FROM users"))
        deletion = copy.check_change("DELETE FROM users")
        self.assertEqual(await copy.change_rows(deletion), {"changes": 1})

    async def test_the_owners_own_sql_reads_what_is_hidden_and_deletes(self) -> None:
        shop = self.open("shop", "write", hide=["users.pay"], show=["Users.token"])
        for statement, row in [
            (Statement("SELECT * FROM users"), ["Ada", "a", 9]),
            (Statement("SELECT * FROM sessions"), ["[hidden]"]),
            (Statement("SELECT * FROM sessions", show_secrets=True), ["b"]),
        ]:
            self.assertEqual((await shop.read_rows(statement))["rows"], [row])
        with self.assertRaisesRegex(Refusal, "hides"):
            await shop.read_rows(shop.check_query("SELECT pay FROM users"))
        self.assertEqual(await shop.change_rows(Statement("DELETE FROM sessions")), {"changes": 1})

    async def test_instant_reads_a_time_in_any_of_sqlites_forms_and_refuses_all_else(self) -> None:
        shop = self.open("shop", "read")

        async def read(value: str | int) -> object:
            return (await shop.read_rows(Statement("SELECT instant(?)", [value])))["rows"][0][0]

        times = ["", " 00:00", "T00:00:00.0004Z", "t09:00:00+09:00", " 01:00:00 +0100", " 02:00+02"]
        for time in times:
            self.assertEqual(await read(f"2030-01-31{time}"), 1896048000000, time)
        self.assertIsNone(await read(""))
        for value in (1896048000, "31/01/2030", "2030-13-01"):
            with self.assertRaisesRegex(Refusal, "unixepoch"):
                await read(value)
