"""Starts the server."""

from ._vendor.mcp.start import starting


def main() -> None:
    with starting():
        # Only now, since the project's code may print or read variables as it loads.
        from ._vendor.mcp.stdlib.serve import serve
        from .main import server

        serve(server)


if __name__ == "__main__":
    main()
