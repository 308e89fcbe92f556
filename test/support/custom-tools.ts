// Tools as an owner wrote them for 0.1.0: in custom/, importing the logic, the catalog and the library.
import { writeFiles } from "./released.ts";

const hints =
  "{ readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: false }";

const typescript = (imports, body) => ({
  "src/custom/mine.ts": `${imports}
import { object } from "../mcp/schema.ts";
import { tool } from "../mcp/types.ts";

export const mine = tool(
  {
    title: "Mine",
    description: "Uses the project's own code",
    annotations: ${hints},
    inputSchema: object({}),
    outputSchema: object({ answer: { type: "string" } }, ["answer"]),
  },
  async (_args, context) => {
    context.progress(1);
    ${body}
  },
);
`,
  "src/custom/index.ts": `import type { Server } from "../mcp/types.ts";
import { mine } from "./mine.ts";

export const tools: Server["tools"] = { mine };
export const resources: Server["resources"] = {};
export const prompts: Server["prompts"] = {};
`,
});

const python = (imports, body) => ({
  "src/server_mcp/custom/mine.py": `${imports}
from ..mcp.schema import object_of
from ..mcp.types import Context, Tool, ToolEntry

ENTRY = ToolEntry(
    title="Mine",
    description="Uses the project's own code",
    annotations=${hints.replace(/(\w+): false/g, '"$1": False')},
    input_schema=object_of({}, []),
    output_schema=object_of({"answer": {"type": "string"}}, ["answer"]),
)


async def run(context: Context) -> dict[str, str]:
    ${body}


mine = Tool(ENTRY, run)
`,
  "src/server_mcp/custom/__init__.py": `from ..mcp.types import Prompt, Resource, Tool
from .mine import mine

tools: dict[str, Tool] = {"mine": mine}
resources: dict[str, Resource] = {}
prompts: dict[str, Prompt] = {}
`,
});

const sources = {
  "typescript notes": typescript(
    `import { entities, tools } from "../catalog.ts";
import { createNote } from "../notes.ts";
import { abridge } from "../records.ts";
import { tables } from "../store.ts";`,
    `const { id } = await createNote({ title: tools.notes_create.title });
    return { answer: String(abridge(entities.notes, await tables.notes.get(id)).title) };`,
  ),
  "python notes": python(
    `from .. import catalog
from ..notes import create_note, note_table
from ..records import abridge`,
    `note = create_note(title=catalog.TOOLS["notes_create"].title)
    return {"answer": abridge(catalog.NOTE, note_table.get(note["id"]))["title"]}`,
  ),
  "typescript files": typescript(
    `import { filesRead } from "../files.ts";
import { existing, locate } from "../root.ts";`,
    `const { path } = existing(locate("welcome.md").path);
    const part = await filesRead({ path, start_line: 1, max_lines: 1 }, context);
    return { answer: "text" in part ? String(part.text) : "" };`,
  ),
  "python files": python(
    `from server_mcp.root import existing, locate

from ..files import files_read`,
    `path = existing(locate("welcome.md").path).path
    part = files_read(context, path, start_line=1, max_lines=1)
    return {"answer": str(part["text"]) if isinstance(part, dict) else ""}`,
  ),
  "typescript database": typescript(
    `import { query } from "../database.ts";
import { read } from "../engine.ts";
import { RESULT_SIZE } from "../limits.ts";`,
    `const first = await read({ sql: "SELECT ?", params: ["a"] }, RESULT_SIZE, context.signal);
    const second = await query({ sql: "SELECT 'b'" }, context);
    return { answer: String([first.rows, second.rows]) };`,
  ),
  "python database": python(
    `from .. import engine
from ..database import query
from ..limits import RESULT_SIZE
from ..statement import Statement`,
    `first = await engine.read(Statement("SELECT ?", ["a"]), RESULT_SIZE)
    second = await query("SELECT 'b'")
    return {"answer": f"{first['rows'][0][0]},{second['rows'][0][0]}"}`,
  ),
};

export const answersOfMine = { notes: "Create note", files: "# Welcome\n", database: "a,b" };

/** Gives the project a tool named mine, and returns its files. */
export function writeCustomTool(dir, language, domain) {
  const files = sources[`${language} ${domain}`];
  writeFiles(dir, files);
  return files;
}
