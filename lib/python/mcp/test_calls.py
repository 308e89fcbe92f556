import asyncio
import threading
import unittest
from unittest.mock import patch

from . import calls


class Reads(unittest.IsolatedAsyncioTestCase):
    async def test_only_the_first_read_waits_behind_a_slow_one(self):
        self.enterContext(patch.object(calls, "_reads", calls._Reads()))
        gate = threading.Event()
        self.addCleanup(gate.set)
        slow = asyncio.create_task(calls.call(gate.wait))
        await asyncio.sleep(0)
        self.assertEqual(await calls.call(str, 1), "1")

        with patch.object(calls, "PATIENCE_SECONDS", 600):
            self.assertEqual(await asyncio.wait_for(calls.call(str, 2), 30), "2")
        gate.set()
        self.assertTrue(await slow)
