"""Runs lib/cases/api/sign-in.json against a mock that is both the API and its provider."""

import base64
import json
import os
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch
from urllib.parse import parse_qsl, unquote

from ...mcp import Caller, Context, Refusal
from ...mcp.context import CallerWithToken
from .. import Api, ApiSettings
from ..mock import MockApi, MockReply, RecordedRequest, start_mock_api
from .login_file import exclusively

CASES = Path(__file__).parents[3] / "cases" / "api" / "sign-in.json"
SECRETS = r"(access|refresh)-\d|token-of-|fixed-token|the secret"


def bearer_of(request: RecordedRequest) -> str:
    return request.headers.get("authorization", "").removeprefix("Bearer ")


def grant_of(request: RecordedRequest) -> dict[str, str | None]:
    basic = unquote(base64.b64decode(request.headers.get("authorization", "")[6:]))
    return {"basic": basic or None, **dict(parse_qsl(request.body.decode()))}


class SignIn(unittest.TestCase):
    write_token_request = None

    def setUp(self) -> None:
        self.mock = self.enterContext(start_mock_api("T"))
        self.other = self.enterContext(start_mock_api("T"))

    def start(self, case: dict[str, Any]) -> ExitStack:
        stack, mock, url = ExitStack(), self.mock, self.mock.env["T_URL"]
        mock.requests, self.other.requests = [], []
        self.file = Path(stack.enter_context(TemporaryDirectory()), "shop.json")
        with MockApi("T") as gone:
            closed = gone.env["T_URL"]
        env = {
            f"T_{name}": text.replace("CLOSED", closed)
            for name, text in case.get("env", {}).items()
        }
        stack.enter_context(
            patch.dict(os.environ, mock.env | env | {"T_LOGIN_FILE": str(self.file)})
        )
        if "login" in case:
            login = {"tokenUrl": f"{url}/token", "clientId": "app"} | case["login"]
            self.file.write_text(json.dumps(login))

        def echo(request: RecordedRequest) -> MockReply:
            token = bearer_of(request)
            return MockReply({"echo": token}, 401 if token in case.get("refused", []) else 200)

        replies = iter(case.get("provider", []))
        mock.on("POST", "/token", lambda _: MockReply(**next(replies, {"status": 500})))
        mock.on("GET", "/openid", MockReply({"token_endpoint": f"{url}/token"}))
        mock.on("GET", "/me", echo)
        mock.on("POST", "/me", echo)
        sign_in = case.get("signIn", {})
        settings = ApiSettings(
            source="shop",
            prefix="T",
            base_url=url,
            token_place={"in": "header", "name": "Authorization"},
            act_as=sign_in.get("actAs", "server"),
            token_url=sign_in.get("tokenUrl", "/token"),
            discovery_url=sign_in.get("discoveryUrl", ""),
            write_token_request=self.write_token_request,
            user_agent="t",
        )
        self.api = Api(settings)
        return stack

    def call(self, step: dict[str, Any]) -> str:
        token = step.get("token")
        caller = CallerWithToken("the same id", (), {}, token) if token else Caller("the same id")
        endpoint = {"method": "GET", "path": "/me"} | step.get("endpoint", {})
        if "server" in endpoint:
            endpoint["server"] = self.other.env["T_URL"]
        try:
            return f"ok {self.api.request(endpoint, {}, Context(lambda *_: None, caller)).body}"
        except Refusal as refusal:
            return str(refusal)

    def to(self, url: str) -> list[RecordedRequest]:
        return [each for each in self.mock.requests + self.other.requests if each.url == url]

    def test_the_cases(self) -> None:
        for case in json.loads(CASES.read_bytes()):
            with self.subTest(case["name"]), self.start(case):
                for step in case["calls"]:
                    said = self.call(step)
                    self.assertRegex(said, step.get("error", "^ok "))
                    self.assertNotRegex(said, SECRETS)
                    time.sleep(0.002)

                self.assertEqual([bearer_of(each) for each in self.to("/me")], case["sent"])
                grants = [grant_of(each) for each in self.to("/token")]
                self.assertEqual(len(grants), len(case.get("provider", [])))
                for grant, wanted in zip(grants, case.get("grants", []), strict=False):
                    self.assertEqual({name: grant.get(name) for name in wanted}, wanted)
                if "kept" in case:
                    self.assertEqual(
                        json.loads(self.file.read_text())["refreshToken"], case["kept"]
                    )
                    self.assertEqual(os.listdir(self.file.parent), ["shop.json"])

    def test_calls_at_the_same_time_share_a_token_and_its_renewal(self) -> None:
        provider = [{"body": {"access_token": token}} for token in ("access-1", "access-2")]
        env = {"CLIENT_ID": "app", "CLIENT_SECRET": "s"}
        with (
            self.start({"env": env, "provider": provider, "refused": ["access-1"]}),
            ThreadPoolExecutor(5) as pool,
        ):
            self.assertEqual(set(pool.map(self.call, [{}] * 5)), {"ok {'echo': '[hidden]'}"})
        self.assertEqual(len(self.to("/token")), 2)

    def test_a_refresh_outlasts_a_call_that_gives_up_while_it_waits_for_another_copy(self) -> None:
        login = {"accessToken": "access-0", "renewAt": 1, "refreshToken": "refresh-0"}
        provider = [{"body": {"access_token": "access-1", "refresh_token": "refresh-1"}}]
        with self.start({"env": {"TIMEOUT": "0.05"}, "login": login, "provider": provider}):
            with exclusively(self.file):
                self.assertIn("did not answer within 0.05 s", self.call({}))
            os.environ["T_TIMEOUT"] = ""
            self.assertRegex(self.call({}), "^ok ")

    def test_the_claim_of_a_copy_that_died_is_passed_over(self) -> None:
        with self.start({}):
            Path(f"{self.file}.dead.lock").touch()
            os.utime(f"{self.file}.dead.lock", (1, 1))
            with exclusively(self.file):
                pass
            self.assertEqual(os.listdir(self.file.parent), [])

    def test_a_caller_does_not_show_their_token(self) -> None:
        caller = CallerWithToken("ada", (), {}, "token-of-ada")
        self.assertNotRegex(f"{caller} {vars(caller)} {asdict(caller)}", SECRETS)
