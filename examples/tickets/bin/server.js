#!/usr/bin/env node
// What a host starts. It is plain JavaScript, so that any Node can run it and say what is missing.

const [major, minor] = process.versions.node.split(".").map(Number);
// Node 23 is older than 22.18 in what counts here: its SQLite and its support for TypeScript.
if (major < 22 || (major === 22 && minor < 18) || major === 23) {
  console.error(`This server needs Node 22.18 or later, but not 23; this is ${process.version}.`);
  process.exit(1);
}

// An import of these would load all their optional parts too, which slows the start.
const { existsSync } = process.getBuiltinModule("node:fs");
const module = process.getBuiltinModule("node:module");

// Node strips no types under node_modules, so a packed copy runs from dist/.
const isPacked = !existsSync(new URL("../src/main.ts", import.meta.url));

// A host does not restart a server, so one forgotten `await` should not end it.
process.on("unhandledRejection", (error) => console.error(error));

try {
  module.enableCompileCache?.();
  await import(isPacked ? "../dist/vendor/mcp/startup.js" : "../vendor/mcp/startup.ts");
  await import(isPacked ? "../dist/src/main.js" : "../src/main.ts");
  module.flushCompileCache?.();
} catch (error) {
  console.error(error?.name === "Refusal" ? error.message : error);
  process.exit(1);
}

// Nor should an error in a timer or a watcher, once the server is up.
process.on("uncaughtException", (error) => console.error(error));
