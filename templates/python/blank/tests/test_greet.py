import unittest

from .client import Refused, start_server


class Greet(unittest.TestCase):
    def test_it_greets_by_name(self) -> None:
        with start_server() as client:
            result = client.call("greet", {"name": "Ada"})
        self.assertEqual(result, {"message": "Hello, Ada!"})

    def test_it_refuses_a_call_without_a_name(self) -> None:
        with start_server() as client, self.assertRaisesRegex(Refused, "name is required"):
            client.call("greet")
