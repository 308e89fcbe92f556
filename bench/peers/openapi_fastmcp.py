"""FastMCP's own server for the OpenAPI document that the first argument names."""

import json
import sys
from pathlib import Path

import httpx2
from fastmcp import FastMCP

document = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
# The benchmark only lists the tools, so nothing is ever sent there.
client = httpx2.AsyncClient(base_url="http://127.0.0.1:9")
FastMCP.from_openapi(document, client=client).run(show_banner=False)
