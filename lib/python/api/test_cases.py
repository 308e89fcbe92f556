"""Runs the cases in lib/cases/api against two mocks. TypeScript's library runs the same ones."""

import base64
import json
import os
import re
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

from ..mcp import Context, Refusal
from . import Api, ApiSettings
from .mock import MockReply, RecordedRequest, start_mock_api

CASES = Path(__file__).parents[2] / "cases" / "api"
CONTEXT = Context(lambda *_: None)
API = Api(
    ApiSettings(
        source="test",
        prefix="TEST_API",
        base_url="http://127.0.0.1:9",
        token_place={"in": "header", "name": "Authorization"},
        key_headers=["X-Declared"],
        user_agent="test",
    )
)

Case = dict[str, Any]


def pick(source: Any, wanted: Any) -> Case:
    return {key: source.get(key) for key in wanted}


class Cases(unittest.TestCase):
    def setUp(self) -> None:
        self.api = self.enterContext(start_mock_api("TEST_API"))
        self.other = self.enterContext(start_mock_api("OTHER"))
        self.enterContext(patch.dict(os.environ))

    def cases_of(self, *tables: str) -> Iterator[tuple[str, Case]]:
        for table in tables:
            text = (CASES / f"{table}.json").read_text("utf-8")
            text = text.replace("{api}", self.api.env["TEST_API_URL"])
            cases = json.loads(text.replace("{other}", self.other.env["OTHER_URL"]))
            usual = {"endpoint": {"method": "GET", "path": "/things"}, "args": {}, "replies": [{}]}
            yield from ((about, usual | case) for about, case in cases.items())

    def arrange(self, case: Case) -> None:
        own = {f"TEST_API_{name}": value for name, value in case.get("env", {}).items()}
        os.environ.update(self.api.env | own)
        self.sent: list[RecordedRequest] = []

        def answer(request: RecordedRequest, origin: str = "") -> MockReply:
            reply = dict(case["replies"][min(len(self.sent), len(case["replies"]) - 1)])
            request.url = origin + request.url
            self.sent.append(request)
            if "base64" in reply:
                reply["body"] = base64.b64decode(reply.pop("base64"))
            return MockReply(**reply)

        self.api.answer_to = answer
        self.other.answer_to = lambda request: answer(request, self.other.env["OTHER_URL"])

    def assert_sent(self, case: Case) -> None:
        headers, body = (self.sent[-1].headers, self.sent[-1].body) if self.sent else ({}, b"")
        parts = re.findall(r"(?s)form-data; (.*?)\r\n--", body.decode())
        actual = {
            "requests": [f"{request.method} {request.url}" for request in self.sent],
            "sentHeaders": pick(headers, case.get("sentHeaders", {})),
            "sentBody": body.decode(),
            "sentParts": [part.replace("\r\n", "|") for part in parts],
        }
        asked = actual.keys() & case.keys()
        self.assertEqual(pick(actual, asked), pick(case, asked))

    def test_single_calls(self) -> None:
        for about, case in self.cases_of("requests", "redirects", "replies"):
            with self.subTest(about):
                self.arrange(case)
                if "refusal" in case:
                    with self.assertRaisesRegex(Refusal, f"(?s){case['refusal']}"):
                        API.call(case["endpoint"], case["args"], CONTEXT)
                else:
                    reply = API.call(case["endpoint"], case["args"], CONTEXT)
                    wanted = case.get("result", {})
                    self.assertEqual(pick(reply.data, wanted), wanted)
                    self.assertRegex(reply.data.get("note", ""), f"(?s){case.get('note', '')}")
                    files = [each["resource"]["blob"] for each in reply.content]
                    self.assertEqual(files, [case["file"]] if "file" in case else [])
                self.assert_sent(case)

    def test_all_items(self) -> None:
        for about, case in self.cases_of("pages"):
            with self.subTest(about):
                self.arrange(case)
                if "problem" in case:
                    with self.assertRaisesRegex(Refusal, case["problem"]):
                        API.all_items(case["endpoint"], case["args"], CONTEXT)
                else:
                    items = API.all_items(case["endpoint"], case["args"], CONTEXT)
                    self.assertEqual(items, [{"id": 1}, {"id": 2}, {"id": 3}])
                self.assert_sent(case)

    def test_following_next(self) -> None:
        for about, case in self.cases_of("pages"):
            with self.subTest(about):
                self.arrange(case)
                arguments = case["args"]
                for _ in range(9):
                    try:
                        result = API.call(case["endpoint"], arguments, CONTEXT).data
                    except Refusal as refusal:
                        result = {"status": 0, "note": str(refusal)}
                    if "next" not in result:
                        break
                    arguments = arguments | result["next"]
                self.assertRegex(result.get("note", ""), case.get("problem", "^$"))
                self.assert_sent(case)
