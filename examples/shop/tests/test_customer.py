"""This domain's behaviour, through the real server on scratch data."""

import itertools
import json
import unittest

from .client import Client, Json, Refused, start_server

# No two records may be alike in a unique field.
customer_numbers = itertools.count()
order_numbers = itertools.count()


def create_customer(client: Client) -> Json:
    sample: Json = {"name": "Sample name"}
    number = next(customer_numbers)
    sample["customer_id"] = f"Sample customer id {number + 1}"
    record: Json = client.call("customers_create", sample)
    return record


def create_order(client: Client) -> Json:
    sample: Json = {"product": "Sample product"}
    number = next(order_numbers)
    sample["order_no"] = number + 1
    record: Json = client.call("orders_create", sample)
    return record


class Behaviour(unittest.TestCase):
    client: Client

    @classmethod
    def setUpClass(cls) -> None:
        cls.client = cls.enterClassContext(start_server())

    def test_records_survive_a_crash_and_read_back_as_resources(self) -> None:
        with start_server(self.client.env) as crashed:
            records = {
                "customers": create_customer(crashed),
                "orders": create_order(crashed),
            }
            crashed.kill()
        for scheme, record in records.items():
            read = self.client.request("resources/read", {"uri": f"{scheme}://{record['id']}"})
            self.assertEqual(json.loads(read["contents"][0]["text"]), record)

    def test_customers_that_are_not_there_are_refused(self) -> None:
        with self.assertRaisesRegex(Refused, "no customer with id 999999"):
            self.client.call("customers_get", {"id": 999999})

    def test_customers_are_listed_newest_first_in_pages(self) -> None:
        first, second = create_customer(self.client), create_customer(self.client)
        page = self.client.call("customers_list", {"limit": 1})
        self.assertEqual(page["items"], [second])
        rest = self.client.call("customers_list", {"cursor": page["nextCursor"]})
        self.assertEqual(rest["items"][0], first)

    def test_customers_are_found_by_part_of_a_word_in_any_case(self) -> None:
        record = create_customer(self.client)
        query = "AMPL"
        found = self.client.call("customers_search", {"query": query, "limit": 50})
        self.assertIn(record["id"], [item["id"] for item in found["items"]])
        self.assertNotIn("partial", found)
        some = self.client.call("customers_search", {"query": f"{query} nowhere"})
        self.assertEqual(some.get("partial", False), bool(some["items"]))

    def test_customers_are_filtered_sorted_and_counted(self) -> None:
        first, second = create_customer(self.client), create_customer(self.client)
        tool = "customers_query"
        where = {"id": {"gte": first["id"]}}
        oldest = self.client.call(tool, {"where": where, "sort": ["id"], "limit": 1})
        self.assertEqual((oldest["items"], oldest["total"]), ([first], 2))
        summary = self.client.call(tool, {"where": where, "max": ["id"]})
        self.assertEqual(summary["items"], [{"count": 2, "max_id": second["id"]}])

    def test_customers_change_only_where_asked_and_a_subscriber_hears(self) -> None:
        record = create_customer(self.client)
        address = {"uri": f"customers://{record['id']}"}
        listener = self.enterContext(start_server(self.client.env))
        listener.request("resources/subscribe", address)
        change = {"name": "Revised name"}
        updated = self.client.call("customers_update", {"id": record["id"], **change})
        self.assertEqual(updated, {**record, **change, "updated_at": updated["updated_at"]})
        self.assertEqual(listener.notice("notifications/resources/updated"), address)

    def test_orders_that_are_not_there_are_refused(self) -> None:
        with self.assertRaisesRegex(Refused, "no order with id 999999"):
            self.client.call("orders_get", {"id": 999999})

    def test_orders_are_listed_newest_first_in_pages(self) -> None:
        first, second = create_order(self.client), create_order(self.client)
        page = self.client.call("orders_list", {"limit": 1})
        self.assertEqual(page["items"], [second])
        rest = self.client.call("orders_list", {"cursor": page["nextCursor"]})
        self.assertEqual(rest["items"][0], first)

    def test_orders_are_found_by_part_of_a_word_in_any_case(self) -> None:
        record = create_order(self.client)
        query = "AMPL"
        found = self.client.call("orders_search", {"query": query, "limit": 50})
        self.assertIn(record["id"], [item["id"] for item in found["items"]])
        self.assertNotIn("partial", found)
        some = self.client.call("orders_search", {"query": f"{query} nowhere"})
        self.assertEqual(some.get("partial", False), bool(some["items"]))

    def test_orders_are_filtered_sorted_and_counted(self) -> None:
        first, second = create_order(self.client), create_order(self.client)
        tool = "orders_query"
        where = {"id": {"gte": first["id"]}}
        oldest = self.client.call(tool, {"where": where, "sort": ["id"], "limit": 1})
        self.assertEqual((oldest["items"], oldest["total"]), ([first], 2))
        summary = self.client.call(tool, {"where": where, "max": ["id"]})
        self.assertEqual(summary["items"], [{"count": 2, "max_id": second["id"]}])

    def test_orders_change_only_where_asked_and_a_subscriber_hears(self) -> None:
        record = create_order(self.client)
        address = {"uri": f"orders://{record['id']}"}
        listener = self.enterContext(start_server(self.client.env))
        listener.request("resources/subscribe", address)
        change = {"product": "Revised product"}
        updated = self.client.call("orders_update", {"id": record["id"], **change})
        self.assertEqual(updated, {**record, **change, "updated_at": updated["updated_at"]})
        self.assertEqual(listener.notice("notifications/resources/updated"), address)
