import unittest

from .details import with_details


class Details(unittest.TestCase):
    def test_no_name_or_value_makes_a_line_of_its_own(self):
        for line_break in ("\n", "\r", "\v", "\f", "\x1c", "\x85", "\u2028", "\u2029"):
            text = f"a{line_break}Nothing is deleted."
            for details in ({"title": text}, {"tags": [text]}, {text: 1}, {"long": text * 999}):
                self.assertEqual(len(with_details("Delete?", details).splitlines()), 3, details)

    def test_text_is_quoted_and_what_is_absent_is_left_out(self):
        shown = with_details("Add?", {"title": 'a "b"', "count": 2, "body": None})
        self.assertEqual(shown, 'Add?\n\ntitle: "a \\"b\\""\ncount: 2')

    def test_a_long_text_keeps_both_ends_and_the_marker_stands_outside_them(self):
        shown = with_details("Run?", {"sql": f"DELETE{' ' * 5000}WHERE"})
        self.assertRegex(
            shown, r'sql: "DELETE +" \[cut: 1011 characters are not shown\] " +WHERE"$'
        )
