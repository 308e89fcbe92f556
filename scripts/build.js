// Bundles the generator, its libraries and its templates into dist/, so that it installs as one package.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { build, transformSync } from "esbuild";
import fs from "fs-extra";
import Handlebars from "handlebars";
import { parse } from "yaml";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

function filesUnder(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.relative(folder, path.join(entry.parentPath, entry.name)))
    .map((file) => file.replaceAll(path.sep, "/"))
    .filter((file) => !/(^|\/)(__pycache__|\.\w+_cache)\//.test(file))
    .sort();
}

/** Handlebars also writes the place of each tag, and a fallback for its older runtimes. */
const UNUSED_CODE =
  /,\s*("loc":)?\{"start":\{[^}]*\},"end":\{[^}]*\}\}|(?<=container\.lookupProperty) \|\| function.*?return undefined\s*\}/gs;

/** What opens a block or has arguments. Told this, Handlebars need not find out at each tag. */
function helpersIn(source) {
  const helpers = {};
  const visitor = new Handlebars.Visitor();
  visitor.accept = (node) => {
    if (node?.path && (node.program || node.params.length > 0)) helpers[node.path.original] = true;
    Handlebars.Visitor.prototype.accept.call(visitor, node);
  };
  visitor.accept(Handlebars.parse(source));
  return helpers;
}

function precompile(text) {
  // After a chain of `else if`, Handlebars would keep the indentation of the closing tag.
  const source = text.replace(/^ +(?=\{\{\/\w+\}\}$)/gm, "");
  const code = Handlebars.precompile(source, {
    strict: true,
    noEscape: true,
    knownHelpers: helpersIn(source),
    knownHelpersOnly: true,
  });
  const options = { minifyWhitespace: true, minifyIdentifiers: true };
  return transformSync(`(${code.replace(UNUSED_CODE, "")})`, options).code;
}

/** In ASCII, because one other character makes Node decode and parse the whole file more slowly. */
function writeJson(file, value) {
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  fs.outputFileSync(file, JSON.stringify(value).replace(/[\u0080-\uffff]/g, escaped));
}

/** Handlebars and YAML are compiled here, which keeps both compilers out of a run. */
function compile(file) {
  const text = readFileSync(path.join("templates", file), "utf8");
  if (file.endsWith(".hbs")) return precompile(text);
  return file.startsWith("domains/") ? JSON.stringify(parse(text)) : text;
}

function writeLicences(inputs) {
  const folders = new Set(
    inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []),
  );
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, "utf8") : ""}`;
  });
  writeFileSync("dist/THIRD-PARTY-LICENSES.txt", notices.join(`\n${"-".repeat(80)}\n\n`));
}

/** As JSON, which Node reads much faster than code. A template's code is evaluated at its use. */
function writeTemplates() {
  const folders = {};
  for (const file of filesUnder("templates")) {
    const [, folder, rest] = /^(domains|[^/]+\/[^/]+)\/(.+)/.exec(file);
    folders[folder] = { ...folders[folder], [rest]: compile(file) };
  }
  for (const [folder, templates] of Object.entries(folders)) {
    writeJson(`dist/templates/${folder}.json`, templates);
  }
  writeJson("dist/templates/index.json", Object.keys(folders));
}

/** One file for each package of lib/, without its tests. Loose files make up the package `root`. */
function writeLibrary(language) {
  const packages = {};
  for (const file of filesUnder(`lib/${language}`)) {
    if (/(^|\/)(test_[^/]+\.py|[^/]+\.test\.ts|tsconfig\.json)$/.test(file)) continue;
    const name = file.includes("/") ? file.split("/")[0] : "root";
    packages[name] = { ...packages[name], [file]: readFileSync(`lib/${language}/${file}`, "utf8") };
  }
  for (const [name, files] of Object.entries(packages)) {
    writeJson(`dist/lib/${language}/${name}.json`, files);
  }
}

/**
 * Creating the usual project imports these and never calls them, so each loads at its first use:
 * two of Node's modules, and what becomes a file of dist/ under its key.
 */
const LAZY_BUILTINS = ["node:child_process", "node:os"];
const LAZY_LIBRARIES = { randexp: "randexp", "smol-toml": "smol-toml" };
const LAZY_SOURCES = {
  "api-changes": "src/sources/api/changes.ts",
  "api-credentials": "src/sources/api/credentials.ts",
  "api-domain": "src/sources/api/domain.ts",
  "api-sample": "src/sources/api/document/sample.ts",
  "api-scope": "src/sources/api/scope.ts",
  "api-selection": "src/sources/api/selection.ts",
  "database-queries": "src/sources/database/queries.ts",
  "database-scope": "src/sources/database/scope.ts",
};

/** What to require at the first use. Sources are lazy only for the index of their kind. */
function lazyFileOf({ path: name, importer, resolveDir }) {
  if (LAZY_BUILTINS.includes(name)) return name;
  if (Object.hasOwn(LAZY_LIBRARIES, name)) return `./${name}.cjs`;
  const key = Object.keys(LAZY_SOURCES).find(
    (each) => path.resolve(LAZY_SOURCES[each]) === path.resolve(resolveDir, name),
  );
  return key && path.basename(importer) === "index.ts" ? `./${key}.cjs` : undefined;
}

const lazyImports = {
  name: "lazy-imports",
  setup(bundler) {
    bundler.onResolve({ filter: /./ }, (request) => {
      if (request.namespace === "lazy") return { path: request.path, external: true };
      const file = lazyFileOf(request);
      return file && { path: file, namespace: "lazy" };
    });
    // The function stands in for a default export that is a class, and its prototype for the rest.
    bundler.onLoad({ filter: /./, namespace: "lazy" }, ({ path: file }) => ({
      contents: `const get = (_, key) => (key === "__esModule" ? false : require("${file}")[key]);
        module.exports = function (...args) { return new (require("${file}"))(...args); };
        Object.setPrototypeOf(module.exports, new Proxy({}, { get }));`,
    }));
  },
};

/** The files that `file` loads at once, itself included. */
function loadedWith(file, inputs, found = new Set()) {
  found.add(file);
  for (const { path: next, kind } of inputs[file].imports) {
    if (kind !== "dynamic-import" && next in inputs && !found.has(next))
      loadedWith(next, inputs, found);
  }
  return found;
}

/**
 * esbuild puts files into one chunk if the same entry points reach them. Creating would need dozens
 * of chunks, which take longer to find than to run, so every other file is made to reach all of it.
 */
function createInOneChunk({ inputs }) {
  const root = "src/cli/commands/create.ts";
  const own = new Set([...loadedWith(root, inputs)].map((file) => path.resolve(file)));
  return {
    name: "create-in-one-chunk",
    setup(bundler) {
      bundler.onLoad({ filter: /\.ts$/, namespace: "file" }, ({ path: file }) => {
        if (own.has(file)) return;
        const contents = `${readFileSync(file, "utf8")}\nimport ${JSON.stringify(path.resolve(root))};`;
        return { contents, loader: "ts" };
      });
    },
  };
}

const OPTIONS = {
  outdir: "dist",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20.12",
  mainFields: ["module", "main"],
  outExtension: { ".js": ".cjs" },
  metafile: true,
  logLevel: "warning",
};

function bundle(...plugins) {
  return build({
    ...OPTIONS,
    entryPoints: { cli: "src/cli/main.ts", ...LAZY_SOURCES },
    splitting: true,
    format: "esm",
    plugins: [lazyImports, ...plugins],
    define: { "import.meta.dirname": "__dirname" },
    write: false,
  });
}

rmSync("dist", { recursive: true, force: true });
writeTemplates();
writeLibrary("typescript");
writeLibrary("python");
const { metafile } = await bundle();
const { outputFiles } = await bundle(createInOneChunk(metafile));
// Node loads CommonJS faster, but esbuild splits only ES modules.
for (const chunk of outputFiles) {
  const { code } = transformSync(chunk.text, {
    format: "cjs",
    minify: true,
    supported: { "dynamic-import": false },
  });
  writeFileSync(chunk.path, code);
}
const lazy = await build({ ...OPTIONS, entryPoints: LAZY_LIBRARIES, format: "cjs" });
writeLicences(Object.keys({ ...metafile.inputs, ...lazy.metafile.inputs }));
cpSync("schema", "dist/schema", { recursive: true });
