// An API's server on the SDKs, over HTTP and TLS, under dev, and after add, graduate and publishing.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { connect as connectSocket } from "node:net";
import path from "node:path";
import { test } from "node:test";
import { apiSuite } from "../suites/api.ts";
import { repository, run, scratchFolder } from "../support/cli.ts";
import { connectHost, devLaunch, save } from "../support/dev.ts";
import { grown, read } from "../support/grow.ts";
import { bearer, modern, serveHttp } from "../support/http.ts";
import { documentFile, documentOf, recorderFor } from "../support/openapi.ts";
import { assertRan, build, generate, runOwnTests } from "../support/project.ts";
import { assertClean, borrowPackages, generatePython } from "../support/python.ts";
import { connect } from "../support/wire.ts";

const library = path.join(repository, "examples", "library-api.yaml");
const sdk = ["--runtime", "sdk"];

apiSuite("the TypeScript SDK, a search", (flags) => generate([...flags, ...sdk]), {
  mode: "search",
  variables: false,
});
apiSuite(
  "FastMCP, a tool for each operation",
  async (flags) => {
    const project = await generatePython([...flags, ...sdk]);
    await assertClean(project);
    return project;
  },
  { variables: false },
);

async function certificate() {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => path.join(scratchFolder(), name));
  const kind = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "1"];
  const names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"];
  assertRan(
    await run("openssl", ["req", "-x509", ...kind, ...names, "-keyout", key, "-out", cert]),
  );
  return { file: cert, key: readFileSync(key), cert: readFileSync(cert) };
}

for (const language of ["typescript", "python"]) {
  test(`${language}: a key in the query, over TLS and through a proxy`, async (t) => {
    const { file, key, cert } = await certificate();
    const api = await recorderFor(t, (handle) => createServer({ key, cert }, handle));
    const [proxy, other] = [await recorderFor(t), await recorderFor(t)];
    const tunnels = [];
    proxy.server.on("connect", async (request, socket) => {
      tunnels.push(request.url);
      const target = connectSocket(api.port, "127.0.0.1").on("error", () => {});
      await once(target, "connect");
      socket.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(target).pipe(socket);
    });

    const securitySchemes = { key: { type: "apiKey", in: "query", name: "api key" } };
    const document = documentOf({ "/a": { get: {} } }, { components: { securitySchemes } });
    const flags = ["--base-url", `https://127.0.0.1:${api.port}`, "--language", language];
    const { launch } = await generate(["--openapi", documentFile(document), ...flags]);
    const env = { HTTPS_PROXY: proxy.url, MCP_API_TOKEN: "top/secret" };

    const doubting = await connect(t, launch, { env });
    assert.match(await doubting.refusal("get_a"), /^(?!.*secret).*certificate/);
    const wire = await connect(t, launch, {
      env: { ...env, NODE_EXTRA_CA_CERTS: file, SSL_CERT_FILE: file },
    });
    api.answer((response, { url }) => {
      response.writeHead(302, { location: `${other.url}${url}&kept=1` }).end();
    });
    await wire.call("get_a");
    assert.deepEqual(tunnels, Array(2).fill(`127.0.0.1:${api.port}`));
    assert.deepEqual(
      [api.requests[0].url, other.requests[0].url],
      ["/a?api%20key=top%2Fsecret", "/a?kept=1"],
    );
  });

  test(`${language}: under dev, an edited operation reaches the API`, async (t) => {
    const { dir, files } = await generate(["--openapi", library, "--language", language]);
    const api = await recorderFor(t);
    save(path.join(dir, ".env"), `MCP_API_URL=${api.url}\nMCP_API_TOKEN=member-key\n`);
    const host = await connectHost(t, "legacy", devLaunch(dir));
    await host.text("list_books");

    const file = files.find((name) => /tools\/list_books\./.test(name));
    const edited = read(dir, file).replace('"/books"', '"/v2/books"').replace("newest", "oldest");
    await host.hears("tools/list_changed", () => save(path.join(dir, file), edited));
    await host.text("list_books");

    assert.deepEqual(
      api.requests.map(({ url, headers }) => [url, headers["x-member-key"]]),
      [
        ["/books", "member-key"],
        ["/v2/books", "member-key"],
      ],
    );
  });

  test(`${language}: add, graduate, HTTP and publishing`, async (t) => {
    const project = await generate([
      "--openapi",
      library,
      "--tools",
      "search",
      "--language",
      language,
    ]);
    const { dir } = project;
    await grown(dir, "add", "tool", "word_count", "--arg", "text:string:required");
    await grown(dir, "graduate");
    await grown(dir, "update", "--transport", "http", "--auth", "token");
    const { launch, test: ownTests } = await grown(dir, "add", "publish", "--owner", "ada");
    if (language === "python") borrowPackages(dir);
    await build(project);

    const api = await recorderFor(t);
    const callerToken = "the-token-of-the-mcp-caller-0123456789";
    const env = { MCP_API_URL: api.url, MCP_API_TOKEN: "member-key", MCP_TOKEN: callerToken };
    const server = await serveHttp(t, { launch }, env);
    const call = { name: "api_read", arguments: { name: "list_books" } };
    const { result } = await server.send(...modern("tools/call", call, bearer(callerToken)));
    assert.deepEqual(result.structuredContent, { status: 200, body: {} });
    const { headers } = api.requests[0];
    assert.deepEqual([headers["x-member-key"], headers.authorization], ["member-key", undefined]);

    const { environmentVariables } = JSON.parse(read(dir, "server.json")).packages[0];
    assert.equal(environmentVariables.find(({ name }) => name === "MCP_API_TOKEN").isSecret, true);
    // Its own tests would start FastMCP a dozen times.
    if (language === "python") return;

    assertRan(await runOwnTests({ dir, test: ownTests }));
    const packed = await run("npm", ["pack", "--dry-run", "--json", "--ignore-scripts"], {
      cwd: dir,
    });
    assert.match(packed.stdout, /catalog\/operations.jsonl/);
    assert.match(read(dir, ".dockerignore"), /^!catalog$/m);
    assert.match(read(dir, ".mcpbignore"), /^!\/catalog$/m);
  });
}
