// Python runs plain functions in threads, so the runtime itself must keep writes in order.
import assert from "node:assert/strict";

/** `wire` is connected to a project with the probes. */
export async function assertWritesKeepOrder(wire) {
  const write = (value, ms = 0) =>
    wire.send("tools/call", { name: "probe_write", arguments: { value, ms } });

  const running = write(0, 1500);
  await wire.until(() => wire.stderr.includes("writing 0"));
  const queued = write(-1);
  const values = Array.from({ length: 100 }, (_, index) => index + 1);
  const ids = values.map((value) => write(value, value % 3));
  for (const requestId of [queued, running]) wire.notify("notifications/cancelled", { requestId });

  await wire.call("probe_wait");
  assert.doesNotMatch(wire.stderr, /writing 1/, "a read waits for no write");
  const { result } = await wire.reply(ids.at(-1));
  assert.deepEqual(result.structuredContent.written, [0, ...values]);
}
