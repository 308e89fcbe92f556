// Follows a page of the manual as a reader would: on Node 24, in a shell, under a throwaway home.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import { bin, cleanEnv, repository, run, scratchFolder } from "./cli.ts";
import { until } from "./dev.ts";
import { nodes } from "./nodes.ts";
import { outputPattern, readBlocks, readTranscript } from "./page.ts";
import { runSql } from "./postgres.ts";
import { keys } from "./terminal.ts";

/** A command that keeps running, in a terminal of its own. */
class Terminal {
  #raw = "";
  #seen = 0;

  constructor(script, options) {
    const relay = path.join(import.meta.dirname, "terminal.py");
    this.child = spawn("python3", [relay, "bash", "-c", script], options);
    this.closed = once(this.child, "close");
    this.child.stdin.on("error", () => {});
    this.child.stdout.setEncoding("utf8").on("data", (text) => {
      this.#raw += text;
    });
  }

  get #unread() {
    return stripVTControlCharacters(this.#raw).replaceAll("\r", "").slice(this.#seen);
  }

  async #waitFor(pattern) {
    const match = await until(pattern, () => pattern.exec(this.#unread)).catch(() =>
      assert.fail(`The terminal should show\n${pattern}\nbut shows\n${this.#unread}`),
    );
    this.#seen += match.index + match[0].length;
  }

  shows(output) {
    return this.#waitFor(new RegExp(outputPattern(output)));
  }

  async type(line) {
    await this.#waitFor(/> /);
    this.child.stdin.write(line + keys.enter);
  }

  async interrupt() {
    this.child.stdin.write(keys.interrupt);
    await this.closed;
  }
}

/** Stands for a clone of this repository. It is built, so npm finds nothing to fetch or to run. */
function cloneIn(home) {
  const clone = path.join(home, "clone");
  mkdirSync(clone);
  for (const name of ["bin", "examples"]) {
    symlinkSync(path.join(repository, name), path.join(clone, name));
  }
  const { name, version, bin } = JSON.parse(readFileSync(path.join(repository, "package.json")));
  writeFileSync(path.join(clone, "package.json"), JSON.stringify({ name, version, bin }));
  return clone;
}

export class Reader {
  home = scratchFolder();
  folder = this.home;
  #test;
  #env;
  #exports = "";
  #terminal;

  /** One who starts `inClone` has yet to put the generator on the PATH. */
  constructor(t, { inClone = false } = {}) {
    const prefix = scratchFolder();
    const commands = path.join(prefix, "bin");
    mkdirSync(commands);
    if (inClone) this.folder = cloneIn(this.home);
    else symlinkSync(bin, path.join(commands, "create-mcp-server"));
    // Node looks for packages in each folder above a project, so nothing has to be installed.
    symlinkSync(path.join(repository, "node_modules"), path.join(this.home, "node_modules"));
    this.#test = t;
    this.#env = {
      HOME: this.home,
      PATH: [commands, path.dirname(nodes[24]), process.env.PATH].join(path.delimiter),
      npm_config_prefix: prefix,
      npm_config_offline: "true",
      npm_config_update_notifier: "false",
    };
    t.after(() => this.#terminal?.interrupt());
  }

  /** `after` is called with each block, for a check at that point of the page. */
  async follow(page, { language = "TypeScript", standIns = {}, database, after } = {}) {
    const blocks = readBlocks(page, { "/home/you": this.home, ...standIns });
    for (const block of blocks) {
      if ((block.language ?? language) !== language) continue;
      if (block.runBy) {
        assert.ok(existsSync(path.join(repository, block.runBy)), `${block.place}: no such test`);
        continue;
      }
      try {
        await this.#take(block, database);
        await after?.(block);
      } catch (error) {
        assert.fail(`${block.place}: ${error.message}`);
      }
    }
  }

  async #take(block, database) {
    const { kind, text } = block;
    if (kind === "sh") {
      for (const line of text.trimEnd().split("\n")) await this.run(line, block);
    } else if (kind === "console") {
      for (const part of readTranscript(text)) await this.#replay(part, block);
    } else if (kind === "sql") {
      assert.ok(database, "The test gives this page no database.");
      await runSql(database, text);
    } else {
      this.#handleFile(block);
    }
  }

  #handleFile({ kind, text, file, isGenerated }) {
    assert.ok(file, "The paragraph above must end in the name of a file and a colon.");
    const target = path.join(this.folder, file);
    if (isGenerated) {
      assert.equal(text, readFileSync(target, "utf8"));
    } else if (kind === "diff") {
      writeFileSync(target, edited(readFileSync(target, "utf8"), text));
    } else {
      writeFileSync(target, text);
    }
  }

  async #replay({ prompt, input, output }, block) {
    if (prompt === "$" && !block.keepsRunning) {
      const printed = await this.run(input, block);
      const isSame = new RegExp(`^${outputPattern(output)}$`).test(`${printed.trimEnd()}\n`);
      assert.ok(isSame, `${input}\nThe page shows:\n${output}\nIt printed:\n${printed}`);
      return;
    }

    if (prompt === "$") {
      await this.#terminal?.interrupt();
      const env = { ...cleanEnv(this.home), ...this.#env, TERM: "xterm-256color" };
      this.#terminal = new Terminal(`exec ${input}`, { cwd: this.folder, env });
    } else if (prompt === ">") {
      await this.#terminal.type(input);
    }
    await this.#terminal.shows(output);
  }

  /** Gives what the line printed. Its `cd` and `export` hold for the lines that follow. */
  async run(line, { status = "0" } = {}) {
    const script = `exec 3>&2 2>&1\n${this.#exports}\ntrap '{ pwd; export -p; } >&3' EXIT\n${line}`;
    const ran = await run("bash", ["-c", script], { cwd: this.folder, env: this.#env });
    assert.equal(ran.status, Number(status), `${line}\nexited with ${ran.status}:\n${ran.stdout}`);
    [, this.folder, this.#exports] = /^(.*?)\n(.*)$/s.exec(ran.stderr);
    return ran.stdout.replaceAll("\r\n", "\n");
  }
}

function edited(source, diff) {
  const linesWithout = (sign) =>
    diff
      .split("\n")
      .filter((line) => !line.startsWith(sign))
      .map((line) => line.slice(1))
      .join("\n");
  const before = linesWithout("+");
  assert.ok(source.includes(before), `The file does not have:\n${before}`);
  return source.replace(before, () => linesWithout("-"));
}
