// The SDK sends nothing for a modern call until it has a message, and proxies close what is silent.

const INTERVAL_MS = 15_000;
const HEADERS = {
  "content-type": "text/event-stream",
  "cache-control": "no-cache, no-transform",
  "x-accel-buffering": "no",
};

export function isStream(response: Response): boolean {
  return response.headers.get("content-type") === HEADERS["content-type"];
}

function withinInterval(pending: Promise<Response>): Promise<Response | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(undefined), INTERVAL_MS);
    pending.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

async function* eventsOf(pending: Promise<Response>): AsyncGenerator<Uint8Array> {
  let response: Response | undefined;
  while (!response) {
    yield Buffer.from(": keepalive\n\n");
    response = await withinInterval(pending);
  }
  if (!response.body) return;
  if (isStream(response)) yield* response.body;
  else yield Buffer.from(`event: message\ndata: ${await response.text()}\n\n`);
}

/** A quick response keeps its HTTP status. A slow one becomes a stream, with comments meanwhile. */
export async function keptAlive(pending: Promise<Response>): Promise<Response> {
  return (await withinInterval(pending)) ?? new Response(eventsOf(pending), { headers: HEADERS });
}
