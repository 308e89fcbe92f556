import unittest
from collections.abc import Sequence

from ..mcp import Refusal, to_json
from .limits import RESULT_SIZE
from .rows import Column, RowCollector, Rows, Value, Window
from .secrets import names_secret

SECRETS = """password Password_Hash hashed_password passwordhash encrypted_password user_pass
    api_key APIKey access_token refreshToken token token_hash client_secret private_key_pem
    password_salt password2 recovery_codes credentials max(password) api_key_sha256"""
OTHERS = """commit_hash token_count total_tokens price_per_token next_page_token has_password
    password_changed_at token_type secretary key sort_key public_key boarding_pass salt api_key_id"""


def collect(columns: list[str], rows: Sequence[Sequence[Value]], cursor: str) -> Rows:
    collector = RowCollector([Column(name) for name in columns], Window(RESULT_SIZE, [], cursor))
    for row in rows:
        collector.add(row)
    return collector.finish()


class Results(unittest.TestCase):
    def test_a_name_says_whether_its_column_is_a_secret(self) -> None:
        self.assertEqual([name for name in SECRETS.split() if not names_secret(name)], [])
        self.assertEqual([name for name in OTHERS.split() if names_secret(name)], [])

    def test_pages_join_to_the_whole_however_they_are_cut(self) -> None:
        lengths = [1] * 400 + [5000] * 50 + [2**20] + [5000] * 49
        rows = [(index, "\x01" * length) for index, length in enumerate(lengths)]

        ids = []
        cursor: str | None = ""
        while cursor is not None:
            page = collect(["id", "text"], rows, cursor)
            self.assertLess(len(to_json(page)), 39_000)
            ids += [row[0] for row in page["rows"]]
            cursor = page.get("nextCursor")
        self.assertEqual(ids, list(range(500)))

    def test_a_cursor_is_refused_if_rows_before_it_came_or_went(self) -> None:
        rows = [[index] for index in range(300)]
        cursor = collect(["id"], rows, "")["nextCursor"]
        for changed in (rows[1:], [[-1], *rows], rows[:100]):
            with self.assertRaisesRegex(Refusal, "have changed since that cursor"):
                collect(["id"], changed, cursor)
        with self.assertRaisesRegex(Refusal, "Unknown cursor"):
            collect(["id"], rows, "200")
