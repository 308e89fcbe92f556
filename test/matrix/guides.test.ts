// Every page of the manual, followed step by step. support/page.ts says how.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { decodeJwt } from "jose";
import { startMockApi } from "../../lib/typescript/api/mock.ts";
import { repository, run } from "../support/cli.ts";
import { connectHost } from "../support/dev.ts";
import { startIssuer } from "../support/issuer.ts";
import { readBlocks } from "../support/page.ts";
import { closedPort, runSql, scratchDatabase } from "../support/postgres.ts";
import { assertRan, tool } from "../support/project.ts";
import { provided } from "../support/provided.ts";
import { pythonTool } from "../support/python.ts";
import { Reader } from "../support/reader.ts";

/** Starts a server from the entry that `install --host cursor` wrote, with the official client. */
function connectAsCursor(t, { home }, name) {
  const { mcpServers } = JSON.parse(readFileSync(path.join(home, ".cursor", "mcp.json"), "utf8"));
  return connectHost(t, "legacy", mcpServers[name]);
}

async function assertCleanTypeScript(dir) {
  assertRan(await tool("tsc", ["--noEmit"], dir));
  assertRan(await tool("biome", ["check", "--error-on-warnings"], dir));
}

async function assertCleanPython(cwd) {
  assertRan(await run(pythonTool("ruff"), ["check", "--no-cache"], { cwd }));
  assertRan(await run(pythonTool("ruff"), ["format", "--diff", "--no-cache"], { cwd }));
}

/** The API of examples/library-api.yaml, as far as the guide uses it. */
async function startLibrary(t) {
  const book = { id: 7, title: "Persuasion", author: "Jane Austen", genre: "fiction" };
  let isOnLoan = false;

  async function answer(request) {
    if (request.headers["x-member-key"] !== "your-member-key") return [401, { error: "No key." }];
    const route = `${request.method} ${request.url}`;
    if (route === "GET /v1/books?author=Austen") {
      return [200, [book], { link: '</v1/books?author=Austen&page=2>; rel="next"' }];
    }
    if (route !== "POST /v1/books/7/loans") return [404, { error: `No route for ${route}` }];
    if (isOnLoan) return [409, { error: "That book is on loan." }];
    isOnLoan = true;
    return [201, { bookId: book.id, ...(await json(request)) }];
  }

  const http = createServer(async (request, response) => {
    const [status, body, headers] = await answer(request);
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(JSON.stringify(body));
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  t.after(() => http.close().closeAllConnections());
  return `http://127.0.0.1:${http.address().port}`;
}

test("README.md", (t) => new Reader(t, { inClone: true }).follow("README.md"));

test("a linked generator suggests commands by its name, unless npm put it on the PATH", async (t) => {
  const reader = new Reader(t);
  const linked = await reader.run("create-mcp-server one --domain blank");
  assert.match(linked, /^ {2}create-mcp-server call greet/m);
  const underNpx = await reader.run("npm_command=exec create-mcp-server two --domain blank");
  assert.match(underNpx, /^ {2}node \S+ call greet/m);
});

const linters = { TypeScript: assertCleanTypeScript, Python: assertCleanPython };

for (const [language, assertCleanProject] of Object.entries(linters)) {
  test(`the tutorial, in ${language}`, async (t) => {
    const reader = new Reader(t, { inClone: true });
    const answers = [];
    async function after({ text }) {
      if (!text.includes("create-mcp-server install")) return;
      const host = await connectAsCursor(t, reader, "hello");
      answers.push(await host.text("days_between", { start: "2030-01-01", end: "2030-03-01" }));
    }
    await reader.follow("docs/tutorial.md", { language, after });

    assert.deepEqual(answers.map(JSON.parse), [{ days: 59 }]);
    await assertCleanProject(reader.folder);
  });
}

const guides = {
  async "api.md"(t, reader, page) {
    const document = readFileSync(path.join(repository, "examples", "library-api.yaml"), "utf8");
    const onLoopback = document.replace(/https:\/\/[^/]+/, await startLibrary(t));
    writeFileSync(path.join(reader.home, "library-api.yaml"), onLoopback);
    await reader.follow(page);

    const { client } = await connectAsCursor(t, reader, "library");
    const { tools } = await client.listTools();
    assert.deepEqual(
      tools.map(({ name }) => name),
      ["borrow_book", "get_book", "history_books", "list_books"],
    );
    assert.match(tools[3].description, /before you borrow it/);
  },

  async "database.md"(t, reader, page) {
    const { url, drop } = await scratchDatabase();
    // A role belongs to the whole PostgreSQL server, which other tests share.
    const role = `reader_${randomUUID().slice(0, 8)}`;
    t.after(async () => {
      await drop();
      await runSql(provided("MCP_TEST_DATABASE"), `DROP ROLE IF EXISTS ${role}`);
    });
    await runSql(
      url,
      `CREATE TABLE repairs (id integer);
       CREATE TABLE services (id integer);
       CREATE TABLE customers (id integer, name text, city text);
       INSERT INTO customers VALUES (1, 'Harbour Couriers', 'Lisbon'), (2, 'Hilltop School', 'Lisbon');`,
    );
    const { host, pathname } = new URL(url);
    const standIns = { mcp_reader: role, "localhost:5432/workshop": host + pathname };
    await reader.follow(page, { standIns, database: url });
  },

  "documents.md": (_, reader, page) => reader.follow(page),

  "spreadsheet.md": (_, reader, page) => reader.follow(page),

  async "team.md"(t, reader, page) {
    const issuer = await startIssuer(t);
    const library = await startMockApi();
    t.after(library.close);
    const url = library.env.MCP_API_URL;
    library.on("POST", "/token", ({ body }) => {
      const { sub } = decodeJwt(new URLSearchParams(body).get("subject_token"));
      return { body: { access_token: `exchanged-${sub}` } };
    });
    library.on("GET", "/v1/books/7", ({ headers }) => ({
      body: { title: "Persuasion", reservedFor: headers.authorization.split("exchanged-")[1] },
    }));
    const document = readFileSync(path.join(repository, "examples", "library-api.yaml"), "utf8");
    writeFileSync(
      path.join(reader.home, "library-api.yaml"),
      document.replace(/https:\/\/[^/]+/, url),
    );

    const aud = "https://desk.example.com/mcp";
    const lead = await issuer.sign({ aud, sub: "lead", groups: ["leads"] });
    const member = await issuer.sign({ aud, sub: "member" });
    await reader.run(`export LEAD=${lead} MEMBER=${member}`);
    const port = await closedPort();
    const standIns = {
      // The test lends this repository's packages.
      "--yes": "--yes --no-install",
      "add hooks": "add hooks --no-install",
      "--port 3000": `--port ${port}`,
      "127.0.0.1:3000": `127.0.0.1:${port}`,
      "https://login.example.com/token": `${url}/token`,
      "https://login.example.com": issuer.url,
    };
    await reader.follow(page, { standIns });

    const asked = (token, args) =>
      reader.run(`MCP_TOKEN=${token} create-mcp-server call ${args} --url $DESK`);
    assert.doesNotMatch(await asked(member, ""), /shop/);
    assert.match(await asked(lead, "notes_list"), /Pay review/);
    assert.match(await asked(lead, "shop_tables"), /repairs/);
    assert.match(await asked(member, "handbook_list"), /\.md/);
    assertRan(await tool("tsc", ["--noEmit"], reader.folder));
  },
};

for (const name of readdirSync(path.join(repository, "docs", "guides"))) {
  test(`the guide ${name}`, (t) => {
    assert.ok(guides[name], "Every guide needs an entry in `guides`.");
    return guides[name](t, new Reader(t), `docs/guides/${name}`);
  });
}

const inProject = (name, flags) => (reader, language) =>
  reader.run(
    `create-mcp-server ${name} ${flags} --language ${language.toLowerCase()} --yes && cd ${name}`,
  );

/** Where a reference page's reader stands, if that is not in a new notes project. */
const starts = {
  "contributing.md": (reader) => reader.run(`cd "${repository}"`),
  "import-export.md": () => {},
  "openapi.md": inProject("library", `--openapi "${repository}/examples/library-api.yaml"`),
  "records.md": inProject("tickets", "--domain tickets"),
  "spec.md": () => {},
};

// The benchmark's commands need an idle machine, and take too long for a test.
const NOT_REFERENCE = ["tutorial.md", "performance.md"];

for (const name of readdirSync(path.join(repository, "docs"))) {
  if (!name.endsWith(".md") || NOT_REFERENCE.includes(name)) continue;
  const page = `docs/${name}`;
  const blocks = readBlocks(page, {});
  const named = new Set(blocks.flatMap(({ language }) => language ?? []));
  if (blocks.length === 0) continue;

  for (const language of named.size > 0 ? named : ["TypeScript"]) {
    test(`the page ${name}, in ${language}`, async (t) => {
      const reader = new Reader(t);
      await (starts[name] ?? inProject("notes", ""))(reader, language);
      await reader.follow(page, { language });
      if (named.size === 0) return;

      // The page has code, which must lint and load.
      await linters[language](reader.folder);
      await reader.run("create-mcp-server call");
    });
  }
}
