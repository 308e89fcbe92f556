// One JSON message a line on stdin and stdout. Importing this file sends console.log to stderr.
import {
  faultOf,
  type Id,
  INTERNAL_ERROR,
  INVALID_REQUEST,
  isId,
  type Message,
  PARSE_ERROR,
  RpcError,
} from "./protocol.ts";
import { isObject } from "./schema.ts";

const MAX_LINE_BYTES = 8 * 1024 * 1024;
/** At end of input, the calls in flight are aborted once none has finished for this long. */
const GRACE_MS = 1500;
const CLEAN_UP_MS = 200;

const writeProtocol = process.stdout.write.bind(process.stdout);
process.stdout.write = (...args: unknown[]) =>
  Reflect.apply(process.stderr.write, process.stderr, args);

const utf8 = new TextDecoder("utf-8", { fatal: true });
const unanswered = new Set<Id>();
let onAnswer = (): void => {};
let unwritten = "";

function flush(done?: () => void): void {
  writeProtocol(unwritten, done);
  unwritten = "";
}

export function send(message: { id?: Id; [key: string]: unknown }): void {
  // Replies that are ready in the same tick share one system call.
  if (!unwritten) process.nextTick(flush);
  unwritten += `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;
  if (message.id !== undefined && !message.method && unanswered.delete(message.id)) onAnswer();
}

/** Returns the line's message, or answers a line that holds none. */
function parse(line: Buffer): Message | undefined {
  let value: unknown;
  try {
    const text = utf8.decode(line);
    if (!text.trim()) return;
    value = JSON.parse(text);
  } catch {
    return void send({ error: new RpcError(PARSE_ERROR, "A line must be JSON in UTF-8") });
  }
  const { jsonrpc, id, method, params, result, error } = isObject(value) ? value : {};
  // We ask the client nothing, and answering a stray response could start an endless exchange.
  if (method === undefined && (result !== undefined || error !== undefined)) return;
  if (jsonrpc !== "2.0" || typeof method !== "string" || !(id === undefined || isId(id))) {
    const error = new RpcError(INVALID_REQUEST, "A line must be one JSON-RPC 2.0 request");
    return void send({ id: isId(id) ? id : undefined, error });
  }
  const fault = faultOf(method, params);
  if (!fault) return { id, method, params } as Message;
  if (id !== undefined) send({ id, error: fault });
}

function readLines(onLine: (line: Buffer) => void, onEnd: () => void): void {
  let parts: Buffer[] = [];
  let size = 0;
  const add = (part: Buffer): void => {
    size += part.length;
    if (size <= MAX_LINE_BYTES) parts.push(part);
  };
  const endLine = (): void => {
    if (size <= MAX_LINE_BYTES) onLine(Buffer.concat(parts));
    else send({ error: new RpcError(INVALID_REQUEST, `A line may hold ${MAX_LINE_BYTES} bytes`) });
    parts = [];
    size = 0;
  };
  process.stdin.on("data", (chunk: Buffer) => {
    let start = 0;
    for (let end = chunk.indexOf(10); end !== -1; end = chunk.indexOf(10, start)) {
      add(chunk.subarray(start, end));
      endLine();
      start = end + 1;
    }
    add(chunk.subarray(start));
  });
  process.stdin.on("end", endLine).on("end", onEnd);
}

async function shutDown(close: () => unknown): Promise<void> {
  await new Promise<void>((resolve) => {
    const grace = setTimeout(resolve, GRACE_MS);
    onAnswer = () => (unanswered.size > 0 ? grace.refresh() : resolve());
    onAnswer();
  });
  const late = [...unanswered];
  const error = new RpcError(INTERNAL_ERROR, "Input ended before this request finished");
  for (const id of late) send({ id, error });
  await close();
  setTimeout(() => flush(() => process.exit(0)), late.length > 0 ? CLEAN_UP_MS : 0);
}

/** Feeds `receive` until input ends. `close` must end subscriptions and abort what still runs. */
export function connect(receive: (message: Message) => void, close: () => unknown): void {
  process.stdout.on("error", (error) => {
    console.error(`The client has gone: ${error.message}`);
    process.exit(0);
  });
  const onLine = (line: Buffer): void => {
    const message = parse(line);
    if (!message) return;
    const { id, method, params } = message;
    if (id !== undefined && method !== "subscriptions/listen") unanswered.add(id);
    if (method === "notifications/cancelled") unanswered.delete(params?.requestId as Id);
    receive(message);
  };
  readLines(onLine, () => shutDown(close));
}
