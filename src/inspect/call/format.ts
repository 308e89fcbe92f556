// Results and lists, as a person reads them.

import { isDeepStrictEqual } from "node:util";
import { isObject, parseJson } from "../../system/json.ts";
import { type Fields, objectsIn } from "../client/json.ts";
import type { Lists } from "../client/protocol.ts";
import { argumentWords, promptSchema } from "./arguments.ts";

export interface Offer extends Lists {
  /** Set if the list of resources goes on. */
  nextCursor?: string;
}

const MOST_RESOURCES_SHOWN = 10;

export function formatToolResult({ content, structuredContent }: Fields): string {
  const blocks = objectsIn(content);
  if (structuredContent === undefined || structuredContent === null) {
    return blocks.map(formatBlock).join("\n");
  }

  // Servers repeat a structured result as text, and some wrap a text in an object of one key.
  const inner = isObject(structuredContent) ? Object.values(structuredContent) : [];
  if (inner.length === 1 && blocks.length === 1 && blocks[0]?.text === inner[0]) {
    return blocks.map(formatBlock).join("\n");
  }
  const others = blocks.filter(
    ({ text }) => !isDeepStrictEqual(parseJson(String(text)), structuredContent),
  );
  return [...others.map(formatBlock), JSON.stringify(structuredContent, null, 2)].join("\n");
}

export function formatResource({ contents }: Fields): string {
  const parts = objectsIn(contents);
  if (parts.length === 1) {
    return parts.map(formatContents).join("");
  }
  return parts.map((part) => `${part.uri}:\n${formatContents(part)}`).join("\n\n");
}

export function formatPrompt({ messages }: Fields): string {
  return objectsIn(messages)
    .map(({ role, content }) => `${role}:\n${objectsIn([content]).map(formatBlock).join("")}`)
    .join("\n\n");
}

function formatBlock(block: Fields): string {
  if (block.type === "text") {
    return String(block.text);
  }
  if (block.type === "resource" && isObject(block.resource)) {
    return `${block.resource.uri}:\n${formatContents(block.resource)}`;
  }
  if (block.type === "resource_link") {
    return `[link to ${block.uri}]`;
  }
  return describeBytes(block.mimeType ?? block.type, block.data);
}

function formatContents({ text, blob, mimeType }: Fields): string {
  return typeof text === "string" ? text : describeBytes(mimeType ?? "binary data", blob);
}

function describeBytes(kind: unknown, base64: unknown): string {
  const size = Buffer.byteLength(String(base64 ?? ""), "base64");
  return `[${kind}, ${size.toLocaleString("en")} bytes; --json has them in base64]`;
}

export function formatOffer(heading: string, offer: Offer, width: number): string {
  const entry = (name: string, words: string[], description: unknown): string[] => [
    ...wrap([name, ...words], "  ", "      ", width),
    ...wrap(firstSentence(description).split(" "), "    ", "    ", width),
  ];

  const resources = offer.resources.slice(0, MOST_RESOURCES_SHOWN);
  const hasMore = offer.nextCursor !== undefined || resources.length < offer.resources.length;
  const sections = {
    Tools: offer.tools.flatMap(({ name, inputSchema, description }) =>
      entry(name, argumentWords(inputSchema ?? {}), description),
    ),
    "Resources (--resource URI)": [
      ...offer.resourceTemplates.flatMap((each) => entry(each.uriTemplate, [], each.description)),
      ...resources.map(({ uri, name }) => `  ${uri}  ${name}`),
      ...(hasMore ? ["    and more"] : []),
    ],
    "Prompts (--prompt NAME)": offer.prompts.flatMap((prompt) =>
      entry(prompt.name, argumentWords(promptSchema(prompt)), prompt.description),
    ),
  };

  const shown = Object.entries(sections)
    .filter(([, lines]) => lines.length > 0)
    .map(([title, lines]) => [title, ...lines].join("\n"));
  if (shown.length === 0) {
    shown.push("It has no tools, resources or prompts.");
  }
  return [heading, ...shown].join("\n\n");
}

function firstSentence(description: unknown): string {
  const text = typeof description === "string" ? description.trim() : "";
  const [sentence = ""] = text.split(/(?<=[.!?])\s+(?=\p{Lu})|\n\s*\n/u);
  return sentence.replace(/\s+/g, " ");
}

function wrap(words: string[], firstIndent: string, indent: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of words.filter(Boolean)) {
    const last = lines.at(-1);
    if (last === undefined) {
      lines.push(firstIndent + word);
    } else if (last.length + word.length < width) {
      lines[lines.length - 1] = `${last} ${word}`;
    } else {
      lines.push(indent + word);
    }
  }
  return lines;
}
