// This checkout against another, such as the last release. BASELINE is its folder, already built.
import { existsSync } from "node:fs";
import path from "node:path";
import { withClient } from "./client.ts";
import { type Measure, medians, milliseconds, once, printRow, type Target } from "./compare.ts";
import { blankServer, type Contender, memory, notesServer, rate, start } from "./servers.ts";
import { importing } from "./transfer.ts";
import { ourProgram, scaffold } from "./workspace.ts";

const CALLS = { TypeScript: 20_000, Python: 2000 };
const ROWS = 100_000;

function baselineProgram(): string {
  const folder = process.env.BASELINE;
  if (!folder || !existsSync(path.join(folder, "dist"))) {
    throw new Error("Set BASELINE to the folder of another checkout, in which you ran npm install");
  }
  return path.resolve(folder, "bin", "create-mcp-server.js");
}

async function compareServers(label: string, servers: Contender[], calls: number): Promise<void> {
  type Row = [name: string, unit: string, (server: Contender) => Measure, rounds: number, Target];
  const rows: Row[] = [
    ["start", "ms", start, 61, { atMost: 1 }],
    ["memory", "MB", memory, 3, { atMost: 1 }],
    ["calls", "/s", rate(calls), 15, { atLeast: 1 }],
  ];
  for (const [name, unit, measure, rounds, target] of rows) {
    const figures = await medians(rounds, servers.map(measure));
    printRow(`${label}: ${name}, against the baseline`, unit, figures, target);
  }
}

async function answerFrom(sheet: string, flags: string[]): Promise<void> {
  const { launch } = scaffold(ourProgram, ...flags, "--from", sheet);
  await withClient(launch, (client) =>
    client.calls(() => ({ name: "notes_query", arguments: {} })),
  );
}

export async function measureBaseline(): Promise<void> {
  const programs = [ourProgram, baselineProgram()];
  const scaffolding = programs.map((program) => () => milliseconds(() => scaffold(program)));
  printRow("Scaffolding, against the baseline", "ms", await medians(31, scaffolding), {
    atMost: 1,
  });

  for (const [label, calls] of Object.entries(CALLS)) {
    const language = ["--language", label.toLowerCase()];
    const projects = (...flags: string[]) =>
      programs.map((program) => scaffold(program, ...language, ...flags));

    await compareServers(`${label} blank`, projects("--domain", "blank").map(blankServer), calls);
    await compareServers(`${label} notes`, await Promise.all(projects().map(notesServer)), calls);

    const stores = programs.map((each) => scaffold(each, ...language));
    const imports = stores.map((project, at) => importing(project, ROWS, programs[at]));
    const sheet = path.join(stores[0]?.dir ?? "", "notes.csv");
    const [ours = NaN, theirs = NaN, fromSheet = NaN] = await once([
      ...imports,
      () => milliseconds(() => answerFrom(sheet, language)),
    ]);
    const name = `${label}: import of 100,000 notes, against the baseline`;
    printRow(name, "ms", [ours, theirs], { atMost: 1 });
    const whole = `${label}: the same file to a first answer by \`--from\`, against that import`;
    printRow(whole, "ms", [fromSheet, theirs], { atMost: 2 });
  }
}
