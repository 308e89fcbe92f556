// In a terminal, `add` asks for what its flags leave open.

import { ownerSchema } from "../../settings/schema.ts";
import { UsageError } from "../../system/errors.ts";
import { askText, askType, choose, confirm } from "../../system/terminal/ask.ts";
import type { FeatureType } from "../added.ts";
import { currentLock } from "./add.ts";
import { refuseTakenName, refuseTakenUri } from "./clashes.ts";
import { type AddFlags, checkedName, defaultUri, parseArguments, requestOf } from "./request.ts";

async function askArguments(kind: FeatureType, earlier: string[] = []): Promise<string[]> {
  const name = await askText(
    `${earlier.length > 0 ? "Another" : "An"} argument, or Enter to go on`,
    (text) => text && parseArguments([...earlier, checkedName(text, "The name")]),
  );
  if (!name) return earlier;
  const type =
    kind === "tool" ? await askType(name, (type) => parseArguments([`${name}:${type}`])) : "string";
  const isRequired = await confirm(`Is ${name} required?`, true);
  const argument = `${checkedName(name, "The name")}:${type}${isRequired ? "" : ":optional"}`;
  return askArguments(kind, [...earlier, argument]);
}

export async function askAbout(
  dir: string,
  kind: FeatureType,
  givenName: string | undefined,
  given: AddFlags,
): Promise<{ name: string; flags: AddFlags }> {
  const lock = currentLock(dir);
  const checkName = (text: string): void =>
    refuseTakenName(dir, lock, { kind, name: checkedName(text, "The name") });
  // A mistake in what was given shows before the first question.
  requestOf(kind, givenName ?? kind, given);
  if (givenName !== undefined) checkName(givenName);
  const name = givenName ?? (await askText(`The ${kind}'s name`, checkName));

  const flags = { ...given };
  flags.description ??= await askText(
    kind === "tool" ? "What does it do, and when should the model use it?" : "What is it for?",
    (description) => requestOf(kind, name, { description }),
  );
  if (kind === "tool" && !flags.effect) {
    flags.effect = await choose("What does it do to data?", {
      read: ["Only reads", "hosts may run it without asking"],
      add: ["Only adds", ""],
      change: ["Overwrites", "destructive"],
      delete: ["Removes", "destructive"],
    });
    if (flags.effect === "change" || flags.effect === "delete")
      flags.idempotent ??= await confirm("Does a second, equal call change nothing more?", false);
    flags.external ??= await confirm("Does it reach beyond this server's own data?", false);
  }
  // Someone who gave the description and the effect as flags would have given arguments too.
  const isComplete = given.description && (kind !== "tool" || given.effect);
  if (isComplete || flags.arg || flags.uri) return { name, flags };
  if (kind !== "resource") return { name, flags: { ...flags, arg: await askArguments(kind) } };
  const checkUri = (uri: string): void => {
    requestOf(kind, name, { uri });
    refuseTakenUri(dir, lock, uri);
  };
  const suggestion = defaultUri(checkedName(name, "The name"), []);
  return {
    name,
    flags: { ...flags, uri: await askText("Its URI; {name} is a variable", checkUri, suggestion) },
  };
}

export function askOwner(): Promise<string> {
  return askText("Which GitHub user or organisation publishes it?", (owner) => {
    const [issue] = ownerSchema.safeParse(owner).error?.issues ?? [];
    if (issue) throw new UsageError(`It ${issue.message}.`);
  });
}
