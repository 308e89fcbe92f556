import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { readHostFile, withEntry } from "../src/cli/install/host-file.ts";
import { hosts } from "../src/hosts/table.ts";
import { scratchFolder } from "./support/cli.ts";
import { parsers } from "./support/hosts.ts";

const file = path.join(scratchFolder(), "settings");
const entry = { command: "C:\\node.exe", args: ["a b"], env: { A: "1" } };

async function open(id, text) {
  writeFileSync(file, text);
  return readHostFile(file, hosts[id], "notes");
}

async function edit(id, text, wanted) {
  return withEntry(await open(id, text), wanted);
}

function isSubsequence(part, whole) {
  let at = 0;
  for (const character of whole.split("")) if (character === part[at]) at += 1;
  return at === part.length;
}

/** Files that have a place for servers already, so that removing ours must give back every byte. */
const withServers = {
  zed: [
    '{\n  "context_servers": {}\n}\n',
    '{"a":[1,2],"context_servers":{"x":{"command":"a","args":["b"]}}}',
    '{ "context_servers": { "x": { "command": "a" }, } }',
    '// top\n{\n\t"n": 1.0, "big": 12345678901234567890,\n\t"context_servers": {\n\t\t"x": {"args":["b"]} // about x\n\t\t// "old": {}\n\t} /* end */\n}',
    '{\n    "context_servers": {\n        "x": {},  \n    },\n    "s": "\\u00e9 // not a comment",\n}\n',
    '{\n  "context_servers": {\n    // none yet\n  }\n}\n',
    '{\n  "context_servers": {"old": {}},\n  "context_servers": {\n    "x": {}\n  }\n}\n',
  ],
  codex: [
    "",
    "# only a comment\n",
    "model = 'x'",
    "big = 9007199254740993\nf = 1.0\nd = 1979-05-27T07:32:00Z\n\n# about x\n[mcp_servers.x]\n  command = 'a' # why\n\n[projects.\"/a b\"]\nt = 1\n# tail\n\n",
    'mcp_servers = { x = { command = "a" } } # inline\nz=1\n',
    "mcp_servers.x.command = 'a'\n",
    "[mcp_servers]\nx.command = 'a'\n",
    "s = '''\n[mcp_servers.notes]\n'''\n[[list]]\na = 1\n",
  ],
  goose: [
    "extensions: {}\n",
    "# top\nA:   'b'\nextensions:\n    x:   # about x\n        args:\n        - a   # why\n        - b\n\n# about z\nz: 0x10\n",
    "extensions:\n  x:\n    text: |\n      one\n      two\n\nz: 1",
    "extensions:\n  x:\n    text: |+\n      one\n\nz: 1\n",
    "---\nextensions:\n  x:\n    description:\n...\n",
    "extensions:\n  x: &a {cmd: a}\n  y: *a",
    "extensions: {x: {cmd: a}} # flow\n",
    '{"extensions": {"x": {"cmd": "a"}}}',
  ],
};

const withoutServers = {
  zed: ["", " \n", "// nothing yet", "{}", '{\n  "theme": "One" // dark\n}\n'],
  goose: ["", "# nothing yet", "---\n", "A: b", "A: b\nextensions: # none\nB: c\n", "{}\n"],
};

for (const eol of ["\n", "\r\n"]) {
  for (const [id, texts] of Object.entries(withServers)) {
    test(`${id}: adding, changing and removing an entry gives the file back (${JSON.stringify(eol)})`, async () => {
      for (const text of texts.map((each) => each.replaceAll("\n", eol))) {
        const added = await edit(id, text, entry);
        assert.deepEqual(parsers[hosts[id].syntax](added)[hosts[id].key].notes, entry);
        if (text.includes("\r")) assert.doesNotMatch(added, /(?<!\r)\n/);
        if (!text.includes("extensions: {}")) assert.ok(isSubsequence(text, added), added);
        assert.equal(await edit(id, added, undefined), text);
        const changed = await edit(id, added, { url: "http://a/", headers: { B: "2" } });
        assert.equal(await edit(id, changed, undefined), text);
      }
    });
  }
}

test("mixed line endings stay as they are", async () => {
  for (const [id, text] of [
    ["zed", '{\r\n  "context_servers": {\n    "x": {}\n  }\r\n}\n'],
    ["codex", "a = 1\r\nb = 2\n"],
    ["goose", "extensions:\r\n  x: 1\nz: 1\r\n"],
    ["goose", "extensions:\n  x: 1\r\nz: 1\n"],
  ]) {
    assert.equal(await edit(id, await edit(id, text, entry), undefined), text);
  }
});

test("a file with no place for servers gets one and loses nothing", async () => {
  for (const [id, texts] of Object.entries(withoutServers)) {
    for (const text of texts) {
      const added = await edit(id, text, entry);
      assert.deepEqual(parsers[hosts[id].syntax](added)[hosts[id].key], { notes: entry });
      assert.ok(isSubsequence(text, added), added);
    }
  }
});

test("a new entry follows the file's indentation, below its neighbour's comment", async () => {
  assert.equal(
    await edit("zed", '{\n\t"context_servers": {\n\t\t"x": {"a":[1]} // x\n\t}\n}', { url: "u" }),
    '{\n\t"context_servers": {\n\t\t"x": {"a":[1]}, // x\n\t\t"notes": {\n\t\t\t"url": "u"\n\t\t}\n\t}\n}',
  );
  assert.equal(
    await edit("goose", "extensions:\n    x: 1 # x\nz: 1\n", { uri: "u" }),
    'extensions:\n    x: 1 # x\n    notes:\n        uri: "u"\nz: 1\n',
  );
});

test("an entry between others goes without their comments", async () => {
  for (const [id, before, after] of [
    [
      "zed",
      '{"context_servers": {\n  // first\n  "notes": {},\n  // x\n  "x": {}\n}}',
      '{"context_servers": {\n  // first\n  // x\n  "x": {}\n}}',
    ],
    [
      "codex",
      "# top\n[mcp_servers.notes]\nargs = [\n 'a',\n]\n\n# x\n[mcp_servers.x]\n\n[mcp_servers.\"notes\".env]\nA = '1'\n# z\n[z]\n",
      "# top\n\n# x\n[mcp_servers.x]\n# z\n[z]\n",
    ],
    ["goose", "extensions:\n  notes:\n    a: 1\n  # x\n  x: 1\n", "extensions:\n  # x\n  x: 1\n"],
    ["goose", "extensions: {notes: {a: 1}, x: 1}\n", "extensions: {x: 1}\n"],
  ]) {
    assert.equal(await edit(id, before, undefined), after);
  }
});

test("comments inside an entry survive its update", async () => {
  for (const [id, text] of [
    ["zed", '{"context_servers": {"notes": {\n  // why\n  "command": "old" // here\n}}}'],
    ["codex", '[mcp_servers.notes]\n# why\ncommand = "old" # here\n'],
    ["goose", 'extensions:\n  notes:\n    # why\n    command: "old" # here\n'],
  ]) {
    assert.equal(await edit(id, text, { command: "new" }), text.replace("old", "new"));
  }
});

test("an edit that would change something else is refused", async () => {
  for (const [id, text, wanted] of [
    ["goose", "extensions:\n  notes: &a\n    cmd: old\n  twin: *a\n", { cmd: "new" }],
    ["goose", "extensions:\n  notes: &a\n    cmd: old\n  twin: *a\n", undefined],
    ["zed", '{"context_servers": {"notes": {}, "notes": {}}}', undefined],
  ]) {
    await assert.rejects(
      edit(id, text, wanted),
      /cannot be changed without touching something else/,
    );
  }
});

test("a file that cannot be read is named, with the place or the cause", async () => {
  for (const [id, text, message] of [
    ["cursor", '{\r\n  "a": 1\r\n  "b": 2\r\n}', /line 3, column 3: comma expected/],
    ["cursor", '{\n  "a": 1,\n}', /line 3, column 1: the comma before this bracket/],
    ["cursor", '{"a": "C:\\Users"}', /line 1, column 7: invalid escape character/],
    ["cursor", "[]", /the top level must hold names/],
    ["cursor", '{"mcpServers": []}', /"mcpServers" must hold names/],
    ["cursor", Buffer.from("\ufeff{}", "utf16le"), /not UTF-8/],
    ["codex", "a = 1\nb = \n", /line 2, column 5/],
    ["goose", "a: 1\na: 2\n", /line 2, column 1: Map keys must be unique/],
    ["goose", "a: 1\nb: *c\n", /line 2, column 4: Unresolved alias/],
  ]) {
    await assert.rejects(open(id, text), (error) => {
      assert.match(error.message, message);
      return error.exitCode === 2 && error.message.startsWith(file);
    });
  }
});

test("opencode's nested list of servers is used where a file has it", async () => {
  const added = await edit("opencode", '{"mcp": {"servers": {"x": {}}}}', entry);
  assert.deepEqual(JSON.parse(added), { mcp: { servers: { x: {}, notes: entry } } });
});

test("any text survives being written and rewritten, in every syntax", async () => {
  const text = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.string(),
    fc.constant("'''\"\"\"\\\x7f\x85$&"),
  );
  const entries = fc
    .record({ command: text, args: fc.array(text, { maxLength: 3 }), env: fc.record({ A: text }) })
    .map((each) => structuredClone(each));
  const property = fc.asyncProperty(entries, entries, async (first, second) => {
    for (const [id, texts] of Object.entries(withServers)) {
      const changed = await edit(id, await edit(id, texts[3], first), second);
      assert.deepEqual(parsers[hosts[id].syntax](changed)[hosts[id].key].notes, second);
      assert.equal(await edit(id, changed, undefined), texts[3]);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});
