import cases from "./cases.json" with { type: "json" };
import type { Suite } from "./types.ts";

export * from "../client/connection.ts";
export * from "../client/json.ts";
export type { Message } from "../client/protocol.ts";
export * from "./run.ts";
export type { Schema } from "./schema.ts";
export type * from "./types.ts";

export const suite = cases as unknown as Suite;
