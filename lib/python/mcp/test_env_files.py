import os
import unittest
from unittest.mock import patch

from .env_files import load_env_files


class Unquoting(unittest.TestCase):
    def test_values_that_compose_passed_as_written_are_read_as_in_the_file(self):
        written = {"A": "'a$b'", "B": '"a\\"b" # why', "C": "a$b#c # why", "D": "'open"}
        with patch.dict(os.environ, written, clear=True):
            load_env_files()
            self.assertEqual(dict(os.environ), written)
            os.environ["MCP_UNQUOTE"] = "1"
            load_env_files()
            self.assertEqual(dict(os.environ), {"A": "a$b", "B": 'a"b', "C": "a$b#c", "D": "'open"})
