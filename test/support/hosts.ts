import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";

export const parsers = {
  json: (text) => parseJsonc(text),
  toml: (text) => structuredClone(parseToml(text, { integersAsBigInt: "asNeeded" })),
  yaml: (text) => parseYaml(text),
};
