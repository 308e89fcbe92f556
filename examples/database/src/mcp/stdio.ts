// One JSON message a line on stdin and stdout, from the first line to the process's exit.
import {
  type Id,
  INTERNAL_ERROR,
  INVALID_REQUEST,
  type Message,
  parseMessage,
  RpcError,
  type RpcResponse,
} from "./protocol.ts";
import { onStopSignal, writeProtocol } from "./startup.ts";

export interface Receiver {
  receive(message: Message): void;
  receiveResponse(response: RpcResponse): void;
  /** Ends the subscriptions, and aborts whatever still runs. */
  close(): unknown;
}

const NEWLINE = 10;
const MAX_LINE_BYTES = 8 * 1024 * 1024;

/** Input pauses while this much output waits for the client to read it. */
const MAX_WAITING_OUTPUT = 1024 * 1024;
/**
 * Requests start in batches. The client reads one batch's replies while the next runs, and if it
 * does not, they fill the output before more requests are read.
 */
const BATCH_SIZE = 16;
const BATCH_WAIT_MS = 5;

/** Once input has ended, the calls in flight are aborted when none has finished for this long. */
const GRACE_MS = 1500;
const CLEAN_UP_MS = 200;
/** After a signal the process exits within this time, even if nobody reads its output. */
const SIGNAL_DEADLINE_MS = 3000;

const unanswered = new Set<Id>();
/** The server's own requests, which put questions to a legacy client. */
const openQuestions = new Set<Id>();
let onQuestion = (): void => {};
let onAnswer = (): void => {};
let unwritten = "";
let isStopping = false;

/** Feeds the receiver until input ends or a signal comes, and then exits. */
export async function connect(receiver: Receiver): Promise<void> {
  process.stdout.on("error", (error) => {
    console.error(`The client has gone: ${error.message}`);
    process.exit(0);
  });
  onStopSignal(() => {
    setTimeout(() => process.exit(0), SIGNAL_DEADLINE_MS);
    shutDown(receiver);
  });

  try {
    await readInput(receiver);
  } finally {
    await shutDown(receiver);
  }
}

export function send(message: { id?: Id; [member: string]: unknown }): void {
  const line = JSON.stringify({ jsonrpc: "2.0", ...message });
  // Replies that are ready in the same tick share one system call.
  if (!unwritten) {
    process.nextTick(flush);
  }
  unwritten += `${line}\n`;

  if (message.method === "notifications/cancelled") {
    openQuestions.delete((message.params as { requestId: Id }).requestId);
  } else if (message.id !== undefined && message.method) {
    openQuestions.add(message.id);
    onQuestion();
  } else if (message.id !== undefined && unanswered.delete(message.id)) {
    onAnswer();
  }
}

function flush(whenWritten?: () => void): void {
  writeProtocol(unwritten, whenWritten);
  unwritten = "";
}

async function readInput(receiver: Receiver): Promise<void> {
  const line = new PartialLine();
  let lineCount = 0;

  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      lineCount += 1;
      if (lineCount % BATCH_SIZE === 0 && unanswered.size >= BATCH_SIZE && !isStopping) {
        await waitForBatch();
        flush();
      }
      if (process.stdout.writableLength + unwritten.length > MAX_WAITING_OUTPUT) {
        await new Promise<void>((resolve) => flush(resolve));
      }
      if (isStopping) {
        return;
      }
      line.add(chunk.subarray(start, end));
      handleLine(line.take(), receiver);
      start = end + 1;
    }
    line.add(chunk.subarray(start));
  }
  handleLine(line.take(), receiver);
}

/** Collects a line that arrives in pieces. Past the limit, the pieces are counted but not kept. */
class PartialLine {
  #pieces: Buffer[] = [];
  #size = 0;

  add(piece: Buffer): void {
    this.#size += piece.length;
    if (this.#size <= MAX_LINE_BYTES) {
      this.#pieces.push(piece);
    }
  }

  take(): Buffer | "too long" {
    const line = this.#size > MAX_LINE_BYTES ? "too long" : Buffer.concat(this.#pieces);
    this.#pieces = [];
    this.#size = 0;
    return line;
  }
}

function handleLine(line: Buffer | "too long", receiver: Receiver): void {
  if (line === "too long") {
    send({ error: new RpcError(INVALID_REQUEST, `A line may hold ${MAX_LINE_BYTES} bytes`) });
    return;
  }

  const { message, rejection, response } = parseMessage(line);
  if (rejection) {
    const isNotification = rejection.id === undefined && message !== undefined;
    if (!isNotification && line.toString().trim()) {
      send(rejection);
    }
  } else if (message) {
    if (message.id !== undefined && message.method !== "subscriptions/listen") {
      unanswered.add(message.id);
    } else if (message.method === "notifications/cancelled") {
      unanswered.delete(message.params.requestId as Id);
    }
    receiver.receive(message);
  } else if (response && openQuestions.delete(response.id)) {
    receiver.receiveResponse(response);
  }
}

/** Resolves when a batch of replies is ready, or after a moment if the calls are slow. */
function waitForBatch(): Promise<void> {
  const target = unanswered.size - BATCH_SIZE;
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, BATCH_WAIT_MS);
    onAnswer = () => {
      if (unanswered.size <= target) {
        clearTimeout(timer);
        resolve();
      }
    };
  });
}

/** Resolves when every request has its reply, or when none has come for a while. */
function waitForLastReplies(): Promise<void> {
  return new Promise((resolve) => {
    const grace = setTimeout(resolve, GRACE_MS);
    onAnswer = () => {
      grace.refresh();
      if (unanswered.size === 0) {
        resolve();
      }
    };
    onAnswer();
  });
}

/** No answer can come once input has ended. */
function failOpenQuestions(receiver: Receiver): void {
  const error = { code: INTERNAL_ERROR, message: "The server stopped before the answer came" };
  for (const id of openQuestions) {
    openQuestions.delete(id);
    receiver.receiveResponse({ id, error });
  }
}

async function shutDown(receiver: Receiver): Promise<void> {
  if (isStopping) {
    return;
  }
  isStopping = true;
  onQuestion = () => setImmediate(failOpenQuestions, receiver);
  failOpenQuestions(receiver);
  await waitForLastReplies();

  const late = [...unanswered];
  const error = new RpcError(INTERNAL_ERROR, "The server stopped before this request finished");
  for (const id of late) {
    send({ id, error });
  }
  await receiver.close();

  const exitOnceWritten = () => flush(() => process.exit(0));
  setTimeout(exitOnceWritten, late.length > 0 ? CLEAN_UP_MS : 0);
}
