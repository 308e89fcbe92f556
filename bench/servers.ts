import path from "node:path";
import type { Launch } from "../src/settings/project.ts";
import { type Call, Client, withClient } from "./client.ts";
import { type Measure, medians, milliseconds, printRow } from "./compare.ts";
import { peerFolder, scaffoldOurs } from "./workspace.ts";

interface Contender {
  launch: Launch;
  call: Call;
}

const IN_FLIGHT = 32;
const note = {
  title: "Pipes",
  body: "A stdio server reads one JSON message a line. ".repeat(4),
  tags: ["mcp", "notes"],
};

async function ours(...flags: string[]): Promise<Contender> {
  const { launch } = scaffoldOurs(...flags);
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
const start =
  ({ launch, call }: Contender): Measure =>
  async () => {
    const began = performance.now();
    const client = await new Client(launch).open();
    await client.calls(() => call);
    const elapsed = performance.now() - began;
    await client.close();
    return elapsed;
  };

const memory =
  ({ launch, call }: Contender): Measure =>
  () =>
    withClient(launch, async (client) => {
      await client.calls(() => call);
      return client.residentMegabytes();
    });

const rate =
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
  const [stdlib, sdk] = [await ours(), await ours("--runtime", "sdk")];
  const [echo, trivial] = [peer(process.execPath, "echo.mjs"), peer(process.execPath, "sdk.mjs")];
  const greet = { name: "greet", arguments: { name: "Ada" } };
  const blank = { launch: scaffoldOurs("--domain", "blank").launch, call: greet };
  const [blankStart = NaN, notesStart = NaN, echoStart = NaN] = await medians(
    61,
    [blank, stdlib, echo].map(start),
  );
  for (const [name, time] of Object.entries({ blank: blankStart, notes: notesStart })) {
    const measure = `TypeScript stdlib: start of ${name}, against an echo script`;
    printRow(measure, "ms", [time, echoStart], { atMost: 1.25 });
  }
  printRow(
    "TypeScript stdlib: memory, against an echo script",
    "MB",
    await medians(9, [stdlib, echo].map(memory)),
    { atMost: 1.25 },
  );
  printRow(
    "TypeScript stdlib: calls, against a trivial SDK server",
    "/s",
    await medians(9, [stdlib, trivial].map(rate(30_000))),
    { atLeast: 1.5 },
  );
  printRow(
    "TypeScript SDK: start, against a trivial SDK server",
    "ms",
    await medians(15, [sdk, trivial].map(start)),
    { atMost: 1.25 },
  );
}

export async function measurePython(): Promise<void> {
  const [stdlib, sdk] = [
    await ours("--language", "python"),
    await ours("--language", "python", "--runtime", "sdk"),
  ];
  // The same interpreter and the same FastMCP as our own SDK server.
  const trivial = peer(sdk.launch.command, "trivial_fastmcp.py");
  const [stdlibStart = NaN, sdkStart = NaN, trivialStart = NaN] = await medians(
    9,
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
    await medians(3, [stdlib, trivial].map(rate(2000))),
    { atLeast: 3 },
  );
  printRow("Python FastMCP: start, against the same", "ms", [sdkStart, trivialStart], {
    atMost: 1.25,
  });
}
