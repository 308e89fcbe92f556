// Projects exactly as a release wrote them. scripts/released.js packs them.
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { brotliDecompressSync, gunzipSync } from "node:zlib";
import fs from "fs-extra";
import { repository, scratchFolder } from "./cli.ts";

const folder = path.join(repository, "test", "fixtures", "released");

/** The fixtures that hold a project with a store. */
export const releasesWithStores = readdirSync(folder).filter((file) => file.endsWith(".json.gz"));

export function writeFiles(dir, files, encoding = "utf8") {
  for (const [file, text] of Object.entries(files)) {
    fs.outputFileSync(path.join(dir, file), text, encoding);
  }
}

function unpack(files, encoding) {
  const dir = path.join(scratchFolder(), "server");
  writeFiles(dir, files, encoding);
  if ("package.json" in files) {
    symlinkSync(path.join(repository, "node_modules"), path.join(dir, "node_modules"), "junction");
  }
  return dir;
}

export function releasedWithStore(file) {
  const { files, ...records } = JSON.parse(gunzipSync(readFileSync(path.join(folder, file))));
  return { dir: unpack(files, "latin1"), ...records };
}

/** A new project of 0.1.0. `name` is notes, files, database or sdk. */
export function releasedProject(language, name) {
  const packed = readFileSync(path.join(folder, "0.1.0-new-projects.json.br"));
  return unpack(JSON.parse(brotliDecompressSync(packed))[`${language} ${name}`]);
}

/** A Python project of 0.2.0. `name` is recipes, which has a store, or api. */
export function projectOfVersion2(name) {
  const packed = readFileSync(path.join(folder, "0.2.0-other-projects.json.br"));
  return unpack(JSON.parse(brotliDecompressSync(packed))[name], "latin1");
}

const unpacked = new Map();

function grownProjects(version) {
  const file = path.join(folder, `${version}-projects.json.br`);
  if (!unpacked.has(file)) unpacked.set(file, JSON.parse(brotliDecompressSync(readFileSync(file))));
  return unpacked.get(file);
}

/** Each is a language and a kind of project, such as "python files". */
export const grownProjectNames = (version) => Object.keys(grownProjects(version));

/** A project with full access, writes that ask first, and one addition of each sort. */
export const grownProject = (version, name) => unpack(grownProjects(version)[name], "latin1");
