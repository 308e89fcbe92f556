import { rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Project } from "../src/settings/project.ts";
import { Client } from "./client.ts";
import { type Measure, medians, milliseconds, printRow } from "./compare.ts";
import { start } from "./servers.ts";
import { ourProgram, scaffoldOurs, sdkProject } from "./workspace.ts";

interface Source {
  file(name: string): string;
  text(name: string): string;
}

const typescript: Source = {
  file: (name) => path.join("src", "tools", `${name}.ts`),
  text: (name) => `import { object, readOnly, tool } from "../mcp/index.ts";

export default tool({
  title: "New",
  description: "Say its name.",
  annotations: readOnly,
  inputSchema: object({}, []),
  run: () => "${name}",
});
`,
};

const python: Source = {
  file: (name) => path.join("src", "bench_mcp", "tools", `${name}.py`),
  text: (name) => `from ..mcp import READ_ONLY, tool


@tool(title="New", annotations=READ_ONLY)
def ${name}() -> str:
    """Say its name."""
    return "${name}"
`,
};

const list = { name: "notes_list", arguments: {} };

/** From the save of a new tool's file, through the notice, to that tool's answer. */
function saveToAnswer(dir: string, source: Source): Measure {
  const env = { PATH: process.env.PATH ?? "" };
  const launch = { command: process.execPath, args: [ourProgram, "dev", dir], env };
  let count = 0;
  return async () => {
    const client = await new Client(launch).open();
    await client.calls(() => list);

    const name = `new_${count++}`;
    const elapsed = await milliseconds(async () => {
      const announced = client.notice("notifications/tools/list_changed");
      writeFileSync(path.join(dir, source.file(name)), source.text(name));
      await announced;
      await client.calls(() => ({ name, arguments: {} }));
    });
    await client.close();
    rmSync(path.join(dir, source.file(name)));
    return elapsed;
  };
}

export async function measureDev(): Promise<void> {
  const variants: [title: string, source: Source, project: Project][] = [
    ["TypeScript stdlib", typescript, scaffoldOurs()],
    ["TypeScript SDK", typescript, sdkProject("typescript")],
    ["Python stdlib", python, scaffoldOurs("--name", "bench", "--language", "python")],
    ["Python FastMCP", python, sdkProject("python")],
  ];
  for (const [title, source, { dir, launch }] of variants) {
    printRow(
      `${title}: from a save to the new tool's answer under \`dev\`, against a cold start`,
      "ms",
      await medians(3, [saveToAnswer(dir, source), start({ launch, call: list })]),
      { atMost: 2.5 },
    );
  }
}
