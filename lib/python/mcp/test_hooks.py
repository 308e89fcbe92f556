import threading
import unittest
from unittest.mock import patch

from .calls import call_tool
from .context import Caller, Context, Denial, Refusal, current_caller
from .decorators import DEFINITION, resource, tool
from .definitions import Server
from .hints import READ_ONLY
from .hooks import as_tool, installed
from .watchers import watch_lists, watch_resource


class Hooks(unittest.IsolatedAsyncioTestCase):
    def install(self, **hooks):
        for name, hook in hooks.items():
            self.enterContext(patch.object(installed, name, hook))

    async def undo(self, id):
        """A tool that does the work of `notes_delete`, and says whether it kept its thread."""

        @tool(title="Undo", annotations=READ_ONLY)
        def undo():
            return as_tool("notes_delete", {"id": id}, threading.get_ident) == threading.get_ident()

        return await call_tool("undo", getattr(undo, DEFINITION), {}, Context(print))

    async def test_the_work_of_another_tool_passes_that_tools_hooks(self):
        seen = []

        async def around(call, proceed):
            seen.append(call.name)
            if call.arguments.get("id") == 2:
                raise Refusal("Not that one.")
            return await proceed()

        self.install(around=around)
        self.assertTrue(await self.undo(1))
        self.assertEqual(seen, ["undo", "notes_delete"])
        with self.assertRaisesRegex(Refusal, "Not that one"):
            await self.undo(2)

        self.install(allow=lambda item, caller: not item.annotations["destructiveHint"])
        with self.assertRaises(Denial):
            await self.undo(1)

    async def test_notices_stop_once_the_caller_is_denied(self):
        watchers, notices, allowed = [], [], {"ada"}

        def watch(*arguments):
            watchers.append((current_caller().id, arguments[-1]))
            return print

        @resource(uri="a://b", title="B", watch=watch, watch_list=watch)
        def read() -> str: ...

        self.install(allow=lambda item, caller: caller.id in allowed)
        server = Server("s", "1", "", {}, {"b": getattr(read, DEFINITION)}, {})
        watch_resource(server, "a://b", lambda: notices.append("updated"), Caller("ada"))
        for id in ("ada", "bob"):
            watch_lists(server, lambda: notices.append("list"), Caller(id))
        self.assertEqual([id for id, _ in watchers], ["ada", "ada"])

        for _ in range(2):
            for _, changed in watchers:
                changed()
            allowed.clear()
        self.assertEqual(notices, ["updated", "list"])
