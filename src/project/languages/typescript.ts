import { existsSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import type { Settings } from "../../settings/schema.ts";
import { settingsOfSources } from "../../settings/sources.ts";
import { serverName } from "../../settings/spec/names.ts";
import type { Language } from "./language.ts";
import { findNode, nodePath } from "./node-path.ts";

/** Files in src/ or test/ of a record domain, whose names its logic file cannot take. */
const TAKEN = `main catalog store entity records resources database layout migration notices paths
  conformance copy-store http`.split(/\s+/);

const PACKAGE_FILES = ["package.json", "biome.json", "biome.jsonc"];

/** Whether a Node runs TypeScript source as it is, and has full-text search, which no 23 has. */
export function runsTypeScript(version = findNode()?.version ?? process.versions.node): boolean {
  const [major = 0, minor = 0] = version.split(".").map(Number);
  return major >= 24 || (major === 22 && minor >= 18);
}

/** Whether a folder above, within the same repository and below the home folder, has Node's tools. */
export function isInsidePackage(dir: string): boolean {
  const parent = path.dirname(dir);
  if (existsSync(path.join(dir, ".git")) || parent === dir || parent === homedir()) return false;
  return (
    PACKAGE_FILES.some((file) => existsSync(path.join(parent, file))) || isInsidePackage(parent)
  );
}

/** Vitest and Jest take any `.test.ts` below them for their own, and fail on one for node:test. */
export const testEndingOf = ({ nested }: Settings): string => (nested ? ".check.ts" : ".test.ts");

const testGlobOf = ({ nested }: Settings): string =>
  nested ? "test/**/*.{check,test}.ts" : "test/**/*.test.ts";

function missingNode(wanted: string | undefined): string | undefined {
  const node = findNode();
  if (!node) {
    return "This project runs on Node, not Bun, and there is none on the PATH: install it from nodejs.org, then run `create-mcp-server config` for a config that starts.";
  }
  if (wanted === "22" && !runsTypeScript(node.version)) {
    return `This project needs Node 22.18 or later, but not 23, and this is v${node.version}. Run \`create-mcp-server config\` under such a Node for a config that starts, or use --node 20.`;
  }
}

export const typescript: Language = {
  extension: "ts",

  sourceFolder: () => "src",

  libraryFolder: () => "vendor",

  invocations: (dir, settings) => ({
    launch: { command: nodePath(), args: [path.join(dir, "bin", "server.js")], env: {} },
    test: {
      command: nodePath(),
      args: settings.node === "20" ? ["test/run.js"] : ["--test", testGlobOf(settings)],
    },
  }),

  placeholderLaunch: (dir) => ({
    command: "/path/to/node",
    args: [`${dir}/bin/server.js`],
    env: {},
  }),

  missingTool: ({ node }) => missingNode(node),

  needsInstall: (settings) =>
    settings.node === "20" ||
    settings.runtime === "sdk" ||
    settingsOfSources(settings).some(({ store, documents }) => store === "postgres" || documents),

  install: () => [
    { command: "npm", args: ["install", "--include=dev", "--no-audit", "--no-fund"] },
  ],

  steps: () => ({ install: [["npm", "install"]], test: ["npm", "test"] }),

  scope(settings, domainName) {
    const { node, spec } = settings;
    const name = serverName(domainName) ?? "logic";
    return {
      paths: { logic: spec && TAKEN.includes(name) ? `${name}-logic` : name, tests: "test" },
      requirement: node === "20" ? "Node 20.12 or later" : "Node 22.18 or later",
      start: "node bin/server.js",
      test: "npm test",
      testEnding: testEndingOf(settings),
      testGlob: testGlobOf(settings),
    };
  },
};
