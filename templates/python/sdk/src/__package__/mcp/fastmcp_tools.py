"""Makes a FastMCP tool of each file in `tools/`.

A tool with plain type hints, or with schemas of its own, is checked as on the standard library, so
it behaves the same on both. Any other hint, such as a pydantic model, is left to FastMCP.
"""

import inspect
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Annotated, Any, get_args, get_origin

from fastmcp.exceptions import ToolError, ValidationError
from fastmcp.server.dependencies import get_context
from fastmcp.tools import FunctionTool, Tool, ToolResult
from mcp.types import CallToolResult, ToolAnnotations
from mcp.types import Tool as ListedTool
from pydantic import Field, PydanticUserError, TypeAdapter

from . import definitions
from .calls import call_by_name
from .context import Context
from .definitions import DefinitionError
from .json_values import shorten
from .protocol import MAX_REFUSAL_LENGTH, Params, explain_to_client
from .schemas.arguments import tidy
from .schemas.type_hints import UnsupportedHint
from .sdk_context import context_for
from .signatures import signature_of
from .tool_calls import CheckedTool, checked_output_schema, preparing, to_call_result


def to_fastmcp_tool(name: str, definition: definitions.Tool) -> Tool:
    with preparing(name):
        try:
            return SchemaTool.from_checked(CheckedTool(name, definition))
        except UnsupportedHint:
            return PydanticTool.from_definition(name, definition)


@asynccontextmanager
async def _serving_call() -> AsyncIterator[Context]:
    """FastMCP shows the model the text of a ToolError, so a Refusal becomes one."""
    try:
        async with context_for(get_context().session) as context:
            yield context
    except ToolError:
        raise
    except (Exception, SystemExit) as error:  # A library such as argparse may call sys.exit.
        raise ToolError(explain_to_client(error), log_level=logging.DEBUG) from None


def _to_tool_result(result: Params) -> ToolResult:
    return ToolResult.from_mcp_result(CallToolResult.model_validate(result))


class SchemaTool(Tool):
    """Publishes its schemas as they are written."""

    call: Callable[..., Any] = Field(exclude=True)

    @classmethod
    def from_checked(cls, tool: CheckedTool) -> Tool:
        return cls(
            name=tool.name,
            title=tool.definition.title,
            description=tool.definition.description,
            annotations=ToolAnnotations.model_validate(tool.definition.annotations),
            parameters=tool.input_schema,
            output_schema=tool.output_schema,
            meta=tool.definition.meta,
            call=tool.call,
        )

    def to_mcp_tool(self, **overrides: Any) -> ListedTool:
        """Leaves out FastMCP's empty list of tags, which would only cost the model tokens."""
        return super().to_mcp_tool(**overrides, _meta=self.meta)

    async def run(self, arguments: dict[str, Any]) -> ToolResult:
        async with _serving_call() as context:
            return _to_tool_result(await self.call(arguments, context))


class PydanticTool(FunctionTool):
    """FastMCP derives its input schema, and pydantic checks and converts its arguments."""

    @classmethod
    def from_definition(cls, name: str, definition: definitions.Tool) -> Tool:
        if definition.input_schema is not None:
            raise DefinitionError("with input_schema=, return str, a TypedDict or a dict")
        signature = signature_of(definition.function)
        returns = signature.hints.get("return", Any)

        try:
            output_schema = checked_output_schema(definition)
            schemas: dict[str, Any] = {"output_schema": output_schema}
        except UnsupportedHint:
            schemas = {}

        async def run(**values: object) -> object:
            arguments = {key.removesuffix("_"): value for key, value in values.items()}
            async with _serving_call() as context:
                returned = await call_by_name(
                    definition.function, arguments, context, writes=definition.writes
                )
                if schemas:
                    return _to_tool_result(to_call_result(name, returned, output_schema))
                return check_result(returned)

        parameters = [
            _for_pydantic(argument, parameter, signature.hints.get(parameter.name, Any))
            for argument, parameter in signature.arguments.items()
        ]
        _declare_signature(run, parameters, Any if schemas else returns)
        try:
            tool = cls.from_function(
                run,
                name=name,
                title=definition.title,
                description=definition.description,
                annotations=ToolAnnotations.model_validate(definition.annotations),
                meta=definition.meta,
                **schemas,
            )
            is_structured = tool.output_schema is not None and not schemas
            check_result = TypeAdapter(returns if is_structured else Any).validate_python
        except (PydanticUserError, ValueError) as error:
            raise DefinitionError(str(error)) from None
        return tool

    async def run(self, arguments: dict[str, Any]) -> ToolResult:
        try:
            return await super().run(tidy(self.parameters, arguments, "", problems=[]))
        except ValidationError as error:
            # pydantic repeats the name of an unknown argument, however long it is.
            raise ToolError(shorten(str(error), MAX_REFUSAL_LENGTH)) from None


def _for_pydantic(argument: str, parameter: inspect.Parameter, hint: Any) -> inspect.Parameter:
    if _has_schema_keywords(hint):
        raise DefinitionError(
            f"pydantic would ignore the dict of keywords on {parameter.name}. Use Field(...)"
        )
    if argument != parameter.name:
        hint = Annotated[hint, Field(alias=argument)]
    return parameter.replace(kind=parameter.KEYWORD_ONLY, annotation=hint)


def _has_schema_keywords(hint: object) -> bool:
    if get_origin(hint) is Annotated and any(isinstance(note, dict) for note in get_args(hint)):
        return True
    return any(map(_has_schema_keywords, get_args(hint)))


def _declare_signature(function: Any, parameters: list[inspect.Parameter], returns: object) -> None:
    """FastMCP reads both of these to learn what a function takes."""
    function.__signature__ = inspect.Signature(parameters, return_annotation=returns)
    function.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    function.__annotations__["return"] = returns
