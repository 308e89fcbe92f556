"""Calls a tool: checks its arguments, runs it, and checks its result."""

from .calls import call_by_name
from .context import Context, Refusal
from .definitions import Reply, Tool, text_block
from .json_values import to_json
from .methods import concealed
from .protocol import Params
from .signatures import check_signature, input_schema_of, output_schema_of
from .validation import check


class CheckedTool:
    def __init__(self, tool: Tool) -> None:
        self.tool = tool
        self.input_schema = tool.input_schema or input_schema_of(tool.function)
        self.output_schema = tool.output_schema or output_schema_of(tool.function)
        if tool.input_schema:
            check_signature(tool.function, tool.input_schema)

    async def call(self, arguments: Params, context: Context) -> Params:
        try:
            problems: list[str] = []
            checked = check(self.input_schema, arguments, problems)
            if problems:
                raise Refusal(f"Invalid arguments: {'; '.join(problems[:100])}")
            result = await call_by_name(self.tool.function, checked, context)
            reply = result if isinstance(result, Reply) else Reply(result, [])
            if self.output_schema is None:
                return {"content": [text_block(reply.data), *reply.content]}
            content = [text_block(to_json(reply.data)), *reply.content]
            return {"content": content, "structuredContent": reply.data}
        except (Exception, SystemExit) as error:  # A library such as argparse may call sys.exit.
            text = str(error) if isinstance(error, Refusal) else concealed()
            return {"content": [text_block(text)], "isError": True}
