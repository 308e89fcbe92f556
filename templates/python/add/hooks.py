"""The server's rules. Each hook is optional, so delete those that you do not need."""

from .mcp import Call, Caller, Context, Item, Proceed


def allow(item: Item, caller: Caller) -> bool:
    """What a caller may not use is neither listed nor run. To let only one caller write:

    return item.annotations["readOnlyHint"] or caller.id == "lead"
    """
    return True


async def around(call: Call, proceed: Proceed) -> object:
    """Runs around each tool call, once its arguments are checked.

    To turn a call down, raise a `Refusal` before `proceed`.
    """
    return await proceed()


def credentials(source: str, context: Context) -> dict[str, str]:
    """Headers for each request to an API. They replace the built-in ones of the same name:

    return {"X-On-Behalf-Of": context.caller.id}
    """
    return {}
