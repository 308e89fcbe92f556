"""What an owner's code gets, and the mock that its tests use."""

import os
import unittest
from contextlib import suppress
from unittest.mock import patch

from ..mcp import Context, Refusal
from ..mcp.context import serving
from ..mcp.hooks import installed
from . import Api, ApiError, ApiSettings, Endpoint, Operation
from .mock import MockApi, MockReply, start_mock_api

CONTEXT = Context(lambda *_: None)
LIST: Endpoint = {
    "method": "GET",
    "path": "/things",
    "parameters": {"cursor": {"in": "query"}, "page": {"in": "query", "type": "number"}},
}


class OwnersCode(unittest.TestCase):
    def start(self, prefix: str = "TEST_API") -> tuple[MockApi, Api]:
        mock = self.enterContext(start_mock_api(prefix))
        self.enterContext(
            patch.dict(os.environ, mock.env | {f"{prefix}_TOKEN": f"token-of-{prefix}"})
        )
        place = {"in": "header", "name": "X-Key"}
        url = "http://127.0.0.1:9"
        return mock, Api(
            ApiSettings(
                source="test", prefix=prefix, base_url=url, token_place=place, user_agent="t"
            )
        )

    def test_a_request_gives_the_whole_reply_or_an_api_error(self) -> None:
        mock, api = self.start()
        text = "é" * 100_000
        mock.on("GET", "/{name}", MockReply(text, 200, {"Content-Type": "text/plain", "ETag": "7"}))
        mock.on("GET", "/things?page=2", MockReply(b"\0\xff", 200, {"content-type": "image/png"}))

        reply = api.request(Operation(LIST), {}, CONTEXT)
        self.assertEqual([reply.status, reply.headers["etag"], reply.body], [200, "7", text])
        self.assertEqual(api.request(LIST, {"page": 2}, CONTEXT).body, b"\0\xff")

        with self.assertRaises(ApiError) as raised:
            api.request({"method": "PUT", "path": "/a"}, {}, CONTEXT)
        self.assertEqual(raised.exception.status, 404)
        self.assertEqual(raised.exception.body, {"message": "The mock has no answer to PUT /a"})

    def test_all_items_refuses_rather_than_give_a_part_or_go_round(self) -> None:
        mock, api = self.start()
        for problem, body_for in [
            ("over 10000 items", lambda url: {"items": [url] * 6000, "next_cursor": len(url)}),
            ("same page again", lambda url: {"items": [], "next_cursor": 2 if "1" in url else 1}),
            ("same page again", lambda _: ["whatever the page"]),
            ("holds no list", lambda _: {"id": 7}),
        ]:
            mock.on("GET", "/things", lambda request, make=body_for: MockReply(make(request.url)))
            with self.assertRaisesRegex(Refusal, problem):
                api.all_items(LIST, {}, CONTEXT)
        with self.assertRaisesRegex(Refusal, "Only a read"):
            api.all_items(LIST | {"method": "POST"}, {}, CONTEXT)

    def test_two_apis_in_one_process_keep_their_own_variables(self) -> None:
        started = [self.start("ONE"), self.start("TWO")]
        for _, api in started:
            api.call(LIST, {}, CONTEXT)
        keys = [[request.headers["x-key"] for request in mock.requests] for mock, _ in started]
        self.assertEqual(keys, [["token-of-ONE"], ["token-of-TWO"]])

    def test_the_hooks_headers_replace_the_built_in_ones_and_stay_with_the_api(self) -> None:
        mock, api = self.start()
        other = self.enterContext(start_mock_api("OTHER"))
        self.enterContext(
            patch.object(installed, "credentials", lambda source, _: {"X-Key": f"key-of-{source}"})
        )
        mock.body = {"echo": "key-of-test"}

        self.assertEqual(api.request(LIST, {}, CONTEXT).body, {"echo": "[hidden]"})
        api.request(LIST | {"server": other.env["OTHER_URL"]}, {}, CONTEXT)
        keys = [each.requests[0].headers.get("x-key") for each in (mock, other)]
        self.assertEqual(keys, ["key-of-test", None])

    def test_a_write_is_refused_while_a_question_is_open(self) -> None:
        mock, api = self.start()
        with serving(Context(lambda *_: None)) as context:
            with suppress(BaseException):
                context.confirm("Delete?")
            with self.assertRaises(Refusal):
                api.request({"method": "DELETE", "path": "/a"}, {}, context)
        self.assertEqual(mock.requests, [])
