"""Sends a legacy client the server's own requests, which put questions to the person."""

import asyncio
import itertools
from collections.abc import Callable

from .context import Refusal
from .protocol import Id, Params


class LegacyQuestions:
    def __init__(self, send: Callable[[Params], None]) -> None:
        self._send = send
        self._numbers = itertools.count(1)
        self._waiting: dict[Id, asyncio.Future[Params]] = {}

    async def send(self, params: Params) -> object:
        id = f"question-{next(self._numbers)}"
        self._waiting[id] = asyncio.get_running_loop().create_future()
        try:
            self._send({"id": id, "method": "elicitation/create", "params": params})
            response = await self._waiting[id]
        except asyncio.CancelledError:
            self._send({"method": "notifications/cancelled", "params": {"requestId": id}})
            raise
        finally:
            del self._waiting[id]

        if "error" in response:
            raise Refusal(f"The person could not be asked: {response['error']['message']}")
        return response["result"]

    def receive(self, response: Params) -> None:
        waiting = self._waiting.get(response["id"])
        if waiting and not waiting.done():
            waiting.set_result(response)
