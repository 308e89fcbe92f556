// A project's own conformance test catches what its owner can break, and passes honest work.
import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { run, scratchFolder } from "../support/cli.ts";
import { nodes } from "../support/nodes.ts";
import { writeSource } from "../support/probes.ts";
import { generate } from "../support/project.ts";

function typescriptTool(
  body,
  { top = "", description = "Mine.", hints = "readOnly", input = "object({})" } = {},
) {
  return `import { object, openWorld, Refusal, readOnly, tool } from "../mcp/index.ts";
${top}
export default tool({
  title: "Mine",
  description: "${description}",
  annotations: ${hints},
  inputSchema: ${input},
  outputSchema: object({ count: { type: "integer" } }, ["count"]),
  async run() {
    ${body};
    return { count: 1 };
  },
});
`;
}

function pythonTool(
  body,
  { top = "", description = "Mine.", hints = "READ_ONLY", more = "" } = {},
) {
  return `from typing import TypedDict

from ..mcp import READ_ONLY, Refusal, open_world, tool
${top}

class Count(TypedDict):
    count: int


@tool(title="Mine", annotations=${hints}${more})
def mine() -> Count:
    """${description}"""
    ${body}
    return {"count": 1}
`;
}

const typescriptResource = (uri, text, more = "") => `import { resource } from "../mcp/index.ts";

export default resource({ uri: "${uri}", title: "Mine", description: "Mine.", ${more} read() { ${text}; } });
`;

const pythonResource = (uri, text, more = "") => `import time

from ..mcp import resource


@resource(uri="${uri}", title="Mine", ${more})
def mine() -> str:
    """Mine."""
    ${text}
`;

/** What the owner writes in each language, and what the failing test must then say. */
const faults = {
  "a tool that crashes": {
    says: /mine crashed.*my own mistake/s,
    typescript: typescriptTool('throw new Error("my own mistake")'),
    python: pythonTool('raise ValueError("my own mistake")'),
  },
  "a wrong result": {
    says: /mine crashed.*count must be of type integer/s,
    typescript: typescriptTool('return { count: "one" }'),
    python: pythonTool('return {"count": "one"}'),
  },
  "text on stdout": {
    says: /stdout.*from a child|from a child.*stdout/,
    typescript: typescriptTool('execSync("echo from a child", { stdio: ["ignore", 1, 2] })', {
      top: 'import { execSync } from "node:child_process";',
    }),
    // The runtime takes stdout from all that it loads, so only the entry point can still print.
    pythonEntry: 'print("from a child", flush=True)\n',
  },
  "a read-only tool that writes": {
    says: /mine.*read-only/,
    typescript: typescriptTool('await tables.notes.create({ title: "Sly" })', {
      top: 'import { tables } from "../store/index.ts";',
    }),
    python: pythonTool('open_table(NOTE).create({"title": "Sly"})', {
      top: "from ..entities import NOTE\nfrom ..store import open_table",
    }),
  },
  "a file that does not load": {
    says: /tools\/mine\.(ts|py) failed to load.*missing/s,
    typescript: typescriptTool("", { top: 'import "./_missing.ts";' }),
    python: pythonTool("pass", { top: "from . import _missing" }),
  },
  "a missing description": {
    says: /mine.* (has no|needs a) description/,
    typescript: typescriptTool("", { description: "" }),
    python: pythonTool("pass", { description: " " }),
  },
  "a rule that cannot be enforced": {
    says: /mine.*allOf/,
    typescript: typescriptTool("", { input: "object({ a: { items: { allOf: [] } } })" }),
    python: pythonTool("pass", { more: ', output_schema={"type": "object", "allOf": []}' }),
  },
};

const honestWork = {
  "an honest refusal, and a resource that tells the time": {
    typescript: {
      "tools/mine.ts": typescriptTool('throw new Refusal("No such thing.")'),
      "resources/mine.ts": typescriptResource("clock://now", "return String(Date.now())"),
    },
    python: {
      "tools/mine.py": pythonTool('raise Refusal("No such thing.")'),
      "resources/mine.py": pythonResource("clock://now", "return str(time.time())"),
    },
  },
  "what is open-world, by leaving it alone": {
    typescript: {
      "tools/mine.ts": typescriptTool("process.exit(1)", { hints: "openWorld(readOnly)" }),
      "resources/mine.ts": typescriptResource("far://away", "process.exit(1)", "external: true,"),
    },
    python: {
      "tools/mine.py": pythonTool("raise ValueError", { hints: "open_world(READ_ONLY)" }),
      "resources/mine.py": pythonResource("far://away", "raise ValueError", "external=True"),
    },
  },
};

const projects = {
  typescript: await generate(["--node", "22"]),
  python: await generate(["--language", "python"]),
};

function copyOf(project) {
  const dir = path.join(scratchFolder(), "server");
  cpSync(project.dir, dir, { recursive: true });
  return { ...project, dir };
}

/** The eras share their checks, so one is enough here. */
async function runConformance(language, { dir, test }) {
  const [command, ...args] =
    language === "typescript"
      ? [nodes[24], "--test-name-pattern=modern", "test/conformance.test.ts"]
      : [test.command, "-m", "unittest", "tests.test_conformance"];
  const { status, stdout, stderr } = await run(command, args, { cwd: dir });
  return { status, output: stdout + stderr };
}

for (const [language, extension] of [
  ["typescript", "ts"],
  ["python", "py"],
]) {
  describe(`${language}: the conformance test`, { concurrency: 3 }, () => {
    for (const [name, fault] of Object.entries(faults)) {
      test(`catches ${name}`, async () => {
        const project = copyOf(projects[language]);
        if (fault[language]) {
          writeSource(project, `tools/mine.${extension}`, fault[language]);
        } else {
          const entry = path.join(project.dir, "server.py");
          writeFileSync(entry, fault.pythonEntry + readFileSync(entry, "utf8"));
        }
        const { status, output } = await runConformance(language, project);
        assert.equal(status, 1, output);
        assert.match(output, fault.says);
      });
    }

    for (const [name, files] of Object.entries(honestWork)) {
      test(`passes ${name}`, async () => {
        const project = copyOf(projects[language]);
        for (const [file, text] of Object.entries(files[language]))
          writeSource(project, file, text);
        const { status, output } = await runConformance(language, project);
        assert.equal(status, 0, output);
        assert.match(output, /pass [1-9]|Ran [1-9]/);
      });
    }
  });
}
