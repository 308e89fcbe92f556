"""Checks what every server owes its clients.

It learns the tools, resources and prompts from the running server, so it covers those that you add.
It runs on scratch data, and leaves alone any tool that is open-world and any resource or prompt
that is `external`. Arguments, and answers to questions, are made up, so a Refusal is a fine
result. A crash is not.
"""

from shop_mcp._vendor.testing import conformance

from .scratch import scratch_data


class LegacyProtocol(conformance.Conformance):
    scratch = scratch_data
    era = "legacy"


class ModernProtocol(conformance.Conformance):
    scratch = scratch_data
    era = "modern"
