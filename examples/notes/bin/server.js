#!/usr/bin/env node
// What a host starts. It is plain JavaScript, so that any Node can run it and say what is missing.
import module from "node:module";

const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 22 || (major === 22 && minor < 18) || (major === 23 && minor < 6)) {
  console.error(`This server needs Node 22.18 or later; this is ${process.version}.`);
  process.exit(1);
}

// Node strips no types under node_modules, so a packed copy holds dist/ in place of src/.
const { existsSync } = process.getBuiltinModule("node:fs");
const isPacked = !existsSync(new URL("../src", import.meta.url));

// A host does not restart a server, so one forgotten `await` should not end it.
process.on("unhandledRejection", (error) => console.error(error));

try {
  module.enableCompileCache?.();
  // First, so that nothing printed while the rest loads can reach stdout.
  await import(isPacked ? "../dist/mcp/stdio.js" : "../src/mcp/stdio.ts");
  await import(isPacked ? "../dist/main.js" : "../src/main.ts");
  module.flushCompileCache?.();
} catch (error) {
  console.error(error?.name === "Refusal" ? error.message : error);
  process.exit(1);
}
