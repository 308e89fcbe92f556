// A server for GitHub's API: generating it, its first search, and its weight beside FastMCP's.
import path from "node:path";
import type { Launch } from "../src/settings/project.ts";
import { Client } from "./client.ts";
import { medians, milliseconds, printRow } from "./compare.ts";
import { blankServer, start } from "./servers.ts";
import { npmInstall, peerFolder, run, scaffoldOurs, sdkProject } from "./workspace.ts";

const document = path.join(
  peerFolder,
  "node_modules",
  "@octokit",
  "openapi",
  "generated",
  "api.github.com.json",
);
/** Nothing here calls the API, and with this URL nothing could. */
const github = ["--openapi", document, "--access", "full", "--base-url", "http://127.0.0.1:9"];

interface Weight {
  milliseconds: number;
  megabytes: number;
  listKilobytes: number;
}

/** The run with the median time from the spawn to the list of tools. */
async function weigh(launch: Launch, rounds: number): Promise<Weight> {
  const weights: Weight[] = [];
  for (let round = 0; round < rounds; round++) {
    const began = performance.now();
    const client = await new Client(launch).open();
    const listKilobytes = (await client.toolListBytes()) / 1000;
    const elapsed = performance.now() - began;
    weights.push({ milliseconds: elapsed, megabytes: client.residentMegabytes(), listKilobytes });
    await client.close();
  }
  const median = weights.sort((a, b) => a.milliseconds - b.milliseconds)[Math.floor(rounds / 2)];
  if (!median) throw new Error("Nothing was measured");
  return median;
}

async function measureGenerating(): Promise<void> {
  const parse = 'JSON.parse(require("fs").readFileSync(process.argv[1], "utf8"))';
  const times = await medians(3, [
    () => milliseconds(() => scaffoldOurs(...github)),
    () => milliseconds(() => run(process.execPath, ["-e", parse, document])),
  ]);
  printRow("Generating from GitHub's document, against Node parsing it", "ms", times, {
    atMost: 10,
  });
}

async function measureFirstSearch(language: string): Promise<void> {
  const { launch } = scaffoldOurs(...github, "--language", language);
  const blank = scaffoldOurs("--domain", "blank", "--language", language);
  const times = await medians(11, [
    start({ launch, call: { name: "api_search", arguments: { query: "close a milestone" } } }),
    start(blankServer(blank)),
  ]);
  const name = `GitHub's server in ${language}: first search, against a blank server's first call`;
  printRow(name, "ms", times, { atMost: 2 });
}

async function measureAgainstFastMcp(): Promise<void> {
  const ours = await weigh(scaffoldOurs(...github, "--language", "python").launch, 9);
  // This project's environment has FastMCP.
  const sdk = sdkProject("python");
  const args = [path.join(peerFolder, "openapi_fastmcp.py"), document];
  const theirs = await weigh({ command: sdk.launch.command, args, env: {} }, 1);

  const rows: [string, string, keyof Weight][] = [
    ["start, to the list of tools", "ms", "milliseconds"],
    ["memory", "MB", "megabytes"],
    ["tool list", "KB", "listKilobytes"],
  ];
  for (const [what, unit, key] of rows) {
    const name = `GitHub's server in Python: ${what}, against FastMCP's \`from_openapi\``;
    printRow(name, unit, [ours[key], theirs[key]], { atMost: 1 });
  }
}

export async function measureOpenApi(): Promise<void> {
  npmInstall(peerFolder, "@octokit/openapi@24");
  await measureGenerating();
  await measureFirstSearch("typescript");
  await measureFirstSearch("python");
  await measureAgainstFastMcp();
}
