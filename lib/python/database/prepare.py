"""`create-mcp-server check` runs this, with the name of a database's package as its argument.

It reads a JSON list of statements, and prints for each what the engine holds against it, or null.
"""

import asyncio
import json
import sys
from importlib import import_module

from ..mcp import Refusal
from ..mcp.env_files import load_env_files
from ..mcp.project import PACKAGE


async def _prepare_all() -> list[str | None]:
    load_env_files()
    prepare = import_module(f"{PACKAGE}.{sys.argv[1]}").prepare

    # A database that cannot be reached is not the fault of any statement.
    await prepare("SELECT 1")
    problems: list[str | None] = []
    for sql in json.load(sys.stdin.buffer):
        try:
            await prepare(sql)
            problems.append(None)
        except Refusal as refusal:
            problems.append(str(refusal))
    return problems


if __name__ == "__main__":
    try:
        print(f"\n{json.dumps(asyncio.run(_prepare_all()))}")
    except Refusal as refusal:
        print(f"\n{json.dumps(str(refusal))}")
