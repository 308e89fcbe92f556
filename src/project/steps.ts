// What follows the writing of a project: install, test, commit.
import path from "node:path";
import spawn from "cross-spawn";
import type { Invocation, Project } from "../settings/project.ts";
import type { Settings } from "../settings/schema.ts";
import { Cancelled, Failure } from "../system/errors.ts";
import { commandLine } from "../system/terminal/shell.ts";
import { languages } from "./languages/index.ts";
import { nodePath } from "./languages/node-path.ts";

const SHOWN_LINES = 40;

/** Runs a command in `dir` without showing its output, unless it fails. */
export function runQuietly(
  { command, args }: Invocation,
  dir: string,
  signal?: AbortSignal,
): Promise<void> {
  // npm must build with the Node that the host config names.
  const PATH = [path.dirname(nodePath()), process.env.PATH].join(path.delimiter);
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(PATH|NODE_TEST_CONTEXT)$/i.test(name),
  );
  const env = { ...Object.fromEntries(inherited), PATH };
  const child = spawn(command, args, { cwd: dir, env, signal, stdio: ["ignore", "pipe", "pipe"] });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding("utf8").on("data", (text: string) => {
      output += text;
    });
  }
  return new Promise((resolve, reject) => {
    const fail = (detail: string): void =>
      reject(
        signal?.aborted
          ? new Cancelled(
              `Cancelled. The files in ${dir} are complete; its README says how to go on.`,
            )
          : new Failure(`\`${commandLine([command, ...args])}\` failed in ${dir}:\n${detail}`),
      );
    child.on("error", (error) => fail(error.message));
    child.on("close", (status) =>
      status === 0 ? resolve() : fail(output.trimEnd().split("\n").slice(-SHOWN_LINES).join("\n")),
    );
  });
}

export async function installDependencies(
  dir: string,
  settings: Settings,
  signal?: AbortSignal,
): Promise<void> {
  for (const step of languages[settings.language].install(dir, settings))
    await runQuietly(step, dir, signal);
}

export function runTests(project: Project, signal?: AbortSignal): Promise<void> {
  return runQuietly(project.test, project.dir, signal);
}

/** Makes the first commit. Returns why it did not, which is never a reason to fail. */
export async function commitProject(
  dir: string,
  files: string[],
  signal: AbortSignal,
): Promise<string | undefined> {
  const git = (...args: string[]): Promise<boolean> =>
    runQuietly({ command: "git", args }, dir, signal).then(
      () => true,
      (error) => (error instanceof Cancelled ? Promise.reject(error) : false),
    );
  if (await git("rev-parse", "--git-dir"))
    return "Nothing was committed: the folder is already in a git repository.";
  if (!(await git("init"))) return "Nothing was committed: git could not be run.";
  // One at a time would be slow, and `add` refuses a list that names an ignored file but adds the rest.
  await git("add", "--", ...files);
  if (await git("commit", "--message", "Create the server")) return;
  return "Nothing was committed: `git commit` failed. Is git's user.email set?";
}
