import unittest

from .ranking import Indexed, SearchIndex, rank


def operation(name: str) -> Indexed:
    return {"name": name, "method": "GET", "path": "/", "summary": name, "effect": "read"}


INDEX: SearchIndex = {
    "operations": [
        operation("list"),
        operation("find"),
        {**operation("water"), "lists": [0], "searches": [1]},
        operation("other"),
        {**operation("uproot"), "needs": "full"},
    ],
    "stems": {"water": "2:100 3:50", "plant": "0:100 2:100 4:100", "uproot": "4:200"},
}


def ranked(query: str, hidden: str = "") -> list[str]:
    ranking = rank(query, INDEX, lambda each: each["name"] != hidden)
    return [" ".join(each["name"] for each in operations) for operations in ranking]


class Ranking(unittest.TestCase):
    def test_a_match_brings_its_list_and_its_search_only_to_find_a_name(self) -> None:
        self.assertEqual(ranked("watering 7"), ["water other list", ""])
        self.assertEqual(ranked("water Audrey"), ["water find other list", ""])

    def test_what_access_leaves_out_is_reported_only_if_it_is_a_good_match(self) -> None:
        self.assertEqual(ranked("uproot plants"), ["list water", "uproot"])
        self.assertEqual(ranked("water plants"), ["water list other", ""])

    def test_what_is_not_visible_has_no_part_in_the_ranking(self) -> None:
        self.assertEqual(ranked("water", "water"), ["other", ""])
        self.assertEqual(ranked("water", "list"), ["water other", ""])
        self.assertEqual(ranked("uproot", "uproot"), ["", ""])
