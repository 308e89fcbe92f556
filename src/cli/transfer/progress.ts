import { Cancelled } from "../../system/errors.ts";

/** `share` is the part of the work that is done, from 0 to 1. */
export type ShowProgress = (label: string, share: number) => void;

const STEPS = 1000;

/** Shows a bar on stderr while `work` runs, in a terminal only. */
export async function withProgress<Result>(
  interruption: AbortController,
  work: (show: ShowProgress) => Promise<Result>,
): Promise<Result> {
  const stopIfCancelled = (): void => {
    if (interruption.signal.aborted) throw new Cancelled();
  };
  // The bar reads the keyboard, and would take its input from whatever else is piped in.
  if (!process.stderr.isTTY || !process.stdin.isTTY) return work(stopIfCancelled);

  const { progress } = await import("@clack/prompts");
  const cancelled = new Cancelled();
  const bar = progress({
    output: process.stderr,
    max: STEPS,
    size: 30,
    withGuide: false,
    cancelMessage: cancelled.message,
  });
  // On Ctrl-C the bar ends the process by itself, with status 0.
  const onExit = (): void => {
    interruption.abort();
    process.exitCode = cancelled.exitCode;
  };

  let shown = 0;
  process.on("exit", onExit);
  bar.start("Reading");
  try {
    return await work((label, share) => {
      stopIfCancelled();
      const step = Math.round(share * STEPS);
      bar.advance(step - shown, label);
      shown = step;
    });
  } finally {
    process.off("exit", onExit);
    bar.clear();
  }
}
