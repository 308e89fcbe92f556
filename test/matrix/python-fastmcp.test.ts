// What a FastMCP user writes in FastMCP's own way.
import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { run } from "../support/cli.ts";
import { generatePython, packageFolder } from "../support/python.ts";
import { launchServer } from "../support/wire.ts";

const TOOLS = `
from typing import Annotated
from fastmcp import Context
from pydantic import Field

HINTS = {"readOnlyHint": True, "openWorldHint": False}

@app.tool(annotations=HINTS)
def shout(text: Annotated[str, Field(max_length=200)]) -> str:
    """Repeat a text in capitals."""
    return text.upper()

@app.tool(annotations=HINTS, output_schema={"type": "object", "required": ["words"]})
def miscount() -> dict[str, int]:
    return {"letters": 1}

@app.tool
def crash() -> str:
    raise RuntimeError("secret internals")

@app.tool
async def ask(ctx: Context) -> str:
    return (await ctx.elicit("Who?", response_type=str)).data
`;

const project = await generatePython(["--runtime", "sdk"]);
appendFileSync(path.join(packageFolder(project), "mcp", "sdk_tools.py"), TOOLS);

test("an @app.tool is served, keeps its errors to itself, and can ask the client", async (t) => {
  const wire = launchServer(t, project.launch);
  await wire.result("initialize", { capabilities: { elicitation: {} } });
  wire.notify("notifications/initialized");
  assert.deepEqual(await wire.call("shout", { text: "hi" }), { result: "HI" });
  assert.doesNotMatch(await wire.refusal("crash"), /secret/);

  const asking = wire.call("ask");
  const { id } = await wire.notice("elicitation/create");
  const result = { action: "accept", content: { value: "Ada" } };
  wire.write(`${JSON.stringify({ jsonrpc: "2.0", id, result })}\n`);
  assert.deepEqual(await asking, { result: "Ada" });
});

test("the conformance test passes a sound @app.tool and catches a broken one", async () => {
  const args = ["-m", "unittest", "-k", "modern_protocol"];
  const { status, stderr } = await run(project.test.command, args, { cwd: project.dir });
  assert.equal(status, 1);
  assert.match(stderr, /miscount: result.words is missing/);
  assert.match(stderr, /Not called: crash, ask/);
  assert.doesNotMatch(stderr, /shout/);
});
