// The Node that starts, builds and tests a project on this machine.
import { spawnSync } from "node:child_process";
import { onSearchPath, stablePath, thisSystem } from "./stable-path.ts";

export interface NodeProgram {
  path: string;
  version: string;
}

const DESCRIBE_SELF = "JSON.stringify({ execPath: process.execPath, versions: process.versions })";

/** Bun puts itself on the PATH under Node's name, so each candidate is asked what it is. */
function searchForNode(): NodeProgram | undefined {
  const name = process.platform === "win32" ? "node.exe" : "node";
  for (const candidate of onSearchPath(name, thisSystem())) {
    const { status, stdout } = spawnSync(candidate, ["-p", DESCRIBE_SELF], { encoding: "utf8" });
    if (status !== 0) continue;

    const { execPath, versions }: Pick<NodeJS.Process, "execPath" | "versions"> =
      JSON.parse(stdout);
    if (!versions.bun) return { path: stablePath(execPath), version: versions.node };
  }
}

let cached: { node: NodeProgram | undefined } | undefined;

/** The Node that runs the generator or, under Bun, the first on the PATH. */
export function findNode(): NodeProgram | undefined {
  cached ??= {
    node: process.versions.bun
      ? searchForNode()
      : { path: stablePath(process.execPath), version: process.versions.node },
  };
  return cached.node;
}

export function nodePath(): string {
  return findNode()?.path ?? "node";
}
