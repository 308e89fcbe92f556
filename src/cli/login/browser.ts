// Sends the person to their browser, and receives them on loopback when they come back.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import spawn from "cross-spawn";
import { Failure } from "../../system/errors.ts";

const WAIT_MINUTES = 10;
const CALLBACK_PATH = "/callback";

const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ["open"],
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
};

/** A machine may have no browser, so the URL is printed too. */
export function openInBrowser(url: URL): void {
  const { BROWSER } = process.env;
  const [command = "xdg-open", ...args] = BROWSER ? [BROWSER] : (OPENERS[process.platform] ?? []);
  spawn(command, [...args, url.href], { stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
}

interface Visit<Result> {
  port: number;
  /** Only a request that has it is the person's. */
  state: string;
  start(redirectUri: string): void;
  finish(parameters: URLSearchParams, redirectUri: string): Promise<Result>;
}

/** Gives what `finish` makes of the provider's answer, and tells the browser how that went. */
export async function receiveAnswer<Result>(visit: Visit<Result>): Promise<Result> {
  const server = createServer();
  await once(server.listen(visit.port, "127.0.0.1"), "listening").catch(() => {
    throw new Failure(`Port ${visit.port} is not free. Give another to --port.`);
  });
  const redirectUri = `http://127.0.0.1:${(server.address() as AddressInfo).port}${CALLBACK_PATH}`;
  const late = `Nobody signed in within ${WAIT_MINUTES} minutes. Check that the provider lets this client redirect to ${redirectUri}.`;

  const outcome = new Promise<Result>((resolve, reject) => {
    const timer = setTimeout(() => reject(new Failure(late)), WAIT_MINUTES * 60_000).unref();
    let result: Promise<Result> | undefined;
    server.on("request", async ({ url = "" }, response) => {
      const answer = (status: number, text: string) =>
        response
          .writeHead(status, { "content-type": "text/plain", "cache-control": "no-store" })
          .end(text);
      const [route, query] = url.split(/\?(.*)/s);
      const parameters = new URLSearchParams(query);
      if (route !== CALLBACK_PATH || parameters.get("state") !== visit.state) {
        return answer(400, "This is not the sign-in that create-mcp-server is waiting for.");
      }
      clearTimeout(timer);
      // A browser may ask twice, and a code can be spent only once.
      const pending = result ?? visit.finish(parameters, redirectUri);
      result = pending;
      const hasLeft = once(response, "close");
      await pending.then(
        () => answer(200, "You are signed in. You may close this tab."),
        () => answer(400, "The sign-in failed. The terminal says why."),
      );
      await hasLeft;
      resolve(pending);
    });
  });

  try {
    visit.start(redirectUri);
    return await outcome;
  } finally {
    server.close().closeAllConnections();
  }
}
