// Bundles the generator, its libraries and its templates into dist/, so that it installs as one package.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { build, transform } from "esbuild";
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

/** Handlebars and YAML are compiled here, which keeps both compilers out of a run. */
function embed(file) {
  const text = readFileSync(path.join("templates", file), "utf8");
  if (file.endsWith(".hbs")) {
    // After a chain of `else if`, Handlebars would keep the indentation of the closing tag.
    const source = text.replace(/^ +(?=\{\{\/\w+\}\}$)/gm, "");
    const code = Handlebars.precompile(source, { strict: true, noEscape: true });
    // Source positions, which only a template's own errors use, would be a third of the bundle.
    return `() => (${code.replace(/\{"start":\{"line":\d+,"column":\d+\},"end":\{[^}]+\}\}/g, "null")})`;
  }
  return JSON.stringify(file.startsWith("domains/") ? JSON.stringify(parse(text)) : text);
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

async function writeTemplates() {
  const folders = {};
  for (const file of filesUnder("templates")) {
    const [, folder, rest] = /^(domains|[^/]+\/[^/]+)\/(.+)/.exec(file);
    folders[folder] = `${folders[folder] ?? ""}${JSON.stringify(rest)}: ${embed(file)},\n`;
  }
  for (const [folder, entries] of Object.entries(folders)) {
    const { code } = await transform(`module.exports = {${entries}};`, { minify: true });
    fs.outputFileSync(`dist/templates/${folder}.cjs`, code);
  }
  writeFileSync(
    "dist/templates/index.cjs",
    `module.exports = ${JSON.stringify(Object.keys(folders))};\n`,
  );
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

rmSync("dist", { recursive: true, force: true });
await writeTemplates();
const { metafile, outputFiles } = await build({
  entryPoints: ["src/cli.ts"],
  outdir: "dist",
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  platform: "node",
  target: "node20.12",
  mainFields: ["module", "main"],
  // graceful-fs only mends the asynchronous calls, which we do not make, and is slow to load.
  alias: { "graceful-fs": "node:fs" },
  plugins: [lazyBuiltins],
  outExtension: { ".js": ".cjs" },
  define: { "import.meta.url": "__filename" },
  write: false,
  metafile: true,
  logLevel: "warning",
});
// Node loads CommonJS faster, but esbuild splits only ES modules.
for (const chunk of outputFiles) {
  const { code } = await transform(chunk.text, {
    format: "cjs",
    minify: true,
    supported: { "dynamic-import": false },
  });
  writeFileSync(chunk.path, code);
}
writeLicences(Object.keys(metafile.inputs));
cpSync("schema", "dist/schema", { recursive: true });
