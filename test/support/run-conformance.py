"""Runs the Python conformance driver of the project in the current folder against any command.

Usage: run-conformance.py ERA TIMEOUT COMMAND...
"""

import importlib
import json
import os
import sys

sys.path.insert(0, os.getcwd())
connection, run, session = (
    importlib.import_module(f"tests.conformance.{name}")
    for name in ("connection", "run", "session")
)

era, timeout, *command = sys.argv[1:]
server = connection.Connection(command, os.environ)
try:
    conversation = session.Session(server, era, int(timeout))
    findings = list(run.run_cases(conversation))
    print(json.dumps({"findings": findings, "notes": list(run.unchecked_tools(conversation))}))
finally:
    server.kill()
