import { rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Launch } from "../src/settings/project.ts";
import { Client } from "./client.ts";
import { type Measure, medians, milliseconds, printRow } from "./compare.ts";
import { ourProgram, scaffoldOurs } from "./workspace.ts";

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

/** From the spawn, through the handshake, to the answer of a first call. */
const coldStart =
  (launch: Launch): Measure =>
  async () => {
    const began = performance.now();
    const client = await new Client(launch).open();
    await client.calls(() => ({ name: "notes_list", arguments: {} }));
    const elapsed = performance.now() - began;
    await client.close();
    return elapsed;
  };

/** From the save of a new tool's file, through the notice, to that tool's answer. */
function saveToAnswer(dir: string, source: Source): Measure {
  const env = { PATH: process.env.PATH ?? "" };
  const launch = { command: process.execPath, args: [ourProgram, "dev", dir], env };
  let count = 0;
  return async () => {
    const client = await new Client(launch).open();
    await client.calls(() => ({ name: "notes_list", arguments: {} }));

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
  const variants: [title: string, source: Source, flags: string[]][] = [
    ["TypeScript stdlib", typescript, []],
    ["TypeScript SDK", typescript, ["--runtime", "sdk"]],
    ["Python stdlib", python, ["--language", "python"]],
    ["Python FastMCP", python, ["--language", "python", "--runtime", "sdk"]],
  ];
  for (const [title, source, flags] of variants) {
    const { dir, launch } = scaffoldOurs("--name", "bench", ...flags);
    printRow(
      `${title}: from a save to the new tool's answer under \`dev\`, against a cold start`,
      "ms",
      await medians(9, [saveToAnswer(dir, source), coldStart(launch)]),
      { atMost: 2.5 },
    );
  }
}
