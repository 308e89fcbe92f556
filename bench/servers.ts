import path from "node:path";
import type { Launch, Project } from "../src/settings/project.ts";
import { type Call, Client, withClient } from "./client.ts";
import { type Measure, medians, milliseconds, printRow } from "./compare.ts";
import { peerFolder, scaffoldOurs, sdkProject } from "./workspace.ts";

export interface Contender {
  launch: Launch;
  call: Call;
}

const IN_FLIGHT = 32;
const note = {
  title: "Pipes",
  body: "A stdio server reads one JSON message a line. ".repeat(4),
  tags: ["mcp", "notes"],
};

export function blankServer({ launch }: Project): Contender {
  return { launch, call: { name: "greet", arguments: { name: "Ada" } } };
}

export async function notesServer({ launch }: Project): Promise<Contender> {
  await withClient(launch, (client) =>
    client.calls(() => ({ name: "notes_create", arguments: note })),
  );
  return { launch, call: { name: "notes_get", arguments: { id: 1 } } };
}

function peer(command: string, file: string): Contender {
  return {
    launch: { command, args: [path.join(peerFolder, file)], env: {} },
    call: { name: "double", arguments: { id: 1 } },
  };
}

/** From the spawn, through the handshake, to the answer of a first call. */
export const start =
  ({ launch, call }: Contender): Measure =>
  async () => {
    const began = performance.now();
    const client = await new Client(launch).open();
    await client.calls(() => call);
    const elapsed = performance.now() - began;
    await client.close();
    return elapsed;
  };

export const memory =
  ({ launch, call }: Contender): Measure =>
  () =>
    withClient(launch, async (client) => {
      await client.calls(() => call);
      return client.residentMegabytes();
    });

export const rate =
  (count: number) =>
  ({ launch, call }: Contender): Measure =>
  () =>
    withClient(launch, async (client) => {
      await client.calls(() => call, count / 4, IN_FLIGHT);
      return (
        (count * 1000) / (await milliseconds(() => client.calls(() => call, count, IN_FLIGHT)))
      );
    });

export async function measureTypeScript(): Promise<void> {
  const blank = blankServer(scaffoldOurs("--domain", "blank"));
  const notes = await notesServer(scaffoldOurs());
  const sdk = await notesServer(sdkProject("typescript"));
  const trivial = peer(process.execPath, "sdk.mjs");

  const [trivialStart = NaN, ...starts] = await medians(
    21,
    [trivial, blank, notes, sdk].map(start),
  );
  const goals = {
    "stdlib: start of blank": 0.3,
    "stdlib: start of notes": 0.3,
    "SDK: start": 1.25,
  };
  for (const [index, [name, atMost]] of Object.entries(goals).entries()) {
    const measure = `TypeScript ${name}, against a trivial SDK server`;
    printRow(measure, "ms", [starts[index] ?? NaN, trivialStart], { atMost });
  }
  printRow(
    "TypeScript stdlib: memory, against the same",
    "MB",
    await medians(3, [notes, trivial].map(memory)),
    { atMost: 1 },
  );
  printRow(
    "TypeScript stdlib: calls, against the same",
    "/s",
    await medians(5, [notes, trivial].map(rate(30_000))),
    { atLeast: 1.5 },
  );
}

export async function measurePython(): Promise<void> {
  const stdlib = await notesServer(scaffoldOurs("--language", "python"));
  const sdk = await notesServer(sdkProject("python"));
  // The same interpreter and the same FastMCP as our own SDK server.
  const trivial = peer(sdk.launch.command, "trivial_fastmcp.py");
  const [stdlibStart = NaN, sdkStart = NaN, trivialStart = NaN] = await medians(
    3,
    [stdlib, sdk, trivial].map(start),
  );
  printRow(
    "Python stdlib: start, against a trivial FastMCP server",
    "ms",
    [stdlibStart, trivialStart],
    { atMost: 0.2 },
  );
  printRow(
    "Python stdlib: calls, against the same",
    "/s",
    await medians(3, [stdlib, trivial].map(rate(1000))),
    { atLeast: 3 },
  );
  printRow("Python FastMCP: start, against the same", "ms", [sdkStart, trivialStart], {
    atMost: 1.25,
  });
}
