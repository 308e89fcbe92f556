// Carries out one request on an open client, and prints what came of it.
import { setTimeout as sleep } from "node:timers/promises";
import { styleText } from "node:util";
import { UsageError } from "../../system/errors.ts";
import { suggestName } from "../../system/terminal/suggest.ts";
import { type Client, ProtocolError } from "../client/client.ts";
import { type Fields, printable, show } from "../client/json.ts";
import { hideSecretsIn } from "../client/secrets.ts";
import { promptSchema, readArguments } from "./arguments.ts";
import { formatOffer, formatPrompt, formatResource, formatToolResult } from "./format.ts";
import { ProgressDisplay } from "./progress.ts";
import type { Request } from "./request.ts";

interface Call {
  method: string;
  params: Fields;
  format(result: Fields): string;
}

/** A stack on stderr may arrive just after the reply on stdout. */
const LOG_DELAY = 100;
const NEEDS_TERMINAL = "\nTo be asked, run this in a terminal, without --json or --yes.";

/** Gives the exit code. Bad input and a server that fails are thrown, as a Failure. */
export async function perform(client: Client, request: Request, asJson: boolean): Promise<number> {
  try {
    if (request.kind === "list") {
      await printOffer(client, asJson);
      return 0;
    }
    return await printResult(client, await prepareCall(client, request), asJson);
  } catch (error) {
    if (error instanceof ProtocolError) {
      error.message += await logSection(client);
    } else if (error instanceof UsageError) {
      error.message = client.safeText(error.message);
    }
    throw error;
  }
}

async function prepareCall(
  client: Client,
  request: Exclude<Request, { kind: "list" }>,
): Promise<Call> {
  if (request.kind === "resource") {
    return { method: "resources/read", params: { uri: request.uri }, format: formatResource };
  }

  const { kind, name, given } = request;
  if (kind === "prompt") {
    const prompt = findByName(kind, name, (await client.list("prompts")).items);
    const args = readArguments(name, promptSchema(prompt), given);
    return { method: "prompts/get", params: { name, arguments: args }, format: formatPrompt };
  }
  const tool = findByName(kind, name, (await client.list("tools")).items);
  const args = readArguments(name, tool.inputSchema ?? {}, given);
  return { method: "tools/call", params: { name, arguments: args }, format: formatToolResult };
}

function findByName<Item extends { name: string }>(
  kind: string,
  name: string,
  items: Item[],
): Item {
  const found = items.find((item) => item.name === name);
  if (found) {
    return found;
  }
  const names = items.map((item) => String(item.name));
  const listing = names.length === 0 ? ` It has no ${kind}s.` : ` It has ${summarize(names)}.`;
  throw new UsageError(
    `The server has no ${kind} ${show(name, 60)}.${suggestName(name, names) || listing}`,
  );
}

function summarize(names: string[]): string {
  const shown = names.slice(0, 20);
  const rest = names.length - shown.length;
  return shown.join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

async function printResult(client: Client, call: Call, asJson: boolean): Promise<number> {
  // What it logged while starting is not about this call.
  client.connection.log = "";
  const display = new ProgressDisplay((text) => client.safeText(text));
  const received = await client
    .request(call.method, call.params, display)
    .finally(() => display.stop());
  const result = hideSecretsIn(received, client.secrets);

  if (asJson) {
    console.log(JSON.stringify(result));
  }
  warnOfNoise(client);
  if (result.isError) {
    const text = printable(call.format(result)) || "The tool failed, and did not say why.";
    const advice = text.includes("this client cannot ask them") ? NEEDS_TERMINAL : "";
    console.error(text + advice + (await logSection(client)));
    return 1;
  }
  if (!asJson) {
    printText(call.format(result));
  }
  return 0;
}

/** A pipe gets the text as it came. */
function printText(text: string): void {
  const shown = process.stdout.isTTY ? printable(text) || "(The result is empty.)" : text;
  process.stdout.write(shown.endsWith("\n") ? shown : `${shown}\n`);
}

async function printOffer(client: Client, asJson: boolean): Promise<void> {
  const tools = await client.list("tools");
  const resources = await client.list("resources", 1);
  const templates = await client.list("resourceTemplates");
  const prompts = await client.list("prompts");
  const lists = {
    tools: tools.items,
    resources: resources.items,
    resourceTemplates: templates.items,
    prompts: prompts.items,
    nextCursor: resources.nextCursor,
  };
  const offer = hideSecretsIn(lists, client.secrets);

  warnOfNoise(client);
  if (asJson) {
    console.log(JSON.stringify(offer));
    return;
  }

  const heading = client.safeText(
    `${client.serverName ?? "The server"} (protocol ${client.revision})`,
  );
  const text = printable(formatOffer(heading, offer, Math.min(process.stdout.columns || 100, 100)));
  const hasColour = process.stdout.isTTY && process.stdout.hasColors();
  // Each entry starts with its name, two spaces in.
  console.log(
    hasColour ? text.replace(/(?<=^ {2})\S+/gm, (name) => styleText("bold", name)) : text,
  );
}

function warnOfNoise(client: Client): void {
  const { noise } = client.connection;
  if (noise !== undefined) {
    const warning = `The server sent text that is not a message, which can break a host: ${show(noise, 200)}`;
    console.error(client.safeText(warning));
    client.connection.noise = undefined;
  }
}

async function logSection(client: Client): Promise<string> {
  await sleep(LOG_DELAY);
  const log = client.safeText(client.connection.log).trim();
  return log && `\n\nThe server's stderr:\n${log}`;
}
