// --openapi from the command line and the wizard, and the commands that follow it.
import assert from "node:assert/strict";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { cli, repository, scratchFolder } from "./support/cli.ts";
import { edit, grown, read, refused, snapshot } from "./support/grow.ts";
import { bodyOf, documentFile, documentOf, parameter, writeFiles } from "./support/openapi.ts";
import { assertRan, generate, runOwnTests } from "./support/project.ts";
import { inTerminal, keys, needsTerminal } from "./support/terminal.ts";
import { connect } from "./support/wire.ts";

const library = path.join(repository, "examples", "library-api.yaml");
const toolsOf = ({ plan }) => plan.tools.map(({ name }) => name);
const get = (operationId, more) => ({ get: { operationId, ...more } });

async function planned(document, ...flags) {
  const done = await cli(["server", "--openapi", document, "--json", "--dry-run", ...flags]);
  assertRan(done);
  return JSON.parse(done.stdout);
}

test("bad input exits 2 with its cause, and nothing is written", async () => {
  const cwd = scratchFolder();
  const nowhere = documentFile(documentOf({ "/a": get("a") }, { servers: [{ url: "/v1" }] }));
  const onlyPost = documentFile(documentOf({ "/a": { post: {} } }));
  const large = writeFiles({ "a.yaml": `info: ${"x".repeat(600_000)}\nopenapi: 3.0.0` });
  const servers = [{ url: "https://{tenant}.example.com", variables: { tenant: { default: "" } } }];
  const unset = documentFile(documentOf({ "/a": get("a") }, { servers }));
  const ownUnset = documentFile(documentOf({ "/a": get("a", { servers }) }));
  const cases = [
    [["--openapi", unset], /variable \{tenant\}.*--base-url/],
    [["--openapi", ownUnset], /server of a has the variable \{tenant\}/],
    [["--openapi", library, "--openapi", nowhere], /--openapi is given twice/],
    [["--effect", "a=read"], /--effect needs --openapi/],
    [["--openapi", "missing.yaml"], /missing.yaml: there is no such file/],
    [["--openapi", nowhere], /--base-url https:\/\/example.com\/v1/],
    [
      ["--openapi", library, "--base-url", "https://me:secret@a.example"],
      /^(?!.*secret).*MCP_API_TOKEN/,
    ],
    [["--openapi", library, "--exclude", "bokos"], /--exclude "bokos" matches no.*books, loans/],
    [["--openapi", library, "--include", "loans", "--exclude", "POST *"], /leave no operation/],
    [["--openapi", onlyPost], /Use --access write/],
    [["--openapi", library, "--domain", "notes"], /cannot be used with/],
    [["--base-url", "https://a.example"], /--base-url needs --openapi/],
    [["--spec", library], /Give it to --openapi/],
    [["--spec", large], /Give it to --openapi/],
  ];
  for (const [flags, message] of cases) {
    const { status, stderr } = await cli(["server", "--yes", ...flags], { cwd });
    assert.match(stderr, message);
    assert.equal(status, 2);
  }
  assert.deepEqual(readdirSync(cwd), []);
});

test("access and filters choose the tools, and what is skipped is named", async () => {
  assert.deepEqual(toolsOf(await planned(library)), ["list_books", "get_book"]);
  const flags = [
    "--access",
    "write",
    "--include",
    "* /books/*",
    "--include",
    "addBook",
    "--exclude",
    "loans",
  ];
  assert.deepEqual(toolsOf(await planned(library, ...flags)), [
    "add_book",
    "get_book",
    "update_book",
  ]);

  const item = {
    ...get("a"),
    trace: {},
    head: { parameters: [parameter("page", "Query", { type: "integer" })] },
    put: { operationId: "mix", requestBody: bodyOf({}, "multipart/mixed") },
  };
  assert.deepEqual((await planned(documentFile(documentOf({ "/a": item })))).warnings, [
    "Skipped TRACE /a: no access level includes TRACE.",
    'Skipped HEAD /a: its parameter "page" is in "Query", and not in path, query, header or cookie.',
    "Skipped PUT /a (mix): its body can only be multipart/mixed.",
  ]);
});

test("what OpenAPI 3.2 adds is named where it is not read", async () => {
  const stream = { content: { "application/jsonl": { itemSchema: {} } } };
  const item = { ...get("a", { responses: { 200: stream } }), additionalOperations: { COPY: {} } };
  const document = documentOf({ "/a": item }, { openapi: "3.2.0", $self: "https://a.example/" });
  const { warnings } = await planned(documentFile(document));
  assert.match(warnings.join("\n"), /COPY \/a.*\n.*the document.*\$self.*\n.*in a,.*itemSchema/);
});

test("a document's server without TLS gets a warning, unless the user names it", async () => {
  const url = "http://api.example.com";
  const document = documentFile(documentOf({ "/a": get("a") }, { servers: [{ url }] }));
  assert.match((await planned(document)).warnings[0], /not encrypted.*--base-url/);
  assert.deepEqual((await planned(document, "--base-url", url)).warnings, []);
});

test("operations that share a path are one resource", async () => {
  const paths = { "/a/{id}": get("one"), "/a/{id}#two": get("two"), "/a/{name}": get("three") };
  const { files } = await planned(documentFile(documentOf(paths)), "--language", "python");
  assert.deepEqual(
    files.filter((file) => file.includes("/resources/")),
    ["src/server_mcp/resources/one.py"],
  );
});

test("auto gives a tool for each operation up to 40 tools and 40 KB", async (t) => {
  const many = (count, more) =>
    documentFile(
      documentOf(
        Object.fromEntries(Array.from({ length: count }, (_, n) => [`/${n}`, get(`op${n}`, more)])),
      ),
    );
  const search = ["api_search", "api_describe", "api_read"];
  assert.deepEqual(toolsOf(await planned(many(41), "--access", "full")), search);

  const described = (length) =>
    many(40, { description: `A word. ${"é".repeat(length)}`, summary: "s" });
  assert.deepEqual(toolsOf(await planned(described(120))), search);
  const { launch } = await generate(["--openapi", described(100), "--language", "python"]);
  const { tools } = await (await connect(t, launch)).result("tools/list");
  assert.equal(tools.length, 40);
  const bytes = Buffer.byteLength(JSON.stringify({ tools }));
  assert.ok(bytes < 40_000, `${bytes} bytes`);
});

test("update works without the document, and reports what a new version changes", async () => {
  const paths = {
    "/a": { ...get("getA"), delete: { operationId: "dropA" } },
    "/b": get("getB"),
    "/r": { put: { requestBody: bodyOf({ properties: { a: { enum: [1] } } }) } },
    "/c": get("getC"),
  };
  const first = documentFile(documentOf(paths));
  const { dir } = await generate(["--openapi", first, "--language", "python"]);
  const tools = () => readdirSync(path.join(dir, "src/server_mcp/tools")).sort();
  const before = snapshot(dir);
  assert.deepEqual((await grown(dir, "update", "--openapi", first)).warnings, []);
  rmSync(first);
  await grown(dir, "update");
  for (const other of [
    ["--entity", "note", "--field", "a:string"],
    ["--domain", "blank"],
  ]) {
    assert.match(await refused(dir, 1, "update", ...other), /remove the API's tools.*--force/);
  }
  assert.deepEqual(snapshot(dir), before);
  await grown(dir, "update", "--access", "full");
  assert.deepEqual(tools(), ["drop_a.py", "get_a.py", "get_b.py", "get_c.py", "put_r.py"]);

  edit(dir, "src/server_mcp/tools/get_a.py", (text) => `# Mine\n${text}`);
  const added = Array.from({ length: 45 }, (_, n) => [`/new${n}`, get(`new${n}`)]);
  const changed = get("getB", { parameters: [parameter("page", "query", { type: "integer" })] });
  const second = documentOf({ "/a": paths["/a"], "/b": changed, ...Object.fromEntries(added) });
  second.servers = [{ url: "http://127.0.0.1:9/moved" }];
  const { stdout, stderr } = await cli(["update", dir, "--openapi", documentFile(second)]);
  assert.match(
    stdout + stderr,
    /added: new0, .*new44\n.*removed: put_r, get_c\n.*changed: get_b\n.*now go to \S+moved/,
  );
  assert.equal(tools().length, 48, "the tools stay, though auto would now choose a search");
  assert.match(read(dir, "src/server_mcp/tools/get_a.py"), /^# Mine/);
  assert.match(read(dir, "src/server_mcp/tools/get_b.py"), /page: int/);

  edit(dir, ".mcp-server.api.json", (text) => text.replace('"name":"get_b"', '"name":"../b"'));
  assert.match(await refused(dir, 2, "update"), /\.mcp-server\.api\.json is damaged/);
});

test("text from a document stays text", async (t) => {
  const nasty = `*/ """ ''' \${process.exit(1)} {{x}} \`a\` \\ \\N{ \u2028\u202e\0 <script> | # 日本`;
  const field = { type: "string", description: nasty, enum: [nasty], default: nasty };
  const operation = {
    summary: nasty,
    description: 'It ends in a "quote"',
    operationId: nasty,
    tags: [nasty],
    parameters: [parameter(nasty, "query", field), parameter("__proto__", "query", field)],
    requestBody: bodyOf(
      JSON.parse(`{"properties":{"__proto__":{"type":"integer"},${JSON.stringify(nasty)}:{}}}`),
    ),
  };
  const securitySchemes = { key: { type: "apiKey", in: "query", name: `\nMCP_API_URL=${nasty}` } };
  const paths = {
    "/a\"\\'`$/{id}": { put: operation, get: { summary: nasty }, trace: { operationId: nasty } },
  };
  const document = documentFile(
    documentOf(paths, { info: { title: nasty, version: nasty }, components: { securitySchemes } }),
  );

  const lists = [];
  for (const language of ["typescript", "python"]) {
    const project = await generate([
      "--openapi",
      document,
      "--access",
      "write",
      "--language",
      language,
    ]);
    const { tools } = await (await connect(t, project.launch)).result("tools/list");
    lists.push(
      tools.map(({ name, title, description, inputSchema }) => ({
        name,
        title,
        description,
        inputSchema,
      })),
    );
    assert.doesNotMatch(read(project.dir, "README.md"), /(?<!\\)<script|[\0\u202e]/);
    assert.equal(read(project.dir, ".env.example").match(/^MCP_API_URL=/gm).length, 1);
    if (language === "python") assertRan(await runOwnTests(project));
  }
  assert.deepEqual(lists[0], lists[1]);
  const { properties } = lists[0].find(
    ({ inputSchema }) => inputSchema.properties.body,
  ).inputSchema;
  assert.deepEqual(properties.proto.enum, [nasty]);
  assert.deepEqual(Object.keys(properties.body.properties), ["__proto__", nasty]);
});

test(
  "the wizard shows the tags, asks for the URL, and says where the key goes",
  needsTerminal,
  async (t) => {
    const { enter, down, up, space } = keys;
    const cwd = scratchFolder();
    const text = read(repository, "examples/library-api.yaml").replace(
      "https://library.example.com",
      "",
    );
    writeFileSync(path.join(cwd, "api.yaml"), text);
    const given = ["--language", "python", "--runtime", "stdlib", "--host", "cursor"];
    const terminal = inTerminal(t, ["books", ...given, "--no-install", "--no-git", "--no-check"], {
      cwd,
    });
    await terminal.on("What should it serve?", up, up, enter);
    await terminal.on("Its OpenAPI document", "nothing.yaml", enter);
    await terminal.on("there is no such file");
    await terminal.on("Its OpenAPI document", "api.yaml", enter);
    await terminal.on("books (5)");
    await terminal.on("loans (1)", space, enter);
    await terminal.on("https://example.com/v1", "http://127.0.0.1:9/v1", enter);
    await terminal.on("MCP_API_TOKEN");
    await terminal.on("X-Member-Key");
    await terminal.on("What may a model do?", down, enter);
    await terminal.on("Create it?", enter);
    await terminal.on("Add it to your settings", enter);
    const { status, screen } = await terminal.ended();
    assert.equal(status, 0, screen);
    assert.match(screen, /--openapi api.yaml --include books --base-url http:\/\/127.0.0.1:9\/v1/);
    const tools = readdirSync(path.join(cwd, "books/src/books_mcp/tools"));
    assert.deepEqual(tools.sort(), [
      "add_book.py",
      "get_book.py",
      "list_books.py",
      "update_book.py",
    ]);
  },
);
