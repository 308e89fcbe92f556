"""What a model gets of a reply's headers, and of a file."""

import base64
import re

from ...mcp import Content
from ..endpoint import Endpoint
from .cut import shorten
from .decode import media_type_of

MAX_FILE_BYTES = 700_000
"""In base64 this stays under the 1 MB that some hosts take in a result."""

MAX_HEADER_BYTES = 2_000
MAX_HEADERS = 20
USUAL_HEADER = r"etag|location|(x-)?(\w+-)?total(-?(count|results|items))?"
NEVER_SHOWN = "set-cookie|content-(type|length|encoding)"


def headers_of(endpoint: Endpoint, headers: dict[str, str]) -> dict[str, object]:
    declared = endpoint.get("replyHeaders", [])
    names = [name for name in headers if re.fullmatch(USUAL_HEADER, name) or name in declared]
    shown = [name for name in names if not re.fullmatch(NEVER_SHOWN, name)][:MAX_HEADERS]
    return {name: shorten(headers[name], MAX_HEADER_BYTES) for name in shown}


def attach(body: bytes, content_type: str) -> tuple[str, list[Content]]:
    """A note about the file, and the file as content unless it is too large."""
    mime_type = media_type_of(content_type) or "application/octet-stream"
    about = f"The reply is {len(body)} bytes of {mime_type}"
    if len(body) > MAX_FILE_BYTES:
        return f"{about}, which is too large to pass on.", []

    data = base64.b64encode(body).decode()
    content: Content = {"type": "image", "data": data, "mimeType": mime_type}
    if mime_type not in ("image/png", "image/jpeg", "image/gif", "image/webp"):
        file = {"uri": "api://reply", "mimeType": mime_type, "blob": data}
        content = {"type": "resource", "resource": file}
    return f"{about}, attached to this result.", [content]
