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

function precompile(text) {
  // After a chain of `else if`, Handlebars would keep the indentation of the closing tag.
  const source = text.replace(/^ +(?=\{\{\/\w+\}\}$)/gm, "");
  const code = Handlebars.precompile(source, { strict: true, noEscape: true });
  return transformSync(`(${code})`, { minifyWhitespace: true, minifyIdentifiers: true }).code;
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
    fs.outputJsonSync(`dist/templates/${folder}.json`, templates);
  }
  fs.outputJsonSync("dist/templates/index.json", Object.keys(folders));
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
    fs.outputJsonSync(`dist/lib/${language}/${name}.json`, files);
  }
}

/** Creating a project imports these without calling them, so they load at their first use. */
const lazyBuiltins = {
  name: "lazy-builtins",
  setup(bundler) {
    bundler.onResolve({ filter: /^node:(child_process|os)$/ }, ({ path: name, namespace }) =>
      namespace === "lazy" ? { path: name, external: true } : { path: name, namespace: "lazy" },
    );
    bundler.onLoad({ filter: /./, namespace: "lazy" }, async ({ path: name }) => {
      const getters = Object.keys((await import(name)).default).map(
        (key) => `get ${key}() { return require("${name}").${key}; }`,
      );
      return { contents: `module.exports = { ${getters.join(", ")} };` };
    });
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
 * esbuild puts files into one chunk if the same entry points reach them. Creating would need 35
 * chunks, which take longer to find than to run, so every other file is made to reach all of it.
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

function bundle(...plugins) {
  return build({
    entryPoints: { cli: "src/cli/main.ts" },
    outdir: "dist",
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    platform: "node",
    target: "node20.12",
    mainFields: ["module", "main"],
    plugins: [lazyBuiltins, ...plugins],
    outExtension: { ".js": ".cjs" },
    define: { "import.meta.dirname": "__dirname" },
    write: false,
    metafile: true,
    logLevel: "warning",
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
writeLicences(Object.keys(metafile.inputs));
cpSync("schema", "dist/schema", { recursive: true });
