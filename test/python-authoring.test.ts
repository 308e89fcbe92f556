// What an owner writes in Python: type hints for schemas, and the mistakes that stop the start.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { assertAnyFailureIsAnswered, RAISING_TOOLS } from "./suites/python-failures.ts";
import { writeSource } from "./support/probes.ts";
import { generatePython } from "./support/python.ts";
import { connect, launchServer } from "./support/wire.ts";

const project = await generatePython(["--domain", "blank"]);

const IMPORTS = `from datetime import date
from typing import Annotated, Any, Literal, NotRequired, TypedDict
from ..mcp import *
`;
const TOOL = '@tool(title="T", annotations=READ_ONLY';

function add(t, file, source) {
  const written = writeSource(project, file, source);
  t.after(() => rmSync(written));
}

const object = (properties, required) => ({
  type: "object",
  properties,
  required,
  additionalProperties: false,
});

for (const future of ["", "from __future__ import annotations\n"]) {
  test(`type hints are the schemas${future && ", also when they are postponed"}`, async (t) => {
    add(
      t,
      "tools/hinted.py",
      `${future}${IMPORTS}
class Row(TypedDict):
    name: Annotated[str, "Its name"]
    size: NotRequired[int | None]

${TOOL})
async def any_name(
    context: Context,
    from_: Literal["a", "b"],
    rows: list[Row],
    either: int | str = 5,
    ratio: Annotated[float | None, "A share", {"maximum": 1}] = None,
    flags: dict[str, bool] | None = None,
) -> Page[Row]:
    """Wrapped
    line.

    - one
    - two
    """
    return {"items": [*rows, {"name": repr([from_, either, ratio, flags, type(context).__name__])}]}
`,
    );
    const wire = await connect(t, project.launch);
    const { tools } = await wire.result("tools/list");
    const { description, inputSchema, outputSchema } = tools.find(({ name }) => name === "hinted");

    const size = { anyOf: [{ type: "integer" }, { type: "null" }] };
    const row = object({ name: { type: "string", description: "Its name" }, size }, ["name"]);
    const rows = { type: "array", items: row };
    const properties = {
      from: { type: "string", enum: ["a", "b"] },
      rows,
      either: { anyOf: [{ type: "integer" }, { type: "string" }], default: 5 },
      ratio: { type: "number", description: "A share", maximum: 1 },
      flags: { type: "object", additionalProperties: { type: "boolean" } },
    };
    assert.equal(description, "Wrapped line.\n\n- one\n- two");
    assert.deepEqual(inputSchema, object(properties, ["from", "rows"]));
    assert.deepEqual(
      outputSchema,
      object({ items: rows, nextCursor: { type: "string" } }, ["items"]),
    );
    assert.deepEqual(await wire.call("hinted", { from: "a", rows: [{ name: "x", size: null }] }), {
      items: [{ name: "x", size: null }, { name: "['a', 5, None, None, 'Context']" }],
    });
  });
}

test("the loader passes over helpers, and a tool may call another", async (t) => {
  for (const name of ["_helper.py", ".#greet.py", "greet.py~", "notes.txt", "more/deep.py"]) {
    add(t, `tools/${name}`, "not Python at all");
  }
  add(
    t,
    "tools/cheer.py",
    `\ufeff${IMPORTS}from .greet import greet\r\n${TOOL})\r\ndef cheer() -> str:\r\n    return greet("all")["message"]\r\n`,
  );
  const wire = await connect(t, project.launch);
  const { tools } = await wire.result("tools/list");
  assert.deepEqual(
    tools.map(({ name }) => name),
    ["cheer", "greet"],
  );
  const { content } = await wire.result("tools/call", { name: "cheer" });
  assert.equal(content[0].text, "Hello, all!");
});

test("whatever a function raises, the call is answered and the next write runs", async (t) => {
  for (const [file, source] of Object.entries(RAISING_TOOLS)) add(t, file, source);
  await assertAnyFailureIsAnswered(await connect(t, project.launch));
});

test("a pattern means what it means in JavaScript", async (t) => {
  const patterns = ["^a$", "^\\d+$", "^\\w+$", "^\\s$", "^[^\\s]$", "^[\\S]$", "^.$", "^[^]$"];
  patterns.push("^\\p{Lu}\\P{L}$", "^(?<x>a)\\k<x>$", "^[$.[]$", "^\\u{1F642}$", "^[a&&b]$");
  const texts = ["a", "a\n", "aa", "৪", "4", "é", "É1", "\u00a0", "\u001c", "\r", "$", "[", "🙂"];
  const properties = Object.fromEntries(
    patterns.map((pattern, index) => [`p${index}`, { type: "string", minLength: 0, pattern }]),
  );
  const schema = `object_schema(${JSON.stringify(properties)})`;
  add(
    t,
    "tools/match.py",
    `${IMPORTS}${TOOL}, input_schema=${schema})\ndef match(**texts) -> str: return ""`,
  );
  const wire = await connect(t, project.launch);
  for (const [index, pattern] of patterns.entries()) {
    for (const text of texts) {
      const params = { name: "match", arguments: { [`p${index}`]: text } };
      const { isError } = await wire.result("tools/call", params);
      assert.equal(!isError, new RegExp(pattern, "u").test(text), JSON.stringify([pattern, text]));
    }
  }
});

test("a mistake stops the start with the file's name and the cause", async (t) => {
  const hinted = (signature) => `${TOOL})\ndef bad${signature}: ...`;
  const given = (signature) =>
    `${TOOL}, input_schema=object_schema({"n": {"type": "integer"}}))\ndef bad${signature}: ...`;
  const mistakes = [
    ["tools", "def bad(: ...", /SyntaxError/],
    ["tools", "import not_installed", /not_installed.*Install the dependencies/],
    ["tools", "from mcp import READ_ONLY", /write: from \.\.mcp import/],
    ["tools", "from .greet import greet", /no @tool\(\.\.\.\) function/],
    ["tools", `${hinted("()")}\n${TOOL})\ndef other(): ...`, /several @tool/],
    ["tools", hinted("(day: date)"), /parameter day, the type date has no JSON form/],
    ["tools", hinted("(text)"), /text needs a type hint/],
    ["tools", hinted("() -> list[str]"), /return type must be/],
    ["tools", hinted('(text: Annotated[str, {"not": {}}])'), /text has not, which is not enforced/],
    ["tools", hinted('(text: Annotated[str, {"format": "ipv4"}])'), /format "ipv4"/],
    ["tools", hinted('(text: Annotated[str, {"pattern": "("}])'), /pattern that fails/],
    ["tools", given("()"), /has n, but there is no such parameter/],
    ["tools", given("(n: int)"), /does not require n/],
    ["tools", given('(n: str = "")'), /n is integer in input_schema, but string/],
    ["resources", '@resource(uri="a://{id}", title="T")\ndef bad(): ...', /variable id/],
    ["prompts", '@prompt(title="T")\ndef bad(count: int): ...', /count must be str/],
  ];
  for (const [folder, source, cause] of mistakes) {
    const file = writeSource(project, `${folder}/bad.py`, IMPORTS + source);
    const wire = launchServer(t, project.launch);
    const status = await wire.end();
    rmSync(file);
    const lastLine = wire.stderr.trim().split("\n").at(-1);
    assert.equal(status, 1, source);
    assert.match(lastLine, /\bbad\b/);
    assert.match(lastLine, cause);
  }
});
