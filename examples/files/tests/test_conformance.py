"""Holds the server to conformance/cases.json. Tools are learned from the wire, so yours are too."""

import sys
import unittest

from .client import spawn_server
from .conformance.run import run_cases, unchecked_tools
from .conformance.session import Era, Session
from .scratch import scratch_data


class Conformance(unittest.TestCase):
    def test_legacy_protocol(self) -> None:
        self.check("legacy")

    def test_modern_protocol(self) -> None:
        self.check("modern")

    def check(self, era: Era) -> None:
        server = spawn_server(self.enterContext(scratch_data()))
        self.addCleanup(server.kill)
        session = Session(server, era, timeout=30)
        findings = list(run_cases(session))
        for note in unchecked_tools(session):
            print(note, file=sys.stderr)
        if findings:
            self.fail("\n\n".join(findings[:10]))
