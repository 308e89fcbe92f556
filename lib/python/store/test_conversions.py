import unittest

from .conversions import Lossy, convert_value


class Conversions(unittest.TestCase):
    def test_a_value_keeps_its_meaning_in_another_type(self) -> None:
        for value, old, new, expected in [
            (12, "integer", "decimal(2)", "12.00"),
            ("1.50", "decimal(2)", "number", 1.5),
            ("3.00", "decimal(2)", "integer", 3),
            ("1.50", "string", "decimal(2)", "1.50"),
            ("-7", "string", "integer", -7),
            ("true", "string", "boolean", True),
            (False, "boolean", "string", "false"),
            (1e-06, "number", "string", "0.000001"),
            (1.5e-07, "number", "string", "1.5e-7"),
            (1e20, "number", "string", "100000000000000000000"),
            (1e21, "number", "string", "1e+21"),
            (7, "integer", "array", ["7"]),
            ([], "array", "string", None),
            (4, "reference to a", "array of reference to a", [4]),
        ]:
            self.assertEqual(convert_value(value, old, new), expected)

    def test_nothing_is_lost(self) -> None:
        for value, old, new in [
            ("007", "string", "integer"),
            ("1.0", "string", "number"),
            ("1_000", "string", "integer"),
            ("nan", "string", "number"),
            ("9007199254740993", "string", "integer"),
            (0.5, "number", "integer"),
            (0.001, "number", "decimal(2)"),
            (1, "integer", "boolean"),
            (["a", "b"], "array", "string"),
            (4, "reference to a", "reference to b"),
        ]:
            with self.subTest(value), self.assertRaises(Lossy):
                convert_value(value, old, new)
