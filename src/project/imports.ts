// Which of a project's files a source file may import. It errs on the side of naming too many.
import path from "node:path";

const RELATIVE_SPECIFIER = /["'`](\.\.?\/[^"'`\n]+)["'`]/g;
const PYTHON_FROM = /\bfrom[ \t]+([\w.]+)[ \t]+import[ \t]*(\([^)]*\)|(?:\\\r?\n|[^\n])+)/g;
const PYTHON_IMPORT = /^[ \t]*import[ \t]+(.+)/gm;

function typescriptImports(file: string, text: string): string[] {
  return [...text.matchAll(RELATIVE_SPECIFIER)].map(([, specifier = ""]) =>
    path.posix
      .join(path.posix.dirname(file), specifier)
      .replace(/^dist\//, "src/")
      .replace(/\.js$/, ".ts"),
  );
}

/** A module's path without its ending. Each leading dot after the first goes up one folder. */
function pythonPath(file: string, module: string): string {
  const name = module.replace(/^\.+/, "");
  const dots = module.length - name.length;
  const start = dots === 0 ? "src" : path.posix.join(file, "../".repeat(dots));
  return path.posix.join(start, ...name.split(".")).replace(/\/$/, "");
}

function pythonImports(file: string, text: string): string[] {
  const wordsIn = (list: string): string[] => list.match(/[\w.]+/g) ?? [];
  const modules: string[] = [];
  for (const [, module = "", names = ""] of text.matchAll(PYTHON_FROM)) {
    const parent = pythonPath(file, module);
    // An imported name may be a module itself.
    modules.push(parent, ...wordsIn(names).map((name) => `${parent}/${name}`));
  }
  for (const [, names = ""] of text.matchAll(PYTHON_IMPORT)) {
    modules.push(...wordsIn(names).map((name) => pythonPath(file, name)));
  }
  return modules.flatMap((module) => [`${module}.py`, `${module}/__init__.py`]);
}

export function importsOf(file: string, text: string): string[] {
  return file.endsWith(".py") ? pythonImports(file, text) : typescriptImports(file, text);
}
