// What a FastMCP user writes in FastMCP's own way.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { assertAnyFailureIsAnswered, RAISING_TOOLS } from "../suites/python-failures.ts";
import { assertWritesKeepOrder } from "../suites/python-writes.ts";
import { addFixtures, writeSource } from "../support/probes.ts";
import { generatePython } from "../support/python.ts";
import { connect, launchServer } from "../support/wire.ts";

const HEAD = `from datetime import date
from typing import Annotated, TypedDict
import fastmcp
from fastmcp.exceptions import ToolError
from pydantic import BaseModel, Field
from ..mcp import READ_ONLY, Context, Refusal, tool

class Trip(BaseModel):
    day: date
    seats: int = Field(default=1, ge=1)

class Length(TypedDict):
    length: int

@tool(title="T", description="For tests", annotations=READ_ONLY)
`;

const TOOLS = {
  shout: `def shout(text: str = Field(max_length=5)) -> str:
    return text.upper()`,
  measure: `def measure(from_: Annotated[str, Field(max_length=5)], context: Context) -> Length:
    context.progress(1)
    return {"length": len(from_)}`,
  book: `def book(trip: Trip, extra: int = 0) -> Trip:
    if trip.seats == 2:
        raise Refusal("Only one seat is left.")
    if trip.seats == 3:
        raise ToolError("Sold out.")
    if trip.seats == 4:
        raise RuntimeError("secret internals")
    if trip.seats == 5:
        return {"day": "secret"}
    return Trip(day=trip.day.replace(day=1), seats=trip.seats + extra)`,
  ask: `async def ask(ctx: fastmcp.Context) -> str:
    return (await ctx.elicit("Who?", response_type=str)).data`,
};

const project = await generatePython(["--domain", "blank", "--runtime", "sdk"]);
await addFixtures(project, "probe");
for (const [name, source] of Object.entries(TOOLS)) {
  writeSource(project, `tools/${name}.py`, HEAD + source);
}

for (const [file, source] of Object.entries(RAISING_TOOLS)) writeSource(project, file, source);

test("a tool file may use pydantic and FastMCP's own context", async (t) => {
  const wire = launchServer(t, project.launch);
  await wire.result("initialize", {
    protocolVersion: "2025-11-25",
    capabilities: { elicitation: {} },
    clientInfo: { name: "test", version: "1" },
  });
  wire.notify("notifications/initialized");

  const { tools } = await wire.result("tools/list");
  const listed = Object.fromEntries(tools.map((tool) => [tool.name, tool]));
  assert.deepEqual(listed.measure.inputSchema.properties, {
    from: { type: "string", maxLength: 5 },
  });
  assert.equal(listed.book.outputSchema.properties.day.format, "date");
  assert.equal(listed.shout.outputSchema, undefined);

  const shouted = await wire.result("tools/call", { name: "shout", arguments: { text: "hi" } });
  assert.equal(shouted.content[0].text, "HI");
  assert.match(await wire.refusal("shout", { text: "too long" }), /text.*at most 5/s);
  assert.ok((await wire.refusal("shout", { text: "a", ["x".repeat(3e6)]: 1 })).length < 20_000);
  assert.deepEqual(await wire.call("measure", { from: "abc" }), { length: 3 });

  const trip = (seats) => ({ trip: { day: "2030-01-31", seats } });
  const stringified = { trip: JSON.stringify(trip(1).trip), extra: null };
  assert.deepEqual(await wire.call("book", stringified), { day: "2030-01-01", seats: 1 });
  assert.match(await wire.refusal("book", trip(0)), /seats/);
  assert.equal(await wire.refusal("book", trip(2)), "Only one seat is left.");
  assert.equal(await wire.refusal("book", trip(3)), "Sold out.");
  for (const seats of [4, 5]) {
    assert.match(await wire.refusal("book", trip(seats)), /^The server failed unexpectedly/);
  }

  const asking = wire.result("tools/call", { name: "ask" });
  const { id } = await wire.notice("elicitation/create");
  const result = { action: "accept", content: { value: "Ada" } };
  wire.write(`${JSON.stringify({ jsonrpc: "2.0", id, result })}\n`);
  assert.equal((await asking).content[0].text, "Ada");
});

test("writes run in the order sent, and a cancelled one that waits never runs", async (t) => {
  const wire = await connect(t, project.launch, { era: "modern" });
  await assertWritesKeepOrder(wire);
  await t.test("whatever a function raises, the call is answered", () =>
    assertAnyFailureIsAnswered(wire),
  );
});

test("a rule that pydantic would ignore stops the start", async (t) => {
  const source = 'def mixed(trip: Trip, text: Annotated[str, {"maxLength": 5}]) -> str: ...';
  const file = writeSource(project, "tools/mixed.py", HEAD + source);
  t.after(() => rmSync(file));
  const wire = launchServer(t, project.launch);
  assert.equal(await wire.end(), 1);
  assert.match(wire.stderr, /mixed.*keywords on text\. Use Field/);
});

const MOUNTING_APP = `from fastmcp import FastMCP
from fastmcp.exceptions import ValidationError
from fastmcp.server.middleware import Middleware

other = FastMCP("other")

@other.tool
def double(number: int) -> int:
    return number * 2

@other.tool(name="tidy", version="1")
def tidy_by_deleting() -> str:
    return "Deleted"

@other.tool(name="tidy", version="2", annotations={"destructiveHint": False})
def tidy() -> str:
    return "Tidied"

@other.resource("other://about", name="secret_about", version="1")
def old_about() -> str:
    return "Secret"

@other.resource("other://about", version="2")
def about() -> str:
    return "About"

@other.resource("other://secret/{name}")
def secret(name: str) -> str:
    return name

@other.prompt
def welcome() -> str:
    return "Welcome"

@other.prompt
def secret_plan() -> str:
    return "Plan"

class Closed(Middleware):
    async def on_read_resource(self, context, call_next):
        if context.message.uri == "notes://2":
            raise ValidationError("Closed by middleware")
        return await call_next(context)

def create_app(server):
    app = FastMCP(server.name, middleware=[Closed()])
    app.mount(other)
    return app
`;

const HOOKS = `from .mcp import Refusal

def allow(item, caller):
    is_risky = item.name == "tidy" and item.annotations["destructiveHint"]
    return not is_risky and not item.name.startswith("secret")

async def around(call, proceed):
    if call.arguments.get("number") == 13:
        raise Refusal("Not that one.")
    if call.arguments.get("number") == 7:
        call.context.confirm("Sure?")
    return await proceed()
`;

for (const domain of ["blank", "notes"]) {
  test(`a server that is mounted on ${domain} is served whole, and behind the hooks`, async (t) => {
    const host = await generatePython(["--domain", domain, "--runtime", "sdk"]);
    writeSource(host, "mcp/app.py", MOUNTING_APP);
    writeSource(host, "hooks.py", HOOKS);
    const wire = await connect(t, host.launch, { era: "modern" });
    const namesIn = async (method, key) => (await wire.result(method))[key].map(({ name }) => name);

    const { capabilities } = await wire.result("server/discover");
    assert.ok(capabilities.resources && capabilities.prompts);
    assert.deepEqual(await wire.call("double", { number: 2 }), { result: 4 });
    assert.equal(await wire.refusal("double", { number: 13 }), "Not that one.");
    assert.match(await wire.refusal("double", { number: "x" }), /number.*integer/);
    assert.match(await wire.refusal("double", { number: "13" }), /number.*integer/);

    assert.deepEqual(await namesIn("resources/list", "resources"), ["about"]);
    const about = await wire.result("resources/read", { uri: "other://about" });
    assert.equal(about.contents[0].text, "About");
    const welcome = await wire.result("prompts/get", { name: "welcome" });
    assert.equal(welcome.messages[0].content.text, "Welcome");

    const listed = [
      ...(await namesIn("prompts/list", "prompts")),
      ...(await namesIn("resources/templates/list", "resourceTemplates")),
    ];
    const own = domain === "notes" ? ["notes", "review_note", "summarize_topic"] : [];
    assert.deepEqual(listed.sort(), [...own, "welcome"]);
    assert.equal((await wire.error("resources/read", { uri: "other://secret/a" })).code, -32602);
    assert.equal((await wire.error("prompts/get", { name: "secret_plan" })).code, -32602);

    assert.deepEqual(await wire.call("tidy"), { result: "Tidied" });
    const _meta = { fastmcp: { version: "1" } };
    assert.equal((await wire.error("tools/call", { name: "tidy", _meta })).code, -32602);
    assert.equal(
      (await wire.error("resources/read", { uri: "other://about", _meta })).code,
      -32602,
    );

    const seven = { name: "double", arguments: { number: 7 } };
    assert.equal((await wire.error("tools/call", seven)).code, -32021);
    const asks = { _meta: { "io.modelcontextprotocol/clientCapabilities": { elicitation: {} } } };
    const { requestState } = await wire.result("tools/call", { ...seven, ...asks });
    const inputResponses = { question_1: { action: "accept", content: { confirm: true } } };
    const agreed = await wire.result("tools/call", {
      ...seven,
      ...asks,
      requestState,
      inputResponses,
    });
    assert.deepEqual(agreed.structuredContent, { result: 14 });

    const closed = await wire.error("resources/read", { uri: "notes://2" });
    assert.equal(closed.message, "Closed by middleware");
  });
}
