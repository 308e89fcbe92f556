#!/usr/bin/env node
const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 12)) {
  console.error(`create-mcp-server needs Node 20.12 or later; this is ${process.version}.`);
  process.exit(1);
}
require("../dist/cli.cjs");
