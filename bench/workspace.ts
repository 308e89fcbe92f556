// A scratch folder outside the package, with the packed generator and its peers installed.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import type { Project } from "../src/settings/project.ts";

const workspace = mkdtempSync(path.join(tmpdir(), "create-mcp-server-bench-"));
process.on("exit", () => rmSync(workspace, { recursive: true, force: true }));

export const ourFolder = path.join(workspace, "ours");
export const peerFolder = path.join(workspace, "peers");
// Reading extra certificates would add the same time to every Node's start. Only npm needs them.
const { NODE_EXTRA_CA_CERTS, ...inherited } = process.env;
const env = {
  ...inherited,
  npm_config_cafile: NODE_EXTRA_CA_CERTS,
  PATH: [path.dirname(process.execPath), process.env.PATH].join(path.delimiter),
};

export function run(command: string, args: string[], cwd = workspace): string {
  return execFileSync(command, args, {
    cwd,
    env,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe"],
  });
}

export function npmInstall(cwd: string, ...packages: string[]): void {
  run("npm", ["install", "--no-audit", "--no-fund", ...packages], cwd);
}

export function installAll(): void {
  for (const folder of [ourFolder, peerFolder]) {
    mkdirSync(folder);
    writeFileSync(path.join(folder, "package.json"), "{}");
  }
  run("npm", ["pack", "--pack-destination", workspace], path.join(import.meta.dirname, ".."));
  npmInstall(
    ourFolder,
    ...readdirSync(workspace)
      .filter((file) => file.endsWith(".tgz"))
      .map((file) => `../${file}`),
  );
  npmInstall(
    peerFolder,
    "@modelcontextprotocol/create-server@0.3.1",
    "@modelcontextprotocol/server@2",
    "zod@4",
  );
  cpSync(path.join(import.meta.dirname, "peers"), peerFolder, { recursive: true });
}

let count = 0;
export const freshFolder = (): string => path.join(workspace, `project-${count++}`);

export const ourProgram = path.join(
  ourFolder,
  "node_modules",
  "create-mcp-server",
  "bin",
  "create-mcp-server.js",
);

export function scaffold(program: string, ...flags: string[]): Project {
  return JSON.parse(run(process.execPath, [program, freshFolder(), "--json", ...flags]));
}

export const scaffoldOurs = (...flags: string[]): Project => scaffold(ourProgram, ...flags);

const sdkProjects: Record<string, Project> = {};

/** A notes project named bench. The groups share it, since it takes long to install. */
export function sdkProject(language: string): Project {
  sdkProjects[language] ??= scaffoldOurs(
    "--name",
    "bench",
    "--language",
    language,
    "--runtime",
    "sdk",
  );
  return sdkProjects[language];
}

/** The ids follow the order of the records. */
export function fill({ dir }: Project, entity: string, records: object[]): void {
  const file = path.join(dir, `${entity}.jsonl`);
  writeFileSync(file, records.map((record) => JSON.stringify(record)).join("\n"));
  run(process.execPath, [ourProgram, "import", file, "--entity", entity], dir);
}

export function scaffoldPeer(): string {
  const bin = path.join(
    peerFolder,
    "node_modules",
    "@modelcontextprotocol",
    "create-server",
    "build",
    "index.js",
  );
  const dir = freshFolder();
  run(process.execPath, [bin, dir, "--name", "peer", "--description", "A peer"]);
  return dir;
}
