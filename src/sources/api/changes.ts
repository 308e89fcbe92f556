// What an update does to the operations that a server offers.
import type { Settings } from "../../settings/schema.ts";
import { accessFor } from "../plan/derive.ts";
import type { ApiOperation, Catalog } from "./document/catalog.ts";
import { routesOf } from "./domain.ts";
import { apiOf } from "./kept.ts";
import { repliesOf } from "./replies.ts";
import { allowedOperations, baseUrlOf, modeOf } from "./selection.ts";

/** All that the document says of it. Its effect is ours, and reported apart. */
function contentOf(operation: ApiOperation, catalog: Catalog): string {
  const replies = repliesOf(catalog);
  const { reply = {} } = operation;
  const fields = replies.membersOf(replies.listIn(reply)?.item ?? reply);
  return JSON.stringify([{ ...operation, effect: undefined, reason: undefined }, fields]);
}

/** What every version of the generator reads alike. */
function outlineOf({ id, summary, description, endpoint, arguments: args }: ApiOperation): string {
  const names = [Object.keys(args), Object.keys(args.body?.properties ?? {})];
  return JSON.stringify([id, summary, description, endpoint.method, endpoint.path, names]);
}

function namesInUse(settings: Settings): string[] {
  const served = allowedOperations(settings).map(({ name }) => name);
  return [...new Set([...served, ...(apiOf(settings).operations ?? [])])];
}

/** What a new version of the document brings, among the operations that are or were served. */
function documentChanges(old: Settings, next: Settings): string[] {
  const { isPartial } = apiOf(old).catalog;
  const printOf = isPartial ? outlineOf : contentOf;
  const printsOf = (settings: Settings) => {
    const { catalog } = apiOf(settings);
    return new Map(catalog.operations.map((each) => [each.name, printOf(each, catalog)]));
  };
  const [before, after] = [printsOf(old), printsOf(next)];
  const [had, has] = [namesInUse(old), namesInUse(next).filter((name) => after.has(name))];

  const groups = {
    added: has.filter((name) => !before.has(name)),
    removed: had.filter((name) => before.has(name) && !after.has(name)),
    changed: has.filter((name) => before.has(name) && before.get(name) !== after.get(name)),
  };
  return Object.entries(groups).flatMap(([what, names]) =>
    names.length > 0 ? `Operations ${what}: ${names.join(", ")}` : [],
  );
}

/** The operations that another effect takes away, brings in, or gives to another tool. */
function effectChanges(old: Settings, next: Settings): string[] {
  const before = new Map(routesOf(old).map((route) => [route.name, route]));
  const isSearch = modeOf(old) === "search" && modeOf(next) === "search";
  const groups = new Map<string, string[]>();

  for (const { name, effect, tool } of routesOf(next)) {
    const was = before.get(name);
    if (!was || accessFor[was.effect] === accessFor[effect] || (!was.tool && !tool)) {
      continue;
    }
    const asks = (each = ""): boolean => next.confirm?.includes(each) ?? false;
    const silence = asks(was.tool) && !asks(tool) ? ", which does not ask first" : "";
    const move = isSearch ? `Moved from ${was.tool} to ${tool}${silence}` : "Given other hints";
    const fate = tool ? (was.tool ? move : "Now served") : "No longer served";
    const need = tool ? "" : `, which needs --access ${accessFor[effect]}`;
    const heading = `${fate}, since the effect is now ${effect}${need}`;
    groups.set(heading, [...(groups.get(heading) ?? []), name]);
  }

  return [...groups].map(
    ([heading, names]) =>
      `${heading}: ${names.join(", ")}. If that is wrong, use --effect OPERATION=EFFECT.`,
  );
}

function providerOf(settings: Settings): string {
  const { tokenUrl, discoveryUrl, login } = apiOf(settings).catalog.security.oauth ?? {};
  return [...new Set([tokenUrl ?? discoveryUrl ?? [], login?.tokenUrl ?? []].flat())].join(" and ");
}

export function catalogChanges(old: Settings, next: Settings): string[] {
  if (!next.openapi) {
    return [];
  }
  const hasMoved = baseUrlOf(old) !== baseUrlOf(next) && apiOf(next).baseUrl === undefined;
  const [before, after] = [old, next].map(providerOf);
  return [
    ...documentChanges(old, next),
    ...(hasMoved ? [`Requests, and credentials with them, now go to ${baseUrlOf(next)}.`] : []),
    ...(before && after && before !== after
      ? [`Signing in, and its secrets, now go to ${after}.`]
      : []),
    ...effectChanges(old, next),
  ];
}
