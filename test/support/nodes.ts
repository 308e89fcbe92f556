// The Nodes of the wider matrix, and the environment of a user who has one of them.
import { homedir } from "node:os";
import path from "node:path";
import { provided } from "./provided.ts";

export const nodes = { 20: process.execPath, 22: provided("NODE_22"), 24: provided("NODE_24") };

/** A throwaway home, but the real npm settings and cache, which say where packages come from. */
export function userOf(node) {
  return {
    PATH: [path.dirname(node), process.env.PATH].join(path.delimiter),
    npm_config_userconfig: path.join(homedir(), ".npmrc"),
    npm_config_cache: path.join(homedir(), ".npm"),
    npm_config_prefer_offline: "true",
  };
}
