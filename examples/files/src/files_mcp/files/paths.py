"""Where the data is."""

import os
import re
import sys
from pathlib import Path

from ..mcp import Refusal

_setting = os.environ.get("MCP_ROOT") or "data"
if re.match(r"\w{2,}://", _setting):
    raise Refusal("MCP_ROOT must be a path, not a URL.")


def _user_data_folder() -> Path:
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local")
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Application Support"
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")


# An installed wheel has no project around it, and what is put into it is lost at its next update.
_source = Path(__file__).resolve().parents[2]
_name = "files"
_base = _source.parent if _source.name == "src" else _user_data_folder() / _name

# Hosts start servers in any folder and with no shell, so `~` and relative paths are ours to resolve.
_expanded = re.sub(r"^~(?=$|[\\/])", lambda _: str(Path.home()), _setting)
DATA_PATH = Path(os.path.normpath(_base / _expanded))
