import unittest

from ..mcp import Refusal
from .path import Machine, cache_folder_on, data_path_on

LINUX = Machine("linux", {}, lambda: r"/home/\1", "/srv/shop")
MAC = Machine("darwin", {}, lambda: "/Users/ada", "/srv/shop")
WINDOWS = Machine("win32", {}, lambda: r"C:\Users\Ada", r"D:\shop")


def resolve(machine: Machine, **env: str) -> str:
    return data_path_on(machine._replace(env=env), "MCP_SHOP", "data/store.db", "shop")


class DataPath(unittest.TestCase):
    def test_a_path_starts_at_the_project_the_home_folder_or_its_own_root(self) -> None:
        for machine, setting, expected in [
            (LINUX, "", "/srv/shop/data/store.db"),
            (LINUX, "../a b.db", "/srv/a b.db"),
            (LINUX, "/var/a.db", "/var/a.db"),
            (LINUX, "~/a.db", r"/home/\1/a.db"),
            (LINUX, "~a.db", "/srv/shop/~a.db"),
            (MAC, "~", "/Users/ada"),
            (WINDOWS, "", r"D:\shop\data\store.db"),
            (WINDOWS, r"~\a.db", r"C:\Users\Ada\a.db"),
            (WINDOWS, "E://a.db", r"E:\a.db"),
            (WINDOWS, r"\a.db", r"D:\a.db"),
            (WINDOWS, r"\\nas\share\a.db", r"\\nas\share\a.db"),
        ]:
            self.assertEqual(resolve(machine, MCP_SHOP=setting), expected)

    def test_an_installed_wheel_keeps_its_data_in_the_users_folder(self) -> None:
        xdg = {"XDG_DATA_HOME": "/xdg"}
        for machine, env, expected in [
            (LINUX, {}, r"/home/\1/.local/share/shop/data/store.db"),
            (LINUX, xdg, "/xdg/shop/data/store.db"),
            (MAC, xdg, "/Users/ada/Library/Application Support/shop/data/store.db"),
            (WINDOWS, {}, r"C:\Users\Ada\AppData\Local\shop\data\store.db"),
            (WINDOWS, {"LOCALAPPDATA": "L:\\"}, r"L:\shop\data\store.db"),
        ]:
            self.assertEqual(resolve(machine._replace(project=None), **env), expected)

    def test_a_url_is_refused_without_being_quoted(self) -> None:
        with self.assertRaisesRegex(Refusal, r"^MCP_SHOP must be a path, not a URL\.$"):
            resolve(LINUX, MCP_SHOP="postgresql://ada:secret@localhost/shop")

    def test_a_cache_is_in_the_users_folder_for_caches(self) -> None:
        for machine, env, expected in [
            (LINUX, {}, r"/home/\1/.cache/mcp-server-cache/shop"),
            (LINUX, {"XDG_CACHE_HOME": "/xdg"}, "/xdg/mcp-server-cache/shop"),
            (LINUX, {"MCP_CACHE": "cache"}, "/srv/shop/cache"),
            (MAC, {}, "/Users/ada/Library/Caches/mcp-server-cache/shop"),
            (WINDOWS, {}, r"C:\Users\Ada\AppData\Local\mcp-server-cache\shop"),
        ]:
            self.assertEqual(cache_folder_on(machine._replace(env=env), "shop"), expected)
