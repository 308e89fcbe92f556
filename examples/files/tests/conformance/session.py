"""One conversation with a server: a request at a time, and what has been learned so far."""

import itertools
import json
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from .connection import Connection, Json, show
from .schema import same

Era = Literal["legacy", "modern"]

SUITE: Json = json.loads(Path(__file__).with_name("cases.json").read_bytes())
"""Its "about" explains each key."""
SLOW_SECONDS = 3


@dataclass
class Probe:
    """A request that the driver derived from what the server lists."""

    params: Json
    about: str
    tool: Json | None = None
    field: str = ""
    """The argument that was made invalid."""


@dataclass
class Exchange:
    sent: Any = None
    reply: Json | None = None
    problem: str | None = None
    """What went wrong, where that is plain before any expectation is tried."""
    probe: Probe | None = None
    is_slow: bool = False

    @property
    def result(self) -> Json:
        result = (self.reply or {}).get("result")
        return result if isinstance(result, dict) else {}


class Broken(Exception):
    """The conversation cannot go on."""

    def __init__(self, fault: str, exchange: Exchange) -> None:
        self.fault = fault
        self.exchange = exchange


class Session:
    def __init__(self, connection: Connection, era: Era, timeout: float) -> None:
        self.connection = connection
        self.era = era
        self.timeout = timeout
        self.log: list[Exchange] = []
        self.lists: dict[str, list[Json]] = defaultdict(list)
        self.slow: set[str] = set()
        """Tools that were slow, and so are not called again and again."""
        self.unawaited: list[object] = []
        """Ids of requests whose replies may come at any time, or never."""
        self.watched: dict[str, str] = {}
        """What the watched resources held when the subscription began."""
        self.version = ""
        """The revision agreed on. Empty until the opening case has passed."""
        self.capabilities: Json = {}
        self._ids = itertools.count(1)

    def declares(self, capability: str) -> bool:
        """Whether the server declares a capability, such as "tools" or "resources.subscribe"."""
        name, _, flag = capability.partition(".")
        declared = self.capabilities.get(name)
        return isinstance(declared, dict) and bool(not flag or declared.get(flag))

    def request(self, method: str, params: Json | None = None, id: object = None) -> Json:
        if self.era == "modern":
            params = {"_meta": SUITE["meta"], **(params or {})}
        message = {"id": next(self._ids) if id is None else id, "method": method}
        return message if params is None else {**message, "params": params}

    def ask(
        self, method: str, params: Json | None = None, id: object = None, framing: str = ""
    ) -> Exchange:
        sent = self.request(method, params, id)
        started = time.monotonic()
        self._write(json.dumps({"jsonrpc": "2.0", **sent}, ensure_ascii=False).encode(), framing)
        reply = self._next_reply(self.timeout)
        is_slow = not reply or time.monotonic() - started > SLOW_SECONDS
        if is_slow and method == "tools/call":
            self.slow.add(sent["params"]["name"])
        if not reply:
            return self._unanswered(sent)
        if not same(reply.get("id"), sent["id"]):
            ids = f"{show(reply.get('id'))} instead of {show(sent['id'])}"
            raise Broken("wrong id", Exchange(sent, reply, f"the reply has the wrong id: {ids}"))
        self.log.append(Exchange(sent, reply))
        return Exchange(sent, reply, is_slow=is_slow)

    def tell(self, sent: Json | str) -> Exchange:
        """Sends what is not a request. The reply to a ping behind it proves that no more comes."""
        if isinstance(sent, str):
            self.connection.write(f"{sent}\n".encode())
        else:
            self.connection.send(sent)
        ping = self.request("ping")
        self.connection.send(ping)
        reply = self._next_reply(self.timeout)
        if reply and same(reply.get("id"), ping["id"]):
            return Exchange(sent)
        if reply and self._next_reply(self.timeout):
            return Exchange(sent, reply)
        raise self._diagnose(sent if self.connection.ended else ping)

    def _write(self, line: bytes, framing: str) -> None:
        if framing == "split":
            # The cut falls inside the first character that takes several bytes.
            cut = next(index for index, byte in enumerate(line) if byte > 127) + 1
            self.connection.write(line[:cut])
            time.sleep(0.02)
            self.connection.write(line[cut:] + b"\n")
        elif framing == "last":
            self.connection.write(line)
            self.connection.end_input()
        else:
            self.connection.write(line + (b"\r\n" if framing == "crlf" else b"\n"))

    def _next_reply(self, timeout: float) -> Json | None:
        def is_reply(message: Json) -> bool:
            return "method" not in message and message.get("id") not in self.unawaited

        return self.connection.take(is_reply, timeout)

    def _unanswered(self, sent: Json) -> Exchange:
        """One request that goes unanswered is survived, as long as the server answers the next."""
        if not self.version or self.connection.ended:
            raise self._diagnose(sent)
        self.unawaited.append(sent["id"])
        self.tell({"method": "notifications/cancelled", "params": {"requestId": sent["id"]}})
        return Exchange(sent, problem=f"no reply within {self.timeout} s", is_slow=True)

    def _diagnose(self, sent: Json | str) -> Broken:
        if self.connection.ended:
            return Broken("exit", Exchange(sent, problem=self.connection.ended))
        self.connection.end_input()
        problem = f"no reply within {self.timeout} s"
        if reply := self._next_reply(1):
            late = f"{problem}, but one came once input ended: output is not flushed"
            return Broken("unflushed", Exchange(sent, reply, late))
        return Broken("silence", Exchange(sent, problem=problem + self.connection.log_text()))
