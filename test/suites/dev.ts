// An owner's day under `dev`, seen by an official client.
import assert from "node:assert/strict";
import { existsSync, readdirSync, rmSync } from "node:fs";
import path from "node:path";
import { connectHost, isRunning, save, saveByRename, until } from "../support/dev.ts";

/** A tool that gives its word, its process and a variable; while `gate` is there, it waits. */
const probes = {
  typescript: (word) => `import { existsSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { object, readOnly, tool } from "../mcp/index.ts";

export default tool({
  title: "Probe",
  description: "Answer.",
  annotations: readOnly,
  inputSchema: object({ gate: { type: "string" } }, []),
  async run({ gate }) {
    if (gate) writeFileSync(gate, "");
    while (gate && existsSync(gate)) await setTimeout(10);
    console.error("using", process.env.PROBE_KEY);
    return ["${word}", process.pid, process.env.PROBE_KEY].join(" ");
  },
});
`,
  python: (word) => `import os
import time

from ..mcp import READ_ONLY, tool


@tool(title="Probe", annotations=READ_ONLY)
def probe(gate: str = "") -> str:
    """Answer."""
    if gate:
        open(gate, "w").close()
    while gate and os.path.exists(gate):
        time.sleep(0.01)
    print("using", os.environ.get("PROBE_KEY"))
    return f"${word} {os.getpid()} {os.environ.get('PROBE_KEY')}"
`,
};

function probeFile({ dir, language }) {
  if (language === "typescript") return path.join(dir, "src", "tools", "probe.ts");
  const [name] = readdirSync(path.join(dir, "src")).filter((each) => each.endsWith("_mcp"));
  return path.join(dir, "src", name, "tools", "probe.py");
}

/** `project` is of the notes domain. */
export async function ownersDay(t, era, project, launch) {
  const file = probeFile(project);
  const probe = probes[project.language];
  const host = await connectHost(t, era, launch);
  const { client } = host;
  assert.equal(client.getServerCapabilities().tools.listChanged, true);
  await host.text("notes_create", { title: "First" });
  const [{ uri }] = (await client.listResources()).resources;
  await host.subscribe([uri]);

  await host.hears("tools/list_changed", () => save(file, probe("one")));
  // This swap's notice must not be taken for the next one's.
  await until("the resource is announced", () =>
    host.notices.includes("notifications/resources/updated"),
  );
  assert.ok((await host.toolNames()).includes("probe"));
  assert.ok(!host.notices.includes("notifications/prompts/list_changed"));

  // A call that is in flight ends on the old server, which then stops.
  const gate = path.join(project.dir, "gate");
  const inFlight = host.text("probe", { gate });
  await until("the call begins", () => existsSync(gate));
  await host.hears("resources/updated", () => saveByRename(file, probe("two")));
  assert.match(await host.text("probe"), /^two /);
  assert.ok(!host.notices.includes("notifications/tools/list_changed"));
  rmSync(gate);
  const [word, oldPid] = (await inFlight).split(" ");
  assert.equal(word, "one");
  await until("the old server stops", () => !isRunning(Number(oldPid)));

  await host.hears("resources/updated", () => host.text("notes_update", { id: 1, title: "New" }));

  await host.logs(/last good one keeps answering/, () => save(file, `${probe("bad")}\n)(`));
  assert.match(host.log, /probe\.(ts|py)/);
  assert.match(await host.text("probe"), /^two /);
  assert.match(await host.text("notes_get", { id: 99 }), /before the last save.*probe\.(ts|py)/s);

  await host.logs(/Reloaded/, () => save(file, probe("six")));
  const envFile = path.join(project.dir, ".env");
  await host.logs(/Reloaded: \.env/, () => save(envFile, "PROBE_KEY=s3cret-value\n"));
  await host.logs(/using \[hidden\]/, async () => {
    assert.match(await host.text("probe"), /^six \d+ s3cret-value$/);
  });

  await host.hears("tools/list_changed", () => rmSync(file));
  assert.ok(!(await host.toolNames()).includes("probe"));
  assert.deepEqual(host.errors, []);
}
