"""Lends a project's store to `import` and `export`. It is run with -c, and is never written to the
project. Each line of stdin is a request, and each line of stdout is its reply.
"""

import json
import signal
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

PACKAGE_FOLDER = Path(sys.argv[1]).resolve()
REPLIES = sys.stdout


def load(name: str) -> Any:
    return import_module(f"{PACKAGE_FOLDER.name}.{name}")


def reply(rows: Sequence[Sequence[object]]) -> None:
    print(json.dumps([list(row) for row in rows]), file=REPLIES, flush=True)


def next_request() -> Any:
    """Exiting rolls back a transaction that is under way."""
    line = sys.stdin.buffer.readline()
    if not line:
        sys.exit(0)
    # JavaScript writes 1e20 as an integer, which is too large for SQLite to take as one.
    return json.loads(line, parse_int=float)


def serve(sql: Callable[..., Sequence[Sequence[object]]]) -> None:
    """Runs statements until a request begins or commits a transaction."""
    reply([])
    while "text" in (request := next_request()):
        reply(sql(request["text"], *request["values"]))


def main() -> None:
    # The generator decides what Ctrl+C means, so that a commit is never cut short.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr
    sys.path.insert(0, str(PACKAGE_FOLDER.parent))
    refusal = load("mcp").Refusal

    try:
        load("mcp.env_files").load_env_files()
        store = load("store").store
        store.open()
    except refusal as error:
        sys.exit(str(error))
    except ModuleNotFoundError as error:
        sys.exit(f"{error}. Install the dependencies as README.md says.")

    database = store.engine.database
    try:
        while True:
            serve(database.sql)
            with database.transaction():
                serve(database.sql)
    except refusal as error:
        sys.exit(str(error))
    except Exception as error:
        # The store passes on the driver's own error for a constraint that its owner has added.
        cause = str(error).partition("\n")[0]
        sys.exit(f"Cannot use the store: {cause}. Nothing was written.")


main()
