"""TypeScript's tests read the same cases."""

import json
import unittest
from pathlib import Path, PurePosixPath, PureWindowsPath

from .hidden import HiddenFiles
from .names import is_unsafe, names_between

CASES = json.loads((Path(__file__).parents[3] / "test/fixtures/file-paths.json").read_bytes())


class PathsTest(unittest.TestCase):
    def test_a_path_is_inside_the_root_or_outside_it_on_each_system(self):
        kinds = {"posix": PurePosixPath, "win32": PureWindowsPath}
        for system, root, target, names in CASES["places"]:
            self.assertEqual(names_between(kinds[system](root), target), names and tuple(names))

    def test_streams_devices_and_dropped_endings_are_unsafe_only_on_windows(self):
        names = CASES["safeOnWindows"] + CASES["unsafeOnWindows"]
        self.assertEqual(
            [name for name in names if is_unsafe(name, True)], CASES["unsafeOnWindows"]
        )
        self.assertEqual([name for name in names if is_unsafe(name, False)], [])

    def test_private_names_and_what_the_owner_hides_are_off_limits_unless_shown(self):
        for rule in CASES["rules"]:
            files = HiddenFiles(rule["hide"], rule["show"])
            paths = rule["hidden"] + rule["served"]
            self.assertEqual([path for path in paths if path.split("/") in files], rule["hidden"])
