import asyncio
import socket
import unittest
from unittest.mock import patch

import uvicorn

from . import stalls

LIMIT = 0.3


async def app(scope, receive, send):
    while (await receive()).get("more_body"):
        pass
    if scope["path"] == "/slow":
        await asyncio.sleep(3 * LIMIT)
    await send({"type": "http.response.start", "status": 200})
    await send(
        {"type": "http.response.body", "body": bytes(30_000_000 * (scope["path"] == "/big"))}
    )


def head(path, length=0):
    return f"POST {path} HTTP/1.1\r\nHost: a\r\nContent-Length: {length}\r\n\r\n".encode()


class Stalls(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self):
        self.enterContext(patch.object(stalls, "KEEP_ALIVE_SECONDS", 0))
        listener = socket.create_server(("127.0.0.1", 0))
        self.address = listener.getsockname()
        config = uvicorn.Config(app, log_level="critical", lifespan="off", timeout_keep_alive=99)
        self.server = uvicorn.Server(config)
        self.connections = self.server.server_state.connections
        self.serving = asyncio.create_task(self.server.serve([listener]))
        self.addCleanup(asyncio.create_task(stalls.close_stalled(self.connections, LIMIT)).cancel)

    async def asyncTearDown(self):
        self.server.should_exit = True
        await self.serving

    async def send(self, data):
        reader, writer = await asyncio.open_connection(*self.address)
        self.addCleanup(writer.close)
        writer.write(data)
        return reader

    async def test_a_client_that_stalls_at_any_point_is_closed(self):
        starts = [b"", b"POST / HT", head("/", 9) + b"{", head("/") + b"POST", head("/big")]
        for data in starts:
            await self.send(data)
        async with asyncio.timeout(30):
            while not self.connections:
                await asyncio.sleep(0.01)
            while self.connections:
                await asyncio.sleep(0.01)

    async def test_a_client_that_waits_for_a_slow_call_is_not(self):
        reader = await self.send(head("/slow"))
        self.assertEqual(await reader.readline(), b"HTTP/1.1 200 OK\r\n")
