"""Starts the server."""

import signal
import sys

from .mcp import Refusal
from .mcp.env_files import load_env_files
from .mcp.shutdown import exit_within
from .mcp.stdio import claim_streams


def main() -> None:
    # First, so that nothing printed while the rest loads can reach the client.
    claim_streams()
    # Until the server takes the signals over, SIGTERM ends the start as Ctrl+C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    try:
        load_env_files()

        # Only now, since the project's code may read variables as it loads.
        from .main import server
        from .mcp.serve import serve

        serve(server)
    except Refusal as refusal:
        sys.exit(str(refusal))
    except KeyboardInterrupt:
        exit_within()


if __name__ == "__main__":
    main()
