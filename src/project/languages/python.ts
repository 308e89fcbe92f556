import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import type { Launch } from "../../settings/project.ts";
import type { Settings } from "../../settings/schema.ts";
import { settingsOfSources } from "../../settings/sources.ts";
import { PYTHON_KEYWORDS, serverName } from "../../settings/spec/names.ts";
import type { Language } from "./language.ts";
import { stablePath } from "./stable-path.ts";

/** Modules that stand in the package or in tests/ in some project, whose names the logic cannot take. */
const TAKEN = `main catalog store entity records resources database layout paths models custom mcp
  migration notices logic conformance copy_store http postgres`.split(/\s+/);

const NAMES = ["python3", "python", "py", ...[15, 14, 13, 12, 11].map((each) => `python3.${each}`)];

/** A shim or an active virtual environment may be gone when a host starts the server; this is not. */
const PRINT_INTERPRETER =
  "import json, sys; assert sys.version_info >= (3, 11); print(json.dumps(sys._base_executable))";

function ask(command: string, args: string[]): string | undefined {
  const { status, stdout } = spawnSync(command, args, { encoding: "utf8", timeout: 20_000 });
  return status === 0 ? stdout : undefined;
}

let found: { interpreter?: string } | undefined;

/** The first Python on the PATH that is new enough. */
function interpreter(): string | undefined {
  if (found) return found.interpreter;
  found = {};
  for (const name of NAMES) {
    const answer = ask(name, ["-I", "-S", "-c", PRINT_INTERPRETER]);
    if (!answer) continue;
    found.interpreter = stablePath(JSON.parse(answer));
    break;
  }
  return found.interpreter;
}

const systemPython = (platform: NodeJS.Platform): string =>
  platform === "win32" ? "python" : "python3";

export function venvPython(dir: string, platform: NodeJS.Platform): string {
  return platform === "win32"
    ? path.win32.join(dir, ".venv", "Scripts", "python.exe")
    : path.posix.join(dir, ".venv", "bin", "python");
}

const needsInstall = (settings: Settings): boolean =>
  settings.runtime === "sdk" ||
  settingsOfSources(settings).some(({ store, documents }) => store === "postgres" || documents);

function launchOf(command: string, script: string): Launch {
  return { command, args: ["-u", script], env: { PYTHONUTF8: "1" } };
}

/** The Python that a person types in the project's folder. */
const typedPython = (settings: Settings, platform: NodeJS.Platform): string =>
  needsInstall(settings) ? venvPython("", platform) : systemPython(platform);

const PIP_INSTALL = ["-m", "pip", "install", "-e", ".[dev]"];

/** The suffix keeps any name clear of keywords, the standard library and the dependencies. */
const distributionOf = ({ name }: Settings): string =>
  name.endsWith("-mcp") ? name : `${name}-mcp`;
const packageOf = (settings: Settings): string => distributionOf(settings).replaceAll("-", "_");

export const python: Language = {
  extension: "py",

  sourceFolder: (settings) => `src/${packageOf(settings)}`,

  libraryFolder: (settings) => `src/${packageOf(settings)}/_vendor`,

  invocations(dir, settings) {
    const own = venvPython(dir, process.platform);
    const command =
      needsInstall(settings) || existsSync(own)
        ? own
        : (interpreter() ?? systemPython(process.platform));
    return {
      launch: launchOf(command, path.join(dir, "server.py")),
      test: { command, args: ["-m", "unittest"] },
    };
  },

  placeholderLaunch: (dir, settings) =>
    launchOf(
      needsInstall(settings) ? venvPython(dir, "linux") : "/path/to/python3",
      `${dir}/server.py`,
    ),

  missingTool: () =>
    interpreter()
      ? undefined
      : "This project needs Python 3.11 or later, and there is none on the PATH. Install it from python.org, then run `create-mcp-server config` for a config that starts.",

  needsInstall,

  install(dir) {
    const base = interpreter() ?? systemPython(process.platform);
    if (ask("uv", ["--version"])) {
      // Without bytecode, the first start can outlast a host's patience.
      const args = ["sync", "--extra", "dev", "--inexact", "--compile-bytecode", "--python", base];
      return [{ command: "uv", args }];
    }
    return [
      { command: base, args: ["-m", "venv", ".venv"] },
      { command: venvPython(dir, process.platform), args: PIP_INSTALL },
    ];
  },

  steps: (settings, platform) => ({
    install: [
      [systemPython(platform), "-m", "venv", ".venv"],
      [venvPython("", platform), ...PIP_INSTALL],
    ],
    test: [typedPython(settings, platform), "-m", "unittest"],
  }),

  scope(settings, domainName) {
    const name = (serverName(domainName) ?? "logic").replaceAll("-", "_");
    const logic = [...(settings.spec ? TAKEN : []), ...PYTHON_KEYWORDS].includes(name)
      ? `${name}_logic`
      : name;
    const packageName = packageOf(settings);
    return {
      paths: { logic, tests: "tests", package: packageName },
      requirement: "Python 3.11 or later",
      start: `${typedPython(settings, "linux")} server.py`,
      test: `${typedPython(settings, "linux")} -m unittest`,
      package: packageName,
      /** Also the name of the console script. */
      distribution: distributionOf(settings),
      summary: settings.description.replace(/[\s\p{Cc}]+/gu, " ").trim(),
    };
  },
};
