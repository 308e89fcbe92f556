// Names of operations and arguments. Each follows from its own operation alone wherever it can, so
// that it stays the same when others come and go.
import { createHash } from "node:crypto";
import { wireName } from "../../../settings/spec/names.ts";
import { type ApiOperation, routeOf } from "./catalog.ts";

export const MAX_NAME_LENGTH = 64;

/** A tool's name is a file's too, and Windows keeps these for devices. */
const NOT_A_FILE_NAME = /^(\d|(con|prn|aux|nul|com\d|lpt\d)$)/;

/** A filter's sign says what its name does not: `StartTime<` and `StartTime>` are two things. */
const COMPARISONS: Record<string, string> = {
  "<": "lt",
  "<=": "lte",
  ">": "gt",
  ">=": "gte",
  "!": "not",
  "!=": "not",
  "<>": "not",
  "~": "like",
};

type Unnamed = Omit<ApiOperation, "name">;

function shortHash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 5);
}

function asciiWords(text: string): string {
  return (wireName(text).match(/[a-z\d]+/g) ?? []).join("_");
}

/** Keeps the first words and the last, which tells similar names apart, and ends in a hash. */
export function shortName(name: string, maxLength: number): string {
  if (name.length <= maxLength) {
    return name;
  }
  const last = name.slice(name.lastIndexOf("_") + 1);
  const ending = `${last.length < maxLength / 3 ? `_${last}` : ""}_${shortHash(name)}`;
  const room = maxLength - ending.length;
  const cut = name.lastIndexOf("_", room);
  return name.slice(0, cut > 0 ? cut : room) + ending;
}

function wantedName({ id = "", endpoint }: Unnamed): string {
  const method = endpoint.method.toLowerCase();
  const name = asciiWords(id);
  if (!name) {
    return `${method}_${asciiWords(endpoint.path.replaceAll("{", " by ")) || "root"}`;
  }
  return NOT_A_FILE_NAME.test(name) ? `${method}_${name}` : name;
}

function identityOf({ id, endpoint }: Unnamed): string {
  return `${routeOf(endpoint)} ${id ?? ""}`;
}

/** An operation that `earlier` has keeps its name there, even if a newcomer wants it too. */
export function withNames(operations: Unnamed[], earlier: ApiOperation[]): ApiOperation[] {
  const kept = new Map(earlier.map((operation) => [identityOf(operation), operation.name]));
  const claims = operations.map((operation) => {
    const identity = identityOf(operation);
    const keptName = kept.get(identity);
    const name = keptName ?? wantedName(operation);
    // Between rivals, the earlier name wins, and then an id that needed no change.
    const strength = (keptName ? 2 : 0) + (operation.id === name ? 1 : 0);
    return { operation, identity, name, strength };
  });

  const rivals = new Map<string, typeof claims>();
  for (const claim of claims) {
    rivals.set(claim.name, [...(rivals.get(claim.name) ?? []), claim]);
  }

  const taken = new Set(rivals.keys());
  return claims.map((claim) => {
    const others = rivals.get(claim.name)?.filter((rival) => rival !== claim) ?? [];
    let { name } = claim;
    if (others.some((rival) => rival.strength >= claim.strength)) {
      while (taken.has(name)) {
        name = `${claim.name}_${shortHash(claim.identity + name)}`;
      }
      taken.add(name);
    }
    return { name, ...claim.operation };
  });
}

/** A parameter's own name, changed only where a host or JavaScript would refuse it. */
export function argumentName(name: string): string {
  if (/^[\w.-]{1,64}$/.test(name) && name !== "__proto__") {
    return name;
  }
  const spelled = name.replace(/[<>!~=]+/g, (sign) => ` ${COMPARISONS[sign] ?? ""} `);
  const allowed = spelled.replace(/[^\w.-]+/g, "_").replace(/^_+|_+$/g, "");
  return shortName(allowed || `argument_${shortHash(name)}`, MAX_NAME_LENGTH);
}
