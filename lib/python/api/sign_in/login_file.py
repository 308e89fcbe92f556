"""The file that `create-mcp-server login` writes, and that all copies of a server keep up together."""

import glob
import json
import os
import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from ...mcp import Refusal
from .provider import Token

LOGINS_FOLDER = ".mcp-server.logins"

HEARTBEAT_SECONDS = 1
ABANDONED_SECONDS = 10


class SavedLogin(NamedTuple):
    token: Token
    token_url: str
    """Where its refresh token is good."""
    client_id: str


def login_command(source: str) -> str:
    return "`create-mcp-server login`" if source == "api" else f"`create-mcp-server login {source}`"


def read_saved_login(file: Path, source: str) -> SavedLogin:
    with suppress(OSError, ValueError, KeyError, TypeError):
        saved = json.loads(file.read_bytes())
        if all(isinstance(saved[key], str) for key in ("accessToken", "tokenUrl", "clientId")):
            token = Token(saved["accessToken"], saved.get("renewAt"), saved.get("refreshToken", ""))
            return SavedLogin(token, saved["tokenUrl"], saved["clientId"])
    raise Refusal(f"{file} cannot be read as a login. Run {login_command(source)} again.")


def save_login(file: Path, login: SavedLogin) -> None:
    """A reader sees the old file or the new one, whole, and only its owner may read either."""
    saved = {
        "tokenUrl": login.token_url,
        "clientId": login.client_id,
        "accessToken": login.token.access_token,
        "renewAt": login.token.renew_at,
        "refreshToken": login.token.refresh_token,
    }
    draft = Path(f"{file}.{uuid4()}.draft")
    draft.touch(mode=0o600)
    with draft.open("w", encoding="utf-8") as stream:
        print(json.dumps(saved, indent=2), file=stream, flush=True)
        os.fsync(stream.fileno())
    # Windows refuses while another process has the file open, which a reader does for an instant.
    for _ in range(50):
        with suppress(PermissionError):
            draft.replace(file)
            return
        time.sleep(0.01)
    draft.replace(file)


def _has_rival(file: Path, own: Path) -> bool:
    """Removes the claims of processes that have died."""
    for claim in set(file.parent.glob(f"{glob.escape(file.name)}.*.lock")) - {own}:
        with suppress(FileNotFoundError):
            if abs(time.time() - claim.stat().st_mtime) < ABANDONED_SECONDS:
                return True
            claim.unlink()
    return False


@contextmanager
def exclusively(file: Path) -> Iterator[None]:
    """No other process is inside for this file: a refresh token that rotates may be spent only once.

    Each makes a claim of its own, and goes ahead if it then sees no other. Unlike one shared lock
    file, this needs no taking over, which two could do at once.
    """
    while True:
        claim = Path(f"{file}.{uuid4()}.lock")
        claim.touch()
        if not _has_rival(file, claim):
            break
        claim.unlink(missing_ok=True)
        time.sleep(random.uniform(0.02, 0.1))

    has_ended = threading.Event()

    def beat() -> None:
        while not has_ended.wait(HEARTBEAT_SECONDS):
            with suppress(OSError):
                os.utime(claim)

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        has_ended.set()
        claim.unlink(missing_ok=True)
