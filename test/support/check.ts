import { once } from "node:events";
import { createServer } from "node:http";
import path from "node:path";
import { cli, repository } from "./cli.ts";

export async function checkJson(args, options) {
  const ran = await cli(["check", "--json", ...args], options);
  return { ...ran, report: JSON.parse(ran.stdout) };
}

/** The problem of each finding, in all groups or in one. */
export function problems(report, group) {
  return report.cases
    .filter((each) => !group || each.group === group)
    .flatMap(({ findings }) => findings.map(({ problem }) => problem));
}

export const fixture = (file) => path.join(repository, "test", "fixtures", file);

/** The words that name test/fixtures/check/foreign.js as the server, with this set-up. */
export const foreign = (setup) => [
  "--",
  process.execPath,
  fixture("check/foreign.js"),
  JSON.stringify(setup),
];

export const asking = ["--", process.execPath, fixture("check/asking.js")];

/** Serves `handle` on loopback until the test ends, and gives the URL. */
export async function listen(t, handle, { checksOrigin = true } = {}) {
  const server = createServer((request, response) =>
    checksOrigin && request.headers.origin
      ? response.writeHead(403).end()
      : handle(request, response),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/mcp`;
}
