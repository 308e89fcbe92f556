"""The store on a real database. postgres/test_store.py runs the same tests on that engine."""

import os
import unittest
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from ..mcp import Caller, Context, Refusal, hooks
from ..mcp.context import StartOver, StoppedAtQuestion, serving
from . import Entity, Store, Table, create_many, describe_fields
from .engine import Engine
from .questions import describe_change, describe_deletion
from .sqlite import sqlite_at
from .values import format_decimal, parse_decimal

ID = {"type": "integer", "minimum": 1}
BOOK = Entity[Any](
    name="book",
    scheme="books",
    fields={
        "title": {"type": "string", "maxLength": 20},
        "body": {"type": "string", "maxLength": 2000},
        "price": {"type": "integer", "maximum": 100, "title": "Price", "description": "In euros"},
        "tags": {"type": "array", "items": {"type": "string", "maxLength": 5}, "maxItems": 2},
        "state": {"type": "string", "enum": ["new", "read", "gone"], "default": "new"},
        "author": {"type": "string"},
    },
    required=["title"],
    search=["title", "body"],
    filters=["tags", "price"],
    label="title",
    transitions={"state": {"new": ["read"], "read": ["gone"]}},
    filled_with_caller=["author"],
)
REVIEW = Entity[Any](
    name="review",
    scheme="reviews",
    fields={"book_id": ID, "text": {"type": "string"}},
    required=["book_id"],
    search=[],
    filters=["book_id"],
    references={"book_id": "book"},
    on_delete={"book_id": "cascade"},
)
EXACT_BOOK = replace(
    BOOK, fields=BOOK.fields | {"price": {"type": "string", "maximum": 100}}, decimals={"price": 2}
)


def call_by(caller: str) -> Context:
    return Context(lambda *_: None, Caller(caller))


class StoreCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(TemporaryDirectory()))

    def engine(self) -> Engine:
        return sqlite_at(self.folder / "data" / "store.db", "MCP_DATABASE")

    def store(self, *entities: Entity[Any]) -> Store:
        store = Store(entities, self.engine())
        self.addCleanup(store.engine.database.close)
        return store

    def tables(self, *entities: Entity[Any]) -> list[Table[Any]]:
        return list(map(self.store(*entities).open_table, entities))

    def assert_refused(self, reason: str, call: Callable[..., object], *arguments: object) -> None:
        with self.assertRaisesRegex(Refusal, reason):
            call(*arguments)


class Records(StoreCase):
    def test_every_write_is_held_to_the_spec(self) -> None:
        [books] = self.tables(BOOK)
        with serving(call_by("ada")):
            book = books.create({"title": "Emma", "author": "mallory"})
        self.assertEqual(book["author"], "ada")

        for values, reason in [
            ({"title": "x" * 21}, "title must have at most 20 characters"),
            ({"title": " "}, "title is required"),
            ({"title": None}, "title is required"),
            ({"body": "a\0b"}, "body must be text"),
            ({"price": 101}, "price must be at most 100"),
            ({"price": "12"}, "price must be of type integer"),
            ({"tags": ["a", "b", "c"]}, "tags must have at most 2 items"),
            ({"tags": ["too long"]}, r"tags\[0\] must have at most 5"),
            ({"state": "gone"}, "starts as new|is new and cannot move to gone"),
            ({"colour": "red"}, 'book has no field "colour"'),
        ]:
            with self.subTest(values):
                self.assert_refused(reason, books.create, {"title": "New"} | values)
                self.assert_refused(reason, books.update, 1, values)
        for name in ("id", "created_at", "updated_at", "author"):
            self.assert_refused(f"{name} is set by the server", books.update, 1, {name: "2"})
        self.assertEqual(books.list({}, 10), {"items": [book]})

    def test_a_value_older_than_its_rule_does_not_block_other_changes(self) -> None:
        self.tables(BOOK)[0].create({"title": "Persuasion"})
        strict = replace(BOOK, fields=BOOK.fields | {"title": {"type": "string", "maxLength": 3}})
        [books] = self.tables(strict)
        self.assertEqual(books.update(1, lambda book: {**book, "price": 5})["price"], 5)

    def test_a_list_that_is_changed_in_place_is_stored(self) -> None:
        [books] = self.tables(BOOK)
        books.create({"title": "Emma", "tags": ["a"]})
        books.update(1, lambda book: book["tags"].append("b") or book)
        self.assertEqual(books.list({"tags": "b"}, 10)["items"][0]["tags"], ["a", "b"])

    def test_a_list_need_not_be_a_filter_for_a_tool_to_filter_by_it(self) -> None:
        [books] = self.tables(replace(BOOK, filters=[]))
        create_many(books, [{"title": "Emma", "tags": [tag]} for tag in "ab"])
        self.assertEqual([book["id"] for book in books.list({"tags": "a"}, 10)["items"]], [1])

    def test_a_change_between_the_question_and_the_write_starts_the_call_over(self) -> None:
        books, reviews = self.tables(BOOK, REVIEW)
        books.create({"title": "Emma"})
        for describe, meanwhile, write in [
            (describe_deletion, lambda: reviews.create({"book_id": 1}), books.delete),
            (describe_deletion, lambda: reviews.update(1, {"text": "Good"}), books.delete),
            (
                partial(describe_change, changes={"price": 1}),
                lambda: books.update(1, {"price": 2}),
                partial(books.update, change={"price": 1}),
            ),
        ]:
            context = call_by("ada")
            with serving(context):
                describe(books, 1)
            meanwhile()
            with serving(context), self.assertRaises(StoppedAtQuestion):
                write(1)
            self.assertIsInstance(context.stop_reason, StartOver)
        self.assertEqual((books.get(1)["price"], reviews.get(1)["text"]), (2, "Good"))

    def test_a_call_s_own_writes_do_not_start_it_over(self) -> None:
        [books] = self.tables(BOOK)
        books.create({"title": "Emma"})
        with serving(call_by("ada")):
            describe_deletion(books, 1)
            books.update(1, {"state": "read"})
            self.assertEqual(books.delete(1), {"id": 1, "deleted": True})

    def test_a_query_follows_no_reference_to_what_the_caller_is_denied(self) -> None:
        books, reviews = self.tables(BOOK, REVIEW)
        reviews.create({"book_id": books.create({"title": "Emma"})["id"]})
        ask = partial(reviews.query, fields=["book_id.title"])
        for denied in ("books", "books_query"):
            allow = partial(lambda name, item, _: item.name != name, denied)
            with patch.object(hooks.installed, "allow", allow), serving(call_by("ada")):
                self.assert_refused(f"may not use the .* {denied}", ask)
        self.assertEqual(ask()["items"], [{"id": 1, "book_id.title": "Emma"}])

    def test_a_refused_batch_leaves_the_rest_of_its_transaction(self) -> None:
        [books] = self.tables(BOOK)
        with books.store.transaction():
            books.create({"title": "Kept"})
            self.assert_refused(r"items\[1\]", create_many, books, [{"title": "Undone"}, {}])
        self.assertEqual([book["title"] for book in books.list({}, 10)["items"]], ["Kept"])

    def test_a_refused_batch_leaves_the_history_whole(self) -> None:
        [books] = self.tables(replace(BOOK, history_days=30, tools=["delete"]))
        with serving(call_by("ada")), books.store.transaction():
            self.assert_refused(r"items\[1\]", create_many, books, [{"title": "Undone"}, {}])
            books.create({"title": "Kept"})
        [change] = books.store.history.list()["items"]
        self.assertEqual([each["after"] for each in change["records"]], [{"title": "Kept"}])
        books.store.history.undo(change["change"])
        self.assertEqual(books.list({}, 10), {"items": []})

    def test_an_older_server_refuses_once_numbers_are_decimals(self) -> None:
        [old] = self.tables(BOOK)
        old.create({"title": "Emma", "price": 12})
        [new] = self.tables(EXACT_BOOK)
        self.assertEqual(new.get(1)["price"], "12.00")
        for call in [
            lambda: old.get(1),
            lambda: old.list({"price": 12}, 10),
            lambda: old.search("emma", 10),
            lambda: old.query(sum=["price"]),
            lambda: old.create({"title": "Late"}),
            lambda: old.update(1, {"title": "Late"}),
            lambda: old.delete(1),
        ]:
            self.assert_refused(r"newer version has changed book\.price\. Restart", call)

    def test_an_older_server_does_not_follow_an_outdated_cascade(self) -> None:
        books, reviews = self.tables(BOOK, REVIEW)
        reviews.create({"book_id": books.create({"title": "Emma"})["id"]})
        self.tables(BOOK, replace(REVIEW, on_delete={}))
        self.assert_refused(r"changed review\.book_id", books.delete, 1)

    def test_nothing_is_written_past_a_question_that_was_swallowed(self) -> None:
        [books] = self.tables(BOOK)
        book = books.create({"title": "Emma"})
        with serving(call_by("ada")) as context:
            with self.assertRaises(Refusal), books.store.transaction():
                books.create({"title": "Before the question"})
                with self.assertRaises(StoppedAtQuestion):
                    context.confirm("Go on?")
            self.assertRaises(Refusal, books.delete, 1)
            self.assertRaises(Refusal, books.update, 1, {"price": 1})
            self.assertRaises(Refusal, create_many, books, [{"title": "New"}])
        self.assertEqual(books.list({}, 10), {"items": [book]})

    def test_a_question_rolls_its_transaction_back_and_leaves_no_lock(self) -> None:
        [books] = self.tables(BOOK)
        with (
            serving(call_by("ada")) as context,
            self.assertRaises(StoppedAtQuestion),
            books.store.transaction(),
        ):
            books.create({"title": "Undone"})
            context.confirm("Go on?")
        book = books.create({"title": "Next"})
        self.assertEqual(books.list({}, 10), {"items": [book]})

    def test_a_rehearsal_migrates_and_writes_but_keeps_nothing(self) -> None:
        [books] = self.tables(BOOK)
        book = books.create({"title": "Emma", "price": 12})
        store = self.store(EXACT_BOOK)
        with store.rehearsal():
            self.assertEqual(store.open_table(EXACT_BOOK).get(1)["price"], "12.00")
            store.open_table(EXACT_BOOK).create({"title": "Undone"})
        self.assertEqual(books.list({}, 10), {"items": [book]})

    def test_a_rehearsal_makes_no_store(self) -> None:
        store = self.store(BOOK)
        with store.rehearsal():
            self.assertEqual(store.open_table(BOOK).create({"title": "Undone"})["id"], 1)
        self.assertEqual(os.listdir(self.folder), [])
        self.assertEqual(store.open_table(BOOK).create({"title": "First"})["id"], 1)


class Values(unittest.TestCase):
    def test_a_decimal_is_exact_or_refused(self) -> None:
        for value, units in [
            ("12.5", 1250),
            ("-0.050", -5),
            (0.1, 10),
            (Decimal("1E+2"), 10000),
            (1e-05, None),
            ("1.005", None),
            (True, None),
            (10**13, None),
            (float("nan"), None),
        ]:
            self.assertEqual(parse_decimal(value, 2), units, value)
        amounts = [format_decimal(*each) for each in [(-5, 2), (1250, 2), (0, 1), (-7, 0)]]
        self.assertEqual(amounts, ["-0.05", "12.50", "0.0", "-7"])

    def test_reading_tools_explain_the_fields_where_no_other_tool_does(self) -> None:
        self.assertEqual(describe_fields(BOOK), "")
        read_only = replace(BOOK, explains_fields=True)
        self.assertEqual(describe_fields(read_only), " Fields: price (Price: In euros).")
        self.assertEqual(read_only.record_schema()["properties"]["price"]["title"], "Price")
