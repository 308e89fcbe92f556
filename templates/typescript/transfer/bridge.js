// Lends a project's store to `import` and `export`. It is run with --eval, and is never written
// to the project. Each line of stdin is a request, and each line of stdout is its reply.
import path from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const [folder, extension] = process.argv.slice(1);
const load = (name) => import(pathToFileURL(path.resolve(folder, `${name}.${extension}`)).href);

const { writeProtocol } = await load("../vendor/mcp/startup").catch(fail);
const reply = (value) => writeProtocol(`${JSON.stringify(value)}\n`);
const requests = createInterface({ input: process.stdin })[Symbol.asyncIterator]();

// The generator decides what Ctrl-C means, so that a commit is never cut short.
process.removeAllListeners("SIGINT").on("SIGINT", () => {});

function fail(error) {
  console.error(error.name === "Refusal" ? error.message : error);
  process.exit(1);
}

/** Exiting rolls back a transaction that is under way. */
async function nextRequest() {
  const { done, value } = await requests.next();
  if (done) {
    process.exit(0);
  }
  return JSON.parse(value);
}

/** Runs statements until a request begins or commits a transaction. */
async function serve(sql) {
  reply([]);
  let request = await nextRequest();
  while (request.text) {
    // Were this error to reach the store, it would repeat the transaction after a deadlock.
    const rows = await sql(request.text, ...request.values).catch(fail);
    reply(rows.map(Object.values));
    request = await nextRequest();
  }
}

try {
  const { store } = await load("store/index");
  while (true) {
    await store.read(({ sql }) => serve(sql));
    await store.write(({ sql }) => serve(sql));
  }
} catch (error) {
  fail(error);
}
