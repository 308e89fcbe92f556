"""Starts the real server with --http, on scratch data and a free port."""

import json
import subprocess
import sys
import unittest
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import ClassVar

import httpx2

from ..client import ScratchData
from ..connection import ENTRY_POINT, TIMEOUT, environment_with

web = httpx2.Client(
    headers={"content-type": "application/json", "accept": "application/json"},
    timeout=TIMEOUT,
    trust_env=False,
    limits=httpx2.Limits(max_keepalive_connections=0),
)


class NotStarted(Exception):
    """With the server's log as the message."""


def bearer(token: str) -> dict[str, str]:
    return {"authorization": f"Bearer {token}"}


def rpc(method: str, **params: object) -> str:
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})


class HttpServer:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process
        log = ""
        for line in process.stderr or []:
            if line.startswith("Listening on "):
                self.url = line.split()[-1]
                return
            log += line
        raise NotStarted(log)

    def post(self, body: str, headers: Mapping[str, str] | None = None) -> httpx2.Response:
        return web.post(self.url, content=body, headers=headers)

    def stop(self) -> str:
        """Sends SIGTERM, and gives the log of the requests."""
        self._process.terminate()
        return self._process.communicate(timeout=TIMEOUT)[1]


@contextmanager
def start_http(
    scratch_data: ScratchData, settings: Mapping[str, str], *flags: str
) -> Iterator[HttpServer]:
    command = [sys.executable, str(ENTRY_POINT), "--http", "--port", "0", *flags]
    with (
        scratch_data() as data,
        subprocess.Popen(
            command, env=environment_with({**data, **settings}), stderr=subprocess.PIPE, text=True
        ) as process,
    ):
        try:
            yield HttpServer(process)
        finally:
            process.kill()


class HttpCase(unittest.TestCase):
    scratch: ClassVar[ScratchData]

    def start(self, settings: Mapping[str, str], *flags: str) -> HttpServer:
        return self.enterContext(start_http(type(self).scratch, settings, *flags))
