/** From now on, Ctrl-C and SIGTERM abort the work instead of ending the process in the middle. */
export function catchInterruption(): AbortController {
  const interruption = new AbortController();
  process.once("SIGINT", () => interruption.abort()).once("SIGTERM", () => interruption.abort());
  return interruption;
}
