"""Starts the server."""

import sys

from .mcp import Refusal, stdio


def main() -> None:
    # First, so that nothing printed while the rest loads can reach the client.
    stdio.claim()
    try:
        from .main import server
        from .mcp.serve import serve

        serve(server)
    except Refusal as refusal:
        sys.exit(str(refusal))
    except KeyboardInterrupt:
        stdio.exit_soon(130)
        sys.exit(130)


if __name__ == "__main__":
    main()
