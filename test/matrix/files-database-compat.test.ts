// An owner's code from 0.1.0 that imports the files or database modules still works after an update.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { assertTidy } from "../suites/implementations.ts";
import { cli, run } from "../support/cli.ts";
import { nodes } from "../support/nodes.ts";
import { assertRan } from "../support/project.ts";
import { pythonTool } from "../support/python.ts";
import { releasedProject, writeFiles } from "../support/released.ts";

const TYPESCRIPT = {
  files: `import { tools } from "../catalog.ts";
import { filesEdit, filesList, filesSearch } from "../files.ts";
import { isAllowed } from "../names.ts";
import { dataPath } from "../paths.ts";
import { fold } from "../patterns.ts";
import { readPart } from "../read.ts";
import { uriOf } from "../resources.ts";
import { existingFile, locate } from "../root.ts";
import { walk } from "../tree.ts";
import { writeAtomically } from "../write.ts";

const context = { signal: new AbortController().signal, progress() {} };
writeAtomically(locate("new.txt"), Buffer.from("one\\ntwo"));
filesEdit({ path: "new.txt", old_text: "two", new_text: "zwei" });
const part = await readPart(existingFile("new.txt"), { start_line: 2 }, context.signal);
const results = [
  "text" in part && part.text,
  (await filesList({})).items.length,
  (await filesSearch({ text: "zwei" }, context)).items[0]?.line,
  uriOf((await walk(locate("new.txt"), []).next()).value),
  fold(tools.files_read.title),
  isAllowed(".git") || dataPath.endsWith("data"),
];
console.log(JSON.stringify(results));
`,
  database: `import { tools } from "../catalog.ts";
import { describeTable, query } from "../database.ts";
import { read, write } from "../engine.ts";
import { RESULT_SIZE } from "../limits.ts";
import { dataPath } from "../paths.ts";
import type { Rows } from "../rows.ts";
import { checkStatement, WRITING } from "../statement.ts";

const context = { signal: new AbortController().signal, progress() {} };
await write(checkStatement({ sql: "CREATE TABLE t (a)" }, WRITING), RESULT_SIZE);
const { changes } = await write({ sql: "INSERT INTO t VALUES (?)", params: [7] }, RESULT_SIZE);
const result: Rows = await read({ sql: "SELECT a FROM t", params: [] }, RESULT_SIZE);
const results = [
  changes,
  result.rows,
  (await query({ sql: "SELECT 2" }, context)).rows,
  (await describeTable({ table: "t" }, context)).sql_name,
  tools.database_query.title,
  dataPath.endsWith("sample.db"),
];
console.log(JSON.stringify(results));
process.exit(0);
`,
};

const PYTHON = {
  files: `import json

from ..catalog import TOOLS
from ..files import files_edit, files_list, files_search
from ..mcp.types import Context
from ..names import is_allowed
from ..paths import DATA_PATH
from ..patterns import fold
from ..read import read_part
from ..resources import uri_of
from ..root import STEADY, existing_file, locate
from ..tree import walk
from ..write import write_atomically

context = Context(lambda *_: None)
with STEADY:
    write_atomically(locate("new.txt"), b"one\\ntwo")
files_edit("new.txt", "two", "zwei")
results = [
    read_part(existing_file("new.txt"), context, 2).content,
    len(files_list()["items"]),
    files_search(context, text="zwei")["items"][0]["line"],
    uri_of(next(walk(locate("new.txt"), ()))),
    fold(TOOLS["files_read"].title),
    is_allowed(".git") or DATA_PATH.name == "data",
]
print(json.dumps(results))
`,
  database: `import asyncio
import json

from .. import engine
from ..catalog import TOOLS
from ..database import describe_table, query
from ..limits import RESULT_SIZE
from ..paths import DATA_PATH
from ..rows import Rows
from ..statement import WRITING, Statement, check_statement


async def results() -> list[object]:
    await engine.write(check_statement("CREATE TABLE t (a)", [], WRITING), RESULT_SIZE)
    changes, _ = await engine.write(Statement("INSERT INTO t VALUES (?)", [7]), RESULT_SIZE)
    result: Rows = await engine.read(Statement("SELECT a FROM t"), RESULT_SIZE)
    return [
        changes,
        result["rows"],
        (await query("SELECT 2"))["rows"],
        (await describe_table("t"))["sql_name"],
        TOOLS["database_query"].title,
        DATA_PATH.name == "sample.db",
    ]


print(json.dumps(asyncio.run(results())))
`,
};

const EXPECTED = {
  files: ["zwei", 3, 2, "file:///new.txt", "read a file", true],
  database: [1, [[7]], [[2]], '"t"', "Query the database", true],
};

async function update(dir, flags) {
  assertRan(await cli(["update", dir, "--access", "full", "--no-install", ...flags]));
  await assertTidy({ dir, files: readdirSync(dir) });
}

describe("the modules of 0.1.0 are forwarded", { concurrency: 2 }, () => {
  for (const [domain, expected] of Object.entries(EXPECTED)) {
    test(`TypeScript, ${domain}`, async () => {
      const dir = releasedProject("typescript", domain);
      writeFiles(dir, { "src/custom/mine.ts": TYPESCRIPT[domain] });
      await update(dir, ["--node", "22"]);

      const ran = await run(nodes[22], ["src/custom/mine.ts"], { cwd: dir });
      assertRan(ran);
      assert.deepEqual(JSON.parse(ran.stdout), expected);
    });

    test(`Python, ${domain}`, async () => {
      const dir = releasedProject("python", domain);
      const [name] = readdirSync(path.join(dir, "src"));
      writeFiles(dir, { [`src/${name}/custom/mine.py`]: PYTHON[domain] });
      await update(dir, []);

      const cwd = path.join(dir, "src");
      const ran = await run(pythonTool("python"), ["-m", `${name}.custom.mine`], { cwd });
      assertRan(ran);
      assert.deepEqual(JSON.parse(ran.stdout), expected);
    });
  }
});
