import { Command } from "commander";
import { serve } from "../../inspect/dev/serve.ts";
import { loadProject } from "../../project/load.ts";
import { needlessYes } from "../../system/terminal/interactive.ts";

export const command = new Command()
  .description(
    "Serve the project, and swap in a new server after each save. In a terminal, type calls.",
  )
  .argument("[dir]", "the project's folder", ".")
  .option(
    "--python <path>",
    "the interpreter, if the project has no .venv (default: from the PATH)",
  )
  .addOption(needlessYes())
  .action(async (dir: string, { python }: { python?: string }) => {
    const project = loadProject(dir);
    // A host that has gone takes our log with it, which must not cut the clean-up short.
    process.stderr.on("error", () => {});

    if (process.stdin.isTTY) {
      const { serveTerminal } = await import("../../inspect/dev/terminal.ts");
      await serveTerminal({ project, python });
    } else {
      const output = process.stdout;
      const { done } = serve(process.stdin, { project, python, output, log: console.error });
      await done;
    }
    process.stdin.destroy();
  });
