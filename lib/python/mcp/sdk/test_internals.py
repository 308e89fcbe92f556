import re
import unittest
from pathlib import Path

from fastmcp import Client, FastMCP
from mcp.server import Server
from mcp.types import ListPromptsResult, Prompt, RequestParams

from .internals import protocol_server_of


class Internals(unittest.IsolatedAsyncioTestCase):
    async def test_fastmcp_still_serves_its_clients_through_that_server(self):
        seen = []

        async def list_prompts(ctx, params):
            return ListPromptsResult(prompts=[Prompt(name="ours")])

        async def note(ctx, call_next):
            seen.append(ctx.method)
            return await call_next(ctx)

        app = FastMCP("test")
        protocol = protocol_server_of(app)
        self.assertIsInstance(protocol, Server)
        protocol.add_request_handler("prompts/list", RequestParams, list_prompts)
        protocol.middleware.append(note)
        async with Client(app) as client:
            self.assertEqual([prompt.name for prompt in await client.list_prompts()], ["ours"])
        self.assertIn("prompts/list", seen)

    def test_no_other_module_reaches_for_what_is_private(self):
        private = re.compile(r"(?<!\bself)\._[a-z]|import _[a-z]")
        package = Path(__file__).parent.parent
        files = [*package.glob("sdk/*.py"), *package.glob("http/*.py"), *package.glob("*/guard.py")]
        users = [file.name for file in files if private.search(file.read_text("utf-8"))]
        self.assertEqual([name for name in users if "test_" not in name], ["internals.py"])
