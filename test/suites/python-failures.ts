// Python has exceptions that are no Exception, and asyncio takes some of them for its own.
import assert from "node:assert/strict";

const RAISED = [
  "StopIteration",
  "SystemExit",
  "KeyboardInterrupt",
  "BaseException",
  "asyncio.CancelledError",
  "concurrent.futures.CancelledError",
];

const HEAD = `import asyncio, concurrent.futures
from ..mcp import ADDITIVE, open_world, tool
async def fail(name): raise eval(name)
@tool(title="T", description="For tests", annotations=open_world(ADDITIVE))
`;

export const RAISING_TOOLS = {
  "tools/in_thread.py": `${HEAD}def run(name: str) -> str: raise eval(name)`,
  "tools/in_loop.py": `${HEAD}async def run(name: str) -> str: await fail(name)`,
  "tools/in_task.py": `${HEAD}async def run(name: str) -> str: await asyncio.create_task(fail(name))`,
};

export async function assertAnyFailureIsAnswered(wire) {
  for (const tool of ["in_thread", "in_loop", "in_task"]) {
    for (const name of RAISED) {
      assert.match(await wire.refusal(tool, { name }), /failed unexpectedly/, `${tool}: ${name}`);
    }
  }
  assert.match(await wire.refusal("in_thread", { name: "GeneratorExit" }), /failed unexpectedly/);
}
