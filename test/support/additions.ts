/** Arguments of `add` with every type, and with names and texts that could break the code. */
const text = `It's "quoted" \\ \`\${x}\` {y} */ """ \n# line \u2028 \u202e 日本語 😀`;
const args = (...all) => all.flatMap((each) => ["--arg", each]);

const sizes = Array.from({ length: 12 }, (_, index) => `size number ${index}`);

export const awkwardText = text;

export const awkwardAdditions = [
  [
    ...["tool", "class", "--effect", "read", "--description", text.repeat(5), "--title", text],
    ...args("from:date", "constructor:list:optional", "l:integer", "locals:number", "self:boolean"),
    ...args("price:decimal", "tip:decimal:optional", "reply to:email", "site:url"),
    ...args("Due At:datetime", "str:text:optional", "list:list", `mode:enum=a "b",c's,$\{d}`),
  ],
  ["tool", "index", "--effect", "delete", "--idempotent", "--description", "Remove"],
  ["tool", "a1", "--effect", "add", "--external", "--description", "Send", ...args("to")],
  ["tool", "a_b", "--effect", "change", "--description", "Change", ...args("then:string:optional")],
  ["resource", "file", "--description", text, ...args("import", "id")],
  ["resource", "con", "--description", "Fixed"],
  ["resource", "tree", "--description", "Deep", "--uri", "tree://{owner}/files/{+path}"],
  ["prompt", "class", "--description", text, ...args("lines:string:optional", "def", "text_block")],
  ["tool", "tool", "--effect", "read", "--description", "Named like its decorator"],
  [
    "tool",
    "list",
    "--effect",
    "read",
    "--description",
    "Long",
    ...args(`size:enum=${sizes}:optional`),
  ],
  ["resource", "far", "--external", "--description", "Elsewhere", ...args("id")],
  ["prompt", "far", "--external", "--description", "Elsewhere"],
  ["prompt", "tools", "--description", "No arguments"],
];
