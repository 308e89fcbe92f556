import { readdirSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { Client } from "./client.ts";
import { type Measure, medians, milliseconds, once, printRow } from "./compare.ts";
import {
  freshFolder,
  npmInstall,
  ourFolder,
  run,
  scaffoldOurs,
  scaffoldPeer,
} from "./workspace.ts";

const timed =
  (work: () => unknown): Measure =>
  () =>
    milliseconds(work);

/** From the command to the answer of a first tool call, which stores a note. */
function firstCall(prepare: () => Promise<Client>, name: string, args: object): Measure {
  return async () => {
    const start = performance.now();
    const client = await prepare();
    await client.calls(() => ({ name, arguments: args }));
    const elapsed = performance.now() - start;
    await client.close();
    return elapsed;
  };
}

function specOf(count: number): string {
  const fields = {
    title: { type: "string", required: true, search: true },
    body: { type: "text" },
    tags: { type: "list", filter: true },
  };
  const entities = Object.fromEntries(
    Array.from({ length: count }, (_, index) => [`kind${index}_item`, { fields }]),
  );
  const file = `${freshFolder()}.json`;
  writeFileSync(file, JSON.stringify({ name: "many", entities }));
  return file;
}

export async function measureGenerator(): Promise<void> {
  printRow(
    "Scaffolding, against `@modelcontextprotocol/create-server`",
    "ms",
    await medians(31, [timed(scaffoldOurs), timed(scaffoldPeer)]),
    { atMost: 0.5 },
  );

  const ours = firstCall(() => new Client(scaffoldOurs().launch).open(), "notes_create", {
    title: "a",
    body: "b",
  });
  const peer = firstCall(
    () => {
      const dir = scaffoldPeer();
      npmInstall(dir);
      return new Client({
        command: process.execPath,
        args: [path.join(dir, "build", "index.js")],
        env: {},
      }).open();
    },
    "create_note",
    { title: "a", content: "b" },
  );
  printRow(
    "Command to first answered call, against the same",
    "ms",
    await medians(3, [ours, peer]),
    { atMost: 0.1 },
  );

  const modules = path.join(ourFolder, "node_modules");
  const packages = readdirSync(modules).filter((name) => !name.startsWith(".")).length;
  const files = readdirSync(modules, { recursive: true, encoding: "utf8" }).map((file) =>
    statSync(path.join(modules, file)),
  );
  const megabytes = files.reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0) / 1e6;
  printRow(`Installed size (${packages} package), against the limit`, "MB", [megabytes, 5], {
    atMost: 1,
  });

  const specs = [50, 5].map(specOf).map((spec) => timed(() => scaffoldOurs("--spec", spec)));
  printRow("A spec of 50 entities, against 5", "ms", await medians(5, specs), { atMost: 10 });
}

export async function measureProjectTests(): Promise<void> {
  for (const language of ["typescript", "python"]) {
    const domains = ["notes", "tickets", "files", "database"];
    const projects = domains.map((domain) =>
      scaffoldOurs("--language", language, "--domain", domain),
    );
    const times = await once(
      projects.map(({ dir, test }) => timed(() => run(test.command, test.args, dir))),
    );
    const slowest = Math.max(...times);
    const name = `A stdlib project's tests in ${language} (slowest: ${domains[times.indexOf(slowest)]}), against the limit`;
    printRow(name, "ms", [slowest, 5000], { atMost: 1 });
  }
}
