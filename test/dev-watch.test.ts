import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { ProjectWatcher } from "../src/inspect/dev/watch.ts";
import { scratchFolder } from "./support/cli.ts";
import { save, saveByRename, until } from "./support/dev.ts";

/** A project behind a link, and what each saved file held when it was last reported. */
function watched(t) {
  const [real, dir] = [scratchFolder(), path.join(scratchFolder(), "link")];
  fs.symlinkSync(real, dir, "junction");
  const at = (file) => path.join(dir, file);
  save(at("src/main.ts"), "");
  const seen = new Map();
  const watcher = new ProjectWatcher(dir, {
    onSave(files) {
      for (const file of files) {
        const text = fs.existsSync(at(file)) ? fs.readFileSync(at(file), "utf8") : "gone";
        seen.set(file.replaceAll(path.sep, "/"), text);
      }
    },
    onError: assert.ifError,
  });
  t.after(() => watcher.close());
  const reported = (file, text) => until(`${file}: ${text}`, () => seen.get(file) === text);
  return { at, seen, reported };
}

test("the last of several quick saves is reported, however an editor makes them", async (t) => {
  const { at, reported } = watched(t);
  const saveAfterBackup = (file, text) => {
    fs.renameSync(file, `${file}~`);
    save(file, text);
    fs.rmSync(`${file}~`);
  };
  for (const file of ["src/main.ts", ".env"]) {
    for (const write of [save, saveByRename, saveAfterBackup, save]) {
      for (const pause of [1, 8, 30]) {
        write(at(file), `first ${pause}`);
        await sleep(pause);
        write(at(file), `other ${pause}`);
        await reported(file, `other ${pause}`);
      }
    }
  }
});

test("folders may come, move and go, and by-products are no saves", async (t) => {
  const { at, seen, reported } = watched(t);
  for (const file of ["data/a.db", "src/.a.ts.swp", "src/4913", "src/__pycache__/a.pyc"]) {
    save(at(file), "x");
  }
  save(at("src/new/404/a.ts"), "new");
  await reported("src/new/404/a.ts", "new");
  fs.renameSync(at("src/new"), at("src/moved"));
  await reported("src/moved/404/a.ts", "new");
  fs.rmSync(at("src"), { recursive: true });
  await reported("src/moved/404/a.ts", "gone");
  save(at("src/main.ts"), "back");
  await reported("src/main.ts", "back");
  assert.ok([...seen.keys()].every((file) => file.endsWith(".ts")));
});
