from dataclasses import replace
from functools import wraps

from .context import Context, current_context
from .decorators import DEFINITION, ToolFunction
from .definitions import Tool
from .details import with_details


def ask_first(function: ToolFunction) -> ToolFunction:
    """Above `@tool`: first shows the tool's title and arguments to the person for their agreement."""
    definition: Tool = getattr(function, DEFINITION)

    @wraps(function)
    def run(*positional: object, **named: object) -> object:
        context = current_context()
        assert context, "Only the runtime calls this, and it does so within a request"
        arguments = {name: value for name, value in named.items() if not isinstance(value, Context)}
        context.confirm(with_details(f"{definition.title}?", arguments))
        return function(*positional, **named)

    setattr(function, DEFINITION, replace(definition, function=run))
    return function
