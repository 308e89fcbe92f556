"""This domain's behaviour, through the real server on a scratch root."""

import sys
import unittest
from pathlib import Path

from .client import Client, Refused, start_server


class Behaviour(unittest.TestCase):
    """The tests share a root, so each changes only files of its own."""

    client: Client
    root: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.client = cls.enterClassContext(start_server())
        cls.root = Path(cls.client.env["MCP_ROOT"])

    def test_a_large_folder_is_listed_in_pages(self) -> None:
        (self.root / "many").mkdir()
        for index in range(250):
            (self.root / "many" / str(1000 + index)).touch()
        first = self.client.call("files_list", {"path": "many"})
        rest = self.client.call("files_list", {"path": "many", "cursor": first["nextCursor"]})
        self.assertEqual((len(first["items"]), len(rest["items"])), (200, 50))
        self.assertEqual(rest["items"][0], {"path": "many/1200", "type": "file", "size": 0})

    def test_a_file_is_read_by_lines_and_the_cursor_gives_the_rest(self) -> None:
        file = {"path": "hello.txt"}
        part = self.client.call("files_read", {**file, "start_line": 2, "max_lines": 1})
        self.assertEqual((part["text"], part["truncated"]), ("two\n", True))
        rest = self.client.call("files_read", {**file, "cursor": part["nextCursor"]})
        self.assertEqual((rest["text"], rest["truncated"]), ("three\n", False))

    def test_a_binary_file_arrives_byte_for_byte(self) -> None:
        (self.root / "data.bin").write_bytes(b"\x00\xff\x80")
        read = self.client.request("resources/read", {"uri": "file:///data.bin"})
        self.assertEqual(read["contents"][0]["blob"], "AP+A")

    def test_search_finds_names_and_lines_in_any_case(self) -> None:
        named = self.client.call("files_search", {"glob": "*.MD"})
        self.assertEqual(named["items"], [{"path": "notes/to do.md"}])
        found = self.client.call("files_search", {"text": "TWO"})
        self.assertEqual(found["items"], [{"path": "hello.txt", "line": 2, "text": "two"}])

    def test_what_is_outside_the_root_or_off_limits_cannot_be_reached(self) -> None:
        secret = self.root.parent / "secret.txt"
        secret.write_text("secret")
        (self.root / ".env").write_text("secret")
        paths = ["../secret.txt", str(secret), ".ENV"]
        if sys.platform != "win32":  # There, making a link takes a privilege.
            (self.root / "link").symlink_to(self.root.parent)
            paths.append("link/secret.txt")
        for path in paths:
            with self.assertRaisesRegex(Refused, "outside the root|off limits"):
                self.client.call("files_read", {"path": path})
            with self.assertRaisesRegex(Refused, "outside the root|off limits"):
                self.client.call("files_write", {"path": path, "content": "", "overwrite": True})
        self.assertEqual(self.client.call("files_search", {"text": "secret"})["items"], [])

    def test_a_subscriber_hears_of_another_programs_change(self) -> None:
        address = {"uri": "file:///new%20one.txt"}
        self.client.request("resources/subscribe", address)
        (self.root / "new one.txt").write_text("News")
        self.assertEqual(self.client.notice("notifications/resources/updated"), address)

    def test_a_file_is_replaced_only_when_the_call_says_so(self) -> None:
        self.client.call("files_write", {"path": "write.txt", "content": "old"})
        write = {"path": "write.txt", "content": "new"}
        with self.assertRaisesRegex(Refused, "overwrite"):
            self.client.call("files_write", write)
        self.client.call("files_write", {**write, "overwrite": True})
        self.assertEqual((self.root / "write.txt").read_text(), "new")

    def test_an_edit_changes_one_passage_and_refuses_to_guess_which(self) -> None:
        (self.root / "edit.txt").write_text("red green")
        edit = {"path": "edit.txt", "new_text": "blue"}
        with self.assertRaisesRegex(Refused, "more than once"):
            self.client.call("files_edit", {**edit, "old_text": "re"})
        self.client.call("files_edit", {**edit, "old_text": "red"})
        self.assertEqual((self.root / "edit.txt").read_text(), "blue green")

    def test_a_move_never_replaces_a_file(self) -> None:
        (self.root / "move.txt").write_text("moved")
        with self.assertRaisesRegex(Refused, "exists"):
            self.client.call("files_move", {"from": "move.txt", "to": "hello.txt"})
        self.client.call("files_move", {"from": "move.txt", "to": "old/move.txt"})
        self.assertEqual((self.root / "old" / "move.txt").read_text(), "moved")
