// What a person asks for, in the words of `call`.

import type { Command } from "commander";
import { UsageError } from "../../system/errors.ts";
import { isObject, parseJson } from "../../system/json.ts";
import type { Fields } from "../client/json.ts";

export interface RequestFlags {
  args?: string;
  resource?: string;
  prompt?: string;
  json?: boolean;
}

export interface GivenArguments {
  /** From --args. */
  json: Fields;
  /** From NAME=VALUE: each name's texts, in the order given. */
  typed: Map<string, string[]>;
}

export type Request =
  | { kind: "list" }
  | { kind: "resource"; uri: string }
  | { kind: "tool" | "prompt"; name: string; given: GivenArguments };

export function withRequestOptions(command: Command): Command {
  return command
    .argument("[words...]", "a tool and its NAME=VALUE arguments; with none, list what is offered")
    .option("--args <json>", "the arguments as one JSON object; NAME=VALUE adds to it")
    .option("--resource <uri>", "read this resource")
    .option("--prompt <name>", "get this prompt")
    .option("--json", "print the protocol's result as one JSON object");
}

export function parseRequest(words: string[], { args, resource, prompt }: RequestFlags): Request {
  if (resource !== undefined) {
    if (prompt !== undefined || args !== undefined || words.length > 0) {
      throw new UsageError("--resource takes a URI alone, with no tool, prompt or arguments.");
    }
    return { kind: "resource", uri: resource };
  }
  if (prompt !== undefined) {
    return { kind: "prompt", name: prompt, given: parseArguments(words, args) };
  }

  const [name, ...pairs] = words;
  if (name === undefined && args === undefined) {
    return { kind: "list" };
  }
  if (/^https?:\/\//.test(name ?? "")) {
    throw new UsageError("Put --url before a server's URL, or --resource before a resource's.");
  }
  if (name === undefined || name.includes("=")) {
    throw new UsageError("Name the tool before its arguments. With neither, the tools are listed.");
  }
  if (name.includes("://")) {
    throw new UsageError("Put --resource before a resource's URI.");
  }
  return { kind: "tool", name, given: parseArguments(pairs, args) };
}

/** No message here repeats a value, which may be a secret. */
function parseArguments(pairs: string[], args = "{}"): GivenArguments {
  const json = parseJson(args.trim());
  if (!isObject(json)) {
    throw new UsageError(
      `--args needs one JSON object, such as '{"id": 1}'. If your shell drops the quotes inside it, use NAME=VALUE.`,
    );
  }

  const typed = new Map<string, string[]>();
  for (const [index, pair] of pairs.entries()) {
    const [, name, text] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (name === undefined || text === undefined) {
      throw new UsageError(
        `Argument ${index + 1} is not of the form NAME=VALUE. Quote a value that has spaces, as in title="Buy milk", and put --args before JSON.`,
      );
    }
    typed.set(name, [...(typed.get(name) ?? []), text]);
  }
  return { json, typed };
}
