from .definitions import Server
from .http.server import serve_http
from .http.settings import http_settings
from .serve_stdio import serve_stdio


def serve(server: Server) -> None:
    """Serves stdio, or HTTP if the command line has `--http`."""
    if settings := http_settings():
        serve_http(server, settings)
    else:
        serve_stdio(server)
