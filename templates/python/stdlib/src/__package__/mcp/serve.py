"""The dispatch loop. Each request says which era it speaks, so one connection serves both."""

import asyncio

from .context import Context
from .definitions import Server
from .methods import Method, arguments_of, capabilities_of, concealed, find, methods_of
from .protocol import (
    INTERNAL_ERROR,
    LEGACY_VERSIONS,
    MODERN_VERSION,
    SERVER_KEY,
    Id,
    Message,
    Params,
    RpcError,
    cancelled_id,
    envelope_of,
    is_modern,
    present,
    unknown_method,
)
from .stdio import connect, send
from .subscriptions import Subscriptions
from .tool_calls import CheckedTool


class Session:
    def __init__(self, server: Server) -> None:
        self.tools = {name: CheckedTool(tool) for name, tool in server.tools.items()}
        self.info = {"name": server.name, "version": server.version}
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
                "title": tool.tool.title,
                "description": tool.tool.description,
                "annotations": tool.tool.annotations,
                "inputSchema": tool.input_schema,
                **present(outputSchema=tool.output_schema),
            }
            for name, tool in self.tools.items()
        ]
        return {"tools": tools}

    async def call_tool(self, params: Params, context: Context) -> Params:
        arguments = arguments_of(params)
        tool = find(self.tools, "tool", params.get("name"))
        return await tool.call(arguments, context)

    async def result_of(self, method: str, params: Params, context: Context) -> Params:
        run = (self.modern if is_modern(params) else self.legacy).get(method)
        if not run:
            raise unknown_method(method)
        result = await run(params, context)
        if is_modern(params):
            result |= {**envelope_of(method), "_meta": {SERVER_KEY: self.info}}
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
            failure = (
                error if isinstance(error, RpcError) else RpcError(INTERNAL_ERROR, concealed())
            )
            if task in self.calls:
                send(failure.response(id))
        finally:
            if task in self.calls:
                del self.calls[task]

    def cancel(self, id: Id) -> None:
        for task in [task for task, its_id in self.calls.items() if its_id == id]:
            del self.calls[task]
            task.cancel()

    def receive(self, message: Message) -> None:
        id, method, params = message
        if self.subscriptions.receive(message):
            return
        if id is not None:
            self.calls[asyncio.create_task(self.answer(id, method, params))] = id
        elif (cancelled := cancelled_id(message)) is not None:
            self.cancel(cancelled)

    async def run(self) -> None:
        await connect(self.receive)
        self.subscriptions.close()
        for id in set(self.calls.values()):
            self.cancel(id)


def serve(server: Server) -> None:
    asyncio.run(Session(server).run())
