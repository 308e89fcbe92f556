import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { scratchFolder } from "./cli.ts";
import { connect } from "./wire.ts";

export const fullFiles = ["--domain", "files", "--access", "full"];

/** A root that holds these files, in a scratch folder that stands for everything outside it. */
export function scratchRoot(files = {}, name = "root") {
  const root = path.join(scratchFolder(), name);
  const at = (file) => path.join(root, file);
  const put = (file, content) => {
    mkdirSync(path.dirname(at(file)), { recursive: true });
    writeFileSync(at(file), content);
  };
  const fill = (files = {}) => {
    for (const [file, content] of Object.entries(files)) put(file, content);
  };
  mkdirSync(root);
  fill(files);
  return {
    root,
    at,
    put,
    /** Leaves only these files, in the root and beside it. */
    reset(files) {
      rmSync(path.dirname(root), { recursive: true });
      mkdirSync(root, { recursive: true });
      fill(files);
    },
    read: (file, encoding = "utf8") => readFileSync(at(file), encoding),
    names: (folder = ".") => readdirSync(at(folder)).sort(),
  };
}

export function serveRoot(t, { launch }, { root }, { envFor, ...options } = {}) {
  return connect(t, launch, { env: { MCP_ROOT: root, ...envFor?.(root) }, ...options });
}

/** Every page of a tool's answer. */
export async function pagesOf(wire, tool, args = {}) {
  const pages = [];
  do pages.push(await wire.call(tool, { ...args, cursor: pages.at(-1)?.nextCursor }));
  while (pages.at(-1).nextCursor);
  return pages;
}

export async function itemsOf(wire, tool, args) {
  return (await pagesOf(wire, tool, args)).flatMap(({ items }) => items);
}

export async function pathsOf(wire, tool, args) {
  return (await itemsOf(wire, tool, args)).map((item) => item.path);
}

export async function resourcesOf(wire) {
  const resources = [];
  let cursor: string | undefined;
  do {
    const page = await wire.result("resources/list", { cursor });
    resources.push(...page.resources);
    cursor = page.nextCursor;
  } while (cursor);
  return resources;
}
