"""This domain's behaviour, through the real server on scratch data."""

import itertools
import json
import unittest

from .client import Client, Json, Refused, RpcError, start_server

# No two records may be alike in a unique field.
recipe_numbers = itertools.count()
ingredient_numbers = itertools.count()


def create_recipe(client: Client) -> Json:
    sample: Json = {"method": "Sample method"}
    number = next(recipe_numbers)
    sample["title"] = f"Sample title {number + 1}"
    record: Json = client.call("recipes_create", sample)
    return record


def create_ingredient(client: Client) -> Json:
    sample: Json = {}
    number = next(ingredient_numbers)
    sample["name"] = f"Sample name {number + 1}"
    record: Json = client.call("ingredients_create", sample)
    return record


def create_rating(client: Client) -> Json:
    sample: Json = {"stars": 1}
    sample["recipe_id"] = create_recipe(client)["id"]
    record: Json = client.call("ratings_create", sample)
    return record


class Behaviour(unittest.TestCase):
    client: Client

    @classmethod
    def setUpClass(cls) -> None:
        cls.client = cls.enterClassContext(start_server())

    def test_records_survive_a_crash_and_read_back_as_resources(self) -> None:
        with start_server(self.client.env) as crashed:
            records = {
                "recipes": create_recipe(crashed),
                "ingredients": create_ingredient(crashed),
                "ratings": create_rating(crashed),
            }
            crashed.kill()
        for scheme, record in records.items():
            read = self.client.request("resources/read", {"uri": f"{scheme}://{record['id']}"})
            self.assertEqual(json.loads(read["contents"][0]["text"]), record)

    def test_recipes_that_are_not_there_are_refused(self) -> None:
        with self.assertRaisesRegex(Refused, "no recipe with id 999999"):
            self.client.call("recipes_get", {"id": 999999})

    def test_recipes_are_listed_newest_first_in_pages(self) -> None:
        first, second = create_recipe(self.client), create_recipe(self.client)
        page = self.client.call("recipes_list", {"limit": 1})
        self.assertEqual(page["items"], [second])
        rest = self.client.call("recipes_list", {"cursor": page["nextCursor"]})
        self.assertEqual(rest["items"][0], first)

    def test_recipes_are_found_by_part_of_a_word_in_any_case(self) -> None:
        record = create_recipe(self.client)
        query = "AMPL"
        found = self.client.call("recipes_search", {"query": query, "limit": 50})
        self.assertIn(record["id"], [item["id"] for item in found["items"]])
        self.assertNotIn("partial", found)
        some = self.client.call("recipes_search", {"query": f"{query} nowhere"})
        self.assertEqual(some.get("partial", False), bool(some["items"]))

    def test_recipes_are_filtered_sorted_and_counted(self) -> None:
        first, second = create_recipe(self.client), create_recipe(self.client)
        tool = "recipes_query"
        where = {"id": {"gte": first["id"]}}
        oldest = self.client.call(tool, {"where": where, "sort": ["id"], "limit": 1})
        self.assertEqual((oldest["items"], oldest["total"]), ([first], 2))
        summary = self.client.call(tool, {"where": where, "max": ["id"]})
        self.assertEqual(summary["items"], [{"count": 2, "max_id": second["id"]}])

    def test_recipes_change_only_where_asked_and_a_subscriber_hears(self) -> None:
        record = create_recipe(self.client)
        address = {"uri": f"recipes://{record['id']}"}
        listener = self.enterContext(start_server(self.client.env))
        listener.request("resources/subscribe", address)
        change = {"method": "Revised method"}
        updated = self.client.call("recipes_update", {"id": record["id"], **change})
        self.assertEqual(updated, {**record, **change, "updated_at": updated["updated_at"]})
        self.assertEqual(listener.notice("notifications/resources/updated"), address)

    def test_recipes_follow_their_transitions(self) -> None:
        record = create_recipe(self.client)
        self.assertEqual(record["status"], "draft")
        with self.assertRaisesRegex(Refused, "cannot move"):
            self.client.call("recipes_transition", {"id": record["id"], "status": "published"})
        move = {"id": record["id"], "status": "tested"}
        self.assertEqual(self.client.call("recipes_transition", move)["status"], "tested")

    def test_ingredients_that_are_not_there_are_refused(self) -> None:
        with self.assertRaisesRegex(RpcError, "no ingredient with id 999999"):
            self.client.request("resources/read", {"uri": "ingredients://999999"})

    def test_ingredients_are_listed_newest_first_in_pages(self) -> None:
        first, second = create_ingredient(self.client), create_ingredient(self.client)
        page = self.client.call("ingredients_list", {"limit": 1})
        self.assertEqual(page["items"], [second])
        rest = self.client.call("ingredients_list", {"cursor": page["nextCursor"]})
        self.assertEqual(rest["items"][0], first)

    def test_ratings_that_are_not_there_are_refused(self) -> None:
        with self.assertRaisesRegex(Refused, "no rating with id 999999"):
            self.client.call("ratings_get", {"id": 999999})

    def test_ratings_are_listed_newest_first_in_pages(self) -> None:
        first, second = create_rating(self.client), create_rating(self.client)
        page = self.client.call("ratings_list", {"limit": 1})
        self.assertEqual(page["items"], [second])
        rest = self.client.call("ratings_list", {"cursor": page["nextCursor"]})
        self.assertEqual(rest["items"][0], first)

    def test_ratings_are_filtered_sorted_and_counted(self) -> None:
        first, second = create_rating(self.client), create_rating(self.client)
        tool = "ratings_query"
        where = {"id": {"gte": first["id"]}}
        oldest = self.client.call(tool, {"where": where, "sort": ["id"], "limit": 1})
        self.assertEqual((oldest["items"], oldest["total"]), ([first], 2))
        summary = self.client.call(tool, {"where": where, "max": ["id"]})
        self.assertEqual(summary["items"], [{"count": 2, "max_id": second["id"]}])

    def test_ratings_point_by_recipe_id_to_a_real_recipe(self) -> None:
        record = create_rating(self.client)
        with self.assertRaisesRegex(Refused, "no recipe with id 999999"):
            self.client.call("ratings_update", {"id": record["id"], "recipe_id": 999999})
