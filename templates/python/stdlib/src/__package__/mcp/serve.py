"""The dispatch loop. Each request says which era it speaks, so one connection serves both."""

import asyncio
import traceback

from .methods import Method, call_tool, capabilities_of, find, methods_of
from .protocol import (
    INTERNAL_ERROR,
    LEGACY_VERSIONS,
    METHOD_NOT_FOUND,
    MODERN_VERSION,
    VERSION_KEY,
    Id,
    Message,
    Params,
    RpcError,
    invalid_params,
    present,
)
from .stdio import cancelled_id, connect, send
from .subscriptions import Subscriptions
from .types import Context, Server


def _is_modern(params: Params) -> bool:
    return VERSION_KEY in params.get("_meta", {})


def _failure(id: Id | None, error: Exception) -> Params:
    if isinstance(error, RpcError):
        return error.response(id)
    traceback.print_exception(error)
    return RpcError(INTERNAL_ERROR, "Internal error").response(id)


class Session:
    def __init__(self, server: Server) -> None:
        self.server = server
        self.info = {"name": server.name, "version": server.version}
        self.signature = {"io.modelcontextprotocol/serverInfo": self.info}
        self.offer = {"capabilities": capabilities_of(server), "instructions": server.instructions}
        self.subscriptions = Subscriptions(server, send)
        self.calls: dict[asyncio.Task[None], Id] = {}
        common: dict[str, Method] = {
            **methods_of(server),
            "tools/list": self.list_tools,
            "tools/call": self.call_tool,
        }
        self.modern: dict[str, Method] = {**common, "server/discover": self.discover}
        self.legacy: dict[str, Method] = {
            **common,
            **self.subscriptions.legacy_methods(),
            "initialize": self.initialize,
            "ping": self.ping,
        }

    async def initialize(self, params: Params, context: Context) -> Params:
        asked = params.get("protocolVersion")
        version = asked if asked in LEGACY_VERSIONS else LEGACY_VERSIONS[0]
        return {"protocolVersion": version, "serverInfo": self.info, **self.offer}

    async def discover(self, params: Params, context: Context) -> Params:
        return {"supportedVersions": [MODERN_VERSION], **self.offer}

    async def ping(self, params: Params, context: Context) -> Params:
        return {}

    async def list_tools(self, params: Params, context: Context) -> Params:
        tools = [
            {
                "name": name,
                "title": tool.entry.title,
                "description": tool.entry.description,
                "annotations": tool.entry.annotations,
                "inputSchema": tool.entry.input_schema,
                "outputSchema": tool.entry.output_schema,
            }
            for name, tool in self.server.tools.items()
        ]
        return {"tools": tools}

    async def call_tool(self, params: Params, context: Context) -> Params:
        arguments = params.get("arguments", {})
        if not isinstance(arguments, dict):
            raise invalid_params("arguments must be an object")
        tool = find(self.server.tools, "tool", params.get("name"))
        return await call_tool(tool, arguments, context)

    async def result_of(self, method: str, params: Params, context: Context) -> Params:
        run = (self.modern if _is_modern(params) else self.legacy).get(method)
        if not run:
            raise RpcError(METHOD_NOT_FOUND, f"Method not found: {method}")
        result = await run(params, context)
        if _is_modern(params):
            result |= {"resultType": "complete", "_meta": self.signature}
            if method.endswith("/list") or method in ("server/discover", "resources/read"):
                result |= {"ttlMs": 0, "cacheScope": "private"}
        return result

    async def answer(self, id: Id, method: str, params: Params) -> None:
        task = asyncio.current_task()
        token = params.get("_meta", {}).get("progressToken")

        def report(progress: float, total: float | None, message: str | None) -> None:
            if token is not None and task in self.calls:
                fields = present(progress=progress, total=total, message=message)
                notice = {"progressToken": token, **fields}
                send({"method": "notifications/progress", "params": notice})

        try:
            result = await self.result_of(method, params, Context(report))
            if task in self.calls:
                send({"id": id, "result": result})
        except Exception as error:
            if task in self.calls:
                send(_failure(id, error))
        finally:
            if task in self.calls:
                del self.calls[task]

    def cancel(self, id: Id) -> None:
        self.subscriptions.cancel(id)
        for task in [task for task, its_id in self.calls.items() if its_id == id]:
            del self.calls[task]
            task.cancel()

    def receive(self, message: Message) -> None:
        id, method, params = message
        try:
            if id is not None and method == "subscriptions/listen" and _is_modern(params):
                self.subscriptions.listen(id, params)
            elif id is not None:
                self.calls[asyncio.create_task(self.answer(id, method, params))] = id
            elif method == "notifications/initialized":
                self.subscriptions.initialized()
            elif (cancelled := cancelled_id(message)) is not None:
                self.cancel(cancelled)
        except Exception as error:
            response = _failure(id, error)
            if id is not None:
                send(response)

    async def run(self) -> None:
        await connect(self.receive)
        self.subscriptions.close(self.signature)
        for id in set(self.calls.values()):
            self.cancel(id)


def serve(server: Server) -> None:
    asyncio.run(Session(server).run())
